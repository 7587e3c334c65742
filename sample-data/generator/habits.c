#include "sample-data/generator/habits.h"

// clang-format off
static const Habit slurm_habits[] = {
    /* cpu-oversubscribed */
    {3, "gaussian_opt", "shared", 90, .numbered = true, .cores = 2, .mem_req_bytes = 16 * GIB,
     .wall_req_s = 8 * HOUR_S, .wall_s = 3 * HOUR_S, .load = 7.7, .mem_peak_bytes = 11 * GIB},
    /* cpu-idle */
    {5, "fit_model.R", "shared", 70, .cores = 32, .mem_req_bytes = 32 * GIB,
     .wall_req_s = 12 * HOUR_S, .wall_s = 5 * HOUR_S, .load = 0.97, .mem_peak_bytes = 20 * GIB},
    /* memory-over-requested, big-memory-queue-misuse */
    {7, "assemble", "bigmem", 120, 4, true, .cores = 8, .mem_req_bytes = 256 * GIB,
     .wall_req_s = 12 * HOUR_S, .wall_s = 6 * HOUR_S, .load = 7.2, .mem_peak_bytes = 14 * GIB,
     .wait_s = 3 * HOUR_S},
    /* memory-under-requested */
    {9, "regrid", "shared", 160, 4, true, .cores = 4, .mem_req_bytes = 8 * GIB,
     .wall_req_s = 6 * HOUR_S, .wall_s = 3 * HOUR_S, .load = 3.6, .mem_peak_bytes = 8 * GIB},
    /* time-exceeded */
    {11, "lattice_qcd", "shared", 45, .cores = 24, .mem_req_bytes = 48 * GIB,
     .wall_req_s = 10 * HOUR_S, .wall_s = 10 * HOUR_S, .load = 23, .mem_peak_bytes = 30 * GIB},
    /* time-over-requested */
    {13, "spike_sort", "shared", 150, .numbered = true, .cores = 4, .mem_req_bytes = 12 * GIB,
     .wall_req_s = 5 * DAY_S, .wall_s = 50 * MINUTE_S, .load = 3.5, .mem_peak_bytes = 8 * GIB},
    /* gpu-idle */
    {15, "train_net", "gpu", 30, .cores = 4, .gpus = 2, .mem_req_bytes = 32 * GIB,
     .wall_req_s = 12 * HOUR_S, .wall_s = 6 * HOUR_S, .load = 3.8, .mem_peak_bytes = 22 * GIB,
     .wait_s = HOUR_S},
    /* gpu-queue-misuse */
    {17, "postprocess", "gpu", 60, .cores = 8, .mem_req_bytes = 16 * GIB,
     .wall_req_s = 6 * HOUR_S, .wall_s = 3 * HOUR_S, .load = 7, .mem_peak_bytes = 11 * GIB},
    /* test-queue-production */
    {19, "param_sweep", "test", 480, 8, true, .cores = 8, .mem_req_bytes = 8 * GIB,
     .wall_req_s = HOUR_S, .wall_s = 35 * MINUTE_S, .load = 7.4, .mem_peak_bytes = 5 * GIB,
     .wait_s = 20},
    /* requeue-candidate */
    {21, "bootstrap", "shared", 300, 20, true, .cores = 1, .mem_req_bytes = 2 * GIB,
     .wall_req_s = HOUR_S, .wall_s = 25 * MINUTE_S, .load = 0.96, .mem_peak_bytes = 1300 * MIB,
     .wait_s = 5 * HOUR_S},
    /* repeated-failures, module-churn */
    {23, "dock_ligands", "shared", 900, 100, true, .cores = 2, .mem_req_bytes = 4 * GIB,
     .wall_req_s = 3 * HOUR_S, .wall_s = 80 * MINUTE_S, .load = 1.8, .mem_peak_bytes = 2500 * MIB,
     .failing_share = 0.8, .module = "autodock/4.2.6"},
    /* submit-burst, short-jobs, short-time-request */
    {25, "count_kmers", "shared", 2400, 800, .numbered = true, .cores = 1, .mem_req_bytes = GIB,
     .wall_req_s = 5 * MINUTE_S, .wall_s = 40, .load = 0.9, .mem_peak_bytes = 500 * MIB},
    /* suspected-mining */
    {27, "xmrig", "shared", 6, .cores = 16, .mem_req_bytes = 4 * GIB, .wall_req_s = DAY_S,
     .wall_s = 14 * HOUR_S, .load = 15.6, .mem_peak_bytes = 2500 * MIB},
    /* memory-over-requested, through Nextflow */
    {29, "nf-ALIGN_READS", "shared", 400, 20, .numbered = true, .cores = 6,
     .mem_req_bytes = 72 * GIB, .wall_req_s = 4 * HOUR_S, .wall_s = 100 * MINUTE_S, .load = 5.4,
     .mem_peak_bytes = 9 * GIB},
    /* Good use of the queues that the others misuse. */
    {2, "finetune", "gpu", 50, .cores = 8, .gpus = 1, .mem_req_bytes = 48 * GIB,
     .wall_req_s = 16 * HOUR_S, .wall_s = 8 * HOUR_S, .load = 1.4, .mem_peak_bytes = 30 * GIB,
     .wait_s = HOUR_S, .gpu_use_pct = 92},
    {4, "monte_carlo", "serial_requeue", 500, 25, true, .cores = 1, .mem_req_bytes = 2 * GIB,
     .wall_req_s = 2 * HOUR_S, .wall_s = HOUR_S, .load = 0.97, .mem_peak_bytes = 1200 * MIB,
     .wait_s = 40},
};

