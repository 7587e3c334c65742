#include "ingest/slurm/jobstats.h"

#include <jansson.h>
#include <math.h>

#define ZLIB_CONST
#include <zlib.h>

/* The base64 of gzip's first bytes follows the mark. "JS1:Short" and "JS1:None" hold nothing. */
#define MARK "JS1:"
#define GZIP_START "H4sI"
#define LARGEST_SUMMARY_BYTES ((size_t)MIB)
/* Deflate packs at most 1032 bytes into one. */
#define LARGEST_INFLATION 1032

#define MOST_SECONDS 1e12
#define MOST_BYTES 1e15
#define MOST_GPUS 1e6
/* A GPU, or one core of a node, that is busy for less of the time than this does nothing. */
#define IDLE_PCT 1.0

typedef struct {
    double total;
    size_t terms;
} SummarySum;

typedef struct {
    SummarySum cpu_s;
    SummarySum mem_bytes;
    SummarySum gpu_pct;
    SummarySum gpu_mem_bytes;
    int64_t idle_nodes;
    int64_t idle_gpus;
} SummarySums;

static json_t *inflate_json(const guchar *packed, size_t length)
{
    size_t capacity = MIN(length * LARGEST_INFLATION, LARGEST_SUMMARY_BYTES);
    g_autofree char *text = g_malloc(capacity);
    z_stream stream = {.next_in = packed,
                       .avail_in = (uInt)length,
                       .next_out = (Bytef *)text,
                       .avail_out = (uInt)capacity};
    if (inflateInit2(&stream, 16 + MAX_WBITS) != Z_OK) {
        g_error("out of memory");
    }
    bool whole = inflate(&stream, Z_FINISH) == Z_STREAM_END;
    size_t inflated = stream.total_out;
    inflateEnd(&stream);
    return whole ? json_loadb(text, inflated, JSON_DECODE_INT_AS_REAL, NULL) : NULL;
}

static json_t *decode(Text comment)
{
    const char *mark =
        memmem(comment.data, comment.length, MARK GZIP_START, strlen(MARK GZIP_START));
    if (mark == NULL) {
        return NULL;
    }
    Text rest = text_after(comment, (size_t)(mark - comment.data) + strlen(MARK));
    g_autofree char *base64 = text_copy(text_word(&rest));
    gsize length = 0;
    const guchar *packed = g_base64_decode_inplace(base64, &length);
    return inflate_json(packed, length);
}

/* NAN unless it is a number from 0 to `most`. */
static double number_of(const json_t *value, double most)
{
    double number = json_is_number(value) ? json_number_value(value) : NAN;
    return number >= 0 && number <= most ? number : NAN;
}

/* Returns the term. */
static double add_term(SummarySum *sum, const json_t *value, double most)
{
    double term = number_of(value, most);
    if (!isnan(term)) {
        sum->total += term;
        sum->terms++;
    }
    return term;
}

static void add_node(SummarySums *sums, const json_t *node, double span_s)
{
    const char *device;
    json_t *value;
    bool has_busy_gpu = false;
    json_object_foreach (json_object_get(node, "gpu_utilization"), device, value) {
        double use_pct = add_term(&sums->gpu_pct, value, 100);
        sums->idle_gpus += use_pct < IDLE_PCT;
        has_busy_gpu |= use_pct >= IDLE_PCT;
    }
    json_object_foreach (json_object_get(node, "gpu_used_memory"), device, value) {
        add_term(&sums->gpu_mem_bytes, value, MOST_BYTES);
    }
    add_term(&sums->mem_bytes, json_object_get(node, "used_memory"), MOST_BYTES);
    double cpu_s = add_term(&sums->cpu_s, json_object_get(node, "total_time"), MOST_SECONDS);
    sums->idle_nodes += !has_busy_gpu && 100 * cpu_s < IDLE_PCT * span_s;
}

