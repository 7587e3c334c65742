#include "analyze/dialect/syntax.h"

/* Slurm counts whole minutes. */
static Label slurm_duration(int64_t seconds)
{
    int64_t minutes = divide_up(seconds, MINUTE_S);
    Label clock = clock_label(minutes % (24 * 60) * MINUTE_S);
    if (minutes < 24 * 60) {
        return clock;
    }
    Label label;
    g_snprintf(label.text, sizeof label.text, "%" G_GINT64_FORMAT "-%s%s", minutes / (24 * 60),
               clock.text[1] == ':' ? "0" : "", clock.text);
    return label;
}

/* Returns the job's cores after the change, or 0 where no directive is sure to be right. */
static int64_t size_cores(const Fix *fix, Values *values, GString *update)
{
    const FixRequest *present = &fix->present;
    int64_t tasks = MAX(present->tasks, 1);
    int64_t per_task = divide_up(fix->advised.cores, tasks);
    /* mpirun shows as one task a node, whatever number of ranks it starts. */
    bool is_layout_hidden = present->nodes > 1 && tasks <= present->nodes;
    if (is_layout_hidden || per_task * tasks == present->sizes.cores) {
        bool is_more = fix->advised.cores > present->sizes.cores;
        values_set_count(values, is_more ? "spread_more" : "spread_fewer", fix->advised.cores);
        return 0;
    }
    values_set_count(values, "cpus_per_task", per_task);
    /* A script that says --ntasks=16 for one process would multiply --cpus-per-task. */
    if (present->sizes.cores != 1) {
        values_set_count(values, "tasks", tasks);
        values_set_count(values, "ranks", tasks == 1 && per_task > 1 ? per_task : 0);
        g_string_append_printf(update, " NumTasks=%" G_GINT64_FORMAT, tasks);
    }
    g_string_append_printf(update,
                           " CPUsPerTask=%" G_GINT64_FORMAT " MinCPUsNode=%" G_GINT64_FORMAT
                           " NumCPUs=%" G_GINT64_FORMAT,
                           per_task, per_task, per_task * tasks);
    return per_task * tasks;
}

static void size_memory(const Fix *fix, int64_t cores, Values *values, GString *update)
{
    bool is_per_core = (fix->present.flags & JOB_MEM_PER_CORE) != 0 && cores > 0;
    int64_t bytes =
        divide_up(fix_total_mem_bytes(fix), is_per_core ? cores : MAX(fix->present.nodes, 1));
    if (bytes > 0) {
        values_set(values, "memory", "%s=%s", is_per_core ? "--mem-per-cpu" : "--mem",
                   size_label(bytes).text);
        g_string_append_printf(update, " %s=%" G_GINT64_FORMAT,
                               is_per_core ? "MinMemoryCPU" : "MinMemoryNode",
                               divide_up(bytes, MIB));
    }
}

static void slurm_request(const Fix *fix, Values *values)
{
    g_autoptr(GString) update = g_string_new(NULL);
    int64_t new_cores = fix->advised.cores > 0 ? size_cores(fix, values, update) : 0;
    if (new_cores > 0 || fix->advised.mem_bytes > 0) {
        size_memory(fix, new_cores > 0 ? new_cores : fix->present.sizes.cores, values, update);
    }
    if (fix->advised.wall_s > 0 && fix->advised.wall_s < fix->present.sizes.wall_s) {
        g_string_append_printf(update, " TimeLimit=%s", slurm_duration(fix->advised.wall_s).text);
    } else {
        values_set_flag(values, "longer", fix->advised.wall_s > 0);
    }
    if (update->len > 0) {
        values_set(values, "update", "%s", update->str + 1);
    }
}

const Syntax slurm_syntax = {"analyze/dialect/slurm.txt", "#", slurm_duration, slurm_request};
