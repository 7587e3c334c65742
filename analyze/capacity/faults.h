/* Finds the nodes that are to blame for jobs' failures. docs/capacity.md gives the method. */
#pragma once

#include "analyze/capacity/floor_plan.h"
#include "core/job.h"

/* How one run ended. A million of these are held at once. */
typedef struct {
    int64_t run;
    PlanMember *member;
    const GPtrArray *seats; /* not empty */
    uint32_t end_time;
    JobState state;
} RunEnding;

typedef struct {
    const PlanNode *node;
    bool is_crash;    /* it was common to node failures; else it failed the jobs that it ran */
    int64_t jobs;     /* that ended on it meanwhile; for a crash, all the cluster's node failures */
    GArray *endings;  /* the RunEndings that it is blamed for, in order */
    GPtrArray *twins; /* names of other nodes that were in every one of those runs */
} NodeFault;

/* `endings` holds RunEndings in order of time. Returns NodeFaults. Fills the plan's `outcomes`. */
GPtrArray *node_faults_find(const GArray *endings);