static const Habit sge_habits[] = {
    /* cpu-oversubscribed */
    {31, "matlab_sim", "all.q", 60, .cores = 1, .mem_req_bytes = 16 * GIB, .wall_req_s = 27000,
     .wall_s = 4 * HOUR_S, .load = 7.6, .mem_peak_bytes = 11 * GIB},
    /* job-flood, short-jobs */
    {33, "blast_chunk", "all.q", 3000, 1500, .numbered = true, .cores = 1, .mem_req_bytes = 2 * GIB,
     .wall_req_s = 15 * MINUTE_S, .wall_s = 4 * MINUTE_S, .load = 0.9, .mem_peak_bytes = GIB,
     .wait_s = HOUR_S},
    /* nfs-heavy, estimated */
    {35, "merge_bams", "all.q", 750, 150, true, .cores = 1, .mem_req_bytes = 4 * GIB,
     .wall_req_s = 2 * HOUR_S, .wall_s = HOUR_S, .load = 0.6, .mem_peak_bytes = 2500 * MIB,
     .io_bytes = 90 * GIB},
    /* nfs-failures */
    {37, "segment", "all.q", 240, 12, true, .cores = 1, .mem_req_bytes = 4 * GIB,
     .wall_req_s = 2 * HOUR_S, .wall_s = HOUR_S, .load = 0.95, .mem_peak_bytes = 2500 * MIB,
     .failing_share = 0.3, .lacks_output_dir = true},
};

static const Habit condor_habits[] = {
    /* memory-under-requested */
    {47, "reconstruct", NULL, 200, 10, true, .cores = 1, .mem_req_bytes = 2 * GIB,
     .wall_s = 3 * HOUR_S, .load = 0.95, .mem_peak_bytes = 2 * GIB},
    /* nfs-output */
    {49, "event_gen", NULL, 900, 300, true, .cores = 1, .mem_req_bytes = GIB, .wall_s = 2 * HOUR_S,
     .load = 0.96, .mem_peak_bytes = 650 * MIB, .logs_to_home = true},
    /* cpu-idle */
    {51, "likelihood.py", NULL, 120, 6, true, .cores = 8, .mem_req_bytes = 8 * GIB,
     .wall_s = 5 * HOUR_S, .load = 0.97, .mem_peak_bytes = 5 * GIB},
};

static const Habit watched_habits[] = {
    /* nfs-heavy, measured */
    {1, "unpack_reads", "shared", 24, .cores = 2, .mem_req_bytes = 4 * GIB, .node = WATCHED_NODE,
     .wall_req_s = 4 * HOUR_S, .wall_s = 2 * HOUR_S, .load = 1.7, .mem_peak_bytes = 2500 * MIB,
     .io_bytes = 3 * GIB, .meta_ops_per_s = 900},
    /* An innocent neighbour. */
    {6, "summarize", "shared", 30, .cores = 2, .mem_req_bytes = 4 * GIB, .node = WATCHED_NODE,
     .wall_req_s = 6 * HOUR_S, .wall_s = 3 * HOUR_S, .load = 1.8, .mem_peak_bytes = 2500 * MIB},
};

