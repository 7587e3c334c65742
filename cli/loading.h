/* Loading as the user sees it: a progress bar, then the problems and a table of the inputs. */
#pragma once

#include "cli/invocation.h"
#include "ingest/ingest.h"

/* The options that a command which loads files offers, beside --cluster. */
#define LOADING_OPTIONS                                                                      \
    {"type", "FORMAT", "read the input as this format, whatever it looks like"},             \
        {"columns", "LIST", "the columns of a sacct dump that has no header, or xdmod"},     \
        {"reread", NULL, "read files again that are unchanged since they were loaded"},      \
    {                                                                                        \
        "timezone", "ZONE", "the zone of times written without one, such as America/Chicago" \
    }

typedef struct Loading Loading;

/* Those options, as given. */
IngestOptions loading_options(const Invocation *invocation);

Loading *loading_new(Invocation *invocation, Store *store);
void loading_free(Loading *loading);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Loading, loading_free)

/* As `ingest_path` and `ingest_output`: a bad input does not make these fail. */
bool loading_add_path(Loading *loading, const char *path, const IngestOptions *options,
                      GError **error);
bool loading_add_command(Loading *loading, const char *name, const char *command,
                         int64_t deadline_s, const IngestOptions *options, GError **error);

/* Follows the inputs of one configured source. Warns, even under --quiet, if they gave nothing or
 * some were passed over: nobody reads the table of a nightly run. */
void loading_end_source(Loading *loading, const char *name);

/* Commits, prints, and sets the invocation's `rejected_input`, and `failed` if any input did; the
 * others are stored all the same. With CSV or JSON output only `ingest` prints the table. */
bool loading_finish(Loading *loading, GError **error);

bool loading_read_any(const Loading *loading);
