#include "analyze/dialect/syntax.h"

#define DAY_MINUTES (DAY_S / MINUTE_S)

/* How the new lines lay out the cores. All is 0 if they leave the cores alone. */
typedef struct {
    int64_t tasks;
    int64_t cpus_per_task;
    int64_t nodes; /* 0 leaves the number to Slurm */
} SlurmLayout;

typedef struct {
    GString *directives;
    GString *removals; /* options that would conflict with the directives, or override them */
    GString *update;   /* for scontrol */
    bool can_update;   /* whether a user can make the whole change to a queued job */
} SlurmLines;

/* Slurm counts whole minutes. */
static Label slurm_duration(int64_t seconds)
{
    int64_t minutes = divide_up(seconds, MINUTE_S);
    Label clock = clock_label(minutes % DAY_MINUTES * MINUTE_S);
    if (minutes < DAY_MINUTES) {
        return clock;
    }
    Label label;
    g_snprintf(label.text, sizeof label.text, "%" G_GINT64_FORMAT "-%s%s", minutes / DAY_MINUTES,
               clock.text[1] == ':' ? "0" : "", clock.text);
    return label;
}

static void add_directive(SlurmLines *lines, const char *option, const char *value)
{
    list_append(lines->directives, "\n", "#SBATCH %s=%s", option, value);
}

static void add_removal(SlurmLines *lines, const char *options)
{
    list_append(lines->removals, ", ", "%s", options);
}

static void add_update(SlurmLines *lines, const char *field, const char *value)
{
    list_append(lines->update, " ", "%s=%s", field, value);
}

/* --exclusive is mostly in the script, where only the grant betrays it. Hardware threads can
 * double a grant too. */
static bool takes_whole_nodes(const FixRequest *present)
{
    return (present->flags & JOB_EXCLUSIVE) != 0
           || (present->sizes.cores > 0 && present->least_cores > 2 * present->sizes.cores);
}

/* The nodes stay if they never varied, divide the tasks and hold the new cores. */
static int64_t nodes_for(const Fix *fix, int64_t tasks, int64_t cores)
{
    const FixRequest *present = &fix->present;
    if (present->nodes <= 1) {
        return 1;
    }
    bool is_even = present->least_nodes == present->nodes && tasks % present->nodes == 0;
    bool fits = cores <= MAX(present->sizes.cores, MAX(fix->site.node.cores, 0) * present->nodes);
    /* GPUs are asked for by the node, so other nodes would mean other GPUs. */
    return is_even && (fits || present->gpus > 0) ? present->nodes : 0;
}

static SlurmLayout layout_for(const Fix *fix)
{
    const FixRequest *present = &fix->present;
    int64_t tasks = MAX(present->tasks, 1);
    int64_t cores = fix_total_cores(fix);
    if (fix_has_kind(fix, "whole-node") && fix->advised.cores > 0) {
        tasks = tasks <= cores ? tasks : 1;
        return (SlurmLayout){tasks, divide_up(cores, tasks), 1};
    }
    int64_t per_task = divide_up(cores, tasks);
    if (per_task > 1 && fix_core_limit(fix) > 0 && per_task * tasks > fix_core_limit(fix)) {
        per_task--;
    }
    /* mpirun shows as one task a node, whatever number of ranks it starts. */
    bool is_hidden = present->nodes > 1 && tasks <= present->nodes;
    int64_t nodes = nodes_for(fix, tasks, per_task * tasks);
    if (fix->advised.cores <= 0 || is_hidden || per_task * tasks == present->sizes.cores
        || (nodes == 0 && present->gpus > 0)) {
        return (SlurmLayout){0};
    }
    return (SlurmLayout){tasks, per_task, nodes};
}

/* Whether the job asked for just the tasks that it ran. If it did not, --ntasks-per-node may hold
 * its cores, and only an operator can change that in a queued job. */
static bool asked_for_its_tasks(const FixRequest *present, int64_t tasks)
{
    g_autofree char *typed =
        g_strdup_printf("--cpus-per-task=%" G_GINT64_FORMAT " ", present->sizes.cores / tasks);
    g_autofree char *options = g_strconcat(text_of(present->resources).data, " ", NULL);
    return present->sizes.cores == tasks
           || (present->sizes.cores % tasks == 0 && strstr(options, typed) != NULL);
}

