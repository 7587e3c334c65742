#include "analyze/dialect/dialect.h"
#include "tests/support/unit.h"

#define SGE(...) .present = {.scheduler = SCHEDULER_SGE, .flags = JOB_MEM_PER_CORE, __VA_ARGS__}
#define SLURM(...) .present = {.scheduler = SCHEDULER_SLURM, __VA_ARGS__}
#define CONDOR(...) .present = {.scheduler = SCHEDULER_CONDOR, __VA_ARGS__}
#define UPDATE "scontrol update JobId=JOBID"

typedef struct {
    Fix fix;            /* of the kind "request", unless it says otherwise */
    const char *script; /* NULL where there must be none; likewise `command` */
    const char *command;
    const char *says; /* a part of the instructions */
} DialectCase;

/* The database gives UNKNOWN where a table below leaves 0. */
static Fix with_unknowns(Fix fix)
{
    FixRequest *present = &fix.present;
    int64_t *numbers[] = {
        &present->sizes.cores,    &present->sizes.mem_bytes,
        &present->sizes.wall_s,   &present->nodes,
        &present->least_nodes,    &present->least_cores,
        &present->longest_run_s,  &present->later_mem_bytes,
        &present->later_wall_s,   &present->tasks,
        &fix.advised.cores,       &fix.advised.mem_bytes,
        &fix.advised.wall_s,      &fix.process_cores,
        &fix.gpus.count,          &fix.site.node.cores,
        &fix.site.node.mem_bytes, &fix.site.time.ceiling_s,
        &fix.site.time.longest_s, &fix.items,
        &fix.bundle_items,        &fix.bundle_wall_s,
        &fix.max_running,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        *numbers[i] = *numbers[i] == 0 ? UNKNOWN : *numbers[i];
    }
    return fix;
}

static void check(const DialectCase *cases, size_t count)
{
    g_autoptr(Dialects) dialects = dialects_new();
    for (size_t i = 0; i < count; i++) {
        Fix fix = cases[i].fix;
        fix.kind = fix.kind != NULL ? fix.kind : "request";
        g_autoptr(FixText) text = dialects_render(dialects, &fix);
        assert_non_null(text);
        assert_string_equal(text_of(text->script).data, text_of(cases[i].script).data);
        assert_string_equal(text_of(text->command).data, text_of(cases[i].command).data);
        if (!text_contains(text_of(text->instructions), cases[i].says)) {
            fail_msg("no \"%s\" in: %s", cases[i].says, text->instructions);
        }

        Fix unknown = with_unknowns(fix);
        g_autoptr(FixText) same = dialects_render(dialects, &unknown);
        assert_string_equal(text_of(same->instructions).data, text_of(text->instructions).data);
        assert_string_equal(text_of(same->script).data, text_of(text->script).data);
        assert_string_equal(text_of(same->command).data, text_of(text->command).data);
    }
}

