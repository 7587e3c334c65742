#include "analyze/review/job_rows.h"

#include "analyze/review/job_totals.h"
#include "analyze/review/surroundings.h"
#include "core/store_halves.h"

/* An array with a task past this is read on two threads. No heterogeneous job has half as many
 * components, so all that the second thread meets are an array's tasks. */
#define LARGE_ARRAY_TASKS 10000

/* What review/runs visits. */
typedef enum {
    RUN_ID,
    RUN_TASK,
    RUN_ORIGIN,
    RUN_WORKLOAD,
    RUN_STATE,
    RUN_FLAGS,
    RUN_CAUSE,
    RUN_EXIT_CODE,
    RUN_SUBMIT_TIME,
    RUN_HELD_S,
    RUN_START_TIME,
    RUN_END_TIME,
    RUN_WALL_S,
    RUN_CPU_MS,
    RUN_CORES,
    RUN_NODES,
    RUN_MEM_PEAK_BYTES,
    RUN_PEAK_BASIS,
    RUN_IO_BYTES,
    RUN_GPU_USE_PCT,
    RUN_GPU_USE_BASIS,
    RUN_GPU_MEM_PEAK_BYTES,
} ReviewedRunArgument;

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
    Statement *add;       /* NULL on the second thread */
    GHashTable *branches; /* by key */
    JobBranch *last_branch;
    sqlite3_value **run; /* the one being taken */
} JobSearch;

static inline int64_t integer_in(const JobSearch *search, ReviewedRunArgument argument)
{
    return sqlite3_value_int64(search->run[argument]);
}

static inline double figure_in(const JobSearch *search, ReviewedRunArgument argument)
{
    return value_number(search->run[argument]);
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
    statement_bind_integer(row, ":run", integer_in(search, RUN_ID));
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
    g_autofree char *section = config_cluster_section(branch->cluster);
    branch->surroundings = (Surroundings){
        .store = search->store,
        .config = search->config,
        .selection = {.period = search->selection->period, .cluster = branch->cluster},
        .workload = integer_in(search, RUN_WORKLOAD),
        .setting.sampled_s = config_number(search->config, section, "sampled_s"),
    };
    return true;
}

/* NULL on failure. */
static JobBranch *find_branch(JobSearch *search, GError **error)
{
    int64_t key = integer_in(search, RUN_ORIGIN) << 32 | integer_in(search, RUN_WORKLOAD);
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
    facts->state = (JobState)CLAMP(integer_in(search, RUN_STATE), 0, JOB_STATE_COUNT - 1);
    facts->flags = (uint64_t)integer_in(search, RUN_FLAGS);
    facts->cores = figure_in(search, RUN_CORES);
    facts->cores = isnan(facts->cores) ? request->cores_req : facts->cores;
    facts->nodes = figure_in(search, RUN_NODES);
    facts->wall_s = figure_in(search, RUN_WALL_S);
    facts->cpu_s = figure_in(search, RUN_CPU_MS) / 1000;
    facts->mem_peak_bytes = figure_in(search, RUN_MEM_PEAK_BYTES);
    facts->peak_basis = (PeakBasis)integer_in(search, RUN_PEAK_BASIS);
    facts->io_bytes = figure_in(search, RUN_IO_BYTES);
    facts->gpu_use_pct = figure_in(search, RUN_GPU_USE_PCT);
    facts->gpu_use_basis = (GpuUseBasis)integer_in(search, RUN_GPU_USE_BASIS);
    run->id = integer_in(search, RUN_ID);
    run->task = integer_in(search, RUN_TASK);
    run->exit_code = figure_in(search, RUN_EXIT_CODE);
    run->submit_time = figure_in(search, RUN_SUBMIT_TIME);
    run->start_time = figure_in(search, RUN_START_TIME);
    run->end_time = figure_in(search, RUN_END_TIME);
    run->wait_s = run->start_time - run->submit_time - (double)integer_in(search, RUN_HELD_S);
    run->wait_s = run->wait_s < 0 ? 0 : run->wait_s;
    run->gpu_mem_peak_bytes = figure_in(search, RUN_GPU_MEM_PEAK_BYTES);
    int64_t recorded = integer_in(search, RUN_CAUSE);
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
    if (search->id->task[0] == '\0' && run.task >= 0
        && (!(run.facts.flags & JOB_HET_COMPONENT) || search->add == NULL)) {
        job_totals_add(&branch->tasks, &run, &surroundings->setting);
        return true;
    }
    JobTotals alone = {0};
    job_totals_add(&alone, &run, &surroundings->setting);
    return add_row(search, &alone, error);
}

