/* The list in core/job_fields.h as a table, for the code that stores and merges any field. */
#pragma once

#include "core/job.h"

typedef enum {
#define JOB_FIELD(type, name, ...) FIELD_##name,
#include "core/job_fields.h"
#undef JOB_FIELD
    JOB_FIELD_COUNT,
} JobFieldId;

typedef enum {
    FIELD_IS_NUMBER, /* int64_t, or the flags */
    FIELD_IS_CODE,   /* an enum */
    FIELD_IS_TEXT,
} JobFieldType;

typedef enum {
    HOME_RUN,      /* a column of `runs` and `run_parts` */
    HOME_TEXTS,    /* likewise, holding the id of a row of `texts` */
    HOME_CONTEXT,  /* a column of `contexts`: for a text that many runs share */
    HOME_WORKLOAD, /* these make up the public id of a workload, so there can be no more */
    HOME_KEY,      /* says whose job id it is */
} JobFieldHome;

/* Which of two records of a run gives the value. Known beats unknown, and of equally good values
 * the greater number or the longer text is taken. */
typedef enum {
    MERGE_GREATER, /* just that */
    MERGE_LATER,   /* the exact one, then the one recorded later in the job's life */
    MERGE_START,   /* the later record; but sacct -T moves a start up, so of two ends the earlier */
    MERGE_GRANT,   /* the later record; 0 wins, since some dumps show a request as granted */
    MERGE_TOTAL,   /* one that is not from a running job, then the exact one */
    MERGE_PEAK,    /* likewise, but the better `peak_basis` counts before exactness */
    MERGE_GPU_USE, /* the better `gpu_use_basis`, then one that is not from a running job */
    MERGE_USAGE,   /* the end's, even if unknown; then the record that has wall and CPU time */
    MERGE_OUTCOME, /* the record that gives the state, even if it has no value */
    MERGE_FLAGS,
    MERGE_FOLLOW, /* the record that gives `leader`, a field earlier in the list */
} JobFieldMerge;

#define MERGE_WITH(name) MERGE_FOLLOW, .leader = FIELD_##name

/* What the value in a parallel task's record means for its job. */
typedef enum {
    FOLD_SAME,  /* it is the job's, and stands in until the job's own record comes */
    FOLD_SUM,   /* it adds to the job's */
    FOLD_NEVER, /* it is the task's alone */
} JobFieldFold;

typedef struct {
    const char *name;
    size_t offset; /* in a Job */
    JobFieldType type;
    JobFieldHome home;
    JobFieldMerge merge;
    JobFieldId leader;
    JobFieldFold fold;
    const char *column; /* if it is not `name` */

    /* For a merge that asks when a value was recorded: its place in a run's provenance, from 1.
     * Slots are stored. Give a new field the next, and never use one again. */
    unsigned slot;
    uint64_t inexact; /* the flag of a record whose value is cut or rounded */
    uint64_t better;  /* the flag of a record whose value is of a better kind; it goes along */
} JobField;

/* Loops over this table are unrolled where they are hot, and then cost no more than code written
 * for each field. */
static const JobField job_fields[JOB_FIELD_COUNT] = {
#define JOB_FIELD(type, name, ...)                                                  \
    {#name, offsetof(Job, name),                                                    \
     _Generic((type){0}, Text                                                       \
              : FIELD_IS_TEXT, default                                              \
              : sizeof(type) == sizeof(int64_t) ? FIELD_IS_NUMBER : FIELD_IS_CODE), \
     .home = __VA_ARGS__},
#include "core/job_fields.h"
#undef JOB_FIELD
};

#define FOR_EACH_FIELD(field) \
    _Pragma("GCC unroll 128") for (JobFieldId field = 0; (field) < JOB_FIELD_COUNT; (field)++)

static inline const char *field_column(JobFieldId field)
{
    return job_fields[field].column != NULL ? job_fields[field].column : job_fields[field].name;
}

/* Empty unless the field is a text. */
static inline Text field_text(const Job *job, JobFieldId field)
{
    return job_fields[field].type == FIELD_IS_TEXT
               ? G_STRUCT_MEMBER(Text, job, job_fields[field].offset)
               : (Text){"", 0};
}

/* UNKNOWN if the field is a text. */
static inline int64_t field_number(const Job *job, JobFieldId field)
{
    size_t offset = job_fields[field].offset;
    switch (job_fields[field].type) {
    case FIELD_IS_NUMBER:
        return G_STRUCT_MEMBER(int64_t, job, offset);
    case FIELD_IS_CODE:
        return G_STRUCT_MEMBER(unsigned, job, offset);
    default:
        return UNKNOWN;
    }
}

/* Takes whichever of `number` and `text` is of the field's type. */
static inline void field_set(Job *job, JobFieldId field, int64_t number, Text text)
{
    size_t offset = job_fields[field].offset;
    switch (job_fields[field].type) {
    case FIELD_IS_NUMBER:
        G_STRUCT_MEMBER(int64_t, job, offset) = number;
        break;
    case FIELD_IS_CODE:
        G_STRUCT_MEMBER(unsigned, job, offset) = (unsigned)known_or(number, 0);
        break;
    case FIELD_IS_TEXT:
        G_STRUCT_MEMBER(Text, job, offset) = text;
        break;
    }
}

static inline void field_clear(Job *job, JobFieldId field)
{
    field_set(job, field, UNKNOWN, (Text){"", 0});
}
