#include "ingest/slurm/row.h"

#include <stdlib.h>

#define QUOTED_BYTES 40

static inline void check(SacctRow *row, SacctColumn column, bool valid)
{
    if (!valid && row->bad_column == COLUMN_UNUSED) {
        row->bad_column = column;
    }
}

/* A stray space must not make a second user. */
static inline Text word_in(const SacctRow *row, SacctColumn column)
{
    Text word = row_text(row, column);
    return text_starts(word, " ") || text_ends(word, " ") ? text_trim(word) : word;
}

static inline int64_t count_in(SacctRow *row, SacctColumn column)
{
    int64_t count = UNKNOWN;
    Text text = row_text(row, column);
    check(row, column, text.length == 0 || slurm_parse_count(text, &count));
    return count;
}

static inline int64_t milliseconds_in(SacctRow *row, SacctColumn column)
{
    int64_t duration_ms = UNKNOWN;
    Text text = row_text(row, column);
    check(row, column, text.length == 0 || slurm_parse_duration(text, &duration_ms));
    return duration_ms;
}

static int64_t seconds_in(SacctRow *row, SacctColumn column)
{
    int64_t duration_ms = milliseconds_in(row, column);
    return is_known(duration_ms) ? duration_ms / 1000 : UNKNOWN;
}

static inline SlurmSize size_in(SacctRow *row, SacctColumn column)
{
    SlurmSize size = NO_SIZE;
    Text text = row_text(row, column);
    check(row, column, text.length == 0 || slurm_parse_size(text, &size));
    return size;
}

static inline void read_resources(SacctRow *row, SacctColumn column, Tres *tres)
{
    check(row, column, slurm_parse_tres(row_text(row, column), tres));
}

/* For a column that only adds to the diagnosis, and is no reason to reject a row. */
static int64_t exit_code_if_any(const SacctRow *row, SacctColumn column)
{
    int64_t exit_code = UNKNOWN;
    Text text = row_text(row, column);
    bool is_plain = text.length == 0 || text_is(text, "0:0");
    return !is_plain && slurm_parse_exit_code(text, &exit_code) ? exit_code : UNKNOWN;
}

static JobState state_in(SacctRow *row)
{
    JobState state;
    check(row, COLUMN_STATE, slurm_parse_state(row_text(row, COLUMN_STATE), &state));
    return state;
}

static inline Moment moment_in(SacctRow *row, SacctColumn column)
{
    Moment moment;
    DateVerdict verdict = date_read(row->dates, row_text(row, column), &moment);
    if (verdict != DATE_VALID && row->bad_column == COLUMN_UNUSED) {
        row->bad_column = column;
        row->date_verdict = verdict;
    }
    return moment;
}

static int64_t elapsed_s(SacctRow *row)
{
    return known_or(count_in(row, COLUMN_ELAPSED_RAW), seconds_in(row, COLUMN_ELAPSED));
}

/* CPUTime is not usage: it is the CPUs granted times Elapsed. */
static int64_t cpu_ms(SacctRow *row)
{
    int64_t total_ms = milliseconds_in(row, COLUMN_TOTAL_CPU);
    if (is_known(total_ms) || !layout_has(row->layout, COLUMN_USER_CPU)) {
        return total_ms;
    }
    return slurm_sum(milliseconds_in(row, COLUMN_USER_CPU),
                     milliseconds_in(row, COLUMN_SYSTEM_CPU));
}

static int64_t not_before(Moment moment, int64_t time)
{
    return moment.earlier >= time ? moment.earlier : moment.later;
}

/* In the repeated hour, the reading that agrees with the time between the two is the right one. */
static void settle(Moment start, Moment end, int64_t span_s, int64_t *start_time, int64_t *end_time)
{
    *start_time = start.earlier;
    *end_time = not_before(end, start.earlier);
    if (!is_known(start.earlier) || !is_known(end.earlier) || !is_known(span_s)) {
        return;
    }
    const int64_t pairs[][2] = {{start.earlier, end.later}, {start.later, end.later}};
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
        if (llabs(pairs[i][1] - pairs[i][0] - span_s) < llabs(*end_time - *start_time - span_s)) {
            *start_time = pairs[i][0];
            *end_time = pairs[i][1];
        }
    }
}

