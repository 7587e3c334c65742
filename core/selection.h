/* Which jobs a command is about. */
#pragma once

#include "core/config.h"
#include "core/period.h"
#include "core/statement.h"

/* A NULL filter selects everything. The strings are borrowed. */
typedef struct {
    Period period;
    const char *cluster;
    const char *user;
    const char *group;
    const char *node;
    const char *group_by;   /* what a group is: "group" (Unix) or "account" */
    bool is_default_period; /* nobody named it, so what came after the newest job belongs too */
} Selection;

/* Sets the period to the 30 days up to the newest job of the selected cluster, or to all if no
 * job has a date. */
bool selection_use_default_period(Selection *selection, Store *store, GTimeZone *zone,
                                  GError **error);

/* Binds whichever of :period_start, :period_end, :undated (1 if the period is all), :cluster,
 * :user, :group, :node, :group_by and :is_default_period the statement has. */
void selection_bind(const Selection *selection, Statement *statement);

/* Makes the TEMP table `selection`, whose one row holds those parameters, and the TEMP view
 * `selected_jobs`: `jobs` narrowed by it, with `grouping` as the job's group by `group_by`. */
bool selection_publish(const Selection *selection, Store *store, GError **error);