static int64_t whole_sum(SummarySum sum, size_t terms, double scale)
{
    double total = sum.total * scale;
    return terms > 0 && sum.terms >= terms && total < (double)(INT64_MAX / 4) ? llround(total)
                                                                              : UNKNOWN;
}

bool jobstats_parse(Text comment, Jobstats *stats)
{
    json_auto_t *summary = comment.length > 0 ? decode(comment) : NULL;
    json_t *nodes = json_object_get(summary, "nodes");
    size_t node_count = json_object_size(nodes);
    if (node_count == 0) {
        return false;
    }
    double span_s = number_of(json_object_get(summary, "total_time"), MOST_SECONDS);
    double gpus = number_of(json_object_get(summary, "gpus"), MOST_GPUS);
    SummarySums sums = {0};
    const char *host;
    json_t *node;
    json_object_foreach (nodes, host, node) {
        add_node(&sums, node, span_s);
    }
    size_t gpu_count =
        MAX(isnan(gpus) ? 0 : (size_t)gpus, MAX(sums.gpu_pct.terms, sums.gpu_mem_bytes.terms));
    *stats = (Jobstats){
        .span_s = isnan(span_s) ? UNKNOWN : llround(span_s),
        .nodes = (int64_t)node_count,
        .cpu_ms = whole_sum(sums.cpu_s, node_count, 1000),
        .mem_peak_bytes = whole_sum(sums.mem_bytes, node_count, 1),
        .idle_nodes = sums.idle_nodes,
        .gpus = (int64_t)gpu_count,
        .gpu_use_pct = whole_sum(sums.gpu_pct, gpu_count, 1),
        .gpu_mem_peak_bytes = whole_sum(sums.gpu_mem_bytes, gpu_count, 1),
        .idle_gpus = sums.idle_gpus,
    };
    return true;
}

/* The runs of a requeued job can all bear the summary of the last, and a node whose exporter was
 * down is left out of it. */
static bool covers_run(const Jobstats *stats, const Job *job)
{
    return is_known(stats->span_s) && is_known(job->wall_s) && stats->nodes >= job->nodes
           && llabs(stats->span_s - job->wall_s) <= job->wall_s / 10 + MINUTE_S;
}

static void apply_to_nodes(const Jobstats *stats, Job *job)
{
    /* Both are lower bounds: Slurm misses what ssh started, and Jobstats the last seconds. */
    job->cpu_ms = MAX(job->cpu_ms, stats->cpu_ms);
    if (is_known(stats->cpu_ms) && stats->nodes > 1) {
        job->idle_nodes = stats->idle_nodes;
        job->flags |= JOB_NODES_MEASURED;
    }
    if (stats->mem_peak_bytes > 0) {
        job->mem_peak_bytes = stats->mem_peak_bytes;
        job->peak_basis = PEAK_WORKING_SET;
    }
}

static void apply_to_gpus(const Jobstats *stats, Job *job)
{
    job->gpus = job->gpus > 0 ? job->gpus : stats->gpus;
    job->gpu_mem_peak_bytes = known_or(stats->gpu_mem_peak_bytes, job->gpu_mem_peak_bytes);
    if (is_known(stats->gpu_use_pct) && (job->flags & JOB_GPU_SLICE) == 0) {
        job->gpu_use_pct = stats->gpu_use_pct;
        job->gpu_use_basis = GPU_USE_JOBSTATS;
        job->idle_gpus = stats->idle_gpus;
    }
}

void jobstats_apply(const Jobstats *stats, Job *job)
{
    if (!job_state_is_final(job->state) || job->cores == 0) {
        return;
    }
    if (covers_run(stats, job)) {
        apply_to_nodes(stats, job);
    }
    /* Its figures are the device's, which is not the job's alone where GPUs are shared. */
    if (stats->gpus > 0 && (job->flags & JOB_GPU_SHARED) == 0) {
        apply_to_gpus(stats, job);
    }
}
