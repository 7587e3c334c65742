#include "analyze/review/job_totals.h"

static inline void spread_add(Spread *spread, double value)
{
    if (isnan(value)) {
        return;
    }
    bool is_first = spread->count++ == 0;
    spread->sum += value;
    spread->least = is_first || value < spread->least ? value : spread->least;
    spread->most = is_first || value > spread->most ? value : spread->most;
}

static double known_in(Spread spread, double figure)
{
    return spread.count > 0 ? figure : NAN;
}

static double most_of(Spread spread)
{
    return known_in(spread, spread.most);
}

static double mean_of(Spread spread)
{
    return known_in(spread, spread.sum / (double)MAX(spread.count, 1));
}

static void add_cores(JobTotals *totals, const RunFacts *facts, const RunSetting *setting)
{
    Use cores = measure_cores(facts, setting);
    totals->doubts |= cores.doubts & DOUBT_IMPLAUSIBLE;
    spread_add(&totals->cores, facts->cores);
    spread_add(&totals->cpu_s, facts->cpu_s);
    if (!isnan(cores.used)) {
        totals->busy_core_s += cores.used * facts->wall_s;
        totals->measured_s += facts->wall_s;
        totals->measured_core_s += isnan(facts->cores) ? 0 : facts->cores * facts->wall_s;
    }
}

static void add_memory(JobTotals *totals, const RunFacts *facts, const RunSetting *setting)
{
    Use memory = measure_memory(facts, setting);
    if (facts->mem_peak_bytes > totals->mem_peak_bytes.most) {
        totals->peak = memory;
        totals->peak_basis = facts->peak_basis;
    }
    spread_add(&totals->mem_peak_bytes, facts->mem_peak_bytes);
    /* Use past the grant is shown only where the measure is sure of it. */
    spread_add(&totals->mem_used_bytes,
               memory.least > memory.granted ? memory.used : use_within_grant(memory));
}

static void add_gpus(JobTotals *totals, const ShownRun *run, const RunSetting *setting)
{
    const RunFacts *facts = &run->facts;
    spread_add(&totals->gpu_mem_peak_bytes, run->gpu_mem_peak_bytes);
    if (isnan(facts->gpu_use_pct)) {
        return;
    }
    Use gpus = measure_gpus(facts, setting);
    totals->doubts |= gpus.doubts & (DOUBT_GPU_UNREAD | DOUBT_GPU_SLICE);
    if (!isnan(gpus.used)) {
        spread_add(&totals->gpu_use_pct, facts->gpu_use_pct);
        totals->gpu_use_is_peak |= facts->gpu_use_basis <= GPU_USE_PEAK;
    }
}

void job_totals_add(JobTotals *totals, const ShownRun *run, const RunSetting *setting)
{
    const RunFacts *facts = &run->facts;
    totals->first_task = totals->jobs++ == 0 ? run->task : totals->first_task;
    totals->last_task = run->task;
    totals->last_run = run->id;
    totals->state_jobs[facts->state]++;
    totals->state_runs[facts->state] = run->id;
    totals->cause_jobs[run->cause]++;
    totals->cause_runs[run->cause] = run->id;
    spread_add(&totals->exit_code, run->exit_code);
    spread_add(&totals->submit_time, run->submit_time);
    spread_add(&totals->wait_s, run->wait_s);
    spread_add(&totals->start_time, run->start_time);
    spread_add(&totals->end_time, run->end_time);
    spread_add(&totals->nodes, facts->nodes);
    spread_add(&totals->wall_s, facts->wall_s);
    spread_add(&totals->io_bytes, facts->io_bytes);
    add_cores(totals, facts, setting);
    add_memory(totals, facts, setting);
    add_gpus(totals, run, setting);
}

static void spread_merge(Spread *spread, Spread other)
{
    if (other.count > 0) {
        spread->least = spread->count > 0 ? MIN(spread->least, other.least) : other.least;
        spread->most = spread->count > 0 ? MAX(spread->most, other.most) : other.most;
        spread->count += other.count;
        spread->sum += other.sum;
    }
}

