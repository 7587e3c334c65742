/* sacct --json and slurmrestd's list of jobs, from Slurm 21.08 to 25.11. */
#include "ingest/format.h"
#include "ingest/json_records.h"
#include "ingest/slurm/allocation.h"
#include "ingest/slurm/jobstats.h"
#include "ingest/slurm/step_nodes.h"

/* Slurm's marks for "not set" and "no limit" in 32 bits begin here. */
#define FIRST_MARK INT64_C(0xfffffffd)

/* Follows a path such as "time.limit". NULL if it leads nowhere. */
static json_t *member(json_t *value, const char *path)
{
    for (Text rest = text_of(path); rest.length > 0 && value != NULL;) {
        char key[32];
        Text name = text_cut(&rest, '.');
        g_strlcpy(key, name.data, MIN(name.length + 1, sizeof key));
        value = json_object_get(value, key);
    }
    return value;
}

/* Later releases make a list of a single word. */
static Text text_at(json_t *object, const char *path)
{
    json_t *value = member(object, path);
    return json_text(json_is_array(value) ? json_array_get(value, 0) : value);
}

/* Later releases wrap a number as {set, infinite, number}. */
static int64_t quantity_at(json_t *object, const char *path)
{
    json_t *value = member(object, path);
    if (json_is_object(value)) {
        bool set = json_is_true(member(value, "set")) && !json_is_true(member(value, "infinite"));
        value = set ? member(value, "number") : NULL;
    }
    return json_is_integer(value) && json_integer_value(value) >= 0
               ? slurm_product(json_integer_value(value), 1)
               : UNKNOWN;
}

static int64_t count_at(json_t *object, const char *path)
{
    int64_t count = quantity_at(object, path);
    return count < FIRST_MARK ? count : UNKNOWN;
}

static int64_t time_at(json_t *object, const char *path)
{
    int64_t time = count_at(object, path);
    return time > 0 ? time : UNKNOWN;
}

static int64_t microseconds_at(json_t *object, const char *path)
{
    json_t *time = member(object, path);
    return slurm_sum(slurm_product(quantity_at(time, "seconds"), G_USEC_PER_SEC),
                     quantity_at(time, "microseconds"));
}

static int64_t cpu_us(json_t *object)
{
    int64_t parts_us =
        slurm_sum(microseconds_at(object, "time.user"), microseconds_at(object, "time.system"));
    return parts_us > 0 ? parts_us : microseconds_at(object, "time.total");
}

/* Memory is in MiB where it is asked for, and in bytes where it is used. */
static Tres resources_at(json_t *object, const char *path, int64_t memory_unit_bytes)
{
    json_t *list = member(object, path);
    Tres tres;
    tres_clear(&tres);
    for (size_t i = 0; i < json_array_size(list); i++) {
        json_t *item = json_array_get(list, i);
        Text type = text_at(item, "type");
        Text name = text_at(item, "name");
        if (text_is(type, "cpu")) {
            tres.cpus = count_at(item, "count");
            tres.cpu_ms = quantity_at(item, "count"); /* if this is a list of usage */
        } else if (text_is(type, "billing")) {
            tres.billing = count_at(item, "count");
        } else if (text_is(type, "node")) {
            tres.nodes = count_at(item, "count");
        } else if (text_is(type, "mem")) {
            tres.memory.bytes = slurm_product(quantity_at(item, "count"), memory_unit_bytes);
        } else if (text_is(type, "fs") && text_is(name, "disk")) {
            tres.disk_bytes = quantity_at(item, "count");
        } else if (text_is(type, "gres")) {
            tres_add_generic(&tres, name, quantity_at(item, "count"));
        }
    }
    if (json_array_size(list) > 0) {
        tres.gpus = known_or(tres.gpus, tres.typed_gpus);
        tres.billing = known_or(tres.billing, 0);
    }
    return tres;
}