TEST(grid_engine_keeps_total_memory_and_repeats_every_resource)
{
    const DialectCase cases[] = {
        {{SGE(.sizes = {1, 16 * GIB, 27000}, .resources = "h_data=16G,h_rt=27000",
              .mem_resource = "h_data"),
          .advised = {8, UNKNOWN, UNKNOWN}},
         "#$ -pe shared 8 -l h_data=2G,h_rt=7:30:00",
         "qalter -pe shared 8 -l h_data=2G,h_rt=7:30:00 JOBID",
         "16 GiB in all, which is 2 GiB for each slot, as before"},
        {{SGE(.sizes = {1, 16 * GIB, 0}, .resources = "h_data=16G,h_vmem=28G,highp=TRUE",
              .mem_resource = "h_data"),
          .advised = {7, 0, 0}, .site.pe = "smp"},
         "#$ -pe smp 7 -l h_data=2341M,h_vmem=4G,highp=TRUE",
         "qalter -pe smp 7 -l h_data=2341M,h_vmem=4G,highp=TRUE JOBID",
         "has them: -pe, -l h_data, -l h_vmem."},
        {{SGE(.sizes = {16, 16 * GIB, 0}, .pe = "omp", .resources = "h_data=1G",
              .mem_resource = "h_data"),
          .advised = {1, 0, 3600}, .site.pe = "smp"},
         "#$ -pe omp 1 -l h_data=16G,h_rt=1:00:00",
         "qalter -pe omp 1 -l h_data=16G,h_rt=1:00:00 JOBID",
         "Cores: 1, in place of 16."},
        {{SGE(.sizes = {2, 8 * GIB, 0}, .resources = "h_vmem=8G,mem_free=4G",
              .mem_resource = "mem_free"),
          .advised = {0, 2 * GIB, 0}},
         "#$ -l mem_free=1G,h_vmem=8G",
         "qalter -l mem_free=1G,h_vmem=8G JOBID",
         "each slot"},
        {{SGE(.sizes = {1, GIB, 0}, .resources = "h_vmem=2G,mem_free=1G",
              .mem_resource = "mem_free"),
          .advised = {0, 4 * GIB, 0}},
         "#$ -l mem_free=4G,h_vmem=8G",
         "qalter -l mem_free=4G,h_vmem=8G JOBID",
         "4 GiB in all"},
        {{.present = {SCHEDULER_SGE, .sizes = {1, GIB, 0}, .resources = "h_rss=1G",
                      .mem_resource = "h_rss"},
          .advised = {4, 0, 0}},
         "#$ -pe shared 4 -l h_rss=1G",
         "qalter -pe shared 4 -l h_rss=1G JOBID",
         "qconf -spl"},
        {{SGE(.sizes = {1, 0, 540}, .resources = "h_rt=600,s_rt=540", .time_resource = "s_rt"),
          .advised.wall_s = 1200},
         "#$ -l h_rt=0:21:00,s_rt=0:20:00",
         "qalter -l h_rt=0:21:00,s_rt=0:20:00 JOBID",
         "20 min"},
        {{SGE(.sizes = {1, 0, 600}, .resources = "arch=lx*|a'`b`,h_rt=600"),
          .advised.wall_s = 1200},
         "#$ -l h_rt=0:20:00",
         "qalter -l 'h_rt=0:20:00,arch=lx*|a'\\''`b`' JOBID",
         "-l h_rt."},
        {{SGE(.sizes = {1, 0, 600}, .resources = "a=1\nreboot"), .advised.wall_s = 1200},
         "#$ -l h_rt=0:20:00",
         NULL,
         "20 min"},
    };
    check(cases, G_N_ELEMENTS(cases));
}

TEST(grid_engine_changes_slots_and_gpus_only_where_it_is_sure)
{
    const DialectCase cases[] = {
        {{SGE(.sizes = {32, 0, 0}, .nodes = 2, .pe = "mpi"), .advised = {64, 0, 0}},
         NULL,
         NULL,
         "about 64 cores busy"},
        {{SGE(.sizes = {1, 0, 0}, .gpus = 1, .resources = "gpu=1"), .advised = {4, 0, 0}},
         NULL,
         NULL,
         "need 4 slots"},
        {{"gpu-underused", SGE(.sizes = {1, 0, 0}, .gpus = 4, .resources = "gpu=4,a=b"),
          .gpus.count = 1},
         "#$ -l gpu=1,a=b",
         "qalter -l gpu=1,a=b JOBID",
         "First set the program"},
        {{"gpu-underused", SGE(.sizes = {4, 0, 0}, .gpus = 4, .resources = "gpu=1"),
          .gpus.count = 2},
         NULL,
         NULL,
         "count it per slot"},
        {{"whole-node", SGE(.sizes = {1, 0, 0}, .least_cores = 32, .resources = "exclusive=TRUE"),
          .advised = {2, 0, 0}},
         "#$ -pe shared 2 -l exclusive=false",
         "qalter -pe shared 2 -l exclusive=false JOBID",
         "-l exclusive."},
        {{"requeue", SGE(), .site.queue = "idle.q"},
         "#$ -q idle.q\n#$ -r y",
         "qalter -q idle.q JOBID",
         "has them: -q."},
    };
    check(cases, G_N_ELEMENTS(cases));
}

