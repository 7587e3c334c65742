/* How the schedulers differ, so that no shared code need know them by name. */
#pragma once

#include "core/text.h"
#include "core/units.h"

typedef enum {
    SCHEDULER_SLURM = 1,
    SCHEDULER_SGE = 2,
    SCHEDULER_CONDOR = 3,
    SCHEDULER_SWF = 4,
    SCHEDULER_LAST = SCHEDULER_SWF,
} Scheduler;

/* What an admin can do when the records lack something that a rule needs. */
typedef struct {
    const char *need; /* as in a rule's "needs:" line */
    const char *cure;
} SchedulerCure;

/* How a user without a database gets their own jobs. */
typedef struct {
    const char *name;     /* of the source, for messages */
    const char *program;  /* on the PATH where the scheduler is; NULL if `variable` tells */
    const char *variable; /* in the environment there */

    /* For sh. It finds the user's name in $user, and the earliest end in $since (Unix time) and
     * $since_date (local). NULL if there is no way. */
    const char *command;
    const char *job_command; /* likewise for the job in $job; NULL if `command` must do */
} OwnJobsSource;

/* SQL reads those that core/job_sql.c lists, as scheduler_trait(scheduler, 'member'). */
typedef struct {
    const char *name;  /* "sge": stored, and the cluster's name where the records give none */
    const char *title; /* "Grid Engine" */

    const char *task_mark;      /* between a job's number and its task: "_" gives 12_3 */
    const char *component_mark; /* likewise for a component of a heterogeneous job */

    /* The runs of one id differ in their start, and every record has all columns. Otherwise they
     * differ in their submit time, which a dump may leave out. */
    bool stamps_by_start;
    bool numbers_by_schedd;  /* job numbers are unique only on one access point */
    bool restarts_in_place;  /* one record covers all of a job's starts */
    bool writes_local_times; /* so one run can be dumped under two time zones */
    bool has_raw_ids;        /* a dump may give an array's task a plain number of its own */

    bool peak_holds_page_cache;
    bool time_limit_is_optional;
    bool records_failed_starts; /* on an output file or the working directory */
    bool writes_output_live;    /* by default, to a shared file system while the job runs */
    bool counts_slots;          /* asks by slot and parallel environment, not by core and node */
    bool counts_requests;       /* by user, as sdiag shows */

    /* The command that shows one ended job: this, the number, the task, and the options. */
    const char *check_command;
    const char *check_task_option; /* NULL if the task is written as in the id */
    const char *check_options;
    const char *check_gpu_options; /* follow those, to show GPUs and their use as well */

    OwnJobsSource own_jobs;
    const SchedulerCure *cures; /* the last has no need */
} SchedulerTraits;

const SchedulerTraits *scheduler_traits(Scheduler scheduler);

static inline const char *scheduler_name(Scheduler scheduler)
{
    return scheduler_traits(scheduler)->name;
}

/* 0 if `name` is NULL or no scheduler's. */
Scheduler scheduler_by_name(const char *name);

/* NULL if nothing would bring it. */
const char *scheduler_cure(Scheduler scheduler, const char *need);

/* An id as users write it. `task` is negative if there is none. */
Label scheduler_job_id(Scheduler scheduler, int64_t number, int64_t task, bool is_component);

/* The command with which a user checks that job; NULL if there is none. Free with g_free. */
char *scheduler_check_command(Scheduler scheduler, const char *job_id, bool shows_gpus);

/* The unit of an HTCondor attribute that holds a time limit, by the end of its name in any case:
 * "MaxWallTimeMins" and "maxwalltimemins" give 60, "WallHours" 3600, and any other 1. */
int64_t time_attribute_unit_s(Text name);
