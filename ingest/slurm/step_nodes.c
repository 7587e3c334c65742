#include "ingest/slurm/step_nodes.h"

#include "core/hostlist.h"

#define UNKNOWN_HOSTS "?"
/* Past this the steps are many, and the count is given up. */
#define LONGEST_HOSTS ((size_t)(16 * KIB))

void step_nodes_note(GString *hosts, const SlurmStep *step, Text step_hosts)
{
    /* The extern step is on every node, and runs nothing of the job's own. */
    if (step->id == STEP_EXTERN || hosts->len > LONGEST_HOSTS) {
        return;
    }
    bool is_whole = step_hosts.length > 0 && !text_ends(step_hosts, "+");
    step_hosts = is_whole ? step_hosts : text_of(UNKNOWN_HOSTS);
    g_string_append_len(hosts, step_hosts.data, (gssize)step_hosts.length);
    g_string_append_c(hosts, ',');
}

static bool add_host(const char *host, void *set)
{
    g_hash_table_add(set, g_strdup(host));
    return true;
}

static int64_t count_hosts(Text hosts)
{
    if (hosts.length == 0 || hosts.length > LONGEST_HOSTS || text_contains(hosts, UNKNOWN_HOSTS)) {
        return UNKNOWN;
    }
    g_autoptr(GHashTable) set = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    hostlist_each(text_head(hosts, hosts.length - 1), add_host, set);
    return g_hash_table_size(set);
}

static void count_idle_nodes(const SlurmStep *steps, size_t count, Text hosts, Job *job)
{
    bool has_script = false;
    bool launched = false;
    for (const SlurmStep *step = steps; step < steps + count; step++) {
        bool is_script = step->id == STEP_BATCH || step->id == STEP_INTERACTIVE;
        bool is_launched = !is_script && step->id != STEP_EXTERN;
        if (is_launched && step->nodes >= job->nodes) {
            job->idle_nodes = 0;
            return;
        }
        has_script |= is_script;
        launched |= is_launched;
    }
    if (has_script && !launched) {
        job->idle_nodes = job->nodes - 1;
        job->flags |= JOB_NO_STEPS_LAUNCHED;
    } else if (launched) {
        int64_t used = count_hosts(hosts);
        job->idle_nodes = used > 0 ? MAX(job->nodes - used, 0) : UNKNOWN;
    }
}

/* A step on one node of many may be a launcher that reaches the others by ssh. mpirun's step leaves
 * out the first node. */
static double spread_cpu_ms(const SlurmStep *steps, size_t count, int64_t nodes)
{
    double cpu_ms = 0;
    for (const SlurmStep *step = steps; step < steps + count; step++) {
        if (step->id >= 0 && step->nodes >= nodes - 1 && step->tasks >= step->nodes
            && step->cpu_ms > 0) {
            cpu_ms += (double)step->cpu_ms;
        }
    }
    return cpu_ms;
}

void step_nodes_fold(const SlurmStep *steps, size_t count, Text hosts, Job *job)
{
    count_idle_nodes(steps, count, hosts, job);
    if (job->idle_nodes == 0) {
        job_note_spread_work(job, spread_cpu_ms(steps, count, job->nodes));
    }
}