TEST(slurm_names_what_must_go_and_changes_a_queued_job_only_where_that_works)
{
    const DialectCase cases[] = {
        {{SLURM(.sizes = {1, 16 * GIB, 0}), .advised = {8, 0, 0}},
         "#SBATCH --cpus-per-task=8\n#SBATCH --mem=16G",
         UPDATE " CPUsPerTask=8 MinCPUsNode=8 NumCPUs=8 MinMemoryNode=16384",
         "has them: --cpus-per-task (-c), --mem, --mem-per-cpu."},
        {{SLURM(.flags = JOB_MEM_PER_CORE, .sizes = {16, 16 * GIB, 0}, .tasks = 1),
          .advised = {3, 0, 0}},
         "#SBATCH --ntasks=1\n#SBATCH --cpus-per-task=3\n#SBATCH --mem-per-cpu=5462M",
         NULL,
         "--ntasks-per-node"},
        {{SLURM(.sizes = {16, 0, 0}, .resources = "--cpus-per-task=16"), .advised = {3, 0, 0}},
         "#SBATCH --ntasks=1\n#SBATCH --cpus-per-task=3",
         UPDATE " NumTasks=1 CPUsPerTask=3 MinCPUsNode=3 NumCPUs=3",
         "3 tasks of one CPU"},
        {{SLURM(.sizes = {16, 0, 0}, .gpus = 2, .resources = "--cpus-per-task=16"),
          .advised = {3, 0, 0}},
         "#SBATCH --ntasks=1\n#SBATCH --cpus-per-task=3",
         NULL,
         "--cpus-per-gpu"},
        {{SLURM(.sizes = {1, GIB, 0}, .gpus = UNKNOWN), .advised = {0, 2 * GIB, 0}},
         "#SBATCH --mem=2G",
         UPDATE " MinMemoryNode=2048",
         "--mem-per-gpu"},
        {{SLURM(.flags = JOB_EXCLUSIVE, .sizes = {16, 0, 0}, .resources = "--cpus-per-task=16"),
          .advised = {1, 0, 0}},
         "#SBATCH --ntasks=1\n#SBATCH --cpus-per-task=1",
         NULL,
         "--exclusive"},
        {{SLURM(.flags = JOB_HET_COMPONENT, .component = 1, .sizes = {16, 0, 0}),
          .advised = {1, 0, 0}},
         "#SBATCH --ntasks=1\n#SBATCH --cpus-per-task=1",
         UPDATE "+1 NumTasks=1 CPUsPerTask=1 MinCPUsNode=1 NumCPUs=1",
         "component +1"},
        {{SLURM(.sizes = {1, GIB, 3 * DAY_S}), .advised.wall_s = 25 * HOUR_S + 1},
         "#SBATCH --time=1-01:01:00",
         UPDATE " TimeLimit=1-01:01:00",
         "--time (-t)"},
        {{SLURM(.sizes = {1, GIB, HOUR_S}), .advised.wall_s = 2 * HOUR_S},
         "#SBATCH --time=2:00:00",
         NULL,
         "Only an administrator"},
        {{"whole-node", SLURM(.sizes = {2, 512 * GIB, 0}, .nodes = 2, .least_cores = 128),
          .advised = {2, 8 * GIB, 0}},
         "#SBATCH --nodes=1\n#SBATCH --ntasks=1\n#SBATCH --cpus-per-task=2\n#SBATCH --mem=8G",
         NULL,
         "--exclusive, --nodes (-N)"},
        {{"gpu-underused", SLURM(.sizes = {8, 64 * GIB, 0}, .gpus = 4),
          .gpus = {1, "1g.10gb", false}},
         "#SBATCH --mem=64G\n#SBATCH --gres=gpu:1g.10gb:1",
         NULL,
         "--gpus-per-node"},
        {{"whole-node", SLURM(.sizes = {128, 512 * GIB, 0}, .nodes = 2)},
         "#SBATCH --nodes=1\n#SBATCH --ntasks=1\n#SBATCH --cpus-per-task=64\n#SBATCH --mem=256G",
         NULL,
         "Cores: 64"},
        {{"whole-node", SLURM(.sizes = {1, 512 * GIB, 0}, .nodes = 1, .least_cores = 64)},
         NULL,
         NULL,
         "the most cores"},
        {{"whole-node", SLURM(.sizes = {1, 0, 0}, .nodes = 1, .least_cores = 64),
          .advised = {1, 0, 0}},
         "#SBATCH --cpus-per-task=1",
         NULL,
         "Cores: 1, in place of 64."},
        {{SLURM(.sizes = {6, 0, 0}, .nodes = 4, .least_nodes = 4, .tasks = 6, .gpus = 4),
          .advised = {12, 0, 0}},
         NULL,
         NULL,
         "about 12 cores busy"},
        {{"requeue", SLURM(), .site.queue = "idle"},
         "#SBATCH --partition=idle\n#SBATCH --requeue\n#SBATCH --open-mode=append",
         UPDATE " Partition=idle",
         "can run twice"},
    };
    check(cases, G_N_ELEMENTS(cases));
}

