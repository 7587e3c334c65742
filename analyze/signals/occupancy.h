/* Which jobs were on which node, and when. */
#pragma once

#include "core/selection.h"

/* An interval longer than this is attributed to nobody. */
#define LONGEST_INTERVAL_S DAY_S

/* One run. Its texts are interned: equal ones are the same pointer. */
typedef struct {
    int64_t start_time;
    int64_t end_time;
    int64_t workload;
    int64_t cores;
    const char *cluster;
    const char *user; /* NULL if unknown */
} Stay;

typedef struct Occupancy Occupancy;

/* Reads every user's runs that could touch an interval which overlaps `period`. Texts are interned
 * in `texts`. */
Occupancy *occupancy_load(Store *store, Period period, GStringChunk *texts, GError **error);
void occupancy_free(Occupancy *occupancy);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Occupancy, occupancy_free)

/* Turns to a node, given by its short name in lower case. */
void occupancy_visit(Occupancy *occupancy, const char *host);

bool occupancy_has_user(const Occupancy *occupancy, const char *user);

/* The Stays on that node that overlap `span`, earliest first, of one interned `cluster` or (NULL)
 * of any. The result lasts until the next call. Spans must come in the order of their ends; one
 * that starts over an hour before an earlier one did finds nobody. */
const GPtrArray *occupancy_during(Occupancy *occupancy, Period span, const char *cluster);

/* A column's text as interned in `texts`, or NULL. */
const char *interned_column(GStringChunk *texts, Statement *statement, int column);
