#include "analyze/sizing/process.h"
#include "analyze/sizing/sizing.h"
#include "tests/support/job_batches.h"
#include "tests/support/unit.h"

#define OOM "OUT_OF_MEMORY"
#define TASKS(n) .count = (n), .name = "nf-ALIGN_(a)", .gap_s = 60

TEST(a_task_is_named_after_its_process)
{
    static const struct {
        uint64_t flags;
        const char *name;
        const char *stem;
        const char *process;
    } cases[] = {
        {JOB_NEXTFLOW, "nf-MAP_PASS1_(sample_(7))", "nf-MAP_PASS#", "nf-MAP_PASS1"},
        {JOB_NEXTFLOW, "nf-MULTIQC", "nf-MULTIQC", "nf-MULTIQC"},
        {JOB_NEXTFLOW, ".command.run", ".command.run", ""},
        {0, "nf-rnaseq", "nf-rnaseq", ""},
        {JOB_SNAKEMAKE, "snakejob.step1.12.sh", "snakejob.step#.sh", "snakejob.step1"},
        {JOB_SNAKEMAKE, "smk-align-sample=A", "smk-align-sample=A", "smk-align"},
        {JOB_SNAKEMAKE, "9f1c2a3b-0000-4000-8000-123456789abc", "align", "align"},
        {JOB_SNAKEMAKE, "9f1c2a3b-0000-4000-8000-123456789abc", "#", ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *process = text_copy(
            process_of_task(cases[i].flags, text_of(cases[i].name), text_of(cases[i].stem)));
        assert_string_equal(process, cases[i].process);
    }
}

TEST(tasks_ask_low_and_retry)
{
    /* The sizes are those of the first batch's workload, in MiB; 0 for none. */
    static const struct {
        const char *what;
        int64_t tries[3];
        bool is_as_planned;
        JobBatch batches[MOST_BATCHES];
        const char *settings;
    } cases[] = {
        {"one day's run", .tries = {2176, 65536, 131072}, .batches = {{TASKS(20)}}},
        {"few tasks get a wider margin", .tries = {2624, 65536, 131072}, .batches = {{TASKS(2)}}},
        {"as do unlike ones", .tries = {5248, 65536, 131072},
         .batches = {{TASKS(19)}, {TASKS(1), .peak_mib = 4000}}},
        {"one task", .batches = {{TASKS(1)}}},
        {"no engine", .batches = {{.count = 20}}},
        {"several nodes", .batches = {{TASKS(20), .cores = 8, .nodes = 2}}},
        {"tasks of two minutes", .tries = {2176, 65536, 131072},
         .batches = {{TASKS(20), .wall_s = 120}}},
        {"tasks that no sample saw", .batches = {{TASKS(20), .wall_s = 20}}},
        {"one rank's peak", .batches = {{TASKS(20), .cores = 8, .has_one_tasks_peak = true}}},
        {"nothing to save", .batches = {{TASKS(20), .peak_mib = 60000}}},
        {"another process with this label", .tries = {2176, 65536, 131072},
         .batches = {{TASKS(20)}, {.count = 20, .name = "nf-STAR_(a)", .peak_mib = 50000}}},
        {"a process whose name differs in a digit", .tries = {2176, 65536, 131072},
         .batches = {{.count = 20, .name = "nf-PASS1_(a)"},
                     {.count = 20, .name = "nf-PASS2_(a)", .mem_mib = 99000, .peak_mib = 60000}}},
        {"two such in one workload take the larger", .tries = {22016, 65536, 131072},
         .batches = {{.count = 20, .name = "nf-PASS1_(a)"},
                     {.count = 20, .name = "nf-PASS2_(a)", .peak_mib = 20000}}},
        {"a rare kill and its retry", .tries = {2176, 8192, 16384}, .is_as_planned = true,
         .batches = {{TASKS(400), .mem_mib = 4096},
                     {TASKS(1), .mem_mib = 4096, .state = OOM},
                     {TASKS(1), .mem_mib = 8192, .peak_mib = 5000, .cores = 2}}},
        {"frequent kills ask for what their retries took", .tries = {5504, 8192, 16384},
         .batches = {{TASKS(20), .mem_mib = 4096, .state = OOM},
                     {TASKS(20), .mem_mib = 8192, .peak_mib = 5000, .cores = 2}}},
        {"and for no more than those were given", .tries = {8192, 16384, 32768},
         .batches = {{TASKS(3), .mem_mib = 4096, .state = OOM},
                     {TASKS(3), .mem_mib = 8192, .peak_mib = 7500}}},
        {"kills that a larger request ended months ago",
         .batches = {{TASKS(20), .mem_mib = 8192, .peak_mib = 7500},
                     {TASKS(20), .mem_mib = 4096, .state = OOM, .day = -90}}},
        {"kills that were never retried", .tries = {8192, 16384, 32768},
         .batches = {{TASKS(20), .mem_mib = 4096, .state = OOM},
                     {TASKS(2), .mem_mib = 6000, .peak_mib = 4200}}},
        {"a rare one of those still raises the retry", .tries = {2176, 8192, 16384},
         .batches = {{TASKS(400), .mem_mib = 4096}, {TASKS(1), .mem_mib = 4096, .state = OOM}}},
        {"no try passes the site's ceiling", .tries = {2176, 65536, 102400},
         .batches = {{TASKS(20)}}, .settings = "[site]\nsizing_max_gib = 100\n"},
    };
    int failures = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(TestSite) site = test_site_new(cases[i].settings);
        test_site_load(site, cases[i].batches);
        WorkloadSizes sizes = test_site_sizes(site, NOVEMBER);
        const int64_t tries[] = {known_or(sizes.first_try_mem_bytes, 0) / MIB,
                                 known_or(sizes.retry_mem_bytes, 0) / MIB,
                                 known_or(sizes.last_try_mem_bytes, 0) / MIB};
        if (memcmp(tries, cases[i].tries, sizeof tries) != 0
            || sizes.retries_as_planned != cases[i].is_as_planned) {
            print_error("%s: %d, %d, %d; as planned: %d\n", cases[i].what, (int)tries[0],
                        (int)tries[1], (int)tries[2], sizes.retries_as_planned);
            failures++;
        }
    }
    assert_int_equal(failures, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_task_is_named_after_its_process),
        cmocka_unit_test(tasks_ask_low_and_retry),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
