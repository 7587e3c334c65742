/* Compressed files and archives, told by their first bytes. */
#pragma once

#include "ingest/input.h"

typedef struct ContainerKind ContainerKind;

/* NULL for anything else. */
const ContainerKind *container_detect(Input *input);

/* Gets the content of each regular file. `member` is NULL where the container only compresses. */
typedef bool (*MemberVisitor)(void *state, Input *content, const char *member, GError **error);

/* Reads to the very end, so that true means that every checksum was right and nothing was cut.
 * Damage is reported in preference to the visitor's error, which it may have caused. */
bool container_unpack(const ContainerKind *kind, Input *input, MemberVisitor visit, void *state,
                      GError **error);
