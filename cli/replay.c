#include "analyze/sizing/replay.h"

#include "cli/invocation.h"

#include <math.h>

static const char *const adviser_names[ADVISER_COUNT] = {
    [ADVISER_JOBAUDIT] = "jobaudit",
    [ADVISER_LAST_JOB] = "last x 1.2",
    [ADVISER_PERCENTILE] = "p90 x 1.15",
    [ADVISER_FIRST_TRY] = "jobaudit with retry",
};

static void add_share(Table *table, double part, double whole)
{
    table_add_number(table, whole > 0 ? round(100000 * part / whole) / 1000 : NAN);
}

static void add_rows(Table *table, Need need, const ReplayResult *result)
{
    const ReplayScore *score = &result->needs[need];
    for (Adviser adviser = 0; adviser < ADVISER_COUNT; adviser++) {
        if (adviser == ADVISER_FIRST_TRY && score->retriable_jobs == 0) {
            continue;
        }
        const ReplayOutcome *outcome = &score->outcomes[adviser];
        table_add_text(table, need_name(need));
        table_add_text(table, adviser_names[adviser]);
        table_add_integer(table, score->jobs);
        table_add_integer(table, outcome->advised_jobs);
        table_add_integer(table, outcome->killed_jobs);
        add_share(table, (double)outcome->advised_jobs, (double)score->jobs);
        add_share(table, (double)outcome->killed_jobs, (double)outcome->advised_jobs);
        add_share(table, (double)outcome->killed_jobs, (double)score->jobs);
        add_share(table, outcome->freed, score->unused);
        table_add_number(table, round(10 * outcome->lost_core_s / HOUR_S) / 10);
        add_share(table, outcome->lost_core_s, result->core_s);
        add_share(table, outcome->top_user_freed, outcome->freed);
    }
}

static void explain_gaps(const Invocation *invocation, const ReplayScore *scores)
{
    int64_t advised_jobs = 0;
    for (Need need = 0; need < NEED_COUNT; need++) {
        if (scores[need].jobs == 0) {
            invocation_say(
                invocation,
                "Nothing to replay for %s: no dated job has both its request and its use.",
                need_name(need));
        }
        advised_jobs += scores[need].outcomes[ADVISER_LAST_JOB].advised_jobs
                        + scores[need].outcomes[ADVISER_JOBAUDIT].advised_jobs;
    }
    if (advised_jobs == 0 && scores[NEED_MEMORY].jobs + scores[NEED_TIME].jobs > 0) {
        invocation_say(invocation, "No advice could be tried: that takes workloads that ran again "
                                   "in one of the next four weeks.");
    }
}

static bool run_replay(Invocation *invocation, GError **error)
{
    static const char *const columns[] = {
        "resource",  "method",          "jobs",       "advised",
        "killed",    "advised_pct",     "killed_pct", "killed_of_all_pct",
        "freed_pct", "lost_core_hours", "lost_pct",   "top_user_pct",
        NULL,
    };
    g_autoptr(Store) store = invocation_open_store(invocation, STORE_READ, error);
    Selection selection;
    ReplayResult result;
    if (store == NULL || !invocation_select(invocation, store, "all", &selection, error)
        || !replay_run(store, invocation->config, &selection, &result, error)) {
        return false;
    }
    Table *table = table_new(&invocation->output, columns);
    for (Need need = 0; need < NEED_COUNT; need++) {
        if (result.needs[need].jobs > 0) {
            add_rows(table, need, &result);
        }
    }
    table_finish(table);
    explain_gaps(invocation, result.needs);
    return true;
}

const Command replay_command = {
    .name = "replay",
    .summary = "show what each week's advice would have saved and killed in the next",
    .examples = "  jobaudit replay\n"
                "  jobaudit replay --cluster alpha --period 2026-06..2026-11 --format csv\n",
    .takes = TAKES_SELECTION | TAKES_FORMAT,
    .run = run_replay,
};
