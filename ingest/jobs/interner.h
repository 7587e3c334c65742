/* Gives the ids of the rows that many runs share, adding those that are new. Its memory is fixed.
 */
#pragma once

#include "core/statement.h"
#include "ingest/jobs/fields.h"

typedef struct Interner Interner;

Interner *interner_new(Store *store, GError **error);
void interner_free(Interner *interner);

/* Needed after a rollback, and after another process has written. */
void interner_forget(Interner *interner);

enum {
#define JOB_FIELD(type, name, home, ...) +((home) == HOME_TEXTS) /* NOLINT: a term of the sum */
    SHARED_TEXT_COUNT = 0
#include "core/job_fields.h"
#undef JOB_FIELD
};

/* The rows that a job refers to, as their hashes or as their ids. */
typedef struct {
    int64_t origin;
    int64_t workload;
    int64_t context;
    int64_t texts[SHARED_TEXT_COUNT]; /* in the order of the fields; UNKNOWN for an empty one */
} SharedKeys;

/* `stem` is the workload's. */
void interner_hashes(const Job *job, Text stem, SharedKeys *hashes);

/* Has the processor fetch what interner_job will soon look at. */
void interner_expect(const Interner *interner, const SharedKeys *hashes);

/* `workdir` is stored in place of the job's: that or an ancestor. */
bool interner_job(Interner *interner, const Job *job, Text workdir, const SharedKeys *hashes,
                  SharedKeys *ids, GError **error);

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