/* The id is a number, "batch" or "12.batch"; in 23.02 it is an object. */
static int64_t step_id(json_t *step)
{
    json_t *value = member(step, "step.id");
    value = json_is_object(value) ? member(value, "step_id") : value;
    Text name = json_text(value);
    if (name.length == 0) {
        return count_at(value, "");
    }
    const char *dot = memrchr(name.data, '.', name.length);
    name = text_after(name, dot != NULL ? (size_t)(dot - name.data) + 1 : 0);
    g_autofree char *text = g_strdup_printf("0.%.*s", TEXT_ARGS(name));
    SlurmId id;
    return slurm_parse_id(text_of(text), &id) ? id.step : UNKNOWN;
}

static int64_t exit_code_at(json_t *record, const char *path)
{
    json_t *status = member(record, path);
    int64_t signal = known_or(count_at(status, "signal.id"), count_at(status, "signal.signal_id"));
    return slurm_exit_code(count_at(status, "return_code"), signal);
}

/* What a step used stands under "requested", except for the bytes that it wrote. */
static SlurmStep read_step(json_t *record)
{
    Tres total = resources_at(record, "tres.requested.total", 1);
    SlurmStep step = {
        .id = step_id(record),
        .exit_code = exit_code_at(record, "exit_code"),
        .nodes = count_at(record, "nodes.count"),
        .sampled_cpu_ms = total.cpu_ms,
        .start_time = time_at(record, "time.start"),
        .end_time = time_at(record, "time.end"),
        .tasks = count_at(record, "tasks.count"),
        .cpus = resources_at(record, "tres.allocated", MIB).cpus,
        .largest_task_memory = resources_at(record, "tres.requested.max", 1).memory,
        .mean_task_memory = resources_at(record, "tres.requested.average", 1).memory,
        .total_memory = total.memory,
        .io_bytes =
            slurm_sum(total.disk_bytes, resources_at(record, "tres.consumed.total", 1).disk_bytes),
        .gpu_use_pct = total.gpu_use_pct,
        .gpu_mem_bytes = total.gpu_mem_bytes,
    };
    int64_t used_us = cpu_us(record);
    step.cpu_ms = is_known(used_us) ? used_us / 1000 : UNKNOWN;
    slurm_parse_state(text_at(record, "state"), &step.state);
    return step;
}

static void fold_steps(json_t *record, Job *job)
{
    json_t *list = member(record, "steps");
    size_t count = json_array_size(list);
    g_autofree SlurmStep *steps = g_new(SlurmStep, MAX(count, 1));
    /* Summed before rounding, as sacct sums them for the job's row. */
    int64_t steps_us = UNKNOWN;
    g_autoptr(GString) hosts = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        steps[i] = read_step(json_array_get(list, i));
        step_nodes_note(hosts, &steps[i], text_at(json_array_get(list, i), "nodes.range"));
        steps_us = slurm_sum(steps_us, cpu_us(json_array_get(list, i)));
    }
    int64_t total_us = steps_us > 0 ? steps_us : cpu_us(record);
    job->cpu_ms = is_known(total_us) ? total_us / 1000 : UNKNOWN;
    steps_fold(steps, count, (Text){hosts->str, hosts->len}, job);
}

static int64_t exit_code(json_t *record, JobState state)
{
    int64_t code = exit_code_at(record, "exit_code");
    /* Up to 22.05 a job that exited with an error is shown with 0. */
    return code == 0 && state == JOB_FAILED ? UNKNOWN : code;
}

static void read_id(json_t *record, Job *job)
{
    job->number = count_at(record, "job_id");
    if (count_at(record, "array.job_id") > 0) {
        job->number = count_at(record, "array.job_id");
        job->task = count_at(record, "array.task_id");
    } else if (count_at(record, "het.job_id") > 0) {
        job->number = count_at(record, "het.job_id");
        job->task = known_or(count_at(record, "het.job_offset"), 0);
        job->flags |= JOB_HET_COMPONENT;
    }
    if (job->number != count_at(record, "job_id")) {
        job->raw_number = count_at(record, "job_id");
    }
}

/* Slurm keeps only a flag for a run that was requeued, resized or revoked. Releases that list the
 * state and its flags put before it the state whose number is 0, which is PENDING. */
static Text state_of(json_t *record)
{
    Text first = text_at(record, "state.current");
    Text flag = json_text(json_array_get(member(record, "state.current"), 1));
    bool ended = text_is(flag, "REQUEUED") || text_is(flag, "RESIZING") || text_is(flag, "REVOKED");
    return ended && text_is(first, "PENDING") ? flag : first;
}