static void counts_merge(int64_t *jobs, int64_t *runs, const int64_t *later_jobs,
                         const int64_t *later_runs, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        jobs[i] += later_jobs[i];
        runs[i] = later_jobs[i] > 0 ? later_runs[i] : runs[i];
    }
}

void job_totals_merge(JobTotals *totals, const JobTotals *later)
{
    if (later->jobs == 0) {
        return;
    }
    totals->first_task = totals->jobs > 0 ? totals->first_task : later->first_task;
    totals->jobs += later->jobs;
    totals->last_task = later->last_task;
    totals->last_run = later->last_run;
    counts_merge(totals->state_jobs, totals->state_runs, later->state_jobs, later->state_runs,
                 JOB_STATE_COUNT);
    counts_merge(totals->cause_jobs, totals->cause_runs, later->cause_jobs, later->cause_runs,
                 CAUSE_COUNT);
    if (later->mem_peak_bytes.most > totals->mem_peak_bytes.most) {
        totals->peak = later->peak;
        totals->peak_basis = later->peak_basis;
    }
    spread_merge(&totals->exit_code, later->exit_code);
    spread_merge(&totals->submit_time, later->submit_time);
    spread_merge(&totals->wait_s, later->wait_s);
    spread_merge(&totals->start_time, later->start_time);
    spread_merge(&totals->end_time, later->end_time);
    spread_merge(&totals->cores, later->cores);
    spread_merge(&totals->nodes, later->nodes);
    spread_merge(&totals->cpu_s, later->cpu_s);
    spread_merge(&totals->wall_s, later->wall_s);
    spread_merge(&totals->mem_peak_bytes, later->mem_peak_bytes);
    spread_merge(&totals->mem_used_bytes, later->mem_used_bytes);
    spread_merge(&totals->io_bytes, later->io_bytes);
    spread_merge(&totals->gpu_use_pct, later->gpu_use_pct);
    spread_merge(&totals->gpu_mem_peak_bytes, later->gpu_mem_peak_bytes);
    totals->busy_core_s += later->busy_core_s;
    totals->measured_s += later->measured_s;
    totals->measured_core_s += later->measured_core_s;
    totals->doubts |= later->doubts;
    totals->gpu_use_is_peak |= later->gpu_use_is_peak;
}

/* The index, from `first` on, of the highest count; 0 if all are 0. */
static size_t commonest(const int64_t *counts, size_t first, size_t end)
{
    size_t best = first;
    for (size_t i = first; i < end; i++) {
        best = counts[i] > counts[best] ? i : best;
    }
    return counts[best] > 0 ? best : 0;
}

/* "completed", or "90 completed, 10 failed". Free with g_free. */
static char *describe_states(const JobTotals *totals)
{
    int64_t left[JOB_STATE_COUNT];
    memcpy(left, totals->state_jobs, sizeof left);
    size_t state = commonest(left, 0, JOB_STATE_COUNT);
    if (left[state] == totals->jobs) {
        return g_strdup(job_state_name((JobState)state));
    }
    GString *text = g_string_new(NULL);
    for (; left[state] > 0; state = commonest(left, 0, JOB_STATE_COUNT)) {
        const char *name = job_state_name((JobState)state);
        g_string_append_printf(text, "%s%" G_GINT64_FORMAT " %s", text->len > 0 ? ", " : "",
                               left[state], name != NULL ? name : "unknown");
        left[state] = 0;
    }
    return g_string_free(text, FALSE);
}

/* The run that speaks for all: one with the commonest cause, else one that waits or runs. */
static void bind_telling_run(const JobTotals *totals, Statement *add)
{
    size_t cause = commonest(totals->cause_jobs, CAUSE_UNKNOWN + 1, CAUSE_COUNT);
    size_t state = totals->state_jobs[JOB_FAILED] > 0    ? JOB_FAILED
                   : totals->state_jobs[JOB_PENDING] > 0 ? JOB_PENDING
                   : totals->state_jobs[JOB_RUNNING] > 0
                       ? JOB_RUNNING
                       : commonest(totals->state_jobs, 0, JOB_STATE_COUNT);
    bool has_cause = cause != CAUSE_UNKNOWN;
    statement_bind_integer(add, ":telling_run",
                           has_cause ? totals->cause_runs[cause] : totals->state_runs[state]);
    statement_bind_integer(add, ":telling_jobs",
                           has_cause ? totals->cause_jobs[cause] : totals->state_jobs[state]);
    statement_bind_integer(add, ":other_ill_jobs",
                           totals->jobs - totals->cause_jobs[CAUSE_UNKNOWN]
                               - (has_cause ? totals->cause_jobs[cause] : 0));
}

