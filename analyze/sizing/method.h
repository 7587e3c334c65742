/* From a workload's evidence to its sizes. */
#pragma once

#include "analyze/sizing/pools.h"
#include "analyze/sizing/sizing.h"

/* Raise this with any change to the smaller sizes that the method gives. */
#define METHOD_VERSION 4

/* What holds on a cluster. */
typedef struct {
    int64_t min_runs;
    int64_t min_days;
    int64_t ceilings[NEED_COUNT]; /* the most that one job is granted, or UNKNOWN */
    int64_t node_mem_bytes;       /* of the queue's largest node, or UNKNOWN */
    bool kills_for_memory;
} SizingMethod;

/* Which part of reasons.txt explains a size. */
typedef enum {
    GROUNDS_NONE,
    GROUNDS_SMALLER,
    GROUNDS_HALF,
    GROUNDS_KILLED,
    GROUNDS_OVERRUN,
    GROUNDS_LATER,
    GROUNDS_AT_CEILING,
    GROUNDS_FIRST_TRY,
    GROUNDS_BRAKED,
} GroundsKind;

/* The figures behind a size. There are no gaps between the members, so that two can be compared as
 * bytes. reasons.txt shows what each is for. */
typedef struct {
    int64_t kind; /* a GroundsKind */
    int64_t runs;
    int64_t days;
    int64_t kills;
    int64_t asked;
    int64_t used;
    int64_t advised;
    int64_t retry;
    int64_t notes; /* of GroundsNote */
} Grounds;

typedef enum {
    NOTE_OUTLIERS = 1 << 0,   /* a few runs used more than `used` */
    NOTE_OTHER_WORK = 1 << 1, /* the size covers the user's other jobs */
    NOTE_NODES = 1 << 2,      /* the jobs span nodes */
    NOTE_BOUND_ONLY = 1 << 3, /* nothing but a kill shows how much is needed */
    NOTE_PROCESS = 1 << 4,    /* the runs are the tasks of one process */
    NOTE_CAPPED = 1 << 5,     /* no more is to be had */
} GroundsNote;

typedef struct {
    SizeChange change;
    Grounds grounds; /* with the size in `advised` */
} Size;

typedef struct {
    Size needs[NEED_COUNT];
    Grounds first_try; /* GROUNDS_NONE if there is none */
    int64_t last_try_mem_bytes;
    int64_t later_use[NEED_COUNT]; /* as in SizeAdvice */
    bool retries_as_planned;
} Sizes;

/* As configured: nothing is known of the nodes yet. */
SizingMethod method_of_cluster(const Config *config, const char *cluster);

/* `evidence` is from user_pools_evidence. The sizes suit every process in it. */
Sizes method_advise(const SizingMethod *method, const GArray *evidence);

/* The most of a need that a job of so many nodes can be granted; INT64_MAX if that is not known. */
int64_t method_ceiling(const SizingMethod *method, Need need, int64_t nodes);

/* Whether so many of a workload's recent runs justify a larger request for every one. */
bool mishaps_are_frequent(int64_t mishaps, const SizingEvidence *evidence);
