#include "analyze/summary/summary.h"

#include "analyze/summary/run_survey.h"
#include "analyze/summary/site_facts.h"
#include "analyze/summary/tables.h"
#include "analyze/summary/workload_row.h"

/* Users are summarized on this many threads, this far ahead of the one that writes them. */
#define THREADS 2
#define USERS_AHEAD 8

/* One user's workloads on one cluster, and what a thread makes of them. */
typedef struct {
    Workload *const *workloads;
    size_t workload_count;
    WorkloadSummary *summaries; /* of those that have selected runs */
    size_t count;
    UsageByGroup *groups;
    UserSummary user;
    GAsyncQueue *done; /* gets one item, when the thread has finished */
} UserTask;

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

/* On a thread: it writes only to the task. */
static void summarize_user(gpointer data, gpointer summarizer)
{
    UserTask *task = data;
    for (size_t i = 0; i < task->workload_count; i++) {
        if (task->workloads[i]->run_count > 0) {
            task->summaries[task->count++] = workload_summarize(task->workloads[i], task->groups);
        }
    }
    if (task->count > 0) {
        reconcile_namesakes(task->summaries, task->count);
        task->user = add_up_user(summarizer, task->summaries, task->count);
    }
    g_async_queue_push(task->done, task);
}

static void add_to_queue(const WorkloadSummary *summary)
{
    const Workload *workload = &summary->workload;
    workload->queue->jobs += summary->usage.jobs;
    workload->queue->core_hours += summary->usage.core_hours;
    for (const Run *run = workload->runs; run < runs_end(workload); run++) {
        series_add(&workload->queue->waits_s, run_wait_s(run));
    }
}

static bool write_user(Summarizer *summarizer, UserTask *task, GError **error)
{
    for (WorkloadSummary *summary = task->summaries; summary < task->summaries + task->count;
         summary++) {
        summary->user_jobs = task->user.usage.jobs;
        add_to_queue(summary);
        if (!write_workload(summarizer, summary, error)) {
            return false;
        }
    }
    return task->count == 0
           || (summary_tables_add_user(summarizer->tables, &task->user, error)
               && write_members(summarizer, &task->user, task->groups, error));
}

/* For the user of the workload at `first`. */
static UserTask *task_new(const GPtrArray *selected, size_t first)
{
    Workload *const *workloads = (Workload *const *)selected->pdata + first;
    size_t count = 1;
    while (first + count < selected->len
           && workloads_have_one_owner(workloads[0], workloads[count])) {
        count++;
    }
    UserTask *task = g_new(UserTask, 1);
    *task = (UserTask){.workloads = workloads,
                       .workload_count = count,
                       .summaries = g_new(WorkloadSummary, count),
                       .groups = usage_by_group_new(),
                       .done = g_async_queue_new()};
    return task;
}

static void task_free(UserTask *task)
{
    g_free(task->summaries);
    g_hash_table_unref(task->groups);
    g_async_queue_unref(task->done);
    g_free(task);
}

static bool summarize_users(Summarizer *summarizer, GError **error)
{
    const GPtrArray *selected = summarizer->census->selected;
    GThreadPool *pool = g_thread_pool_new(summarize_user, summarizer, THREADS, TRUE, error);
    GQueue started = G_QUEUE_INIT;
    bool succeeded = pool != NULL;
    for (size_t next = 0; (succeeded && next < selected->len) || started.length > 0;) {
        if (succeeded && next < selected->len && started.length < USERS_AHEAD) {
            UserTask *task = task_new(selected, next);
            next += task->workload_count;
            g_queue_push_tail(&started, task);
            g_thread_pool_push(pool, task, NULL);
        } else {
            UserTask *task = g_queue_pop_head(&started);
            g_async_queue_pop(task->done);
            succeeded = succeeded && write_user(summarizer, task, error);
            task_free(task);
        }
    }
    if (pool != NULL) {
        g_thread_pool_free(pool, FALSE, TRUE);
    }
    return succeeded;
}

bool summarize_period(Census *census, Store *store, const Config *config,
                      const Selection *selection, const Rulebook *book, Sizing *sizing,
                      GError **error)
{
    if (!runs_survey(census, store, config, selection, error)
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
