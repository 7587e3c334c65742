/* A workload's one request: what the rules wish for it, and its own advice for the sizes that they
 * leave alone. Findings, `advise`, `job`, pipelines' files and `query workloads` all show this. */
#pragma once

#include "analyze/rules/requests.h"
#include "analyze/rules/wishes.h"

typedef struct Agreements Agreements;

typedef struct {
    Fix fix;      /* of the workload, and of the other attempts of its process */
    Fix own;      /* the workload's own advice, which `fix` may overrule */
    bool is_wish; /* some rule has a part in it */
} Agreement;

Agreements *agreements_new(void);
void agreements_free(Agreements *agreements);

/* Whether the finding's fix is a change of a request, and so is added up with others. */
bool agreements_cover(const Finding *finding);

/* Every finding is noted before agreements_open. Its texts must outlive the agreements. */
void agreements_note(Agreements *agreements, const Finding *finding);

/* What follows uses the rules' SQL functions, so it works only while they judge. The texts of a
 * result last as long as the agreements. */
bool agreements_open(Agreements *agreements, Store *store, GError **error);

/* Whether a rule wishes for something in that workload itself. */
bool agreements_have_wish(const Agreements *agreements, const char *workload);

bool agreement_of_workload(Agreements *agreements, const char *workload, Agreement *agreement,
                           GError **error);

/* The fix that a finding shows: the agreement, if it answers the finding, or else the finding's
 * own. `own` is blank if it has no workload. */
bool agreement_of_finding(Agreements *agreements, const Finding *finding, Agreement *agreement,
                          GError **error);

/* The Advises bits of the sizes in which `fix` differs from the workload's own advice. The sentence
 * that explains that advice must not be shown for them. */
unsigned agreement_overrules(const Agreement *agreement);

/* The sizes that `fix` asks for. Unlike fix_changes, it keeps one that is advised and is the
 * present request already. */
FixSizes agreement_sizes(const Agreement *agreement);
