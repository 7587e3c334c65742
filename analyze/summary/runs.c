#include "analyze/summary/runs.h"

#include "core/name_list.h"

/* Only a load past the run's cores can be an outlier, so most workloads need no sorting. */
static double peer_load(const Workload *workload)
{
    bool any_is_over = false;
    for (const Run *run = workload->runs; run < runs_end(workload); run++) {
        any_is_over = any_is_over || run->cpu_s > 2 * run->cores * run->wall_s;
    }
    if (!any_is_over) {
        return 0;
    }
    g_auto(Series) loads = {0};
    for (const Run *run = workload->runs; run < runs_end(workload); run++) {
        if (run->wall_s > 0 && run->wall_s >= workload->queue->cluster->sampled_s) {
            series_add(&loads, (double)run->cpu_s / run->wall_s);
        }
    }
    series_sort(&loads);
    return measure_peer_load(loads.values, loads.count);
}

static int by_group(gconstpointer left, gconstpointer right, gpointer data G_GNUC_UNUSED)
{
    return g_strcmp0(((const Run *)left)->context->group, ((const Run *)right)->context->group);
}

static void split_by_group(Census *census, Workload *workload)
{
    bool is_mixed = false;
    for (const Run *run = workload->runs; run < runs_end(workload); run++) {
        is_mixed = is_mixed || run->context->group != workload->runs->context->group;
    }
    if (!is_mixed) {
        return;
    }
    g_qsort_with_data(workload->runs, (int)workload->run_count, sizeof(Run), by_group, NULL);
    const Workload whole = *workload;
    workload->first_share = census->shares->len;
    Workload *share = NULL;
    for (Run *run = whole.runs; run < whole.runs + whole.run_count; run++) {
        if (share == NULL || run->context->group != share->runs->context->group) {
            share = g_new(Workload, 1);
            g_ptr_array_add(census->shares, share);
            *share = whole;
            share->id = -(int64_t)census->shares->len;
            share->runs = run;
            share->run_count = 0;
            workload->share_count++;
        }
        share->run_count++;
    }
}

void runs_arrange(Census *census, Workload *workload)
{
    workload->is_named_as_session =
        name_is_listed(workload->queue->cluster->interactive_names, workload->stem);
    workload->peer_load = peer_load(workload);
    split_by_group(census, workload);
}

/* Boyer and Moore's vote: it finds the majority, if there is one. */
const RunContext *run_usual_context(const Workload *workload)
{
    const RunContext *leader = workload->runs[0].context;
    size_t lead = 0;
    for (const Run *run = workload->runs; run < runs_end(workload); run++) {
        leader = lead == 0 ? run->context : leader;
        lead = run->context == leader ? lead + 1 : lead - 1;
    }
    return leader;
}

RunFacts run_facts(const Workload *workload, const Run *run)
{
    return (RunFacts){
        .scheduler = workload->scheduler,
        .state = run->state,
        .flags = (uint64_t)run->flags,
        .cores_req = workload->cores_req,
        .cores = run->cores,
        .nodes = run->nodes,
        .wall_req_s = workload->wall_req_s,
        .wall_s = run->wall_s,
        .cpu_s = run->cpu_s,
        .mem_req_bytes = workload->mem_req_bytes,
        .mem_peak_bytes = run->mem_peak_bytes,
        .peak_basis = run->peak_basis,
        .io_bytes = run->io_bytes,
        .gpus = workload->gpus,
        .gpu_use_basis = run->gpu_use_basis,
        .gpu_use_pct = run->gpu_use_pct,
        .caps_address_space = run->context->caps_address_space,
    };
}

RunSetting run_setting(const Workload *workload, const Run *run)
{
    const Cluster *cluster = workload->queue->cluster;
    return (RunSetting){
        .sampled_s = cluster->sampled_s,
        .peer_load = workload->peer_load,
        .kills_for_memory = cluster->kills_for_memory,
        .is_session = workload->is_named_as_session,
        .pe_spans_nodes = run->context->pe_spans_nodes,
        .is_on_bad_node = run->is_on_bad_node,
        .in_gpu_queue = workload->queue->is_for_gpus,
        .counts_gpus =
            !isnan(cluster->first_gpu_time) && !(run->end_time < cluster->first_gpu_time),
        .gpu_type_is_read = run->context->gpu_type_is_read,
        .sums_gpus = cluster->sums_gpus,
    };
}

Measure run_measure(const Workload *workload, const Run *run)
{
    RunFacts facts = run_facts(workload, run);
    RunSetting setting = run_setting(workload, run);
    return measure_run(&facts, &setting);
}
