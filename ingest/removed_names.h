/* The names that `prune --user` has removed. Only their hashes are stored. */
#pragma once

#include "core/job.h"
#include "core/statement.h"

typedef struct RemovedNames RemovedNames;

RemovedNames *removed_names_read(Store *store, GError **error);
void removed_names_free(RemovedNames *names);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RemovedNames, removed_names_free)

bool removed_names_are_any(const RemovedNames *names);

/* Adds a name of a `kind`: "user", "group", "account", "qos" or "queue". With a NULL `alias` it
 * gets its earlier one or a new one. Returns the alias, which lasts for ever, or NULL. */
const char *removed_names_add(RemovedNames *names, Store *store, const char *kind, const char *name,
                              const char *alias, GError **error);

/* Takes a removed user's name and texts out of their job, and their name out of anyone else's
 * paths. New texts are kept in `texts`. */
void removed_names_scrub(const RemovedNames *names, Job *job, GStringChunk *texts);

/* Runs named statements, and has what they delete overwritten. They may ask is_removed(user, time)
 * and names_removed(text, time), which are false for a time after the removal (NULL is any time),
 * is_removed_group(name), and has_name(text, name) as below, which later statements may ask too. */
bool removed_names_run(const RemovedNames *names, Store *store, const char *statements,
                       GError **error);

/* Whether `name` stands in `text` with no letter or digit beside it: "ann" in "ann_lab". */
bool text_has_name(Text text, Text name);