TEST(slurm_gives_the_promised_total_on_any_number_of_nodes)
{
    const DialectCase cases[] = {
        {{SLURM(.sizes = {96, 96 * GIB, 0}, .nodes = 12, .least_nodes = 2, .tasks = 96),
          .advised = {0, 192 * GIB, 0}},
         "#SBATCH --mem-per-cpu=2G",
         UPDATE " MinMemoryCPU=2048",
         "2 GiB for each core"},
        {{SLURM(.sizes = {4, 64 * GIB, 0}, .nodes = 4, .least_nodes = 2, .least_cores = 64),
          .advised = {0, 128 * GIB, 0}},
         "#SBATCH --mem=64G",
         UPDATE " MinMemoryNode=65536",
         "64 GiB for each node"},
        {{SLURM(.sizes = {8, 8 * GIB, 0}, .nodes = 2, .least_nodes = 2, .tasks = 8),
          .advised = {30, 0, 0}, .site.node.cores = 16},
         "#SBATCH --nodes=2\n#SBATCH --ntasks-per-node=4\n#SBATCH --ntasks=8\n"
         "#SBATCH --cpus-per-task=4\n#SBATCH --mem-per-cpu=256M",
         UPDATE " NumTasks=8 CPUsPerTask=4 MinCPUsNode=4 NumCPUs=32 MinMemoryCPU=256",
         "Cores: 32"},
        {{SLURM(.sizes = {8, 0, 0}, .nodes = 2, .least_nodes = 2, .tasks = 8),
          .advised = {32, 0, 0}, .site.node = {4, 0, true}},
         "#SBATCH --ntasks=8\n#SBATCH --cpus-per-task=4",
         NULL,
         "--nodes (-N)"},
        {{SLURM(.sizes = {16, GIB, 0}, .nodes = 1, .tasks = 16), .advised = {2, 0, 0}},
         NULL,
         NULL,
         "start fewer tasks"},
        {{SLURM(.sizes = {64, GIB, 0}, .nodes = 4, .tasks = 4), .advised = {8, 0, 0}},
         NULL,
         NULL,
         "start fewer tasks"},
    };
    check(cases, G_N_ELEMENTS(cases));
}

