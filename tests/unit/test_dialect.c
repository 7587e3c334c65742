#include "analyze/dialect/dialect.h"
#include "tests/support/unit.h"

#define SGE(...) .present = {.scheduler = SCHEDULER_SGE, .flags = JOB_MEM_PER_CORE, __VA_ARGS__}
#define SLURM(...) .present = {.scheduler = SCHEDULER_SLURM, __VA_ARGS__}
#define CONDOR(...) .present = {.scheduler = SCHEDULER_CONDOR, __VA_ARGS__}

typedef struct {
    Fix fix;
    const char *lines; /* without comments and empty lines */
} Case;

static const char *const kinds[] = {
    "request", "checkpoint", "bundle",    "throttle", "pause",      "poll",
    "queue",   "requeue",    "gpu-queue", "gpu-idle", "test-first", "stage",
    "output",  "log",        "path",      "modules",  "directory",  "interactive"};

static const FixRequest submitters[] = {
    {.scheduler = SCHEDULER_SLURM},
    {.scheduler = SCHEDULER_SGE},
    {.scheduler = SCHEDULER_CONDOR},
    {.scheduler = SCHEDULER_SWF},
    {.scheduler = SCHEDULER_SLURM, .flags = JOB_NEXTFLOW},
    {.scheduler = SCHEDULER_SLURM, .flags = JOB_SNAKEMAKE},
    {.flags = 0},
};

static void check(const char *kind, const Case *cases, size_t count)
{
    g_autoptr(GRegex) remark = g_regex_new("^((#|//) .*)?(\n|\\z)", G_REGEX_MULTILINE, 0, NULL);
    for (size_t i = 0; i < count; i++) {
        Fix fix = cases[i].fix;
        fix.kind = kind;
        g_autofree char *text = dialect_render(&fix);
        assert_non_null(text);
        g_autofree char *lines = g_regex_replace_literal(remark, text, -1, 0, "", 0, NULL);
        assert_string_equal(g_strchomp(lines), cases[i].lines);
    }
}

TEST(grid_engine_keeps_total_memory_and_repeats_every_resource)
{
    const Case cases[] = {
        {{SGE(.sizes = {1, 16 * GIB, 27000}, .resources = "h_data=16G,h_rt=27000",
              .mem_resource = "h_data"),
          .advised = {8, UNKNOWN, UNKNOWN}},
         "#$ -pe shared 8 -l h_data=2G,h_rt=7:30:00\n"
         "qalter -pe shared 8 -l h_data=2G,h_rt=7:30:00 JOBID"},
        {{SGE(.sizes = {1, 16 * GIB, 0}, .resources = "h_data=16G,h_vmem=28G,highp=TRUE",
              .mem_resource = "h_data"),
          .advised = {7, 0, 0}, .site.pe = "smp"},
         "#$ -pe smp 7 -l h_data=2341M,h_vmem=4G,highp=TRUE\n"
         "qalter -pe smp 7 -l h_data=2341M,h_vmem=4G,highp=TRUE JOBID"},
        {{SGE(.sizes = {16, 16 * GIB, 0}, .pe = "omp", .resources = "h_data=1G",
              .mem_resource = "h_data"),
          .advised = {1, 0, 3600}, .site.pe = "smp"},
         "#$ -pe omp 1 -l h_data=16G,h_rt=1:00:00\n"
         "qalter -pe omp 1 -l h_data=16G,h_rt=1:00:00 JOBID"},
        {{SGE(.sizes = {2, 8 * GIB, 0}, .resources = "h_vmem=8G,mem_free=4G",
              .mem_resource = "mem_free"),
          .advised = {0, 2 * GIB, 0}},
         "#$ -l mem_free=1G,h_vmem=8G\nqalter -l mem_free=1G,h_vmem=8G JOBID"},
        {{SGE(.sizes = {1, GIB, 0}, .resources = "h_vmem=2G,mem_free=1G",
              .mem_resource = "mem_free"),
          .advised = {0, 4 * GIB, 0}},
         "#$ -l mem_free=4G,h_vmem=8G\nqalter -l mem_free=4G,h_vmem=8G JOBID"},
        {{.present = {SCHEDULER_SGE, .sizes = {1, GIB, 0}, .resources = "h_rss=1G",
                      .mem_resource = "h_rss"},
          .advised = {4, 0, 0}},
         "#$ -pe shared 4 -l h_rss=1G\nqalter -pe shared 4 -l h_rss=1G JOBID"},
        {{SGE(.sizes = {1, 0, 0}), .advised = {4, 0, 0}},
         "#$ -pe shared 4\nqalter -pe shared 4 JOBID"},
        {{SGE(.sizes = {1, 0, 600}, .resources = "arch=lx*|a'`b`,h_rt=600"),
          .advised.wall_s = 1200},
         "#$ -l h_rt=0:20:00\nqalter -l 'h_rt=0:20:00,arch=lx*|a'\\''`b`' JOBID"},
        {{SGE(.sizes = {1, 0, 600}, .resources = "a=1\nreboot"), .advised.wall_s = 1200},
         "#$ -l h_rt=0:20:00"},
        {{SGE(.sizes = {32, 0, 0}, .nodes = 2, .pe = "mpi"), .advised = {64, 0, 0}}, ""},
        {{SGE(.sizes = {1, 0, 0}, .gpus = 1, .resources = "gpu=1"), .advised = {4, 0, 0}}, ""},
    };
    check("request", cases, G_N_ELEMENTS(cases));
}

