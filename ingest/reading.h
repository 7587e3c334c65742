/* What a reader works with: its input, the options of the load, and where its records go. */
#pragma once

#include "core/config.h"
#include "core/job.h"
#include "ingest/input.h"

#define READING_HEAD_BYTES ((size_t)(4 * KIB))

typedef struct {
    const char *cluster; /* --cluster, or NULL */
    const char *columns; /* --columns, or NULL */
    GTimeZone *zone;     /* of times written without an offset */
    const Config *config;
    const char *section; /* "cluster NAME" or "site": where this load's settings are */
} ReadOptions;

/* `job` and `fact` copy what they keep. They fail only when the whole load must stop. */
typedef struct {
    bool (*job)(void *state, const Job *job, int64_t line, GError **error);
    bool (*fact)(void *state, const void *fact, int64_t line, GError **error);
    void (*reject)(void *state, int64_t line, const char *reason);
    void (*skip)(void *state);
    void (*checkpoint)(void *state, int64_t offset, int64_t line);
} Sink;

typedef struct {
    Input *input;
    const char *name; /* of the file, or of the member of an archive */
    const ReadOptions *options;
    const Sink *sink;
    void *sink_state;
    Text head; /* the input's first READING_HEAD_BYTES, even when resumed at a checkpoint */
    int64_t unfinished_line; /* see `reading_unfinished` */
} Reading;

/* The next line. One that is too long is rejected and passed over. */
bool reading_line(Reading *reading, Line *line);

/* Hands over a run whose record began at `line`. */
bool reading_job(Reading *reading, const Job *job, int64_t line, GError **error);

/* Hands over a record of the type that the format's FactWriter takes, or rejects it if `time` is
 * in the future. That is the latest time under which it would be stored, or UNKNOWN. */
bool reading_fact(Reading *reading, const void *fact, int64_t time, int64_t line, GError **error);

/* Reports a bad record. The reason is stored: quote the faulty value, cut short, and never a
 * command line or an environment. */
void reading_reject(Reading *reading, int64_t line, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Rejects a record that breaks off where another dump was appended. */
void reading_reject_cut(Reading *reading, int64_t line);

/* Says that the input ends in the middle of the record that began at `line`. It is left for a later
 * load, with a warning. */
void reading_unfinished(Reading *reading, int64_t line);

/* Counts a sound record that is not a run, such as the pending range of an array. */
void reading_skip(Reading *reading);

/* Says that all input taken so far has been dealt with, and that this reader, started afresh on
 * the next byte, would read the rest alike. A file that has grown is resumed at its last one. */
void reading_checkpoint(Reading *reading);
