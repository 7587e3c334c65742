#include "analyze/sizing/sizing.h"
#include "tests/support/job_batches.h"
#include "tests/support/unit.h"

#define KEEP 0
#define OOM "OUT_OF_MEMORY"

/* The advice is for the workload of the first batch, in November. */
typedef struct {
    const char *what;
    int64_t advised; /* MiB, or minutes */
    JobBatch batches[MOST_BATCHES];
} SizeCase;

static int64_t memory_mib(WorkloadSizes sizes)
{
    return known_or(sizes.memory.value, KEEP) / MIB;
}

static int64_t time_minutes(WorkloadSizes sizes)
{
    return known_or(sizes.time.value, KEEP) / MINUTE_S;
}

static void check_cases(const SizeCase *cases, size_t count, int64_t (*figure)(WorkloadSizes))
{
    int failures = 0;
    for (const SizeCase *one = cases; one < cases + count; one++) {
        g_autoptr(TestSite) site = test_site_new(NULL);
        test_site_load(site, one->batches);
        int64_t advised = figure(test_site_sizes(site, NOVEMBER));
        if (advised != one->advised) {
            print_error("%s: %d, not %d\n", one->what, (int)advised, (int)one->advised);
            failures++;
        }
    }
    assert_int_equal(failures, 0);
}

TEST(memory_is_cut_only_on_sound_evidence)
{
    static const SizeCase cases[] = {
        {"twenty runs on ten days", 2816, {{.count = 20}}},
        {"ten runs on five days have a wider margin", 3072, {{.count = 10}}},
        {"nine runs", KEEP, {{.count = 9}}},
        {"runs of one day", KEEP, {{.count = 200, .gap_s = 60}}},
        {"runs too short to be sampled", KEEP, {{.count = 20, .wall_s = 200}}},
        {"runs that failed", KEEP, {{.count = 20, .state = "FAILED"}}},
        {"a cut too small to be worth its risk", KEEP, {{.count = 20, .peak_mib = 45000}}},
        {"killed once, months ago", KEEP, {{.count = 20}, {.count = 1, .state = OOM, .day = -100}}},
        {"killed over half a year ago",
         2816,
         {{.count = 20}, {.count = 1, .state = OOM, .day = -200}}},
        {"its namesake was killed with less",
         21 * 1024,
         {{.count = 20}, {.count = 1, .state = OOM, .mem_mib = 16384, .day = -40}}},
        {"it keeps running out of time, so only half goes",
         32 * 1024,
         {{.count = 20}, {.count = 2, .state = "TIMEOUT"}}},
        {"one peak in 400 is the highest",
         24 * 1024,
         {{.count = 400, .gap_s = 5000}, {.count = 1, .peak_mib = 20000}}},
        {"a failed run needed what it used",
         26 * 1024,
         {{.count = 20}, {.count = 1, .state = "FAILED", .peak_mib = 20000}}},
        {"other work with this request",
         KEEP,
         {{.count = 20}, {.count = 1, .name = "big", .peak_mib = 60000}}},
        {"with no name, the user's other work counts",
         26 * 1024,
         {{.count = 20, .name = ""},
          {.count = 1, .name = "", .mem_mib = 32768, .peak_mib = 20000}}},
        {"with an unsteady record, too",
         26 * 1024,
         {{.count = 19},
          {.count = 1, .peak_mib = 5000, .day = 9},
          {.count = 1, .name = "b", .mem_mib = 32768, .peak_mib = 20000}}},
        {"a name and a steady record stand alone",
         2816,
         {{.count = 20}, {.count = 1, .name = "big", .mem_mib = 32768, .peak_mib = 20000}}},
        {"far larger other work leaves half",
         32 * 1024,
         {{.count = 20, .name = ""},
          {.count = 1, .name = "", .mem_mib = 99000, .peak_mib = 90000}}},
        {"but not on six days' evidence",
         KEEP,
         {{.count = 12, .name = ""},
          {.count = 1, .name = "", .mem_mib = 99000, .peak_mib = 90000}}},
        {"nor if a like run passed a quarter",
         KEEP,
         {{.count = 20, .name = "", .peak_mib = 17000},
          {.count = 1, .name = "", .mem_mib = 99000, .peak_mib = 90000}}},
        {"a process is sized apart from others of its label",
         2816,
         {{.count = 20, .name = "nf-TRIM_(a)"},
          {.count = 20, .name = "nf-STAR_(a)", .peak_mib = 50000}}},
        {"another user's work",
         2816,
         {{.count = 20}, {.count = 1, .user = "bob", .peak_mib = 60000}}},
        {"later runs of its name needed more",
         26 * 1024,
         {{.count = 20}, {.count = 1, .cores = 2, .mem_mib = 32768, .peak_mib = 20000, .day = 15}}},
        {"earlier ones do not count",
         2816,
         {{.count = 20},
          {.count = 1, .cores = 2, .mem_mib = 32768, .peak_mib = 20000, .day = -15}}},
        {"any of four nodes may hold it all", 11 * 1024, {{.count = 20, .cores = 8, .nodes = 4}}},
        {"the peak of one task of eight",
         KEEP,
         {{.count = 20, .cores = 8, .has_one_tasks_peak = true}}},
    };
    check_cases(cases, G_N_ELEMENTS(cases), memory_mib);
}

