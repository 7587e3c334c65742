/* Turns users' habits into a month of made-up jobs. The same seed gives the same jobs. */
#pragma once

#include "core/job.h"

#define NODE_CORES 32
#define NODE_GPUS 4

/* Nodes of the queues gpu and bigmem are numbered from these. */
#define FIRST_GPU_NODE 901
#define FIRST_BIG_NODE 991

/* The one node whose GPUs are sampled. It runs one job at a time. */
#define WATCHED_GPU_NODE FIRST_GPU_NODE

/* One kind of work that one user repeats. A zero means "none" or "the usual". */
typedef struct {
    int user; /* 7 is user07 */
    const char *name;
    const char *queue;
    int jobs;
    int batch;     /* jobs submitted together */
    bool is_array; /* a batch is one array, not a loop of submissions */
    bool numbered; /* each job's name ends in a number */

    int cores;
    bool exclusive; /* it is granted all of a node's cores */
    int gpus;
    int64_t mem_req_bytes;
    int64_t wall_req_s;

    /* Typical values, from which runs stray. A run that passes a request is killed. */
    int64_t wall_s;
    double load;
    int64_t mem_peak_bytes;
    int64_t io_bytes;
    int64_t wait_s;
    int gpu_use_pct;    /* the peak, summed over its GPUs, as Slurm records it */
    int gpu_mean_pct;   /* of each GPU that it uses, as snapshots see it */
    int meta_ops_per_s; /* sent to the file server */
    const char *module; /* that each job loads */

    double failing_share;
    bool lacks_output_dir; /* the failing jobs never start */
    bool logs_to_home;     /* output and a log for each job */
    int node;              /* the one node that it always gets */
} Habit;

typedef struct {
    const Habit *habit;
    int64_t number;
    int64_t raw_number; /* Slurm numbers array tasks too */
    int task;           /* from 1; 0 outside an array */
    int serial;         /* within the habit */
    int node;           /* 7 is node007 */
    JobState state;
    int64_t submit_time;
    int64_t start_time; /* UNKNOWN if it never ran */
    int64_t end_time;
    int64_t wall_s;
    double cpu_s;
    int64_t mem_peak_bytes;
    int64_t io_bytes;
} MadeJob;

typedef struct {
    int64_t start_time;
    int64_t end_time;
    int64_t first_number;
    int nodes; /* that jobs are spread over, counted from 1 */
} Month;

static inline int gpu_nodes(const Month *month)
{
    return month->nodes / 16;
}

/* An array of MadeJob, in the order of submission. All end within the month. `habits` is an array
 * of Habit that must outlive it. */
GArray *simulate(const GArray *habits, const Month *month, GRand *random);

/* Accounting and history files are written as jobs end. */
void sort_by_end(GArray *jobs);
