/* The brake: no smaller size is advised on a cluster while such advice would lately have killed too
 * many of its jobs. Each week's trial gives that week's jobs the sizes of the week before, braked
 * or not, so that the brake also learns when to let go. */
#pragma once

#include "analyze/sizing/history.h"

#include <jansson.h>

/* A cluster's trials of one need, over HISTORY_WEEKS. */
typedef struct {
    int64_t advised_jobs;
    int64_t killed_jobs;
} BrakeRecord;

bool brake_is_on(BrakeRecord record);

/* The period whose workloads have advice at the start of a week. */
Period brake_advice_period(const Config *config, Period week);

typedef struct Brake Brake;

/* `history` must hold all users, and outlive the result. */
Brake *brake_new(Store *store, const Config *config, History *history);

void brake_free(Brake *brake);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Brake, brake_free)

/* Adds up the trials of the whole weeks up to the newest run before `moment`. */
bool brake_move(Brake *brake, int64_t moment, GError **error);

/* Writes the trials that were made since the last call, in the caller's transaction. There are none
 * unless the history keeps its weeks. */
bool brake_keep(Brake *brake, GError **error);
bool brake_has_unkept(const Brake *brake);

BrakeRecord brake_record(const Brake *brake, const char *cluster, Need need);

/* The brakes that are on now, as a list of objects with cluster, resource, advised_jobs,
 * killed_jobs and killed_pct. It is quick: a large store answers as of its last analysis. */
json_t *brake_list(Store *store, const Config *config, GError **error);
