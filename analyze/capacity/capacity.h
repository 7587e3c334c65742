/* The cluster as a whole: its nodes' shapes, its bad nodes, and how full it was. A survey fills the
 * TEMP tables of sql/statements/capacity.sql and fullness.sql. Shapes and bad nodes are learnt from
 * all of a cluster's jobs, whatever user, group or node is selected. */
#pragma once

#include "core/job.h"
#include "core/selection.h"

/* A whole survey, in a pass of its own. The selection must have been published. */
bool capacity_survey(Store *store, const Config *config, const Selection *selection,
                     GError **error);

/* The same in steps, inside the caller's transaction, for one that reads the period's runs anyway:
 * reading them is most of a survey's cost. */

/* Makes the tables, empty. */
bool capacity_create_tables(Store *store, GError **error);

/* Columns of the table runs. An unknown number is NAN. */
typedef struct {
    int64_t id;
    int64_t workload;
    int64_t hosts; /* 0 if there are none */
    JobState state;
    uint64_t flags;
    double ready_time;
    double start_time;
    double end_time;
    double wall_s;
    double cpu_s;
    double gpu_use_pct;
    double cores;
    double nodes;
    const char *pe;
    bool is_selected; /* by its group and node */
} SurveyedRun;

typedef struct CapacitySurvey CapacitySurvey;

/* The arguments are borrowed. */
CapacitySurvey *capacity_survey_new(Store *store, const Config *config, const Selection *selection,
                                    GError **error);
void capacity_survey_free(CapacitySurvey *survey);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CapacitySurvey, capacity_survey_free)

/* Runs must come in the order of their ends. A failure shows when the survey is finished. */
void capacity_survey_add(CapacitySurvey *survey, const SurveyedRun *run);

/* Reads the runs that have not been added, and fills the tables. `has_ended_runs` says that every
 * run of the period was added; otherwise none may have been. For one user it takes shapes and bad
 * nodes from a kept survey of the same runs, if there is one, and leaves the other tables empty. */
bool capacity_survey_finish(CapacitySurvey *survey, bool has_ended_runs, GError **error);

/* Keeps the finished survey in the database, inside the caller's write transaction. */
bool capacity_keep(Store *store, GError **error);