/* In a word that the template knows: why the highest peak is not simply what the job used. */
static const char *peak_caveat(const JobTotals *totals)
{
    const Use *peak = &totals->peak;
    double bytes = totals->mem_peak_bytes.most;
    if (totals->peak_basis == PEAK_LOWER_BOUND || totals->peak_basis == PEAK_VIRTUAL) {
        return totals->peak_basis == PEAK_VIRTUAL ? "virtual" : "one-task";
    }
    if (peak->used < bytes || (peak->doubts & DOUBT_SHARED_PAGES)) {
        return "shared-pages";
    }
    if (peak->was_killed && bytes < 0.9 * peak->granted) {
        return "missed-spike";
    }
    if (totals->peak_basis == PEAK_UPPER_BOUND) {
        return "upper-bound";
    }
    bool is_excused = bytes > peak->granted && peak->least <= peak->granted;
    return totals->peak_basis == PEAK_TOTAL && is_excused ? "page-cache" : NULL;
}

static void bind_whole(Statement *add, const char *parameter, double figure)
{
    statement_bind_integer(add, parameter, fabs(figure) < 9e18 ? llround(figure) : UNKNOWN);
}

void job_totals_bind(const JobTotals *totals, Statement *add)
{
    g_autofree char *states = describe_states(totals);
    statement_bind_text(add, ":state", text_of(states));
    statement_bind_integer(add, ":run", totals->last_run);
    statement_bind_integer(add, ":jobs", totals->jobs);
    statement_bind_integer(add, ":is_one_task", totals->first_task == totals->last_task);
    bind_telling_run(totals, add);
    bind_whole(add, ":exit_code", most_of(totals->exit_code));
    bind_whole(add, ":submit_time", known_in(totals->submit_time, totals->submit_time.least));
    bind_whole(add, ":start_time", known_in(totals->start_time, totals->start_time.least));
    bind_whole(add, ":end_time", most_of(totals->end_time));
    bind_whole(add, ":wait_s", mean_of(totals->wait_s));
    bind_whole(add, ":cores", most_of(totals->cores));
    bind_whole(add, ":nodes", most_of(totals->nodes));
    bind_whole(add, ":wall_s", most_of(totals->wall_s));
    bind_whole(add, ":wall_mean_s", mean_of(totals->wall_s));
    bind_whole(add, ":mem_peak_bytes", most_of(totals->mem_peak_bytes));
    bind_whole(add, ":mem_peak_mean_bytes", mean_of(totals->mem_peak_bytes));
    bind_whole(add, ":mem_used_bytes", most_of(totals->mem_used_bytes));
    bind_whole(add, ":io_bytes", known_in(totals->io_bytes, totals->io_bytes.sum));
    bind_whole(add, ":gpu_use_pct", most_of(totals->gpu_use_pct));
    bind_whole(add, ":gpu_mem_peak_bytes", most_of(totals->gpu_mem_peak_bytes));
    statement_bind_number(add, ":cpu_s", known_in(totals->cpu_s, totals->cpu_s.sum));
    statement_bind_number(add, ":busy_core_s", totals->busy_core_s);
    statement_bind_number(add, ":measured_s", totals->measured_s);
    statement_bind_number(add, ":measured_core_s", totals->measured_core_s);
    statement_bind_integer(add, ":gpu_use_is_peak", totals->gpu_use_is_peak);
    statement_bind_integer(add, ":cpu_is_implausible", (totals->doubts & DOUBT_IMPLAUSIBLE) != 0);
    statement_bind_integer(add, ":gpu_is_unread", (totals->doubts & DOUBT_GPU_UNREAD) != 0);
    statement_bind_text(add, ":peak_caveat", text_of(peak_caveat(totals)));
}
