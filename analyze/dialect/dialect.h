/* A finding's fix: lines that are safe to paste, in the syntax of the user's own scheduler or
 * workflow tool. Explanations are comment lines. A command for jobs that are still queued comes
 * last, after an empty line, with JOBID in the place of the id.
 *
 *   kind         tells the user                                     reads
 *   request      the workload's one combined request                advised, bundle_items
 *   checkpoint   the same, and to save and resume                   advised, bundle_items
 *   bundle       to run several items in each task of an array      items, bundle_*
 *   throttle     to submit an array and cap its running tasks       items, max_running
 *   pause        to submit one array, or pause between submissions  items
 *   poll         to ask the scheduler less often
 *   queue        to move to another queue                           site.queue
 *   requeue      the same, and to survive a restart                 site.queue
 *   gpu-queue    to leave the GPU queue, or ask for a GPU           site.queue
 *   gpu-idle     to drop the GPU request, or check the program      site.queue
 *   test-first   to try one job before many
 *   stage        to work in a folder on local scratch               site.scratch
 *   output       to keep stdout, stderr and logs off the network    site.scratch
 *   log          to keep one HTCondor log, on a local disk
 *   path         to create the missing directory                    path
 *   modules      to load modules once
 *   interactive  to use an interactive job                          advised
 *   directory    to split or archive a directory                    path
 */
#pragma once

#include "core/job.h"

/* For the whole job. */
typedef struct {
    int64_t cores;
    int64_t mem_bytes;
    int64_t wall_s;
} FixSizes;

/* What the workload's jobs ask for now, as in core/job.h. */
typedef struct {
    Scheduler scheduler; /* 0 for a finding that has none */
    uint32_t flags;      /* JOB_MEM_PER_CORE, JOB_NEXTFLOW and JOB_SNAKEMAKE matter */
    FixSizes sizes;
    int64_t nodes;
    int64_t tasks;
    int64_t gpus;
    const char *stem;
    const char *pe;
    const char *resources;
    const char *mem_resource;
} FixRequest;

typedef struct {
    const char *pe; /* for several cores on one node */
    const char *mem_resource;
    const char *scratch; /* a directory that is local to each node */
    const char *queue;   /* the one to move to */
} FixSite;

/* Any text may be NULL, and any number UNKNOWN or 0: what is not initialised is not known. */
typedef struct {
    const char *kind;
    FixRequest present;
    FixSizes advised; /* unknown where the request should stay as it is */
    FixSite site;
    int64_t items; /* how many jobs there are now */
    int64_t bundle_items;
    int64_t bundle_wall_s; /* the time limit of a whole bundle */
    int64_t max_running;
    const char *path;
} Fix;

bool dialect_has_kind(const char *kind);

/* Lines without a final newline, or NULL if there is nothing to say, as for a request with no
 * advice or an unknown kind. Free with g_free. */
char *dialect_render(const Fix *fix);