TEST(no_line_asks_for_more_than_a_node_has)
{
    const FixNode node = {8, 15000 * MIB, false};
    const DialectCase cases[] = {
        {{SLURM(.sizes = {1, 10 * GIB, 0}), .advised = {0, 20 * GIB, 0}, .site.node = node},
         "#SBATCH --mem=15000M",
         UPDATE " MinMemoryNode=15000",
         "more than 14.6 GiB"},
        {{SLURM(.flags = JOB_MEM_PER_CORE, .sizes = {7, 10 * GIB, 0}), .advised = {0, 20 * GIB, 0},
          .site.node = node},
         "#SBATCH --mem-per-cpu=2142M",
         UPDATE " MinMemoryCPU=2142",
         "more than 14.6 GiB"},
        {{SLURM(.sizes = {1, 16 * GIB, 0}), .advised = {0, 32 * GIB, 0}, .site.node = node},
         NULL,
         NULL,
         "more than 14.6 GiB"},
        {{SLURM(.sizes = {3, 0, 0}, .nodes = 1, .tasks = 3), .advised = {12, 0, 0},
          .site.node = node},
         "#SBATCH --nodes=1\n#SBATCH --ntasks=3\n#SBATCH --cpus-per-task=2",
         UPDATE " NumTasks=3 CPUsPerTask=2 MinCPUsNode=2 NumCPUs=6",
         "more than 8 cores"},
        {{SLURM(.sizes = {1, GIB, 0}), .advised = {0, 2 * GIB, 0}, .site.node = {1, GIB, true}},
         "#SBATCH --mem=2G",
         UPDATE " MinMemoryNode=2048",
         "check that a node has it"},
        {{CONDOR(.sizes = {1, 8 * GIB, 0}), .try_mem_bytes = {10 * GIB, 20 * GIB, 40 * GIB},
          .site.node = node},
         "request_memory = 10GB",
         "condor_qedit JOBID RequestMemory 10240",
         "= 15000MB"},
    };
    check(cases, G_N_ELEMENTS(cases));
}

TEST(htcondor_changes_the_attribute_that_held_the_limit_and_asks_by_slot)
{
    const DialectCase cases[] = {
        {{CONDOR(.sizes = {1, GIB, 0}), .advised = {2, 1500 * MIB + 1, 7200}},
         "request_cpus = 2\nrequest_memory = 1501MB\nallowed_execute_duration = 7200",
         "condor_qedit JOBID RequestCpus 2 RequestMemory 1501 AllowedExecuteDuration 7200",
         "condor_release"},
        {{CONDOR(.time_resource = "MaxRuntime"), .advised.wall_s = 57600},
         "+MaxRuntime = 57600",
         "condor_qedit JOBID MaxRuntime 57600",
         "16 h"},
        {{CONDOR(.resources = "MaxWallTimeMins"), .advised.wall_s = 5401},
         "+MaxWallTimeMins = 91",
         "condor_qedit JOBID MaxWallTimeMins 91",
         "1.5 h"},
        {{CONDOR(.time_resource = "AllowedJobDuration"), .advised.wall_s = 600},
         "allowed_job_duration = 600",
         "condor_qedit JOBID AllowedJobDuration 600",
         "10 min"},
        {{CONDOR(.sizes = {8, 16 * GIB, 0}, .tasks = 8), .advised = {16, 32 * GIB, 0}},
         "request_cpus = 2\nrequest_memory = 4GB",
         "condor_qedit JOBID RequestCpus 2 RequestMemory 4096",
         "4 GiB for each slot"},
        {{CONDOR(.sizes = {8, 0, 0}, .tasks = 8), .advised = {2, 0, 0}},
         NULL,
         NULL,
         "lower machine_count"},
    };
    check(cases, G_N_ELEMENTS(cases));
}

