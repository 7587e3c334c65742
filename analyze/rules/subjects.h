/* Whose work a row of a rule is about, and where it ran. */
#pragma once

#include "analyze/rules/findings.h"
#include "analyze/rules/query.h"
#include "analyze/rules/rulebook.h"

typedef struct Subjects Subjects;

/* Texts are kept in `findings`. The arguments are borrowed. */
Subjects *subjects_new(Store *store, const Census *census, Findings *findings, GError **error);
void subjects_free(Subjects *subjects);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Subjects, subjects_free)

/* What the row leaves out comes from `run` if it is about a workload's runs, else from its
 * workload, else from its user. */
bool subjects_read(Subjects *subjects, const RuleQuery *row, const Run *run, Subject *subject,
                   GError **error);
