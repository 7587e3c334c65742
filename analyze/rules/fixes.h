/* Writes the fixes of findings, and each workload's agreed request, to the TEMP tables. */
#pragma once

#include "analyze/rules/findings.h"
#include "analyze/rules/query.h"

typedef struct Fixes Fixes;

Fixes *fixes_new(void);
void fixes_free(Fixes *fixes);

/* The fix as far as a rule's row tells it. Its texts are kept in `findings`. */
Fix fix_of_row(Findings *findings, const Rule *rule, const RuleQuery *row);

/* Every finding is noted before fixes_begin. */
void fixes_note(Fixes *fixes, const Finding *finding);

/* Fills the view workload_advice, and gets ready to write the findings' fixes. */
bool fixes_begin(Fixes *fixes, Store *store, const AdviceScope *scope, GError **error);

/* Fills in the fix of the finding that has `rowid` in temp.findings. */
bool fixes_write(Fixes *fixes, const Finding *finding, int64_t rowid, GError **error);
