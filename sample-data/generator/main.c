/* Writes synthetic records on standard output: the sample data, or a month of any size. */
#include "core/period.h"
#include "sample-data/generator/habits.h"
#include "sample-data/generator/writers.h"

typedef struct {
    int jobs;
    int users;
    int month;
    int seed;
    gboolean unique;
} GeneratorOptions;

typedef struct {
    const char *name;
    Scheduler scheduler; /* of the cluster that it tells about */
    void (*write)(const Writer *writer, const GArray *jobs);
} Kind;

static const Kind kinds[] = {
    {"slurm", SCHEDULER_SLURM, write_sacct},     {"sge", SCHEDULER_SGE, write_accounting},
    {"condor", SCHEDULER_CONDOR, write_history}, {"mountstats", SCHEDULER_SLURM, write_mountstats},
    {"ps", SCHEDULER_SLURM, write_ps},           {"sdiag", SCHEDULER_SLURM, write_sdiag},
    {"lmod", SCHEDULER_SLURM, write_lmod},       {"scans", SCHEDULER_SLURM, write_scans},
    {"nodes", SCHEDULER_SLURM, write_nodes},     {"gpus", SCHEDULER_SLURM, write_gpu_snapshots},
};

static void generate(const Kind *kind, const GeneratorOptions *options)
{
    const int64_t november_2026 = 1793491200;
    bool is_sample = options->jobs == 0;
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)options->seed + kind->scheduler);
    g_autoptr(GArray) habits =
        is_sample ? sample_habits(kind->scheduler, random)
                  : bulk_habits(kind->scheduler, options->users, options->jobs, random);
    Month month = {
        .start_time = zone_month_start(utc, november_2026, options->month),
        .end_time = zone_month_start(utc, november_2026, options->month + 1),
        .first_number = 100000 + (int64_t)(options->month + 24) * options->jobs,
        .nodes = is_sample ? 64 : 900,
    };
    g_rand_set_seed(random, (guint32)(options->seed + options->month) + kind->scheduler);
    g_autoptr(GArray) jobs = simulate(habits, &month, random);
    if (kind->scheduler != SCHEDULER_SLURM) {
        sort_by_end(jobs);
    }
    Writer writer = {stdout, is_sample ? 6 : MAX(options->users / 8, 1), options->unique, &month};
    kind->write(&writer, jobs);
}

int main(int argc, char **argv)
{
    GeneratorOptions options = {.users = 800, .seed = 1};
    const GOptionEntry entries[] = {
        {"jobs", 0, 0, G_OPTION_ARG_INT, &options.jobs, "this many jobs, not the sample", "N"},
        {"users", 0, 0, G_OPTION_ARG_INT, &options.users, "with --jobs; 800 by default", "N"},
        {"month", 0, 0, G_OPTION_ARG_INT, &options.month, "from -24; 0 is November 2026", "N"},
        {"seed", 0, 0, G_OPTION_ARG_INT, &options.seed, "1 by default", "N"},
        {"unique", 0, 0, G_OPTION_ARG_NONE, &options.unique, "unique names and directories", NULL},
        {0},
    };
    g_autoptr(GOptionContext) context =
        g_option_context_new("slurm|sge|condor|mountstats|ps|sdiag|lmod|scans|nodes|gpus");
    g_option_context_add_main_entries(context, entries, NULL);
    bool is_valid = g_option_context_parse(context, &argc, &argv, NULL) && argc == 2
                    && options.jobs >= 0 && options.users > 0 && options.month >= -24;
    for (size_t i = 0; is_valid && i < G_N_ELEMENTS(kinds); i++) {
        if (strcmp(argv[1], kinds[i].name) == 0) {
            generate(&kinds[i], &options);
            return fflush(stdout) != 0;
        }
    }
    g_autofree char *help = g_option_context_get_help(context, TRUE, NULL);
    fputs(help, stderr);
    return 2;
}
