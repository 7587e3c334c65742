/* The fixes of findings. All the findings about one workload's request share one. */
#pragma once

#include "analyze/rules/findings.h"
#include "analyze/rules/query.h"

typedef struct Fixes Fixes;

Fixes *fixes_new(void);
void fixes_free(Fixes *fixes);

/* The fix as far as a rule's row tells it. Its texts are kept in `findings`. */
Fix fix_of_row(Findings *findings, const Rule *rule, const RuleQuery *row);

/* Every finding is noted before any fix is written. */
void fixes_note(Fixes *fixes, const Finding *finding);

/* Fills in the fix of the finding that has `rowid` in temp.findings. */
bool fixes_write(Fixes *fixes, Store *store, const Finding *finding, int64_t rowid, GError **error);