TEST(engines_get_settings_for_their_own_process)
{
    const DialectCase cases[] = {
        {{SLURM(.flags = JOB_NEXTFLOW, .processes = "nf-RNA_BOWTIE2"),
          .advised = {4, 2 * GIB, 5400}},
         "process {\n    withName: 'RNA[_:]BOWTIE2' {\n        cpus = 4\n"
         "        memory = { 2.GB * task.attempt }\n        time = { 90.m * task.attempt }\n"
         "    }\n}",
         NULL,
         "nextflow.config"},
        {{.present = {SCHEDULER_SGE, JOB_NEXTFLOW | JOB_MEM_PER_CORE, .sizes = {8, 32 * GIB, 0},
                      .processes = "nf-A1 nf-A2"},
          .advised = {0, 64 * GIB, 0},
          .site.node = {16, 128 * GIB, false}},
         "process {\n    withName: '(A1|A2)' {\n"
         "        memory = { [8.GB * task.attempt, 16.GB].min() }\n    }\n}",
         NULL,
         "8 GiB for each slot"},
        {{SLURM(.flags = JOB_NEXTFLOW, .processes = "nf-A"), .advised = {0, 0, 30 * HOUR_S},
          .site.retry_limit_s = 48 * HOUR_S},
         "process {\n    withName: 'A' {\n"
         "        time = { [1800.m * task.attempt, 2880.m].min() }\n    }\n}",
         NULL,
         "nextflow.config"},
        {{SLURM(.flags = JOB_NEXTFLOW, .processes = "nf-A"), .advised = {0, 0, 30 * HOUR_S},
          .site.retry_limit_s = 24 * HOUR_S},
         "process {\n    withName: 'A' {\n"
         "        time = { [1800.m * task.attempt, 1800.m].min() }\n    }\n}",
         NULL,
         "nextflow.config"},
        {{SLURM(.flags = JOB_NEXTFLOW | JOB_TEXT_CUT, .processes = "nf-LONG_NA"),
          .try_mem_bytes = {GIB, 8 * GIB, 16 * GIB}},
         "process {\n    withName: 'PROCESS_NAME' {\n"
         "        memory = { task.attempt == 1 ? 1.GB : task.attempt == 2 ? 8.GB : 16.GB }\n"
         "        errorStrategy = 'retry'\n        maxRetries = 2\n    }\n}",
         NULL,
         "in place of PROCESS_NAME"},
        {{SLURM(.flags = JOB_SNAKEMAKE, .processes = "snakejob.map2"), .advised = {4, 2 * GIB, 0}},
         "    threads: 4\n    resources:\n        mem_mb=2048,",
         NULL,
         "mem_mb_per_cpu"},
        {{SLURM(.flags = JOB_SNAKEMAKE | JOB_MEM_PER_CORE, .sizes = {2, 0, 0}, .processes = "map2"),
          .advised = {0, 8 * GIB, 0}},
         "    resources:\n        mem_mb_per_cpu=4096,",
         NULL,
         "the rule map2"},
        {{SLURM(.sizes = {1, 8 * GIB, 0}), .advised = {0, 4 * GIB, 0},
          .try_mem_bytes = {GIB, 8 * GIB, 16 * GIB}},
         "#SBATCH --mem=4G",
         UPDATE " MinMemoryNode=4096",
         "4 GiB in all"},
        {{.present = {SCHEDULER_SGE, JOB_SNAKEMAKE | JOB_MEM_PER_CORE, .sizes = {8, 0, 0}},
          .advised = {0, 8 * GIB, 0}},
         "    resources:\n        mem_mb=8192,",
         NULL,
         "1024 in place of 8192"},
        {{"interactive", SLURM(.flags = JOB_NEXTFLOW), .advised = {7, 11 * GIB, 8 * HOUR_S}},
         "srun --cpus-per-task=7 --mem=11G --time=8:00:00 --pty bash",
         NULL,
         "login node"},
        {{.present.scheduler = SCHEDULER_SWF, .advised = {4, 2 * GIB, 600}},
         NULL,
         NULL,
         "Cores: 4.\nMemory: 2 GiB in all.\nTime limit: 10 min."},
    };
    check(cases, G_N_ELEMENTS(cases));
}