TEST(slurm_sizes_tasks_and_nodes)
{
    const Case cases[] = {
        {{SLURM(.sizes = {1, 16 * GIB, 0}), .advised = {8, 0, 0}},
         "#SBATCH --cpus-per-task=8\n#SBATCH --mem=16G\n"
         "scontrol update JobId=JOBID CPUsPerTask=8 MinCPUsNode=8 NumCPUs=8 MinMemoryNode=16384"},
        {{SLURM(.flags = JOB_MEM_PER_CORE, .sizes = {16, 16 * GIB, 0}, .tasks = 1),
          .advised = {3, 0, 0}},
         "#SBATCH --ntasks=1\n#SBATCH --cpus-per-task=3\n#SBATCH --mem-per-cpu=5462M\n"
         "scontrol update JobId=JOBID NumTasks=1 CPUsPerTask=3 MinCPUsNode=3 NumCPUs=3 "
         "MinMemoryCPU=5462"},
        {{SLURM(.sizes = {8, 8 * GIB, 0}, .nodes = 2, .tasks = 8), .advised = {30, 0, 0}},
         "#SBATCH --ntasks=8\n#SBATCH --cpus-per-task=4\n#SBATCH --mem=4G\n"
         "scontrol update JobId=JOBID NumTasks=8 CPUsPerTask=4 MinCPUsNode=4 NumCPUs=32 "
         "MinMemoryNode=4096"},
        {{SLURM(.sizes = {16, GIB, 0}, .nodes = 1, .tasks = 16), .advised = {2, 0, 0}}, ""},
        {{SLURM(.sizes = {64, GIB, 0}, .nodes = 4, .tasks = 4), .advised = {8, 0, 0}}, ""},
        {{SLURM(.sizes = {1, GIB, 3 * DAY_S}), .advised.wall_s = 25 * HOUR_S + 1},
         "#SBATCH --time=1-01:01:00\nscontrol update JobId=JOBID TimeLimit=1-01:01:00"},
        {{SLURM(.sizes = {1, GIB, HOUR_S}), .advised.wall_s = 2 * HOUR_S},
         "#SBATCH --time=2:00:00"},
    };
    check("request", cases, G_N_ELEMENTS(cases));
}

TEST(other_submitters_get_their_own_settings)
{
    const Case cases[] = {
        {{CONDOR(.sizes = {1, GIB, 0}), .advised = {2, 1500 * MIB + 1, 7200}},
         "request_cpus = 2\nrequest_memory = 1501MB\nallowed_execute_duration = 7200\n"
         "condor_qedit JOBID RequestCpus 2 RequestMemory 1501 AllowedExecuteDuration 7200"},
        {{SLURM(.flags = JOB_NEXTFLOW, .stem = "nf-RNA_BOWTIE#"), .advised = {4, 2 * GIB, 5400}},
         "process {\n    withName: 'RNA.BOWTIE[0-9]+' {\n        cpus = 4\n"
         "        memory = '2GB'\n        time = '90m'\n    }\n}"},
        {{SLURM(.flags = JOB_SNAKEMAKE), .advised = {4, 2 * GIB, 0}},
         "    threads: 4\n    resources:\n        mem_mb=2048,"},
        {{.present.scheduler = SCHEDULER_SWF, .advised = {4, 2 * GIB, 600}}, ""},
    };
    check("request", cases, G_N_ELEMENTS(cases));
}

TEST(bundles_stay_within_the_array_limit)
{
    Fix fix = {"bundle", SLURM(.sizes.wall_s = 600), .items = 90000, .bundle_items = 20,
               .bundle_wall_s = HOUR_S};
    g_autofree char *text = dialect_render(&fix);
    assert_non_null(strstr(text, "#SBATCH --array=1-1000\n#SBATCH --time=1:00:00\n"));
}

TEST(paths_are_quoted_or_left_out)
{
    const Case cases[] = {
        {{.path = "/home/a b/$(x)'"}, "mkdir -p '/home/a b/$(x)'\\'''"},
        {{.path = "/home/a\nreboot"}, ""},
        {{.path = "/home/\xff"}, ""},
        {{.path = "--help"}, ""},
    };
    check("path", cases, G_N_ELEMENTS(cases));
}

TEST(every_kind_speaks_in_every_dialect_and_hostile_names_stay_out)
{
    const char *hostile = "x`evil`'\nevil";
    for (size_t i = 0; i < G_N_ELEMENTS(kinds) * G_N_ELEMENTS(submitters); i++) {
        Fix fix = {kinds[i / G_N_ELEMENTS(submitters)], submitters[i % G_N_ELEMENTS(submitters)],
                   .advised = {2, GIB, HOUR_S}, .site = {hostile, hostile, hostile, hostile},
                   .path = hostile};
        fix.present.stem = "nf-x' { evil";
        fix.present.pe = fix.present.resources = fix.present.mem_resource = hostile;
        g_autofree char *text = dialect_render(&fix);
        assert_non_null(text);
        assert_null(strstr(text, "evil"));
        assert_null(strstr(text, "{{"));
    }
}

TEST(no_advice_gives_no_request)
{
    assert_null(
        dialect_render(&(Fix){"request", SLURM(.sizes = {4, 0, 0}), .advised = {4, UNKNOWN, 0}}));
    assert_null(dialect_render(&(Fix){.kind = "no-such-kind"}));
    assert_false(dialect_has_kind(NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(grid_engine_keeps_total_memory_and_repeats_every_resource),
        cmocka_unit_test(slurm_sizes_tasks_and_nodes),
        cmocka_unit_test(other_submitters_get_their_own_settings),
        cmocka_unit_test(bundles_stay_within_the_array_limit),
        cmocka_unit_test(paths_are_quoted_or_left_out),
        cmocka_unit_test(every_kind_speaks_in_every_dialect_and_hostile_names_stay_out),
        cmocka_unit_test(no_advice_gives_no_request),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
