#include "analyze/summary/summary.h"

#include "analyze/summary/run_reader.h"
#include "analyze/summary/site_facts.h"
#include "analyze/summary/tables.h"
#include "analyze/summary/workload_row.h"

typedef struct {
    Census *census;
    const Rulebook *book;
    const char *flood_rule;
    const char *burst_rule;
    Sizing *sizing;
    SummaryTables *tables;
} Summarizer;

static bool write_member(Summarizer *summarizer, MemberUsage *member, const GArray *days,
                         GError **error)
{
    for (unsigned i = 0; i < days->len; i++) {
        MemberUsage day = *member;
        day.day_time = g_array_index(summarizer->census->day_times, double, i);
        day.usage = g_array_index(days, Usage, i);
        usage_add(&member->usage, &day.usage);
        if (day.usage.jobs > 0 && !isnan(day.day_time)
            && !summary_tables_add_day(summarizer->tables, &day, error)) {
            return false;
        }
    }
    return summary_tables_add_member(summarizer->tables, member, error);
}

static bool write_members(Summarizer *summarizer, const UserSummary *user, UsageByGroup *groups,
                          GError **error)
{
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, groups);
    for (gpointer group, days; g_hash_table_iter_next(&iterator, &group, &days);) {
        MemberUsage member = {user->cluster, user->user, group, NAN, USAGE_NONE};
        if (!write_member(summarizer, &member, days, error)) {
            return false;
        }
    }
    return true;
}

static Subject subject_of(const WorkloadSummary *summary)
{
    return (Subject){summary->cluster, summary->queue, summary->workload.user,
                     summary->context.group, summary->context.qos};
}

static void add_workload(UserSummary *user, const WorkloadSummary *summary)
{
    usage_add(&user->usage, &summary->usage);
    user->started_jobs += summary->started_jobs;
    user->sampled_core_hours += summary->evidence.sampled_core_hours;
    user->cpu_judged_core_hours += summary->evidence.cpu_judged_core_hours;
    user->mem_judged_gib_hours += summary->evidence.mem_judged_gib_hours;
    user->gpu_judged_hours += summary->evidence.gpu_judged_hours;
    user->completed_core_hours += summary->evidence.completed_core_hours;
    user->session_core_hours += summary->is_session ? summary->usage.core_hours : 0;
}

static UserSummary add_up_user(const Summarizer *summarizer, const WorkloadSummary *summaries,
                               size_t count)
{
    g_autoptr(Traffic) traffic = traffic_new();
    const Rulebook *book = summarizer->book;
    const WorkloadSummary *busiest = summaries;
    UserSummary user = {.workloads = (double)count, .usage = USAGE_NONE};
    for (const WorkloadSummary *summary = summaries; summary < summaries + count; summary++) {
        Subject subject = subject_of(summary);
        traffic_add(
            traffic, &summary->workload,
            (rulebook_applies(book, summarizer->flood_rule, &subject) ? COUNTS_FOR_FLOOD : 0)
                | (rulebook_applies(book, summarizer->burst_rule, &subject) ? COUNTS_FOR_BURST
                                                                            : 0));
        add_workload(&user, summary);
        busiest = summary->usage.jobs > busiest->usage.jobs ? summary : busiest;
    }
    user.cluster = busiest->cluster;
    user.scheduler = busiest->scheduler;
    user.user = busiest->workload.user;
    user.group_name = busiest->context.group;
    user.queue = busiest->queue;
    user.qos = busiest->context.qos;
    user.cpu_efficiency_pct = 100 * user.usage.cpu_hours / user.usage.measured_core_hours;
    user.mem_efficiency_pct =
        100 * user.usage.mem_used_gib_hours / user.usage.mem_reserved_gib_hours;
    user.traffic = traffic_summarize(traffic, busiest->workload.queue->thresholds.burst_rate);
    return user;
}

static void reconcile_namesakes(WorkloadSummary *summaries, size_t count)
{
    size_t first = 0;
    for (size_t i = 1; i <= count; i++) {
        if (i == count || summaries[i].workload.stem != summaries[first].workload.stem) {
            workload_summaries_reconcile(summaries + first, i - first);
            first = i;
        }
    }
}

static bool write_workload(Summarizer *summarizer, const WorkloadSummary *summary, GError **error)
{
    Advice advice;
    if (!advice_for(summary, summarizer->sizing, &advice, error)) {
        return false;
    }
    Census *census = summarizer->census;
    workload_row_add(census, summary, &advice);
    for (unsigned i = 0; i < summary->workload.share_count; i++) {
        WorkloadSummary share = workload_summarize_share(
            g_ptr_array_index(census->shares, summary->workload.first_share + i), summary);
        workload_row_add(census, &share, &advice);
    }
    return true;
}

static bool summarize_user(Summarizer *summarizer, Workload *const *workloads,
                           size_t workload_count, GError **error)
{
    g_autofree WorkloadSummary *summaries = g_new(WorkloadSummary, workload_count);
    g_autoptr(GHashTable) groups = usage_by_group_new();
    size_t count = 0;
    for (size_t i = 0; i < workload_count; i++) {
        if (workloads[i]->run_count > 0) {
            summaries[count++] = workload_summarize(workloads[i], groups);
        }
    }
    if (count == 0) {
        return true;
    }
    reconcile_namesakes(summaries, count);
    UserSummary user = add_up_user(summarizer, summaries, count);
    for (WorkloadSummary *summary = summaries; summary < summaries + count; summary++) {
        summary->user_jobs = user.usage.jobs;
        if (!write_workload(summarizer, summary, error)) {
            return false;
        }
    }
    return summary_tables_add_user(summarizer->tables, &user, error)
           && write_members(summarizer, &user, groups, error);
}

static bool summarize_users(Summarizer *summarizer, GError **error)
{
    const GPtrArray *selected = summarizer->census->selected;
    Workload *const *workloads = (Workload *const *)selected->pdata;
    size_t first = 0;
    for (size_t next = 1; next <= selected->len; next++) {
        if (next == selected->len || !workloads_have_one_owner(workloads[first], workloads[next])) {
            if (!summarize_user(summarizer, workloads + first, next - first, error)) {
                return false;
            }
            first = next;
        }
    }
    return true;
}

bool summarize_period(Census *census, Store *store, const Config *config,
                      const Selection *selection, const Rulebook *book, Sizing *sizing,
                      GError **error)
{
    if (!runs_read(census, store, config, selection, error)
        || !site_facts_learn_from_runs(census, store, selection, error)) {
        return false;
    }
    g_autoptr(SummaryTables) tables = summary_tables_new(store, error);
    g_autoptr(Statement) rules =
        tables != NULL ? statement_new(store, "summary/traffic_rules", error) : NULL;
    if (rules == NULL || statement_step(rules, error) != STEP_ROW) {
        return false;
    }
    Summarizer summarizer = {
        census, book,  row_string(rules, "flood_rule"), row_string(rules, "burst_rule"),
        sizing, tables};
    bool succeeded = summarize_users(&summarizer, error);
    for (unsigned i = 0; succeeded && i < census->queues->len; i++) {
        Queue *queue = g_ptr_array_index(census->queues, i);
        succeeded = queue->jobs == 0 || summary_tables_add_queue(tables, queue, error);
    }
    return succeeded;
}
