#include "analyze/review/job_rows.h"

#include "analyze/review/job_totals.h"
#include "analyze/review/surroundings.h"

/* The columns of review/runs. An array may have a million, so each name is looked up once. */
/* clang-format off */
#define RUN_COLUMNS(X)                                                                             \
    X(id) X(task) X(origin) X(workload) X(state) X(flags) X(cause) X(exit_code) X(submit_time)     \
    X(held_s) X(start_time) X(end_time) X(wall_s) X(cpu_ms) X(cores) X(nodes) X(mem_peak_bytes)    \
    X(peak_basis) X(io_bytes) X(gpu_use_pct) X(gpu_use_basis) X(gpu_mem_peak_bytes)
/* clang-format on */

/* The runs of the id that one origin has in one workload. */
typedef struct {
    int64_t key;
    bool is_wanted;
    char *cluster;
    RunFacts request;
    Surroundings surroundings;
    JobTotals tasks;
} JobBranch;

typedef struct {
    Store *store;
    const Config *config;
    const Selection *selection;
    const JobId *id;
    Statement *runs;
    Statement *add;
    GHashTable *branches; /* by key */
    JobBranch *last_branch;
    struct {
#define AS_MEMBER(name) int name;
        RUN_COLUMNS(AS_MEMBER)
    } columns;
} JobSearch;

#define INTEGER_IN(search, name) sqlite3_column_int64((search)->runs, (search)->columns.name)
#define FIGURE_IN(search, name) figure_at((search)->runs, (search)->columns.name)

static inline double figure_at(Statement *row, int column)
{
    sqlite3_value *value = sqlite3_column_value(row, column);
    return sqlite3_value_type(value) != SQLITE_NULL ? sqlite3_value_double(value) : NAN;
}

static void branch_free(gpointer data)
{
    g_free(((JobBranch *)data)->cluster);
    g_free(data);
}

static bool describe_branch(const JobSearch *search, JobBranch *branch, GError **error)
{
    g_autoptr(Statement) row = statement_new(search->store, "review/request", error);
    if (row == NULL) {
        return false;
    }
    selection_bind(search->selection, row);
    statement_bind_integer(row, ":run", INTEGER_IN(search, id));
    statement_bind_text(row, ":task", text_of(search->id->task));
    Step step = statement_step(row, error);
    branch->is_wanted = step == STEP_ROW;
    if (!branch->is_wanted) {
        return step == STEP_DONE;
    }
    branch->cluster = g_strdup(row_string(row, "cluster"));
    branch->request = (RunFacts){
        .scheduler = scheduler_by_name(row_string(row, "scheduler")),
        .cores_req = row_number(row, "cores_req"),
        .wall_req_s = row_number(row, "wall_req_s"),
        .mem_req_bytes = row_number(row, "mem_req_bytes"),
        .gpus = row_number(row, "gpus"),
    };
    g_autofree char *section = g_strconcat("cluster ", branch->cluster, NULL);
    branch->surroundings = (Surroundings){
        .store = search->store,
        .config = search->config,
        .selection = {.period = search->selection->period, .cluster = branch->cluster},
        .workload = INTEGER_IN(search, workload),
        .setting.sampled_s = config_number(search->config, section, "sampled_s"),
    };
    return true;
}

/* NULL on failure. */
static JobBranch *find_branch(JobSearch *search, GError **error)
{
    int64_t key = INTEGER_IN(search, origin) << 32 | INTEGER_IN(search, workload);
    JobBranch *branch = search->last_branch;
    if (branch == NULL || branch->key != key) {
        branch = g_hash_table_lookup(search->branches, &key);
    }
    if (branch == NULL) {
        branch = g_new0(JobBranch, 1);
        branch->key = key;
        g_hash_table_insert(search->branches, &branch->key, branch);
        if (!describe_branch(search, branch, error)) {
            return NULL;
        }
    }
    return search->last_branch = branch;
}