static bool visit_run(void *state, sqlite3_value **values, GError **error)
{
    JobSearch *search = state;
    search->run = values;
    JobBranch *branch = find_branch(search, error);
    return branch != NULL && (!branch->is_wanted || take_run(search, branch, error));
}

/* The first search is of the tasks up to `middle_task`, and the second of the rest. */
typedef struct {
    JobSearch searches[2];
    int64_t middle_task;
} JobSearches;

static bool take_runs(Store *store, WorkPart part, void *state, GError **error)
{
    JobSearches *both = state;
    JobSearch *search = &both->searches[part.index];
    search->store = store;
    g_autoptr(Statement) runs = statement_new(store, "review/runs", error);
    if (runs == NULL) {
        return false;
    }
    const JobId *id = search->id;
    int64_t task = id->task[0] != '\0' ? g_ascii_strtoll(id->task + 1, NULL, 10) : UNKNOWN;
    bool is_last = part.index + 1 == part.count;
    statement_bind_integer(runs, ":number", id->number);
    statement_bind_integer(runs, ":first_task",
                           known_or(task, part.index == 0 ? -1 : both->middle_task + 1));
    statement_bind_integer(runs, ":last_task",
                           known_or(task, is_last ? INT64_MAX : both->middle_task));
    return statement_visit(runs, visit_run, search, error);
}

static bool take_all_runs(Store *store, JobSearches *both, GError **error)
{
    const JobId *id = both->searches[0].id;
    g_autoptr(Statement) last = statement_new(store, "review/last_task", error);
    if (last == NULL) {
        return false;
    }
    statement_bind_integer(last, ":number", id->number);
    if (statement_step(last, error) != STEP_ROW) {
        return false;
    }
    int64_t last_task = row_integer(last, "task");
    sqlite3_reset(last);
    both->middle_task = last_task / 2;
    return id->task[0] == '\0' && last_task > LARGE_ARRAY_TASKS
               ? store_read_in_halves(store, take_runs, both, error)
               : take_runs(store, WHOLE_WORK, both, error);
}

static void merge_branches(GHashTable *branches, GHashTable *later)
{
    GHashTableIter place;
    g_hash_table_iter_init(&place, later);
    for (gpointer key, branch; g_hash_table_iter_next(&place, &key, &branch);) {
        JobBranch *earlier = g_hash_table_lookup(branches, key);
        if (earlier != NULL) {
            job_totals_merge(&earlier->tasks, &((const JobBranch *)branch)->tasks);
        } else {
            g_hash_table_iter_steal(&place);
            g_hash_table_insert(branches, key, branch);
        }
    }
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
    g_autoptr(Statement) add = statement_new(store, "review/add_row", error);
    g_autoptr(GHashTable) branches =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, branch_free);
    g_autoptr(GHashTable) later =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, branch_free);
    JobSearches both = {.searches = {{store, config, selection, id, add, .branches = branches},
                                     {store, config, selection, id, NULL, .branches = later}}};
    if (add == NULL || !take_all_runs(store, &both, error)) {
        return false;
    }
    merge_branches(branches, later);
    return add_arrays(&both.searches[0], error);
}
