/* Findings on their way to the TEMP table. They are held until every rule has spoken, so that all
 * those about one workload's request can share one fix. */
#pragma once

#include "analyze/dialect/dialect.h"
#include "analyze/rules/advice_scope.h"
#include "analyze/rules/examples.h"
#include "core/selection.h"

/* Texts may be NULL, and numbers UNKNOWN. */
typedef struct {
    const Rule *rule;
    Severity severity;
    const char *evidence;
    const char *audience;
    const char *cluster;
    const char *user;
    const char *group;
    const char *workload;
    const char *path;
    int64_t jobs;
    double harm;
    double cost;
    double price; /* in money; NAN if there is none */
    const char *unit;
    const char *summary;
    const char *gain;
    Examples examples;
    const char *example_jobs; /* the rule's own, in place of `examples` */
    unsigned first_run;       /* in the judge's list of the runs behind its rule's rows */
    unsigned run_count;
    Fix fix; /* as far as the rule knows it; the workload and the site give the rest */
} Finding;

typedef struct Findings Findings;

/* `scope` is borrowed. */
Findings *findings_new(const AdviceScope *scope);
void findings_free(Findings *findings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Findings, findings_free)

/* A copy that lasts as long as `findings`. Equal texts give the same pointer; NULL gives NULL. */
const char *findings_keep(Findings *findings, const char *text);

/* The same, quicker, for a text that is seldom repeated and never compared. */
const char *findings_keep_unique(Findings *findings, const char *text);

/* Adds an array of Finding: all of one rule, cluster and user, with texts from `findings_keep`.
 * Past the worst `most_workloads`, those about workloads are added up into one for each group.
 * Sorts the array. */
void findings_add(Findings *findings, GArray *found, int64_t most_workloads);

bool findings_write(Findings *findings, Store *store, const Census *census, Period period,
                    GError **error);