TEST(memory_is_raised_for_work_that_lacks_it)
{
    static const SizeCase cases[] = {
        {"killed", 8192, {{.count = 5, .state = OOM, .mem_mib = 4096, .peak_mib = 100}}},
        {"killed, and later runs of its name completed with far more",
         102400,
         {{.count = 5, .state = OOM, .mem_mib = 4096},
          {.count = 5, .mem_mib = 102400, .peak_mib = 80000, .day = 10}}},
        {"they had other cores, and asked for more than they needed",
         120 * 1024,
         {{.count = 5, .state = OOM, .mem_mib = 4096},
          {.count = 5, .cores = 4, .mem_mib = 900000, .peak_mib = 80000, .day = 10}}},
        {"they began before the last kill",
         102400,
         {{.count = 9, .state = OOM, .mem_mib = 4096},
          {.count = 1, .mem_mib = 102400, .peak_mib = 80000, .day = 2}}},
        {"they were killed too",
         128 * 1024,
         {{.count = 5, .state = OOM, .mem_mib = 4096},
          {.count = 5, .state = OOM, .mem_mib = 65536, .day = 10}}},
        {"their peaks are not known",
         65536,
         {{.count = 5, .cores = 8, .state = OOM, .mem_mib = 4096},
          {.count = 5, .cores = 8, .has_one_tasks_peak = true, .day = 10}}},
        {"far larger runs before the kills were other work",
         8192,
         {{.count = 5, .state = OOM, .mem_mib = 4096},
          {.count = 5, .mem_mib = 102400, .peak_mib = 80000, .day = -20}}},
        {"page cache is not use",
         KEEP,
         {{.count = 20, .mem_mib = 4096, .peak_mib = 9000, .io_mib = 20000}}},
        {"nor are pages that 16 processes share",
         KEEP,
         {{.count = 20, .cores = 16, .mem_mib = 32768, .peak_mib = 300000}}},
        {"nor do they count beside a kill",
         64 * 1024,
         {{.count = 20, .cores = 16, .mem_mib = 32768, .peak_mib = 300000},
          {.count = 1, .cores = 16, .mem_mib = 32768, .state = OOM}}},
        {"four processes, half over their request",
         8192,
         {{.count = 20, .cores = 4, .mem_mib = 4096, .peak_mib = 6000}}},
        {"the same where such a job would have been killed",
         KEEP,
         {{.count = 20, .cores = 4, .mem_mib = 4096, .peak_mib = 6000},
          {.count = 1, .user = "bob", .state = OOM}}},
        {"one kill in 200",
         KEEP,
         {{.count = 199, .mem_mib = 4096, .gap_s = 5000},
          {.count = 1, .state = OOM, .mem_mib = 4096}}},
        {"over its request", 8192, {{.count = 20, .mem_mib = 4096, .peak_mib = 6000}}},
    };
    check_cases(cases, G_N_ELEMENTS(cases), memory_mib);
}