static void read_run(const JobSearch *search, const RunFacts *request, ShownRun *run)
{
    RunFacts *facts = &run->facts;
    *facts = *request;
    facts->state = (JobState)CLAMP(INTEGER_IN(search, state), 0, JOB_STATE_COUNT - 1);
    facts->flags = (uint64_t)INTEGER_IN(search, flags);
    facts->cores = FIGURE_IN(search, cores);
    facts->cores = isnan(facts->cores) ? request->cores_req : facts->cores;
    facts->nodes = FIGURE_IN(search, nodes);
    facts->wall_s = FIGURE_IN(search, wall_s);
    facts->cpu_s = FIGURE_IN(search, cpu_ms) / 1000;
    facts->mem_peak_bytes = FIGURE_IN(search, mem_peak_bytes);
    facts->peak_basis = (PeakBasis)INTEGER_IN(search, peak_basis);
    facts->io_bytes = FIGURE_IN(search, io_bytes);
    facts->gpu_use_pct = FIGURE_IN(search, gpu_use_pct);
    facts->gpu_use_basis = (GpuUseBasis)INTEGER_IN(search, gpu_use_basis);
    run->id = INTEGER_IN(search, id);
    run->task = INTEGER_IN(search, task);
    run->exit_code = FIGURE_IN(search, exit_code);
    run->submit_time = FIGURE_IN(search, submit_time);
    run->start_time = FIGURE_IN(search, start_time);
    run->end_time = FIGURE_IN(search, end_time);
    run->wait_s = run->start_time - run->submit_time - (double)INTEGER_IN(search, held_s);
    run->wait_s = run->wait_s < 0 ? 0 : run->wait_s;
    run->gpu_mem_peak_bytes = FIGURE_IN(search, gpu_mem_peak_bytes);
    int64_t recorded = INTEGER_IN(search, cause);
    run->cause =
        ending_cause((EndCause)CLAMP(recorded, 0, CAUSE_COUNT - 1), facts->state,
                     isnan(run->exit_code) ? UNKNOWN : (int64_t)run->exit_code, facts->flags);
}

static bool add_row(const JobSearch *search, const JobTotals *totals, GError **error)
{
    job_totals_bind(totals, search->add);
    return statement_run(search->add, error);
}

static bool take_run(const JobSearch *search, JobBranch *branch, GError **error)
{
    ShownRun run;
    read_run(search, &branch->request, &run);
    Surroundings *surroundings = &branch->surroundings;
    if (!surroundings_learn(surroundings, &run.facts, run.id,
                            isnan(run.end_time) ? UNKNOWN : (int64_t)run.end_time, error)) {
        return false;
    }
    if (search->id->task[0] == '\0' && run.task >= 0 && !(run.facts.flags & JOB_HET_COMPONENT)) {
        job_totals_add(&branch->tasks, &run, &surroundings->setting);
        return true;
    }
    JobTotals alone = {0};
    job_totals_add(&alone, &run, &surroundings->setting);
    return add_row(search, &alone, error);
}

static bool take_runs(JobSearch *search, GError **error)
{
#define AS_LOOKUP(name) search->columns.name = statement_column(search->runs, #name);
    RUN_COLUMNS(AS_LOOKUP)
    const JobId *id = search->id;
    int64_t task = id->task[0] != '\0' ? g_ascii_strtoll(id->task + 1, NULL, 10) : UNKNOWN;
    statement_bind_integer(search->runs, ":number", id->number);
    statement_bind_integer(search->runs, ":first_task", known_or(task, -1));
    statement_bind_integer(search->runs, ":last_task", known_or(task, INT64_MAX));
    Step step;
    while ((step = statement_step(search->runs, error)) == STEP_ROW) {
        JobBranch *branch = find_branch(search, error);
        if (branch == NULL || (branch->is_wanted && !take_run(search, branch, error))) {
            return false;
        }
    }
    return step == STEP_DONE;
}

static bool add_arrays(const JobSearch *search, GError **error)
{
    GHashTableIter place;
    g_hash_table_iter_init(&place, search->branches);
    for (gpointer branch; g_hash_table_iter_next(&place, NULL, &branch);) {
        const JobTotals *tasks = &((const JobBranch *)branch)->tasks;
        if (tasks->jobs > 0 && !add_row(search, tasks, error)) {
            return false;
        }
    }
    return true;
}

bool job_rows_fill(Store *store, const Config *config, const Selection *selection, const JobId *id,
                   GError **error)
{
    g_autoptr(Statement) runs = statement_new(store, "review/runs", error);
    g_autoptr(Statement) add = runs != NULL ? statement_new(store, "review/add_row", error) : NULL;
    g_autoptr(GHashTable) branches =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, branch_free);
    JobSearch search = {store, config, selection, id, runs, add, .branches = branches};
    return add != NULL && take_runs(&search, error) && add_arrays(&search, error);
}