static void lay_out_nodes(const Fix *fix, const SlurmLayout *layout, SlurmLines *lines)
{
    if (layout->tasks == 1 && fix->present.nodes <= 1) {
        return;
    }
    add_removal(lines, "--nodes (-N)");
    if (layout->nodes > 0) {
        add_directive(lines, "--nodes", count_label(layout->nodes).text);
    }
    if (layout->nodes > 1) {
        add_directive(lines, "--ntasks-per-node", count_label(layout->tasks / layout->nodes).text);
    }
    lines->can_update &= layout->nodes == MAX(fix->present.nodes, 1);
}

static void size_cores(const Fix *fix, const SlurmLayout *layout, SlurmLines *lines, json_t *words)
{
    const FixRequest *present = &fix->present;
    int64_t cores = layout->tasks * layout->cpus_per_task;
    if (fix_has_kind(fix, "whole-node")
        || (takes_whole_nodes(present) && cores < present->sizes.cores)) {
        add_removal(lines, "--exclusive");
        lines->can_update = false;
    }
    /* A script that says --ntasks=16 for one process would multiply --cpus-per-task. */
    if (present->sizes.cores != 1) {
        lay_out_nodes(fix, layout, lines);
        add_removal(lines, "--ntasks (-n), --ntasks-per-node, --ntasks-per-socket, --mincpus");
        add_directive(lines, "--ntasks", count_label(layout->tasks).text);
        add_update(lines, "NumTasks", count_label(layout->tasks).text);
    }
    add_removal(lines, "--cpus-per-task (-c)");
    if (present->gpus != 0) {
        add_removal(lines, "--cpus-per-gpu, --ntasks-per-gpu");
        lines->can_update &= cores > present->sizes.cores; /* --cpus-per-gpu stays as a floor */
    }
    add_directive(lines, "--cpus-per-task", count_label(layout->cpus_per_task).text);
    add_update(lines, "CPUsPerTask", count_label(layout->cpus_per_task).text);
    add_update(lines, "MinCPUsNode", count_label(layout->cpus_per_task).text);
    add_update(lines, "NumCPUs", count_label(cores).text);

    /* A heterogeneous job is costly to queue again, so it gets the command and a warning. */
    bool is_sure = asked_for_its_tasks(present, layout->tasks);
    lines->can_update &= is_sure || (present->flags & JOB_HET_COMPONENT) != 0;
    words_set_flag(words, "update_is_unsure", !is_sure);
    words_set_count(words, "cores", cores);
    words_set_count(words, "threads", layout->cpus_per_task);
    words_set_count(words, "ranks",
                    layout->tasks == 1 && present->sizes.cores > 1 && cores > 1 ? cores : 0);
}

/* --mem is for each node, so it gives less in all when a job lands on fewer nodes. --mem-per-cpu
 * does not, but on whole nodes it counts every CPU. */
static void size_memory(const Fix *fix, const SlurmLayout *layout, SlurmLines *lines, json_t *words)
{
    const FixRequest *present = &fix->present;
    bool is_laid_out = layout->tasks > 0;
    int64_t cores = is_laid_out ? layout->tasks * layout->cpus_per_task
                                : MAX(present->least_cores, present->sizes.cores);
    int64_t nodes = present->least_nodes > 0 ? present->least_nodes : MAX(present->nodes, 1);
    nodes = layout->nodes > 0 ? layout->nodes : nodes;
    bool spans_nodes = present->nodes > 1 && layout->nodes != 1;
    bool is_per_core = cores > 0 && !takes_whole_nodes(present) && fix->gpus.count <= 0
                       && !fix_has_kind(fix, "whole-node")
                       && (spans_nodes || (present->flags & JOB_MEM_PER_CORE) != 0);
    int64_t shares = is_per_core ? cores : nodes;
    int64_t bytes = divide_up(fix_total_mem_bytes(fix), shares);
    add_removal(lines, present->gpus != 0 ? "--mem, --mem-per-cpu, --mem-per-gpu"
                                          : "--mem, --mem-per-cpu");
    add_directive(lines, is_per_core ? "--mem-per-cpu" : "--mem", size_label(bytes).text);
    add_update(lines, is_per_core ? "MinMemoryCPU" : "MinMemoryNode",
               count_label(divide_up(bytes, MIB)).text);
    syntax_share_memory(words, fix, is_per_core ? "core" : "node", shares);
}