TEST(a_time_limit_suits_the_rest_of_its_fix)
{
    const struct {
        Fix fix;
        int64_t wall_s;
    } cases[] = {
        {{"bundle", SLURM(.sizes.wall_s = 600), .bundle_wall_s = 2400}, 2400},
        {{"bundle", SLURM(.sizes.wall_s = 9000), .bundle_wall_s = 2400}, 0},
        {{"bundle", SLURM(.sizes.wall_s = 9000), .advised.wall_s = 600, .bundle_wall_s = 2400},
         2400},
        {{"bundle", SLURM(.sizes.wall_s = 9000), .advised.wall_s = 600}, 0},
        {{"request", SLURM(.sizes = {8, 0, 9000}), .advised = {2, 0, 600}}, 0},
        {{"request", SLURM(.sizes = {8, 0, 9000}), .advised = {2, 0, 18000}}, 18000},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_int_equal(fix_changes(&cases[i].fix).wall_s, cases[i].wall_s);
    }
}

TEST(a_script_gets_one_array_line_within_the_array_limit)
{
    g_autoptr(Dialects) dialects = dialects_new();
    Fix fix = {"pause throttle bundle", SLURM(), .items = 90000, .bundle_items = 20,
               .max_running = 50};
    g_autoptr(FixText) text = dialects_render(dialects, &fix);
    assert_true(g_str_has_prefix(text->script, "#SBATCH --array=1-1000%50\nlast="));
    assert_null(strstr(text->script, "\n#SBATCH"));
    assert_non_null(strstr(text->script, "last < 20000"));
}

TEST(sessions_never_get_more_time)
{
    const DialectCase cases[] = {
        {{"session", SLURM(.sizes = {16, 64 * GIB, HOUR_S}, .gpus = 1),
          .advised = {2, 0, 4 * HOUR_S}, .gpus.are_dropped = true},
         "srun --cpus-per-task=2 --mem=64G --time=1:00:00 --pty bash",
         NULL,
         "no GPU"},
        {{"session", SLURM(.flags = JOB_ONDEMAND, .sizes = {16, 0, DAY_S}),
          .advised = {2, GIB, 4 * HOUR_S}},
         NULL,
         NULL,
         "form, ask for 2 cores, 1 GiB of memory and 4 h."},
    };
    check(cases, G_N_ELEMENTS(cases));
}

TEST(paths_are_quoted_or_left_out)
{
    const DialectCase cases[] = {
        {{"path", .path = "/home/a b/$(x)'"}, "mkdir -p '/home/a b/$(x)'\\'''", NULL, "in a shell"},
        {{"path", .path = "/home/a\nreboot"}, NULL, NULL, "must exist"},
        {{"path", .path = "/home/\xff"}, NULL, NULL, "must exist"},
        {{"path", .path = "--help"}, NULL, NULL, "must exist"},
    };
    check(cases, G_N_ELEMENTS(cases));
}

TEST(a_rules_own_text_is_taken_apart)
{
    const DialectCase cases[] = {
        {{.own.whole = "# Do this.\n#SBATCH -x a\necho $SLURM_JOBID\n\n# Or:\nscancel JOBID"},
         "#SBATCH -x a\necho $SLURM_JOBID",
         "scancel JOBID",
         "Do this.\nOr:"},
        {{.own = {.instructions = "Do this.", .script = "a = 1"}}, "a = 1", NULL, "Do this."},
    };
    check(cases, G_N_ELEMENTS(cases));
}

static void check_hostile(Dialects *dialects, const char *kind, FixRequest submitter)
{
    const char *hostile = "x`evil`'\nevil";
    Fix fix = {
        kind,
        submitter,
        .advised = {2, GIB, HOUR_S},
        .gpus = {1, hostile, false},
        .site = {.pe = hostile, .mem_resource = hostile, .scratch = hostile, .queue = hostile},
        .path = hostile};
    fix.present.processes = "nf-x' { evil";
    fix.present.pe = fix.present.resources = hostile;
    fix.present.mem_resource = fix.present.time_resource = hostile;
    g_autoptr(FixText) text = dialects_render(dialects, &fix);
    assert_non_null(text);
    assert_non_null(text->instructions);
    assert_null(strstr(text->whole, "evil"));
    assert_false(g_regex_match_simple("^\\s*(#|//) |JOBID", text_of(text->script).data,
                                      G_REGEX_MULTILINE, 0));
    assert_false(
        g_regex_match_simple("^(?!.*JOBID).", text_of(text->command).data, G_REGEX_MULTILINE, 0));
}

