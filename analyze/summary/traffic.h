/* How many of a user's jobs the scheduler had to hold at once, and how fast they came. */
#pragma once

#include "analyze/summary/runs.h"

/* The stretch of submissions that got furthest ahead of some rate; NAN if none did. */
typedef struct {
    double submissions;
    double time; /* of the first */
    double seconds;
} Burst;

/* `rate` is in submissions a second. Sorts the times. */
Burst burst_find(Series *submit_times, double rate);

typedef struct {
    double submissions;
    SpansPeak peak_submissions;
    SpansPeak peak_jobs;
    SpansPeak peak_running;
    Burst burst;
    double unpaused_submissions; /* no burst is longer, whatever its rate */
} TrafficSummary;

/* What a workload's jobs may be held against. */
typedef enum {
    COUNTS_FOR_FLOOD = 1 << 0,
    COUNTS_FOR_BURST = 1 << 1,
} TrafficUse;

typedef struct Traffic Traffic;

Traffic *traffic_new(void);
void traffic_free(Traffic *traffic);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Traffic, traffic_free)

/* `uses` is of TrafficUse. */
void traffic_add(Traffic *traffic, const Workload *workload, unsigned uses);

/* A burst is a stretch of submissions that came faster than `burst_rate` a second. */
TrafficSummary traffic_summarize(Traffic *traffic, double burst_rate);
