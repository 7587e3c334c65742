#include "core/measure.h"
#include "tests/support/unit.h"

#define G ((double)GIB)

/* Each row changes what it names in a sound job: 16 busy cores and 24 of 32 GiB for two hours. */
#pragma GCC diagnostic ignored "-Woverride-init"
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
#define RUN(...)                                                                            \
    {                                                                                       \
        .scheduler = SCHEDULER_SLURM, .state = JOB_COMPLETED, .cores_req = 16, .cores = 16, \
        .nodes = 1, .wall_req_s = 14400, .wall_s = 7200, .cpu_s = 16 * 7200,                \
        .mem_req_bytes = 32 * G, .mem_peak_bytes = 24 * G, .peak_basis = PEAK_TOTAL,        \
        .io_bytes = NAN, .gpus = 0, .gpu_use_pct = NAN, __VA_ARGS__                         \
    }
#define GPU_RUN(count, basis, pct, ...) \
    RUN(.gpus = (count), .gpu_use_basis = (basis), .gpu_use_pct = (pct), __VA_ARGS__)

typedef struct {
    const char *what;
    RunFacts run;
    RunSetting setting;
    const char *expected; /* "used least..most of granted", then "killed" and the doubts */
} Row;

static void check(const Row *rows, size_t count,
                  Use (*measure)(const RunFacts *, const RunSetting *), double unit)
{
    for (const Row *row = rows; row < rows + count; row++) {
        Use use = measure(&row->run, &row->setting);
        g_autoptr(GString) text = g_string_new(NULL);
        g_string_printf(text, "%g %g..%g of %g%s", fabs(use.used / unit), fabs(use.least / unit),
                        fabs(use.most / unit), fabs(use.granted / unit),
                        use.was_killed ? " killed" : "");
        for (unsigned doubts = use.doubts; doubts != 0; doubts &= doubts - 1) {
            g_string_append_printf(text, " %s", doubt_name(doubts));
        }
        if (strcmp(text->str, row->expected) != 0) {
            fail_msg("%s: \"%s\", not \"%s\"", row->what, text->str, row->expected);
        }
    }
}

TEST(cores)
{
    static const Row rows[] = {
        {"sound", RUN(), {0}, "16 16..16 of 16"},
        {"no CPU time", RUN(.cpu_s = NAN), {0}, "nan nan..nan of 16 not-recorded"},
        {"no grant recorded", RUN(.cores = NAN, .cores_req = 20), {0}, "16 16..16 of 20"},
        {"short", RUN(), {.sampled_s = 7201}, "16 16..16 of 16 too-short"},
        {"failed", RUN(.state = JOB_FAILED), {0}, "16 16..16 of 16 unfinished"},
        {"no state", RUN(.state = JOB_STATE_UNKNOWN), {0}, "16 16..16 of 16 end-unknown"},
        {"bad node", RUN(), {.is_on_bad_node = true}, "16 16..16 of 16 bad-node"},
        {"srun --pty", RUN(.flags = JOB_INTERACTIVE), {0}, "16 16..16 of 16 session"},
        {"named jupyter", RUN(), {.is_session = true}, "16 16..16 of 16 session"},
        {"DAGMan", RUN(.flags = JOB_NO_SLOT), {0}, "16 16..16 of 0 session"},
        {"suspended", RUN(.flags = JOB_WALL_DERIVED), {0}, "16 16..16 of 16 wall-derived"},
        {"exclusive", RUN(.flags = JOB_EXCLUSIVE), {0}, "16 16..16 of 16 whole-node"},
        {"hyperthreads", RUN(.cores = 32), {0}, "16 16..16 of 32"},
        {"a queue of whole nodes", RUN(.cores = 64), {0}, "16 16..16 of 64 whole-node"},
        {"ranks by ssh",
         RUN(.cores_req = 64, .cores = 64, .nodes = 4),
         {0},
         "16 16..16 of 64 hidden-ranks"},
        {"each node measured",
         RUN(.cores_req = 64, .cores = 64, .nodes = 4, .flags = JOB_NODES_MEASURED),
         {0},
         "16 16..16 of 64"},
        {"ranks started by the scheduler",
         RUN(.cores_req = 64, .cores = 64, .nodes = 4, .flags = JOB_RANKS_COUNTED),
         {0},
         "16 16..16 of 64"},
        {"more than a node works", RUN(.nodes = 4), {0}, "16 16..16 of 16"},
        {"an MPI environment",
         RUN(.nodes = NAN),
         {.pe_spans_nodes = true},
         "16 16..16 of 16 hidden-ranks"},
        {"a GPU", RUN(.gpus = 1), {0}, "16 16..16 of 16 gpu-job"},
        {"shards", RUN(.gpus = NAN, .flags = JOB_GPU_SHARED), {0}, "16 16..16 of 16 gpu-job"},
        {"GPUs not accounted", RUN(), {.in_gpu_queue = true}, "16 16..16 of 16 gpu-job"},
        {"no GPU in a GPU queue",
         RUN(),
         {.in_gpu_queue = true, .counts_gpus = true},
         "16 16..16 of 16"},
        {"one outlier", RUN(.cores = 2), {.peer_load = 1.9}, "nan nan..nan of 2 implausible"},
        {"its peers do the same", RUN(.cores = 2), {.peer_load = 15}, "16 16..16 of 2"},
        {"the one busy run", RUN(), {.peer_load = 1}, "16 16..16 of 16"},
    };
    check(rows, G_N_ELEMENTS(rows), measure_cores, 1);
}

