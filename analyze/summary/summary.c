#include "analyze/summary/summary.h"

#include "analyze/summary/site_facts.h"
#include "analyze/summary/tables.h"

/* A period with more runs than this is read in several passes, so that memory stays flat. One
 * user's runs are never split. */
#define BATCH_RUNS 1100000

typedef struct {
    const Rulebook *book;
    Sizing *sizing;
    RunReader *reader;
    SummaryTables *tables;
} Summarizer;

/* Some neighbours in the census's list of selected workloads. */
typedef struct {
    Workload *const *first;
    size_t count;
} Slice;

static GArray *days_of_group(GHashTable *groups, const char *group, uint16_t day)
{
    GArray *days = g_hash_table_lookup(groups, group);
    if (days == NULL) {
        days = g_array_new(FALSE, FALSE, sizeof(Usage));
        g_hash_table_insert(groups, (gpointer)group, days);
    }
    while (days->len <= day) {
        g_array_append_vals(days, &USAGE_NONE, 1);
    }
    return days;
}

static bool write_member(Summarizer *summarizer, Share *member, const GArray *days, GError **error)
{
    for (unsigned i = 0; i < days->len; i++) {
        Share day = *member;
        day.day_time = run_reader_day_time(summarizer->reader, (uint16_t)i);
        day.usage = g_array_index(days, Usage, i);
        usage_add(&member->usage, &day.usage);
        if (day.usage.jobs > 0 && !isnan(day.day_time)
            && !summary_tables_add_day(summarizer->tables, &day, error)) {
            return false;
        }
    }
    return summary_tables_add_member(summarizer->tables, member, error);
}

static bool write_shares(Summarizer *summarizer, const UserSummary *user, Slice workloads,
                         GError **error)
{
    g_autoptr(GHashTable) groups =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    for (size_t i = 0; i < workloads.count; i++) {
        const Workload *workload = workloads.first[i];
        for (const Run *run = workload->runs; run < workload->runs + workload->run_count; run++) {
            GArray *days = days_of_group(groups, run->context->group, run->day);
            Usage usage = usage_of_run(workload, run);
            usage_add(&g_array_index(days, Usage, run->day), &usage);
        }
    }
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, groups);
    for (gpointer group, days; g_hash_table_iter_next(&iterator, &group, &days);) {
        Share member = {user->cluster, user->user, group, NAN, USAGE_NONE};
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

static UserSummary add_up_user(const Rulebook *book, const WorkloadSummary *summaries, size_t count)
{
    g_autoptr(Traffic) traffic = traffic_new();
    const WorkloadSummary *busiest = summaries;
    Usage usage = USAGE_NONE;
    for (const WorkloadSummary *summary = summaries; summary < summaries + count; summary++) {
        Subject subject = subject_of(summary);
        traffic_add(
            traffic, &summary->workload,
            (rulebook_applies(book, "job-flood", &subject) ? COUNTS_FOR_FLOOD : 0)
                | (rulebook_applies(book, "submit-burst", &subject) ? COUNTS_FOR_BURST : 0));
        usage_add(&usage, &summary->usage);
        busiest = summary->usage.jobs > busiest->usage.jobs ? summary : busiest;
    }
    Subject subject = subject_of(busiest);
    return (UserSummary){
        .cluster = subject.cluster,
        .scheduler = busiest->workload.scheduler,
        .user = subject.user,
        .group_name = subject.group,
        .queue = subject.queue,
        .qos = subject.qos,
        .workloads = (double)count,
        .usage = usage,
        .cpu_efficiency_pct = 100 * usage.cpu_hours / usage.measured_core_hours,
        .mem_efficiency_pct = 100 * usage.mem_used_gib_hours / usage.mem_reserved_gib_hours,
        .traffic =
            traffic_summarize(traffic, rulebook_number(book, "submit-burst", "rate", &subject)),
    };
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

static bool summarize_user(Summarizer *summarizer, Slice workloads, GError **error)
{
    g_autofree WorkloadSummary *summaries = g_new(WorkloadSummary, workloads.count);
    size_t count = 0;
    for (size_t i = 0; i < workloads.count; i++) {
        if (workloads.first[i]->run_count > 0) {
            summaries[count++] = workload_summarize(workloads.first[i]);
        }
    }
    if (count == 0) {
        return true;
    }
    reconcile_namesakes(summaries, count);
    UserSummary user = add_up_user(summarizer->book, summaries, count);
    for (WorkloadSummary *summary = summaries; summary < summaries + count; summary++) {
        Advice advice;
        summary->user_jobs = user.usage.jobs;
        if (!advice_for(summary, summarizer->sizing, &advice, error)
            || !summary_tables_add_workload(summarizer->tables, summary, &advice, error)) {
            return false;
        }
    }
    return summary_tables_add_user(summarizer->tables, &user, error)
           && write_shares(summarizer, &user, workloads, error);
}

/* Takes whole users from the front: at least one, and more until they have `runs` runs. */
static Slice take_users(Slice *rest, size_t runs)
{
    Slice taken = {rest->first, 1};
    size_t taken_runs = rest->first[0]->period_runs;
    for (; taken.count < rest->count; taken.count++) {
        const Workload *last = taken.first[taken.count - 1];
        const Workload *next = taken.first[taken.count];
        if (taken_runs >= runs
            && (next->user != last->user || next->queue->cluster != last->queue->cluster)) {
            break;
        }
        taken_runs += next->period_runs;
    }
    *rest = (Slice){rest->first + taken.count, rest->count - taken.count};
    return taken;
}

static bool summarize_users(Summarizer *summarizer, const Census *census, GError **error)
{
    Slice rest = {(Workload *const *)census->selected->pdata, census->selected->len};
    while (rest.count > 0) {
        Slice batch = take_users(&rest, BATCH_RUNS);
        bool succeeded = run_reader_load(summarizer->reader, batch.first, batch.count, error);
        while (succeeded && batch.count > 0) {
            succeeded = summarize_user(summarizer, take_users(&batch, 0), error);
        }
        if (!succeeded) {
            return false;
        }
    }
    return true;
}

bool summarize_period(Store *store, const Config *config, const Selection *selection,
                      const Rulebook *book, Sizing *sizing, GError **error)
{
    g_autoptr(Census) census = census_take(store, selection, error);
    if (census == NULL || !site_facts_learn(census, store, config, selection, book, error)) {
        return false;
    }
    g_autoptr(RunReader) reader =
        run_reader_new(store, census, selection, config_zone(config), error);
    g_autoptr(SummaryTables) tables = reader != NULL ? summary_tables_new(store, error) : NULL;
    bool succeeded = tables != NULL
                     && summarize_users(&(Summarizer){book, sizing, reader, tables}, census, error);
    for (unsigned i = 0; succeeded && i < census->queues->len; i++) {
        Queue *queue = g_ptr_array_index(census->queues, i);
        succeeded = queue->jobs == 0 || summary_tables_add_queue(tables, queue, error);
    }
    return succeeded;
}