static void size_gpus(const Fix *fix, SlurmLines *lines, json_t *words)
{
    int64_t gpus = fix->gpus.count > 0 ? fix->gpus.count : MAX(fix->present.gpus, 1);
    g_autofree char *value =
        g_strconcat(text_of(fix->gpus.type).data, fix->gpus.type != NULL ? ":" : "",
                    count_label(gpus).text, NULL);
    g_autofree char *gres = g_strconcat("gpu:", value, NULL);
    bool is_one_node = fix->present.nodes <= 1;
    add_removal(lines, "--gres=gpu, --gpus (-G), --gpus-per-node, --gpus-per-task");
    add_directive(lines, is_one_node ? "--gres" : "--gpus", is_one_node ? gres : value);
    if (strstr(lines->removals->str, "--exclusive") == NULL) {
        add_removal(lines, "--exclusive");
    }
    words_set_flag(words, "needs_fewer_nodes", gpus < fix->present.nodes);
    lines->can_update = false; /* scontrol cannot replace --gpus */
}

static void size_time(const Fix *fix, SlurmLines *lines)
{
    add_removal(lines, "--time (-t)");
    add_directive(lines, "--time", slurm_duration(fix->advised.wall_s).text);
    if (fix->advised.wall_s < fix->present.sizes.wall_s) {
        add_update(lines, "TimeLimit", slurm_duration(fix->advised.wall_s).text);
    }
}

static void place(const Fix *fix, SlurmLines *lines, const json_t *words)
{
    if (words_have(words, "new_queue")) {
        add_removal(lines, "--partition (-p)");
        add_directive(lines, "--partition", fix->site.queue);
        add_update(lines, "Partition", fix->site.queue);
    }
    if (fix_has_kind(fix, "requeue")) {
        add_removal(lines, "--no-requeue, --open-mode");
    }
    if (words_have(words, "array_tasks")) {
        add_removal(lines, "--array (-a)");
    }
}

static void slurm_describe(const Fix *fix, json_t *words)
{
    g_autoptr(GString) directives = g_string_new(NULL);
    g_autoptr(GString) removals = g_string_new(NULL);
    g_autoptr(GString) update = g_string_new(NULL);
    SlurmLines lines = {directives, removals, update, true};
    SlurmLayout layout = layout_for(fix);
    bool changes_gpus = fix->gpus.count > 0 || fix->gpus.type != NULL;
    words_set_nulls(words, "update_is_unsure threads ranks needs_fewer_nodes");
    syntax_withhold_cores(words, fix, layout.tasks == 0);
    if (layout.tasks > 0) {
        size_cores(fix, &layout, &lines, words);
    }
    /* The script may give its memory for each core or GPU, so a change of those restates it. */
    if (fix_total_mem_bytes(fix) > 0
        && (fix->advised.mem_bytes > 0 || layout.tasks > 0 || fix->gpus.count > 0)) {
        size_memory(fix, &layout, &lines, words);
        words_set_count(words, "mem_bytes", fix_total_mem_bytes(fix));
    }
    if (changes_gpus) {
        size_gpus(fix, &lines, words);
    }
    if (fix->advised.wall_s > 0) {
        size_time(fix, &lines);
    }
    place(fix, &lines, words);

    bool is_component = (fix->present.flags & JOB_HET_COMPONENT) != 0;
    words_set(words, "directives", directives->str);
    words_set(words, "removals", removals->str);
    words_set(words, "update", lines.can_update ? update->str : NULL);
    words_set_flag(words, "must_resubmit", !lines.can_update);
    words_set_flag(words, "is_longer", fix->advised.wall_s > MAX(fix->present.sizes.wall_s, 0));
    words_set(words, "component", is_component ? count_label(fix->present.component).text : NULL);
    words_set_count(words, "earlier_components", is_component ? fix->present.component : 0);
}

const Syntax slurm_syntax = {
    .scheduler = SCHEDULER_SLURM,
    .wording = "slurm.txt",
    .comment = "#",
    .whole_node_option = "--exclusive",
    .duration = slurm_duration,
    .describe = slurm_describe,
};
