/* Gives the ids of the rows that many runs share, adding those that are new. Its memory is fixed.
 */
#pragma once

#include "core/job.h"
#include "core/statement.h"

typedef struct Interner Interner;

Interner *interner_new(Store *store, GError **error);
void interner_free(Interner *interner);

/* Needed after a rollback, and after another process has written. */
void interner_forget(Interner *interner);

typedef struct {
    int64_t origin;
    int64_t workload;
    int64_t context;
} JobIds;

/* What those rows are found by. `stem` is the workload's. */
JobIds interner_hashes(const Job *job, Text stem);

bool interner_job(Interner *interner, const Job *job, Text stem, JobIds hashes, JobIds *ids,
                  GError **error);

/* The text is not empty. */
bool interner_text(Interner *interner, Text text, int64_t *id, GError **error);

/* How often `text` has been asked about lately, this time included. */
int64_t interner_sightings(Interner *interner, Text text);

/* Tells of a text that is stored already, which the table has no index to find. */
void interner_remember_text(Interner *interner, Text text, int64_t id);

/* These bind by position; UNKNOWN and an empty text are NULL. The text is not copied. */
static inline void bind_integer_at(Statement *statement, int position, int64_t value)
{
    if (is_known(value)) {
        sqlite3_bind_int64(statement, position, value);
    } else {
        sqlite3_bind_null(statement, position);
    }
}

static inline void bind_text_at(Statement *statement, int position, Text text)
{
    sqlite3_bind_text(statement, position, text.length > 0 ? text.data : NULL, (int)text.length,
                      SQLITE_STATIC);
}
