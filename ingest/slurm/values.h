/* The values that sacct prints, also as a spreadsheet respells them.
 *
 * Each parser returns false for a text that is not of its kind. An empty text, and the words that
 * Slurm prints for "none", give UNKNOWN. */
#pragma once

#include "core/ending.h"

/* Steps that last as long as their job. The others count from 0. */
#define STEP_BATCH INT64_C(-3)
#define STEP_EXTERN INT64_C(-2)
#define STEP_INTERACTIVE INT64_C(-1)

/* Slurm's error for an output file that cannot be opened. sacct prints it as if it were signal 53.
 */
#define SLURM_IO_ERROR 4021

typedef struct {
    int64_t number;
    int64_t task;
    int64_t step; /* UNKNOWN for a job, and for a step whose name was cut */
    bool is_step;
    bool is_component; /* "12+0" */
    bool is_range;     /* "12_[3-9]" */
} SlurmId;

typedef struct {
    int64_t bytes;
    bool rounded; /* so few digits were printed that it may be off by over half a percent */
    char per;     /* 'c' or 'n' where an old ReqMem is per CPU or per node, else 0 */
} SlurmSize;

#define NO_SIZE ((SlurmSize){.bytes = UNKNOWN})

/* True for an empty text, and for what Slurm and pandas print where they have no value. */
bool slurm_means_none(Text text);

/* An empty id is not valid. */
bool slurm_parse_id(Text text, SlurmId *id);

/* "12", "1,024", "2K" (2048), or the first number of a range such as "2-4". */
bool slurm_parse_count(Text text, int64_t *count);

/* "4000M", "1.5T", "8Gn". No suffix means bytes. */
bool slurm_parse_size(Text text, SlurmSize *size);

/* "D-HH:MM:SS", "HH:MM:SS", "MM:SS.mmm" or "2 days 03:00:00". */
bool slurm_parse_duration(Text text, int64_t *duration_ms);

/* The first word, which may be cut short with a "+". */
bool slurm_parse_state(Text text, JobState *state);

/* "CODE:SIGNAL". Death by a signal is 128 plus its number, as in a shell; "0:53" is SLURM_IO_ERROR.
 */
bool slurm_parse_exit_code(Text text, int64_t *exit_code);
int64_t slurm_exit_code(int64_t code, int64_t signal);

/* UNKNOWN if either is, or if the product is past any real quantity. */
int64_t slurm_product(int64_t a, int64_t b);

/* An UNKNOWN term counts as nothing; the sum of two is UNKNOWN. */
int64_t slurm_sum(int64_t a, int64_t b);