TEST(memory)
{
    static const Row rows[] = {
        {"sound", RUN(), {0}, "24 24..24 of 32"},
        {"no peak", RUN(.mem_peak_bytes = NAN), {0}, "nan nan..nan of 32 not-recorded"},
        {"one rank's peak",
         RUN(.mem_peak_bytes = G, .peak_basis = PEAK_LOWER_BOUND),
         {0},
         "nan 1..16 of 32 one-task"},
        {"peaks added up", RUN(.peak_basis = PEAK_UPPER_BOUND), {0}, "24 0..24 of 32"},
        {"rounded", RUN(.flags = JOB_SIZES_ROUNDED), {0}, "24 0..24 of 32"},
        {"address space",
         RUN(.peak_basis = PEAK_VIRTUAL, .caps_address_space = true),
         {0},
         "24 0..24 of 32"},
        {"h_vmem, resident peak",
         RUN(.caps_address_space = true),
         {0},
         "24 24..24 of 32 resident-only"},
        {"page cache", RUN(.io_bytes = 20 * G), {0}, "24 4..24 of 32"},
        {"no cache in Grid Engine",
         RUN(.scheduler = SCHEDULER_SGE, .io_bytes = 20 * G),
         {0},
         "24 24..24 of 32"},
        {"forked, limit enforced",
         RUN(.mem_peak_bytes = 320 * G),
         {.kills_for_memory = true},
         "32 20..32 of 32"},
        {"forked, no limit", RUN(.mem_peak_bytes = 320 * G), {0}, "320 20..320 of 32 shared-pages"},
        {"over, however shared", RUN(.mem_peak_bytes = 640 * G), {0}, "640 640..640 of 32"},
        {"a little over", RUN(.mem_peak_bytes = 48 * G), {0}, "48 48..48 of 32"},
        {"one process",
         RUN(.cores = 1, .cpu_s = 7200, .mem_peak_bytes = 96 * G),
         {.kills_for_memory = true},
         "96 96..96 of 32"},
        {"killed", RUN(.state = JOB_OUT_OF_MEMORY), {0}, "32 24..32 of 32 killed unfinished"},
        {"a step killed", RUN(.flags = JOB_HIT_MEM_LIMIT), {0}, "32 24..32 of 32 killed"},
        {"killed unsampled",
         RUN(.flags = JOB_HIT_MEM_LIMIT, .mem_peak_bytes = NAN),
         {0},
         "nan nan..nan of 32 killed not-recorded"},
        {"exclusive", RUN(.flags = JOB_EXCLUSIVE), {0}, "24 24..24 of 32 whole-node"},
        {"ranks by ssh",
         RUN(.cores_req = 64, .cores = 64, .nodes = 4),
         {0},
         "24 24..24 of 32 hidden-ranks"},
    };
    check(rows, G_N_ELEMENTS(rows), measure_memory, G);
}

TEST(time_limit)
{
    static const Row rows[] = {
        {"sound", RUN(), {.sampled_s = 9000}, "2 2..2 of 4"},
        {"never ran", RUN(.wall_s = NAN), {0}, "nan nan..nan of 4 not-recorded"},
        {"killed", RUN(.state = JOB_TIMEOUT), {0}, "2 2..2 of 4 killed unfinished"},
        {"killed before", RUN(.flags = JOB_HIT_TIME_LIMIT), {0}, "2 2..2 of 4 killed"},
        {"from dates", RUN(.flags = JOB_WALL_DERIVED), {0}, "2 0..2 of 4"},
    };
    check(rows, G_N_ELEMENTS(rows), measure_time, HOUR_S);
}