/* Each offender is followed by an innocent look-alike. */
static const Habit node_habits[] = {
    /* gpu-underused: one GPU of four works */
    {57, "train_gan", "gpu", 10, .cores = 16, .gpus = 4, .mem_req_bytes = 64 * GIB,
     .node = WATCHED_GPU_NODE, .wall_req_s = 20 * HOUR_S, .wall_s = 10 * HOUR_S, .load = 3,
     .mem_peak_bytes = 40 * GIB, .gpu_use_pct = 99, .gpu_mean_pct = 88},
    {58, "pretrain", "gpu", 8, .cores = 16, .gpus = 4, .mem_req_bytes = 64 * GIB,
     .node = WATCHED_GPU_NODE, .wall_req_s = 20 * HOUR_S, .wall_s = 10 * HOUR_S, .load = 11,
     .mem_peak_bytes = 44 * GIB, .gpu_use_pct = 396, .gpu_mean_pct = 91},
    {60, "diffusion", "gpu", 12, .cores = 8, .gpus = 2, .mem_req_bytes = 48 * GIB,
     .wall_req_s = 12 * HOUR_S, .wall_s = 6 * HOUR_S, .load = 5, .mem_peak_bytes = 30 * GIB,
     .wait_s = HOUR_S, .gpu_use_pct = 190},
    /* gpu-underused: a high peak, and a low mean */
    {59, "classify", "gpu", 16, .cores = 2, .gpus = 1, .mem_req_bytes = 16 * GIB,
     .node = WATCHED_GPU_NODE, .wall_req_s = 18 * HOUR_S, .wall_s = 9 * HOUR_S, .load = 1.9,
     .mem_peak_bytes = 10 * GIB, .gpu_use_pct = 97, .gpu_mean_pct = 9},
    /* gpu-stranded */
    {61, "gromacs", "gpu", 20, .cores = 32, .gpus = 1, .mem_req_bytes = 16 * GIB,
     .wall_req_s = 12 * HOUR_S, .wall_s = 6 * HOUR_S, .load = 3, .mem_peak_bytes = 10 * GIB,
     .wait_s = 2 * HOUR_S, .gpu_use_pct = 85},
    {62, "namd", "gpu", 20, .cores = 32, .gpus = 1, .mem_req_bytes = 16 * GIB,
     .wall_req_s = 12 * HOUR_S, .wall_s = 6 * HOUR_S, .load = 29, .mem_peak_bytes = 10 * GIB,
     .wait_s = 2 * HOUR_S, .gpu_use_pct = 85},
    /* idle-session */
    {63, "sys/dashboard/sys/jupyter", "shared", 18, .cores = 16, .mem_req_bytes = 64 * GIB,
     .wall_req_s = 12 * HOUR_S, .wall_s = DAY_S, .load = 0.04, .mem_peak_bytes = 2 * GIB},
    {64, "sys/dashboard/sys/jupyter", "shared", 18, .cores = 16, .mem_req_bytes = 64 * GIB,
     .wall_req_s = 12 * HOUR_S, .wall_s = 6 * HOUR_S, .load = 9, .mem_peak_bytes = 40 * GIB},
    /* whole-node-idle */
    {65, "serial_fit", "shared", 20, .cores = 1, .exclusive = true, .mem_req_bytes = 128 * GIB,
     .wall_req_s = 12 * HOUR_S, .wall_s = 6 * HOUR_S, .load = 0.98, .mem_peak_bytes = 3 * GIB,
     .wait_s = 4 * HOUR_S},
    {66, "openmp_solver", "shared", 20, .cores = 1, .exclusive = true, .mem_req_bytes = 128 * GIB,
     .wall_req_s = 12 * HOUR_S, .wall_s = 6 * HOUR_S, .load = 30, .mem_peak_bytes = 70 * GIB,
     .wait_s = 4 * HOUR_S},
    /* Good use of the large nodes. */
    {68, "metagenome", "bigmem", 20, .cores = 16, .mem_req_bytes = 512 * GIB,
     .wall_req_s = 12 * HOUR_S, .wall_s = 6 * HOUR_S, .load = 14, .mem_peak_bytes = 380 * GIB,
     .wait_s = 3 * HOUR_S},
};
// clang-format on

typedef struct {
    int first_user;
    int last_user;
    const char *queue;
    const Habit *habits;
    guint habit_count;
} SampleCluster;

static const SampleCluster clusters[] = {
    [SCHEDULER_SLURM] = {1, 30, "shared", slurm_habits, G_N_ELEMENTS(slurm_habits)},
    [SCHEDULER_SGE] = {31, 46, "all.q", sge_habits, G_N_ELEMENTS(sge_habits)},
    [SCHEDULER_CONDOR] = {47, 56, NULL, condor_habits, G_N_ELEMENTS(condor_habits)},
};

