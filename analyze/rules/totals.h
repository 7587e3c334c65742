/* What one rule found, added up for each user on each cluster: severity goes by that total. */
#pragma once

#include "analyze/rules/findings.h"
#include "analyze/rules/query.h"
#include "analyze/rules/rulebook.h"

typedef struct {
    const char *cluster;
    const char *user;
    double judged;
    double harm;
    GArray *found;    /* of Finding */
    double reached[]; /* the share of each of the rule's floors, which can differ by queue */
} RuleTotal;

/* An empty set of RuleTotal. */
GTree *rule_totals_new(void);

/* Added if it is new. The subject's texts must outlive the set. */
RuleTotal *rule_total_of(GTree *totals, const Rule *rule, const Subject *subject);

/* By cluster and user. Borrowed from the set. */
GPtrArray *rule_totals_list(GTree *totals);

/* Counts a row of findings toward the floors that hold for its subject. */
void rule_total_add_to_floors(RuleTotal *total, const Rulebook *book, const Finding *finding,
                              const RuleQuery *row, const Subject *subject);

/* SEVERITY_NONE if it is too little even for a note. */
Severity rule_total_severity(const RuleTotal *total, const Rule *rule);
