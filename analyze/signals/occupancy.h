/* Which jobs were on which node, and when. */
#pragma once

#include "core/selection.h"

/* An interval longer than this is attributed to nobody. */
#define LONGEST_INTERVAL_S DAY_S

/* One run. Its texts are interned: equal ones are the same pointer. */
typedef struct {
    int64_t start_time;
    int64_t end_time;
    int64_t run;    /* id of the table runs */
    int64_t number; /* as the job itself knows it: for a task of a Slurm array, its own */
    int64_t workload;
    int64_t nodes;
    int64_t cores; /* on each node */
    const char *cluster;
    const char *user; /* NULL if unknown */
} Stay;

static inline Period period_widened(Period period, int64_t seconds)
{
    return (Period){period.start - seconds,
                    period_is_all(period) ? period.end : period.end + seconds};
}

typedef struct Occupancy Occupancy;

/* Reads every user's runs that could touch an interval which overlaps `period`. Texts are interned
 * in `texts`. */
Occupancy *occupancy_load(Store *store, Period period, GStringChunk *texts, GError **error);
void occupancy_free(Occupancy *occupancy);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Occupancy, occupancy_free)

/* Of Stay, in no order. */
const GArray *occupancy_stays(const Occupancy *occupancy);

/* Interned user -> how many of their runs overlap `span`, on one interned `cluster` or (NULL) on
 * any. Free with g_hash_table_unref. */
GHashTable *occupancy_count_jobs(const Occupancy *occupancy, Period span, const char *cluster);

/* Fills the TEMP table cluster_hosts with the nodes on which each cluster's jobs ran. */
bool occupancy_write_hosts(const Occupancy *occupancy, Store *store, GError **error);

/* Turns to a node, given by its short name in lower case. */
void occupancy_visit(Occupancy *occupancy, const char *host);

bool occupancy_has_user(const Occupancy *occupancy, const char *user);

/* The cluster of all the jobs on that node; NULL if there are none, or several clusters have a node
 * of its name. */
const char *occupancy_cluster(const Occupancy *occupancy);

/* The Stays on that node that overlap `span`, earliest first, of one interned `cluster` or (NULL)
 * of any. The result lasts until the next call. Spans must come in the order of their ends; one
 * that starts over an hour before an earlier one did finds nobody. */
const GPtrArray *occupancy_during(Occupancy *occupancy, Period span, const char *cluster);

/* A column's text as interned in `texts`, or NULL. */
const char *interned_column(GStringChunk *texts, Statement *row, const char *column);
