/* What jobaudit-gpu-snapshot writes under each "# EPOCH HOST", in this order:
 *
 *     gpu INDEX, UUID, USE_PCT, MEMORY_MIB          nvidia-smi's own line
 *     job KEY SCHEDULER NUMBER TASK START SCHEDD    "-" for none
 *     grant KEY HOSTS DEVICES                       such as 0-1,3 or GPU-a0223334 or CUDA0
 *     process KEY UUID                              KEY is "-" outside any job
 *     end
 *
 * A job's GPUs are those granted to it and those that its processes are on. Where the two disagree,
 * as when the scheduler numbers devices otherwise, it is credited with both. */
#include "core/hostlist.h"
#include "ingest/format.h"
#include "ingest/nodes/gpu_sample.h"
#include "ingest/nodes/inventory.h"
#include "ingest/reader_values.h"
#include "ingest/signals/snapshots.h"

/* A set of a host's GPUs has a bit for each, in the order of their lines. */
#define MOST_GPUS 64
#define UUID_BYTES 64

typedef struct {
    GpuReading reading; /* `use_pct` is UNKNOWN for a card that is cut into MIG slices */
    char uuid[UUID_BYTES];
} SeenGpu;

typedef struct {
    GpuJob job;
    uint64_t gpus;
    bool has_grant; /* the scheduler said which GPUs it has, and they were found */
} SeenJob;

typedef struct {
    SeenGpu gpus[MOST_GPUS];
    int gpu_count;
    uint64_t unreadable;
    GHashTable *jobs; /* key -> SeenJob */
    bool has_end;
} GpuParser;

static void seen_job_free(void *data)
{
    SeenJob *seen = data;
    g_free(seen->job.scheduler);
    g_free(seen->job.schedd);
    g_free(seen->job.start);
    g_array_unref(seen->job.readings);
    g_free(seen);
}

/* "97" or "97 %". UNKNOWN for "[N/A]" and the like. */
static int64_t cut_number(Text *cells)
{
    Text cell = text_cut(cells, ',');
    return inventory_count(text_word(&cell));
}

static bool parse_gpu(Text cells, SeenGpu *gpu)
{
    gpu->reading.index = cut_number(&cells);
    Text uuid = text_trim(text_cut(&cells, ','));
    gpu->reading.use_pct = cut_number(&cells);
    bool has_memory = cells.length > 0;
    int64_t mem_mib = cut_number(&cells);
    gpu->reading.mem_bytes = is_known(mem_mib) ? mem_mib * MIB : UNKNOWN;
    g_snprintf(gpu->uuid, sizeof gpu->uuid, "%.*s", TEXT_ARGS(text_head(uuid, UUID_BYTES)));
    return is_known(gpu->reading.index) && uuid.length > 0 && has_memory
           && gpu->reading.use_pct <= 100;
}

static bool is_gpu_line(Text line)
{
    SeenGpu gpu;
    return text_is(text_word(&line), "gpu") && parse_gpu(line, &gpu)
           && g_str_has_prefix(gpu.uuid, "GPU-");
}

static bool take_gpu(GpuParser *parser, Snapshot *snapshot, Text cells)
{
    if (parser->gpu_count == MOST_GPUS || !parse_gpu(cells, &parser->gpus[parser->gpu_count])) {
        return false;
    }
    const GpuReading *reading = &parser->gpus[parser->gpu_count].reading;
    for (int i = 0; i < parser->gpu_count; i++) {
        if (parser->gpus[i].reading.index == reading->index) {
            snapshot_interleaved(snapshot);
        }
    }
    parser->unreadable |= (uint64_t)!is_known(reading->use_pct) << parser->gpu_count++;
    return true;
}

static char *cut_optional(Text *words)
{
    Text word = text_word(words);
    return text_copy(text_is(word, "-") ? text_of(NULL) : word);
}

static bool take_job(GpuParser *parser, Text words)
{
    SeenJob *seen = g_new0(SeenJob, 1);
    GpuJob *job = &seen->job;
    g_hash_table_insert(parser->jobs, text_copy(text_word(&words)), seen);
    job->scheduler = text_copy(text_word(&words));
    bool has_number = field_count(text_word(&words), &job->number);
    Text task = text_word(&words);
    job->task = -1;
    job->start = cut_optional(&words);
    job->schedd = cut_optional(&words);
    job->readings = g_array_new(false, false, sizeof(GpuReading));
    return has_number && (text_is(task, "-") || field_count(task, &job->task));
}