static Habit careful_habit(Scheduler scheduler, int user, int kind, GRand *random)
{
    static const char *const names[] = {
        "md_run", "align", "relax", "wrf_case", "call_variants", "dft_scan", "fmri_glm",
        "mcmc",   "cfd",   "fold",  "nbody",    "tomography",    "phonons",
    };
    static const int widths[] = {1, 1, 1, 2, 4, 4, 8, 16};
    Habit habit = {
        .user = user,
        .name = names[(size_t)(user * 5 + kind) % G_N_ELEMENTS(names)],
        .queue = clusters[scheduler].queue,
        .cores = widths[g_rand_int_range(random, 0, G_N_ELEMENTS(widths))],
        .failing_share = 0.02,
    };
    habit.batch = habit.cores <= 2 ? g_rand_int_range(random, 2, 9) : 1;
    habit.is_array = habit.batch > 1;
    habit.jobs = habit.batch * g_rand_int_range(random, 12, 45);
    habit.mem_req_bytes = habit.cores * GIB * g_rand_int_range(random, 1, 5);
    habit.mem_peak_bytes = habit.mem_req_bytes / 100 * g_rand_int_range(random, 50, 80);
    int64_t limit_s = HOUR_S * g_rand_int_range(random, 2, 17);
    habit.wall_req_s = scheduler != SCHEDULER_CONDOR ? limit_s : 0;
    habit.wall_s = limit_s / 100 * g_rand_int_range(random, 35, 62);
    habit.load = habit.cores * g_rand_double_range(random, 0.72, 0.97);
    habit.wait_s = MINUTE_S * (2 + habit.cores);
    return habit;
}

/* bad-node: careful users, of whose jobs it takes some. */
static void add_victims(GArray *habits, GRand *random)
{
    for (int user = 70; user <= 76; user += 2) {
        Habit habit = careful_habit(SCHEDULER_SLURM, user, 0, random);
        g_array_append_val(habits, habit);
        habit.node = BAD_NODE;
        habit.jobs = user == 70 ? 150 : 6;
        habit.wall_s = 10;
        habit.failing_share = 1;
        g_array_append_val(habits, habit);
    }
}

GArray *sample_habits(Scheduler scheduler, GRand *random)
{
    const SampleCluster *cluster = &clusters[scheduler];
    GArray *habits = g_array_new(FALSE, FALSE, sizeof(Habit));
    g_array_append_vals(habits, cluster->habits, cluster->habit_count);
    for (int user = cluster->first_user; user <= cluster->last_user; user++) {
        /* The offenders have the odd numbers, and do less besides. */
        for (int kind = 0; kind < (user % 2 == 0 ? 2 : 1); kind++) {
            Habit habit = careful_habit(scheduler, user, kind, random);
            habit.jobs /= user % 2 == 0 ? 1 : 3;
            g_array_append_val(habits, habit);
        }
    }
    if (scheduler == SCHEDULER_SLURM) {
        g_array_append_vals(habits, watched_habits, G_N_ELEMENTS(watched_habits));
        g_array_append_vals(habits, node_habits, G_N_ELEMENTS(node_habits));
        add_victims(habits, random);
    }
    return habits;
}

GArray *bulk_habits(Scheduler scheduler, int users, int jobs, GRand *random)
{
    const int kinds = 6;
    const SampleCluster *cluster = &clusters[scheduler];
    double total_weight = 0;
    for (int user = 1; user <= users; user++) {
        total_weight += 1.0 / (user + 2);
    }
    GArray *habits = g_array_new(FALSE, FALSE, sizeof(Habit));
    int left = jobs;
    for (int user = users; user >= 1; user--) {
        for (int kind = 0; kind < kinds; kind++) {
            bool is_careless = kind == 0 && user % 4 == 1;
            Habit habit = is_careless ? cluster->habits[(guint)user / 4 % cluster->habit_count]
                                      : careful_habit(scheduler, user, kind, random);
            bool is_last = user == 1 && kind == kinds - 1;
            habit.user = user;
            habit.jobs = is_last ? left : (int)(jobs / total_weight / (user + 2) / kinds);
            habit.batch *= habit.is_array ? 10 : 1;
            left -= habit.jobs;
            g_array_append_val(habits, habit);
        }
    }
    return habits;
}