TEST(time_is_sized_likewise)
{
    static const SizeCase cases[] = {
        {"an hour's work", 90, {{.count = 20, .wall_s = 3600}}},
        {"work with no name takes more days", KEEP, {{.count = 12, .name = "", .wall_s = 3600}}},
        {"and a wider margin", 150, {{.count = 20, .name = "", .wall_s = 3600}}},
        {"a short limit is left alone", KEEP, {{.count = 20, .wall_s = 5, .limit_s = 1800}}},
        {"fewer cores may be advised, and it would run longer",
         KEEP,
         {{.count = 20, .wall_s = 3600, .cores = 8, .load = 1}}},
        {"though some of its runs failed",
         KEEP,
         {{.count = 20, .wall_s = 3600, .cores = 8, .load = 1},
          {.count = 5, .wall_s = 3600, .cores = 8, .load = 1, .state = "FAILED"}}},
        {"never under ten minutes", 10, {{.count = 20, .wall_s = 5}}},
        {"timed out once, months ago",
         KEEP,
         {{.count = 20, .wall_s = 3600}, {.count = 1, .state = "TIMEOUT", .day = -100}}},
        {"a short record has no outliers",
         KEEP,
         {{.count = 200, .wall_s = 3600, .gap_s = 9000}, {.count = 1}}},
        {"a long record has, and is not steady",
         120,
         {{.count = 400, .wall_s = 3600, .gap_s = 5000}, {.count = 1}}},
        {"but a kill is no outlier",
         KEEP,
         {{.count = 400, .name = "", .wall_s = 3600, .gap_s = 5000},
          {.count = 1, .name = "", .state = "TIMEOUT", .day = -100}}},
        {"a process's retries ran to their end",
         90,
         {{.count = 20, .name = "nf-A_(1)", .wall_s = 3600, .mem_mib = 4096},
          {.count = 2, .name = "nf-A_(1)", .wall_s = 60, .mem_mib = 4096, .state = OOM},
          {.count = 2, .name = "nf-A_(1)", .wall_s = 3600, .mem_mib = 8192}}},
        {"it keeps running out of memory",
         KEEP,
         {{.count = 20, .wall_s = 3600}, {.count = 2, .wall_s = 60, .state = OOM}}},
        {"killed, and later runs of its name took far longer",
         48 * 60,
         {{.count = 5, .state = "TIMEOUT", .wall_s = 28800, .limit_s = 28800},
          {.count = 5, .wall_s = 144000, .limit_s = 172800, .day = 10}}},
        {"killed", 24 * 60, {{.count = 5, .state = "TIMEOUT", .wall_s = 43200}}},
    };
    check_cases(cases, G_N_ELEMENTS(cases), time_minutes);
}

TEST(a_late_load_makes_kept_tallies_stale)
{
    g_autoptr(TestSite) site = test_site_new(NULL);
    test_site_load(site, (JobBatch[]){{.count = 20}, {.count = 1, .day = -60}, {0}});
    assert_int_equal(memory_mib(test_site_sizes(site, NOVEMBER)), 2816);
    test_site_load(site,
                   (JobBatch[]){{.count = 1, .peak_mib = 20000, .day = -60, .wall_s = 36060}, {0}});
    assert_int_equal(memory_mib(test_site_sizes(site, NOVEMBER)), 26 * 1024);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(memory_is_cut_only_on_sound_evidence),
        cmocka_unit_test(memory_is_raised_for_work_that_lacks_it),
        cmocka_unit_test(time_is_sized_likewise),
        cmocka_unit_test(a_late_load_makes_kept_tallies_stale),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
