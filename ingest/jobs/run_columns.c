#include "ingest/jobs/run_columns.h"

#include "ingest/jobs/identity.h"
#include "ingest/jobs/stem.h"

/* A directory is taken to hold one for each job once so many have been met in it. */
#define OWN_DIRECTORIES_MIN 200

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

static bool is_serial_name(Text name)
{
    bool is_hex = true;
    for (size_t i = 0; i < name.length; i++) {
        if (g_ascii_isdigit(name.data[i])) {
            return true;
        }
        is_hex = is_hex && g_ascii_isxdigit(name.data[i]);
    }
    return is_hex;
}

/* Leaves out up to two last parts that look numbered, as in Nextflow's "work/3f/9a04c1". It keeps
 * the user's own folder, or else three levels, which is what tells the file system. */
static Text workdir_ancestor(const Job *job)
{
    Text path = job->workdir;
    for (int cut = 0; cut < 2 && path.length > 0; cut++) {
        const char *slash = memrchr(path.data, '/', path.length);
        Text parent = text_head(path, slash != NULL ? (size_t)(slash - path.data) : 0);
        Text last = text_after(path, parent.length + 1);
        if (!is_serial_name(last) || text_equal(last, job->user)) {
            break;
        }
        int levels = -1;
        bool is_deep = false;
        for (Text rest = parent; rest.length > 0 && !is_deep;) {
            Text part = text_cut(&rest, '/');
            is_deep = ++levels >= 3 || (part.length > 0 && text_equal(part, job->user));
        }
        if (!is_deep) {
            break;
        }
        path = parent;
    }
    return path;
}

/* The part of the working directory that is worth a row of `texts`. Rules see only this, and one
 * that a start failed on has to be named in full. */
static Text shared_workdir(const Job *job, Interner *interner)
{
    Text ancestor = workdir_ancestor(job);
    bool is_own = ancestor.length < job->workdir.length && !(job->flags & JOB_WORKDIR_FAILED)
                  && interner_sightings(interner, job->workdir) == 1
                  && interner_sightings(interner, (Text){ancestor.data, ancestor.length + 1})
                         > OWN_DIRECTORIES_MIN;
    return is_own ? ancestor : job->workdir;
}

bool run_columns_fill(RunColumns *columns, const Run *run, Interner *interner, GString *stem,
                      GError **error)
{
    const Job *job = &run->job;
    int64_t *numbers = columns->numbers;
    for (size_t i = 0; i < G_N_ELEMENTS(plain_numbers); i++) {
        numbers[plain_numbers[i].column] = G_STRUCT_MEMBER(int64_t, job, plain_numbers[i].offset);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(interned_texts); i++) {
        Text text = G_STRUCT_MEMBER(Text, job, interned_texts[i].offset);
        if (interned_texts[i].column == COLUMN_WORKDIR) {
            text = shared_workdir(job, interner);
            columns->workdir_rest = text_after(job->workdir, text.length);
        }
        if (!interner_text(interner, text, &numbers[interned_texts[i].column], error)) {
            return false;
        }
    }
    numbers[COLUMN_ID] = run->id != 0 ? run->id : UNKNOWN;
    numbers[COLUMN_TASK] = known_or(job->task, NO_TASK);
    numbers[COLUMN_STAMP] = run_stamp(job);
    numbers[COLUMN_STATE] = job->state;
    numbers[COLUMN_FLAGS] = (int64_t)job->flags;
    numbers[COLUMN_HELD] =
        is_known(job->eligible_time) ? MAX(job->eligible_time - job->submit_time, 0) : UNKNOWN;
    numbers[COLUMN_PEAK_BASIS] = job->peak_basis;
    numbers[COLUMN_PROVENANCE] = (int64_t)run->provenance;

    Text workload_stem = job->stem.length > 0 ? job->stem : stem_of(job->name, stem);
    columns->name = text_equal(job->name, workload_stem) ? (Text){"", 0} : job->name;
    numbers[COLUMN_NAME] = stem_number(workload_stem, columns->name);
    columns->pe_task = job->pe_task.length > 0 ? job->pe_task : (Text){"", 0};
    JobIds ids = {&numbers[COLUMN_ORIGIN], &numbers[COLUMN_WORKLOAD], &numbers[COLUMN_CONTEXT]};
    return interner_job(interner, job, workload_stem, ids, error);
}

void run_columns_bind(const RunColumns *columns, const RunColumns *bound, Statement *insert,
                      int first_position, bool with_pe_task)
{
    for (int column = 0; column < COLUMN_PE_TASK; column++) {
        if (column == COLUMN_NAME && !is_known(columns->numbers[column])) {
            bind_text_at(insert, first_position + column, columns->name);
        } else if (column == COLUMN_WORKDIR_REST) {
            bind_text_at(insert, first_position + column, columns->workdir_rest);
        } else if (bound == NULL || bound->numbers[column] != columns->numbers[column]) {
            bind_integer_at(insert, first_position + column, columns->numbers[column]);
        }
    }
    if (with_pe_task) {
        sqlite3_bind_text(insert, first_position + COLUMN_PE_TASK, columns->pe_task.data,
                          (int)columns->pe_task.length, SQLITE_STATIC);
    }
}

static Text keep(Text text, GStringChunk *texts)
{
    text.data =
        text.length > 0 ? g_string_chunk_insert_len(texts, text.data, (gssize)text.length) : "";
    return text;
}

static Text keep_text(Statement *row, int column, GStringChunk *texts)
{
    return keep(statement_text(row, column), texts);
}

/* Puts together what the row holds in pieces. */
static void read_own_texts(Statement *row, Job *job, GString *buffer, GStringChunk *texts)
{
    int name_type = sqlite3_column_type(row, COLUMN_NAME);
    if (name_type == SQLITE_INTEGER) {
        job->name =
            keep(stem_with_number(job->stem, statement_integer(row, COLUMN_NAME), buffer), texts);
    } else {
        job->name = name_type == SQLITE_NULL ? job->stem : keep_text(row, COLUMN_NAME, texts);
    }
    Text rest = statement_text(row, COLUMN_WORKDIR_REST);
    if (rest.length > 0) {
        g_string_printf(buffer, "%.*s%.*s", TEXT_ARGS(job->workdir), TEXT_ARGS(rest));
        job->workdir = keep(text_of(buffer->str), texts);
    }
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
    job->flags = (uint64_t)statement_integer(row, COLUMN_FLAGS);
    job->peak_basis = (PeakBasis)statement_integer(row, COLUMN_PEAK_BASIS);
    job->pe_task = keep_text(row, COLUMN_PE_TASK, texts);
    read_shared(row, job, interner, texts);
    read_own_texts(row, job, stem, texts);
    if (text_equal(job->stem, stem_of(job->name, stem))) {
        job->stem.length = 0;
    }
    return run;
}