/* The GPUs that one item of a grant names; none if it is not understood. */
static uint64_t find_gpus(const GpuParser *parser, Text name)
{
    Text range = text_starts(name, "CUDA") ? text_after(name, strlen("CUDA")) : name;
    int64_t first = inventory_count(text_cut(&range, '-'));
    int64_t last = range.length > 0 ? inventory_count(range) : first;
    uint64_t found = 0;
    for (int i = 0; i < parser->gpu_count; i++) {
        const SeenGpu *gpu = &parser->gpus[i];
        /* Slurm numbers MIG slices, not cards, so its numbers mean nothing beside such a card. */
        bool matches = is_known(first)
                           ? parser->unreadable == 0 && gpu->reading.index >= first
                                 && gpu->reading.index <= last
                           : text_starts(name, "GPU-")
                                 && text_equal(text_head(text_of(gpu->uuid), name.length), name);
        found |= (uint64_t)matches << i;
    }
    return found;
}

static SeenJob *cut_job(const GpuParser *parser, Text *words)
{
    g_autofree char *key = text_copy(text_word(words));
    return g_hash_table_lookup(parser->jobs, key);
}

static void take_grant(GpuParser *parser, const Snapshot *snapshot, Text words)
{
    SeenJob *seen = cut_job(parser, &words);
    if (seen == NULL || !hostlist_has(text_word(&words), text_of(snapshot->host))) {
        return;
    }
    Text names = text_word(&words);
    seen->has_grant = names.length > 0;
    while (names.length > 0) {
        uint64_t gpus = find_gpus(parser, text_cut(&names, ','));
        seen->gpus |= gpus;
        seen->has_grant &= gpus != 0;
    }
}

static void take_process(GpuParser *parser, Text words)
{
    SeenJob *seen = cut_job(parser, &words);
    if (seen != NULL) {
        seen->gpus |= find_gpus(parser, text_word(&words));
    }
}

static void take(void *state, Snapshot *snapshot, const Line *line)
{
    GpuParser *parser = state;
    Text rest = line->text;
    Text kind = text_word(&rest);
    if (parser->has_end) {
        snapshot_interleaved(snapshot);
    } else if (text_is(kind, "grant")) {
        take_grant(parser, snapshot, rest);
    } else if (text_is(kind, "process")) {
        take_process(parser, rest);
    } else if (text_is(kind, "end")) {
        parser->has_end = true;
    } else if (!(text_is(kind, "gpu") ? take_gpu(parser, snapshot, rest)
                                      : text_is(kind, "job") && take_job(parser, rest))) {
        snapshot_fault(snapshot, line->number, "\"%.*s\" is not a line of jobaudit-gpu-snapshot",
                       QUOTED(line->text));
    }
}

static void check(void *state, Snapshot *snapshot)
{
    if (!((GpuParser *)state)->has_end) {
        snapshot_fault(snapshot, snapshot->line, "the snapshot is cut: it has no line \"end\"");
    }
}

/* True if a GPU is at work for nobody that we know of. */
static bool has_stray_work(const GpuParser *parser)
{
    uint64_t owned = 0;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, parser->jobs);
    for (gpointer seen; g_hash_table_iter_next(&iterator, NULL, &seen);) {
        owned |= ((SeenJob *)seen)->gpus;
    }
    for (int i = 0; i < parser->gpu_count; i++) {
        if (parser->gpus[i].reading.use_pct != 0 && !(owned >> i & 1)) {
            return true;
        }
    }
    return false;
}

static bool hand_over(void *state, const Snapshot *snapshot, Reading *reading, GError **error)
{
    GpuParser *parser = state;
    g_autoptr(GPtrArray) jobs = g_ptr_array_new();
    bool is_any_stray = has_stray_work(parser);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, parser->jobs);
    for (gpointer value; g_hash_table_iter_next(&iterator, NULL, &value);) {
        SeenJob *seen = value;
        /* Without a grant, stray work may be this job's. */
        if ((seen->gpus & parser->unreadable) != 0 || (is_any_stray && !seen->has_grant)) {
            continue;
        }
        for (int i = 0; i < parser->gpu_count; i++) {
            if (seen->gpus >> i & 1) {
                g_array_append_val(seen->job.readings, parser->gpus[i].reading);
            }
        }
        g_ptr_array_add(jobs, &seen->job);
    }
    return reading_fact(reading, &(GpuSample){snapshot->host, snapshot->time, jobs}, snapshot->time,
                        snapshot->line, error);
}

static void clear(void *state)
{
    GpuParser *parser = state;
    g_hash_table_remove_all(parser->jobs);
    parser->gpu_count = 0;
    parser->unreadable = 0;
    parser->has_end = false;
}

static const SnapshotKind kind = {is_gpu_line, take,  check,
                                  hand_over,   clear, "jobaudit-gpu-snapshot"};

static Bid gpu_bid(Text head, const ReadOptions *options G_GNUC_UNUSED)
{
    return snapshots_found(head, &kind) ? BID_CERTAIN : BID_NONE;
}

static bool gpu_read(Reading *reading, GError **error)
{
    g_autoptr(GHashTable) jobs =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, seen_job_free);
    return snapshots_read(reading, &kind, &(GpuParser){.jobs = jobs}, error);
}

const Format gpu_snapshot_format = {
    .name = "gpu",
    .bid = gpu_bid,
    .read = gpu_read,
    .writer = &gpu_sample_writer,
};