TEST(every_kind_has_prose_in_every_dialect_and_only_lines_in_its_other_parts)
{
    const FixRequest submitters[] = {
        {.scheduler = SCHEDULER_SLURM},
        {.scheduler = SCHEDULER_SGE},
        {.scheduler = SCHEDULER_CONDOR},
        {.scheduler = SCHEDULER_SWF},
        {.scheduler = SCHEDULER_SLURM, .flags = JOB_NEXTFLOW},
        {.scheduler = SCHEDULER_SLURM, .flags = JOB_SNAKEMAKE},
    };
    g_auto(GStrv) kinds = g_strsplit(
        "request,checkpoint,bundle,throttle,pause,queue,requeue,gpu-queue,gpu-underused,gpu-share,"
        "whole-node,pack,poll,gpu-idle,gpu-stalled,test-first,path,path output,output,log,stage,"
        "modules,interactive,session,directory,shrink,archive,clean-conda,clean-pip,"
        "clean-containers,clean-nextflow",
        ",", -1);
    g_autoptr(Dialects) dialects = dialects_new();
    for (GStrv kind = kinds; *kind != NULL; kind++) {
        for (size_t i = 0; i < G_N_ELEMENTS(submitters); i++) {
            check_hostile(dialects, *kind, submitters[i]);
        }
    }
}

TEST(a_configuration_says_when_its_memory_is_a_share)
{
    g_autoptr(Dialects) dialects = dialects_new();
    Fix fix = {.present = {SCHEDULER_SGE, JOB_NEXTFLOW | JOB_MEM_PER_CORE, .sizes = {8, GIB, 0},
                           .processes = "nf-A"},
               .advised = {0, 64 * GIB, 0},
               .remark = "Try 64 GiB.\nevil"};
    g_autofree char *text = dialects_configure(dialects, &fix, 1);
    assert_non_null(strstr(text, "for each slot: 64 GiB in all.\n    withName: 'A' {\n"
                                 "        memory = { 8.GB * task.attempt }"));
    assert_null(strstr(text, "\nevil"));
}

TEST(no_advice_gives_no_request)
{
    g_autoptr(Dialects) dialects = dialects_new();
    Fix same = {"request", SLURM(.sizes = {4, 0, 0}), .advised = {4, UNKNOWN, 0}};
    assert_null(dialects_render(dialects, &same));
    assert_null(dialects_render(dialects, &(Fix){.kind = "request no-such-kind"}));
    assert_null(dialects_configure(dialects, &same, 1));
    assert_false(dialect_has_kind(NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(grid_engine_keeps_total_memory_and_repeats_every_resource),
        cmocka_unit_test(grid_engine_changes_slots_and_gpus_only_where_it_is_sure),
        cmocka_unit_test(slurm_names_what_must_go_and_changes_a_queued_job_only_where_that_works),
        cmocka_unit_test(slurm_gives_the_promised_total_on_any_number_of_nodes),
        cmocka_unit_test(no_line_asks_for_more_than_a_node_has),
        cmocka_unit_test(htcondor_changes_the_attribute_that_held_the_limit_and_asks_by_slot),
        cmocka_unit_test(engines_get_settings_for_their_own_process),
        cmocka_unit_test(a_time_limit_suits_the_rest_of_its_fix),
        cmocka_unit_test(a_script_gets_one_array_line_within_the_array_limit),
        cmocka_unit_test(sessions_never_get_more_time),
        cmocka_unit_test(paths_are_quoted_or_left_out),
        cmocka_unit_test(a_rules_own_text_is_taken_apart),
        cmocka_unit_test(every_kind_has_prose_in_every_dialect_and_only_lines_in_its_other_parts),
        cmocka_unit_test(a_configuration_says_when_its_memory_is_a_share),
        cmocka_unit_test(no_advice_gives_no_request),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
