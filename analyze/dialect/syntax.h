/* What each scheduler's or workflow engine's file provides, and the arithmetic that they share. */
#pragma once

#include "analyze/dialect/fix.h"
#include "analyze/dialect/words.h"

typedef struct {
    Scheduler scheduler;
    uint64_t engine;     /* the JobFlag of a workflow engine's tasks */
    const char *wording; /* a file of this folder; a kind that it lacks gets the neutral wording */
    const char *comment; /* begins a comment line */
    const char *whole_node_option; /* of a scheduler, as the prose names it */
    bool can_retry;
    Label (*duration)(int64_t seconds);
    /* Sets the dialect's own words, and corrects common ones that it cannot honour. `fix->advised`
     * holds only what changes. */
    void (*describe)(const Fix *fix, json_t *words);
} Syntax;

extern const Syntax slurm_syntax;
extern const Syntax sge_syntax;
extern const Syntax condor_syntax;
extern const Syntax nextflow_syntax;
extern const Syntax snakemake_syntax;

/* Whether the option that asks for whole nodes must go. Without a number of cores it stays, since
 * the job could be left with fewer than it uses. `change` is as `describe` gets it. */
bool fix_leaves_whole_nodes(const Fix *change);

/* Rounds up. `amount` must not be negative. */
static inline int64_t divide_up(int64_t amount, int64_t parts)
{
    return amount / parts + (amount % parts != 0);
}

/* The memory of the whole job after the fix, or 0 if that is not known. */
static inline int64_t fix_total_mem_bytes(const Fix *fix)
{
    return fix->advised.mem_bytes > 0 ? fix->advised.mem_bytes
                                      : MAX(fix->present.sizes.mem_bytes, 0);
}

/* The cores of the whole job after the fix. */
static inline int64_t fix_total_cores(const Fix *fix)
{
    return fix->advised.cores > 0 ? fix->advised.cores : MAX(fix->present.sizes.cores, 1);
}

/* Tells the prose that a line divides the memory by `shares` of `share`, such as "core". */
void syntax_share_memory(json_t *words, const Fix *fix, const char *share, int64_t shares);

/* Tells the prose that no line can change the cores, and how many the jobs need. */
void syntax_withhold_cores(json_t *words, const Fix *fix, bool is_withheld);

/* Rounded up to MiB: "2G" or "2341M". Empty for no bytes. */
Label size_label(int64_t bytes);

/* "7:30:00" */
Label clock_label(int64_t seconds);

/* "5400" */
Label count_label(int64_t count);

/* "90", rounded up */
Label minutes_label(int64_t seconds);

/* Appends an item to a list, after `separator` unless it is the first. */
void list_append(GString *list, const char *separator, const char *format, ...) G_GNUC_PRINTF(3, 4);
