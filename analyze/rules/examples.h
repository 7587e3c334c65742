/* The runs behind a row of a rule, and the few of them that a finding names. */
#pragma once

#include "analyze/rules/rule.h"
#include "analyze/summary/runs.h"

#define EXAMPLES_MAX 3

/* Of different jobs, the worst first, and of equals the latest. */
typedef struct {
    const Run *runs[EXAMPLES_MAX];
    unsigned count;
} Examples;

/* Appends to `places` (of uint32_t) where the census has the runs that these_runs() packed. */
Examples examples_unpack(Text packed, const Census *census, GArray *places);

/* Their ids, separated by spaces. Free with g_free. */
char *examples_ids(const Examples *examples, const Census *census);

/* Adds the rows of finding_examples for the finding with that rowid. `insert` is
 * rules/add_example. */
bool examples_write(const Examples *examples, const Census *census, const Rule *rule,
                    int64_t finding, Statement *insert, GError **error);
