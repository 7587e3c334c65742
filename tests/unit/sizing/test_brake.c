#include "analyze/sizing/brake.h"
#include "tests/support/job_batches.h"
#include "tests/support/unit.h"

TEST(it_takes_three_kills_and_over_one_in_a_hundred)
{
    static const struct {
        BrakeRecord record;
        bool is_on;
    } cases[] = {
        {{0, 0}, false}, {{2, 2}, false}, {{3, 3}, true}, {{299, 3}, true}, {{300, 3}, false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_int_equal(brake_is_on(cases[i].record), cases[i].is_on);
    }
}

/* Ann's work is steady in November. Bob's was too, from `day`, until `kills` runs took ten times as
 * much. */
static void load_surprise(TestSite *site, int day, int kills)
{
    test_site_load(
        site, (JobBatch[]){
                  {.count = 20, .wall_s = 3600},
                  {.count = 20, .user = "bob", .day = day},
                  {.count = kills, .user = "bob", .day = day + 21, .gap_s = 60, .peak_mib = 20000},
                  {0},
              });
}

TEST(a_bad_record_withholds_that_resource_for_six_months)
{
    static const struct {
        int day;
        int kills;
        SizeChange memory;
    } cases[] = {{-60, 3, SIZE_KEEP}, {-60, 2, SIZE_SMALLER}, {-230, 3, SIZE_SMALLER}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(TestSite) site = test_site_new(NULL);
        load_surprise(site, cases[i].day, cases[i].kills);
        /* The second time, the trials are those that were kept. */
        for (int time = 0; time < 2; time++) {
            WorkloadSizes sizes = test_site_sizes(site, NOVEMBER);
            assert_int_equal(sizes.memory.change, cases[i].memory);
            assert_int_equal(sizes.time.change, SIZE_SMALLER);
            assert_int_equal(strstr(sizes.memory.reason, "would have killed 3 of") != NULL,
                             cases[i].memory == SIZE_KEEP);
        }
    }
}

TEST(one_users_advice_is_braked_by_everyones_record)
{
    g_autoptr(TestSite) site = test_site_new(NULL);
    load_surprise(site, -60, 3);
    Selection ann = NOVEMBER;
    ann.user = "ann";
    assert_int_equal(test_site_sizes(site, ann).memory.change, SIZE_KEEP);
}

TEST(a_late_load_makes_a_kept_trial_stale)
{
    g_autoptr(TestSite) site = test_site_new(NULL);
    load_surprise(site, -60, 2);
    assert_int_equal(test_site_sizes(site, NOVEMBER).memory.change, SIZE_SMALLER);
    test_site_load(site,
                   (JobBatch[]){{.count = 1, .user = "bob", .day = -39, .peak_mib = 20000}, {0}});
    assert_int_equal(test_site_sizes(site, NOVEMBER).memory.change, SIZE_KEEP);
    json_auto_t *brakes = brake_list(site->store, site->config, NULL);
    assert_int_equal(json_array_size(brakes), 1);
    assert_int_equal(json_integer_value(json_object_get(json_array_get(brakes, 0), "killed_jobs")),
                     3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_takes_three_kills_and_over_one_in_a_hundred),
        cmocka_unit_test(a_bad_record_withholds_that_resource_for_six_months),
        cmocka_unit_test(one_users_advice_is_braked_by_everyones_record),
        cmocka_unit_test(a_late_load_makes_a_kept_trial_stale),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