TEST(gpus)
{
    static const Row rows[] = {
        {"a mean", GPU_RUN(2, GPU_USE_MEAN, 150), {0}, "1.5 1.5..1.5 of 2"},
        {"a peak", GPU_RUN(1, GPU_USE_PEAK, 98), {0}, "0.98 0..0.98 of 1"},
        {"tasks' peaks added", GPU_RUN(1, GPU_USE_PEAK, 300), {0}, "1 0..1 of 1"},
        {"perhaps the last GPU", GPU_RUN(4, GPU_USE_PEAK, 90), {0}, "0.9 0..0.9 of 4 last-gpu"},
        {"all GPUs", GPU_RUN(4, GPU_USE_PEAK, 90), {.sums_gpus = true}, "0.9 0..0.9 of 4"},
        {"ranks by ssh",
         GPU_RUN(8, GPU_USE_PEAK, 380, .nodes = 2, .flags = JOB_NO_STEPS_LAUNCHED),
         {.sums_gpus = true},
         "3.8 0..3.8 of 8 hidden-ranks"},
        {"an MPI environment",
         GPU_RUN(4, GPU_USE_SAMPLED, 100, .nodes = NAN),
         {.pe_spans_nodes = true},
         "1 1..1 of 4 hidden-ranks"},
        {"idle", GPU_RUN(1, GPU_USE_PEAK, 0), {.gpu_type_is_read = true}, "0 0..0 of 1"},
        {"a type that reads 0", GPU_RUN(1, GPU_USE_PEAK, 0), {0}, "nan nan..nan of 1 gpu-unread"},
        {"idle by Jobstats", GPU_RUN(1, GPU_USE_JOBSTATS, 0), {0}, "0 0..0 of 1"},
        {"MIG",
         GPU_RUN(1, GPU_USE_PEAK, 0, .flags = JOB_GPU_SLICE),
         {.gpu_type_is_read = true},
         "nan nan..nan of 1 gpu-slice"},
        {"no reading", RUN(.gpus = 1), {0}, "nan nan..nan of 1 not-recorded"},
        {"GPUs not accounted", RUN(), {.in_gpu_queue = true}, "nan nan..nan of nan not-recorded"},
    };
    check(rows, G_N_ELEMENTS(rows), measure_gpus, 1);
}

TEST(only_a_whole_peak_of_a_finished_run_may_shrink_a_request)
{
    static const struct {
        RunFacts run;
        bool is_trusted;
    } rows[] = {
        {RUN(), true},
        {RUN(.state = JOB_STATE_UNKNOWN), true},
        {RUN(.peak_basis = PEAK_LOWER_BOUND), false},
        {RUN(.caps_address_space = true), false},
        {RUN(.flags = JOB_HIT_MEM_LIMIT), false},
        {RUN(.state = JOB_CANCELLED), false},
        {RUN(.mem_peak_bytes = 320 * G), false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        assert_int_equal(use_is_trusted(measure_memory(&rows[i].run, &(RunSetting){0})),
                         rows[i].is_trusted);
    }
}

TEST(an_outlier_needs_three_peers)
{
    static const double loads[] = {1, 2, 3, 92};
    assert_true(measure_peer_load(loads, 4) == 3);
    assert_true(measure_peer_load(loads + 1, 3) == 0);
}

TEST(use_past_the_grant_makes_up_for_no_waste)
{
    assert_true(use_within_grant((Use){.granted = 2, .used = 9}) == 2);
    assert_true(use_within_grant((Use){.granted = 2, .used = 1}) == 1);
    assert_true(isnan(use_within_grant((Use){.granted = NAN, .used = 1})));
}

TEST(stalls)
{
#define TIMED_OUT(load, ...) RUN(.state = JOB_TIMEOUT, .cpu_s = (load)*7200, __VA_ARGS__)
    static const struct {
        const char *what;
        RunFacts run;
        bool stalls;
    } rows[] = {
        {"hung", TIMED_OUT(0.3), true},
        {"completed", RUN(.cpu_s = 1), false},
        {"serial", TIMED_OUT(1), false},
        {"quiet for ten minutes", TIMED_OUT(0, .wall_s = 600), false},
        {"one core that waits for its disk", TIMED_OUT(0.3, .cores = 1), false},
        {"no CPU time", TIMED_OUT(NAN), false},
        {"suspended", TIMED_OUT(0.01, .flags = JOB_WALL_DERIVED), false},
        {"it may feed a GPU", TIMED_OUT(0.3, .gpus = 1), false},
        {"too little to feed one", TIMED_OUT(0.01, .gpus = 1), true},
        {"its GPU works",
         TIMED_OUT(0.01, .gpus = 1, .gpu_use_basis = GPU_USE_MEAN, .gpu_use_pct = 90), false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        Measure measure = measure_run(&rows[i].run, &(RunSetting){0});
        if (measure_shows_stall(&measure, rows[i].run.state) != rows[i].stalls) {
            fail_msg("%s", rows[i].what);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cores),
        cmocka_unit_test(memory),
        cmocka_unit_test(time_limit),
        cmocka_unit_test(gpus),
        cmocka_unit_test(stalls),
        cmocka_unit_test(only_a_whole_peak_of_a_finished_run_may_shrink_a_request),
        cmocka_unit_test(an_outlier_needs_three_peers),
        cmocka_unit_test(use_past_the_grant_makes_up_for_no_waste),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