static void read_times(SacctRow *row, int64_t suspended_s, Job *job)
{
    row->dates->saw_local_time = false;
    Moment submit = moment_in(row, COLUMN_SUBMIT);
    job->submit_time = submit.earlier;
    job->flags |= submit.later != submit.earlier ? JOB_SUBMIT_AMBIGUOUS : 0;
    job->eligible_time = not_before(moment_in(row, COLUMN_ELIGIBLE), job->submit_time);
    Moment start = moment_in(row, COLUMN_START);
    start.earlier = not_before(start, MAX(job->submit_time, job->eligible_time));
    job->wall_s = elapsed_s(row);
    int64_t span_s = is_known(job->wall_s) ? slurm_sum(job->wall_s, suspended_s) : UNKNOWN;
    settle(start, moment_in(row, COLUMN_END), span_s, &job->start_time, &job->end_time);
    job->flags |= row->dates->saw_local_time ? 0 : JOB_TIMES_IN_UTC;
    job->wall_req_s = known_or(seconds_in(row, COLUMN_TIMELIMIT),
                               slurm_product(count_in(row, COLUMN_TIMELIMIT_RAW), MINUTE_S));
    if (text_starts(row_text(row, COLUMN_TIMELIMIT), "Partition")
        || text_starts(row_text(row, COLUMN_TIMELIMIT_RAW), "Partition")) {
        job->flags |= JOB_TIME_DEFAULT;
    }
}

static bool shows_no_start(const SacctRow *row)
{
    return row_text(row, COLUMN_START).length > 0
           || (layout_has(row->layout, COLUMN_ALLOC_TRES)
               && row_text(row, COLUMN_ALLOC_TRES).length == 0
               && row_text(row, COLUMN_REQ_TRES).length > 0);
}

/* The state is "CANCELLED by 1001", unless a fixed width cut it. */
static Text canceller(const SacctRow *row, const Job *job)
{
    Text uid = text_after(row_text(row, COLUMN_STATE), strlen("CANCELLED by "));
    uid.length = text_ends(uid, "+") ? 0 : uid.length;
    return uid.length > 0 && text_equal(uid, row_text(row, COLUMN_UID)) && job->user.length > 0
               ? job->user
               : uid;
}

static void read_allocation(SacctRow *row, const Job *job, Allocation *allocation)
{
    read_resources(row, COLUMN_REQ_TRES, &allocation->requested);
    read_resources(row, COLUMN_ALLOC_TRES, &allocation->allocated);
    /* A TRES list without GPUs gives 0, where the older GRES columns may know better. */
    Text granted_gres = row_text(row, COLUMN_ALLOC_GRES);
    tres_add_gres_list(&allocation->allocated, text_contains(granted_gres, "gpu")
                                                   ? granted_gres
                                                   : row_text(row, COLUMN_REQ_GRES));
    allocation->memory = size_in(row, COLUMN_REQ_MEM);
    allocation->suspended_s = seconds_in(row, COLUMN_SUSPENDED);
    allocation->submission =
        (SlurmSubmission){row_text(row, COLUMN_SUBMIT_LINE), row_text(row, COLUMN_COMMENT),
                          row_text(row, COLUMN_STDOUT), row_text(row, COLUMN_STDERR)};
    allocation->verdict = (SlurmVerdict){
        .state = row_text(row, COLUMN_STATE),
        .reason = row_text(row, COLUMN_REASON),
        .failed_node = row_text(row, COLUMN_FAILED_NODE),
        .cancelled_by = canceller(row, job),
        .worst_step_exit = exit_code_if_any(row, COLUMN_DERIVED_EXIT_CODE),
        .subtracts_128 = true,
    };
}

bool row_read_id(SacctRow *row, SlurmId *id)
{
    SacctColumn column = row->layout->types[row->layout->id_place]->column;
    check(row, column, slurm_parse_id(row_text(row, column), id));
    return row->bad_column == COLUMN_UNUSED;
}

bool row_read_job(SacctRow *row, const SlurmId *id, Job *job)
{
    *job = job_blank(SCHEDULER_SLURM);
    job->number = id->number;
    job->task = id->task;
    job->flags = (id->is_component ? JOB_HET_COMPONENT : 0)
                 | (row->fields->text_cut ? JOB_TEXT_CUT : 0)
                 | (layout_has(row->layout, COLUMN_JOB_ID) ? 0 : JOB_RAW_ID);
    int64_t raw_number;
    if (is_known(id->task) && text_to_integer(row_text(row, COLUMN_JOB_ID_RAW), &raw_number)
        && raw_number > 0 && raw_number != id->number) {
        job->raw_number = raw_number;
    }
    job->cluster = word_in(row, COLUMN_CLUSTER);
    job->user = word_in(row, COLUMN_USER);
    job->group = word_in(row, COLUMN_GROUP);
    job->account = word_in(row, COLUMN_ACCOUNT);
    job->queue = word_in(row, COLUMN_PARTITION);
    job->qos = word_in(row, COLUMN_QOS);
    job->name = row_text(row, COLUMN_JOB_NAME);
    job->hosts = row_text(row, COLUMN_NODE_LIST);
    job->workdir = row_text(row, COLUMN_WORK_DIR);
    job->state = state_in(row);
    check(row, COLUMN_EXIT_CODE,
          slurm_parse_exit_code(row_text(row, COLUMN_EXIT_CODE), &job->exit_code));
    job->cores_req = count_in(row, COLUMN_REQ_CPUS);
    job->cores = count_in(row, COLUMN_ALLOC_CPUS);
    job->nodes = count_in(row, COLUMN_NODES);
    job->nodes = job->nodes > 0 ? job->nodes : count_in(row, COLUMN_REQ_NODES);
    job->cpu_ms = cpu_ms(row);
    Allocation allocation;
    read_allocation(row, job, &allocation);
    read_times(row, allocation.suspended_s, job);
    allocation.no_start = !is_known(job->start_time) && shows_no_start(row);
    allocation_describe(&allocation, row->texts, job);
    return row->bad_column == COLUMN_UNUSED;
}

