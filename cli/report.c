#include "cli/report.h"

#include "analyze/advise/advise.h"
#include "analyze/analyze.h"
#include "analyze/standing.h"
#include "report/html/site.h"

bool report_run(const Invocation *invocation, Store *store, const Selection *selection,
                GError **error)
{
    SiteOptions options = {
        .folder = invocation_flag(invocation, "out")
                      ? invocation_option(invocation, "out")
                      : config_text(invocation->config, "site", "report_dir"),
        /* Whoever has just named the files knows how old they are. */
        .expects_fresh_records = invocation->arguments[0] == NULL,
    };
    if (!advise_pipelines(store, invocation->config, selection,
                          &(AdviseOptions){.is_each_user = true}, error)) {
        return false;
    }
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *page =
        site_write(store, invocation->config, selection, &options, warnings, error);
    if (page == NULL) {
        return false;
    }
    for (unsigned i = 0; i < warnings->len; i++) {
        complain("warning: %s", (const char *)g_ptr_array_index(warnings, i));
    }
    invocation_say(invocation, "Wrote %s", page);
    return true;
}

static bool analyze_and_report(const Invocation *invocation, Store *store,
                               const Selection *selection, GError **error)
{
    int64_t now = time_now();
    return analyze_period(store, invocation->config, selection, error)
           && standing_compare(store, selection, SINCE_LAST_ANALYSIS, now, error)
           && report_run(invocation, store, selection, error);
}

static bool run_report(Invocation *invocation, GError **error)
{
    g_autoptr(Store) store = invocation_open_store(invocation, STORE_READ, error);
    Selection selection;
    if (store == NULL || !invocation_select(invocation, store, NULL, &selection, error)) {
        return false;
    }
    /* Each page covers all of its owner's jobs, not just those that both filters select. */
    if (selection.user != NULL && selection.group != NULL) {
        Selection user_alone = selection;
        user_alone.group = NULL;
        selection.user = NULL;
        if (!analyze_and_report(invocation, store, &user_alone, error)) {
            return false;
        }
    }
    return analyze_and_report(invocation, store, &selection, error);
}

const Command report_command = {
    .name = "report",
    .summary = "write HTML pages for the cluster, each user and each group",
    .examples = "  jobaudit report --out /var/www/html/jobaudit\n"
                "  jobaudit report --period last-month --user user03\n",
    .takes = TAKES_PERIOD | TAKES_CLUSTER | TAKES_USER | TAKES_GROUP,
    .options =
        (const Option[]){
            REPORT_OPTION,
            {NULL, NULL, NULL},
        },
    .run = run_report,
};