static void read_job(json_t *record, AllocationTexts *texts, Job *job)
{
    job->cluster = text_at(record, "cluster");
    job->user = text_at(record, "user");
    job->user = job->user.length > 0 ? job->user : text_at(record, "association.user");
    job->group = text_at(record, "group");
    job->account = text_at(record, "account");
    job->queue = text_at(record, "partition");
    job->qos = text_at(record, "qos");
    job->name = text_at(record, "name");
    job->hosts = text_at(record, "nodes");
    job->workdir = text_at(record, "working_directory");
    job->exit_code = exit_code(record, job->state);
    job->flags |= JOB_TIMES_IN_UTC;
    job->submit_time = time_at(record, "time.submission");
    job->eligible_time = time_at(record, "time.eligible");
    job->start_time = time_at(record, "time.start");
    job->end_time = time_at(record, "time.end");
    job->wall_s = count_at(record, "time.elapsed");
    job->wall_req_s = slurm_product(count_at(record, "time.limit"), MINUTE_S);
    job->cores_req = count_at(record, "required.CPUs");
    job->nodes = count_at(record, "allocation_nodes");
    Allocation allocation = {
        .requested = resources_at(record, "tres.requested", MIB),
        .allocated = resources_at(record, "tres.allocated", MIB),
        .memory = NO_SIZE,
        .suspended_s = count_at(record, "time.suspended"),
        .no_start = !is_known(job->start_time),
        .submission = {text_at(record, "submit_line"), text_at(record, "comment.job"),
                       text_at(record, "stdout"), text_at(record, "stderr")},
        .verdict = {.state = state_of(record),
                    .reason = text_at(record, "state.reason"),
                    .failed_node = text_at(record, "failed_node"),
                    .cancelled_by = text_at(record, "kill_request_user"),
                    .worst_step_exit = exit_code_at(record, "derived_exit_code")},
    };
    allocation.memory.per = count_at(record, "required.memory_per_cpu") > 0 ? 'c' : '\0';
    allocation_describe(&allocation, texts, job);
    fold_steps(record, job);
    Jobstats stats;
    if (jobstats_parse(text_at(record, "comment.administrator"), &stats)) {
        jobstats_apply(&stats, job);
    }
}

static bool take_job(void *state, json_t *record, int64_t line, GError **error)
{
    Reading *reading = state;
    Job job = job_blank(SCHEDULER_SLURM);
    read_id(record, &job);
    Text state_name = state_of(record);
    if (!is_known(job.number)) {
        reading_reject(reading, line, "the record has no job_id");
    } else if (member(record, "job_state") != NULL) {
        return failure(error, "this is the JSON of squeue or scontrol, which holds no usage; dump "
                              "the accounting with: sacct -a -D -S START --json");
    } else if (!slurm_parse_state(state_name, &job.state)) {
        reading_reject(reading, line, "\"%.*s\" is not a job state",
                       TEXT_ARGS(text_head(state_name, 40)));
    } else if (count_at(record, "array.job_id") > 0 && !is_known(job.task)) {
        reading_skip(reading);
    } else {
        AllocationTexts texts;
        read_job(record, &texts, &job);
        return reading_job(reading, &job, line, error);
    }
    return true;
}

static bool sacct_json_read(Reading *reading, GError **error)
{
    return json_records_read(reading, "jobs", take_job, reading, error);
}

static Bid sacct_json_bid(Text head, const ReadOptions *options G_GNUC_UNUSED)
{
    Text json = json_records_start(head);
    if (text_contains(json, "\"allocation_nodes\"") && text_contains(json, "\"job_id\"")) {
        return BID_CERTAIN;
    }
    bool wrapped = text_contains(json, "\"jobs\"")
                   && (text_contains(json, "\"meta\"") || text_contains(json, "\"job_id\""));
    return wrapped ? BID_LIKELY : BID_NONE;
}

const Format sacct_json_format = {
    .name = "sacct-json",
    .bid = sacct_json_bid,
    .read = sacct_json_read,
};
