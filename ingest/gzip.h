/* Inflates gzip, with zlib: libarchive checks no CRC, and drops what follows the first member. */
#pragma once

#include "ingest/input.h"

typedef struct Gzip Gzip;

Gzip *gzip_new(Input *compressed);
void gzip_free(Gzip *gzip);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Gzip, gzip_free)

/* An InputRead whose source is a Gzip. */
gssize gzip_read(void *source, char *buffer, size_t capacity, GError **error);
