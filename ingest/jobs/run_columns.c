#include "ingest/jobs/run_columns.h"

#include "ingest/jobs/identity.h"
#include "ingest/jobs/stem.h"

typedef struct {
    RunColumn column;
    size_t offset; /* in a Job */
} Mapping;

static const Mapping plain_numbers[] = {
    {COLUMN_NUMBER, offsetof(Job, number)},
    {COLUMN_EXIT_CODE, offsetof(Job, exit_code)},
    {COLUMN_SUBMIT_TIME, offsetof(Job, submit_time)},
    {COLUMN_START_TIME, offsetof(Job, start_time)},
    {COLUMN_END_TIME, offsetof(Job, end_time)},
    {COLUMN_WALL, offsetof(Job, wall_s)},
    {COLUMN_CPU, offsetof(Job, cpu_ms)},
    {COLUMN_LOST_WALL, offsetof(Job, lost_wall_s)},
    {COLUMN_CORES, offsetof(Job, cores)},
    {COLUMN_NODES, offsetof(Job, nodes)},
    {COLUMN_TASKS, offsetof(Job, tasks)},
    {COLUMN_MEM_PEAK, offsetof(Job, mem_peak_bytes)},
    {COLUMN_IO, offsetof(Job, io_bytes)},
    {COLUMN_GPU_USE, offsetof(Job, gpu_use_pct)},
};

static const Mapping interned_texts[] = {
    {COLUMN_HOSTS, offsetof(Job, hosts)},
    {COLUMN_WORKDIR, offsetof(Job, workdir)},
    {COLUMN_OUTPUT_DIR, offsetof(Job, output_dir)},
    {COLUMN_LOG_DIR, offsetof(Job, log_dir)},
};

bool run_columns_fill(RunColumns *columns, const Run *run, Interner *interner, GString *stem,
                      GError **error)
{
    const Job *job = &run->job;
    int64_t *numbers = columns->numbers;
    for (size_t i = 0; i < G_N_ELEMENTS(plain_numbers); i++) {
        numbers[plain_numbers[i].column] = G_STRUCT_MEMBER(int64_t, job, plain_numbers[i].offset);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(interned_texts); i++) {
        if (!interner_text(interner, G_STRUCT_MEMBER(Text, job, interned_texts[i].offset),
                           &numbers[interned_texts[i].column], error)) {
            return false;
        }
    }
    numbers[COLUMN_ID] = run->id != 0 ? run->id : UNKNOWN;
    numbers[COLUMN_TASK] = known_or(job->task, NO_TASK);
    numbers[COLUMN_STAMP] = run_stamp(job);
    numbers[COLUMN_STATE] = job->state;
    numbers[COLUMN_FLAGS] = job->flags;
    numbers[COLUMN_HELD] =
        is_known(job->eligible_time) ? MAX(job->eligible_time - job->submit_time, 0) : UNKNOWN;
    numbers[COLUMN_PEAK_BASIS] = job->peak_basis;
    numbers[COLUMN_PROVENANCE] = (int64_t)run->provenance;

    Text workload_stem = job->stem.length > 0 ? job->stem : stem_of(job->name, stem);
    columns->name = text_equal(job->name, workload_stem) ? (Text){"", 0} : job->name;
    columns->pe_task = job->pe_task.length > 0 ? job->pe_task : (Text){"", 0};
    return interner_origin(interner, job, &numbers[COLUMN_ORIGIN], error)
           && interner_workload(interner, job, workload_stem, &numbers[COLUMN_WORKLOAD], error)
           && interner_context(interner, job, &numbers[COLUMN_CONTEXT], error);
}

void run_columns_bind(const RunColumns *columns, Statement *insert, int first_position,
                      bool with_pe_task)
{
    for (int column = 0; column < COLUMN_PE_TASK; column++) {
        if (column == COLUMN_NAME) {
            bind_text_at(insert, first_position + column, columns->name);
        } else {
            bind_integer_at(insert, first_position + column, columns->numbers[column]);
        }
    }
    if (with_pe_task) {
        sqlite3_bind_text(insert, first_position + COLUMN_PE_TASK, columns->pe_task.data,
                          (int)columns->pe_task.length, SQLITE_STATIC);
    }
}

static Text keep_text(Statement *row, int column, GStringChunk *texts)
{
    Text text = statement_text(row, column);
    text.data =
        text.length > 0 ? g_string_chunk_insert_len(texts, text.data, (gssize)text.length) : "";
    return text;
}

/* The columns that "runs/select" takes from other tables. */
static void read_shared(Statement *row, Job *job, Interner *interner, GStringChunk *texts)
{
    int column = COLUMN_PE_TASK + 1;
    int64_t *const numbers[] = {&job->cores_req, &job->gpus, &job->mem_req_bytes, &job->wall_req_s};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        *numbers[i] = statement_integer(row, column++);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(interned_texts); i++) {
        Text text = keep_text(row, column++, texts);
        G_STRUCT_MEMBER(Text, job, interned_texts[i].offset) = text;
        interner_remember_text(interner, text,
                               statement_integer(row, (int)interned_texts[i].column));
    }
    Text *const others[] = {&job->cluster, &job->schedd,    &job->user,        &job->stem,
                            &job->queue,   &job->group,     &job->account,     &job->qos,
                            &job->pe,      &job->resources, &job->mem_resource};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        *others[i] = keep_text(row, column++, texts);
    }
}

Run run_columns_read(Statement *row, Scheduler scheduler, Interner *interner, GString *stem,
                     GStringChunk *texts)
{
    Run run = {
        .job = job_blank(scheduler),
        .provenance = (uint64_t)statement_integer(row, COLUMN_PROVENANCE),
        .id = statement_integer(row, COLUMN_ID),
    };
    Job *job = &run.job;
    for (size_t i = 0; i < G_N_ELEMENTS(plain_numbers); i++) {
        G_STRUCT_MEMBER(int64_t, job, plain_numbers[i].offset) =
            statement_integer(row, (int)plain_numbers[i].column);
    }
    int64_t task = statement_integer(row, COLUMN_TASK);
    int64_t held_s = statement_integer(row, COLUMN_HELD);
    job->task = task != NO_TASK ? task : UNKNOWN;
    job->eligible_time = is_known(held_s) ? job->submit_time + held_s : UNKNOWN;
    job->state = (JobState)statement_integer(row, COLUMN_STATE);
    job->flags = (uint32_t)statement_integer(row, COLUMN_FLAGS);
    job->peak_basis = (PeakBasis)statement_integer(row, COLUMN_PEAK_BASIS);
    job->name = keep_text(row, COLUMN_NAME, texts);
    job->pe_task = keep_text(row, COLUMN_PE_TASK, texts);
    read_shared(row, job, interner, texts);
    if (text_equal(job->stem, stem_of(job->name, stem))) {
        job->stem.length = 0;
    }
    return run;
}