/* The columns other than the totals are for one task. */
static int64_t moved_bytes(SacctRow *row, int64_t total_bytes, SacctColumn mean, SacctColumn most,
                           int64_t tasks)
{
    if (is_known(total_bytes)) {
        return total_bytes;
    }
    return slurm_product(known_or(size_in(row, mean).bytes, size_in(row, most).bytes),
                         MAX(tasks, 1));
}

/* Only these two lists are left to tell what the total did not. */
static void read_task_usage(SacctRow *row, SlurmStep *step)
{
    Tres most;
    Tres mean;
    read_resources(row, COLUMN_USAGE_IN_MAX, &most);
    read_resources(row, COLUMN_USAGE_IN_AVE, &mean);
    step->sampled_cpu_ms =
        known_or(step->sampled_cpu_ms, slurm_product(mean.cpu_ms, MAX(step->tasks, 1)));
    if (!is_known(step->largest_task_memory.bytes)) {
        step->largest_task_memory = most.memory;
    }
    if (!is_known(step->mean_task_memory.bytes)) {
        step->mean_task_memory = mean.memory;
    }
    step->gpu_use_pct = MAX(step->gpu_use_pct, MAX(most.gpu_use_pct, mean.gpu_use_pct));
    step->gpu_mem_bytes = MAX(step->gpu_mem_bytes, MAX(most.gpu_mem_bytes, mean.gpu_mem_bytes));
}

bool row_read_step(SacctRow *row, const SlurmId *id, SlurmStep *step)
{
    Tres used;
    Tres written;
    read_resources(row, COLUMN_USAGE_IN_TOTAL, &used);
    read_resources(row, COLUMN_USAGE_OUT_TOTAL, &written);
    *step = (SlurmStep){
        .id = id->step,
        .start_time = UNKNOWN,
        .end_time = UNKNOWN,
        .tasks = count_in(row, COLUMN_TASKS),
        .cpus = count_in(row, COLUMN_ALLOC_CPUS),
        .nodes = UNKNOWN,
        .exit_code = UNKNOWN,
        .cpu_ms = UNKNOWN,
        .sampled_cpu_ms = used.cpu_ms,
        .largest_task_memory = size_in(row, COLUMN_MAX_RSS),
        .mean_task_memory = size_in(row, COLUMN_AVE_RSS),
        .total_memory = used.memory,
        .gpu_use_pct = used.gpu_use_pct,
        .gpu_mem_bytes = used.gpu_mem_bytes,
    };
    if (!is_known(used.memory.bytes)) {
        read_task_usage(row, step);
    }
    step->io_bytes = slurm_sum(
        moved_bytes(row, used.disk_bytes, COLUMN_AVE_DISK_READ, COLUMN_MAX_DISK_READ, step->tasks),
        moved_bytes(row, written.disk_bytes, COLUMN_AVE_DISK_WRITE, COLUMN_MAX_DISK_WRITE,
                    step->tasks));
    if (id->is_step) {
        step->state = state_in(row);
        step->exit_code = exit_code_if_any(row, COLUMN_EXIT_CODE);
        step->nodes = count_in(row, COLUMN_NODES);
        step->cpu_ms = cpu_ms(row);
        int64_t span_s = elapsed_s(row);
        settle(moment_in(row, COLUMN_START), moment_in(row, COLUMN_END), span_s, &step->start_time,
               &step->end_time);
        if (step->end_time < step->start_time && is_known(span_s)) {
            step->end_time = step->start_time + span_s;
        }
    }
    return row->bad_column == COLUMN_UNUSED;
}

char *row_problem(const SacctRow *row)
{
    const ColumnType *type = row->layout->types[row->layout->places[row->bad_column]];
    Text value = text_head(row_text(row, row->bad_column), QUOTED_BYTES);
    if (type->kind == KIND_COUNT && text_ends(value, ".000")) {
        return g_strdup_printf(
            "%s \"%.*s\" may have a decimal point or a thousands separator; save the numbers plain",
            type->name, TEXT_ARGS(value));
    }
    /* Words in the wrong column may be part of a command line. */
    if (type->kind != KIND_DATE) {
        Text word = text_cut(&value, ' ');
        return g_strdup_printf("%s \"%.*s%s\" is not %s", type->name, TEXT_ARGS(word),
                               value.length > 0 ? "..." : "", kind_description(type->kind));
    }
    return g_strdup_printf("%s \"%.*s\" %s", type->name, TEXT_ARGS(value),
                           date_problem(row->date_verdict));
}
