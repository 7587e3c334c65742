#include "analyze/signals/lustre_load.h"
#include "analyze/signals/nfs_thinning.h"
#include "analyze/signals/peaks.h"
#include "tests/support/unit.h"

#include <math.h>

#define STEP_S 300
#define STEPS (DAY_S / STEP_S)

static void lustre_ids_give_a_job_s_number_or_none(void **state G_GNUC_UNUSED)
{
    static const struct {
        const char *id;
        int64_t number;
    } cases[] = {
        {"123", 123},         {"123.node7", 123},   {"SLURM_JOB123:0:node7", 123},
        {"JOB_ID=123", 123},  {"cp.1000", UNKNOWN}, {"7z.1000", UNKNOWN},
        {"R4.1000", UNKNOWN}, {"", UNKNOWN},        {"99999999999999999999", UNKNOWN},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_int_equal(lustre_job_number(text_of(cases[i].id)), cases[i].number);
    }
}

static void peaks_stand_out_and_apart(void **state G_GNUC_UNUSED)
{
    static const struct {
        double rates[7];
        size_t count;
        size_t bins[PEAK_LIMIT];
    } cases[] = {
        {{1, 9, 8, 3, 1, 7, 1}, 2, {1, 5}},     {{5, 5, 5, 5, 5, 5, 5}, 1, {0}},
        {{0, 0, 0, 0, 0, 0, 0}, 0, {0}},        {{4, 5, 4, 4, 40, 4, 5}, 1, {4}},
        {{9, NAN, 8, 1, 1, 1, NAN}, 2, {0, 2}}, {{6, 0, 7, 0, 8, 0, 0}, 3, {4, 2, 0}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Peaks peaks = peaks_find(cases[i].rates, G_N_ELEMENTS(cases[i].rates));
        assert_int_equal(peaks.count, cases[i].count);
        assert_memory_equal(peaks.bins, cases[i].bins, peaks.count * sizeof(size_t));
    }
}

/* One node's day. Something happens between the snapshots 100 and 101. */
typedef struct {
    int64_t ops_before; /* in each step */
    int64_t ops_after;
    bool is_reset;
    int64_t steps_per_user; /* 0 for an empty node */
    guint kept;
    bool keeps_100;
    bool keeps_101;
} NodeDay;

typedef struct {
    const NodeDay *day;
    Stay stays[2];
    GPtrArray *found;
} Tenants;

static const GPtrArray *tenants_during(Period span, void *state)
{
    Tenants *tenants = state;
    g_ptr_array_set_size(tenants->found, 0);
    if (tenants->day->steps_per_user > 0) {
        g_ptr_array_add(tenants->found,
                        &tenants->stays[span.start / STEP_S / tenants->day->steps_per_user % 2]);
    }
    return tenants->found;
}

static bool has_step(const GArray *samples, int64_t step)
{
    for (guint i = 0; i < samples->len; i++) {
        if (g_array_index(samples, NfsSample, i).time == step * STEP_S) {
            return true;
        }
    }
    return false;
}

static void thinning_keeps_what_a_finding_rests_on(void **state G_GNUC_UNUSED)
{
    static const NodeDay days[] = {
        {30, 30, false, 0, 25, false, false},
        {30, 30, true, 0, 27, true, true},
        {30, 90000, false, 0, 26, true, false},
        {30, 30, false, 100, 27, true, false},
        {30, 30, false, 1, THINNED_SNAPSHOTS, false, false},
        {90000, 90000, false, 1, STEPS, true, true},
    };
    for (const NodeDay *day = days; day < days + G_N_ELEMENTS(days); day++) {
        g_autoptr(GArray) samples = g_array_new(false, false, sizeof(NfsSample));
        NfsSample sample = {.boot = 1, .mount = 1};
        for (int64_t step = 0; step < STEPS; step++) {
            int64_t *ops = &sample.counters[NFS_META_OPS];
            *ops = day->is_reset && step == 101
                       ? 0
                       : *ops + (step > 100 ? day->ops_after : day->ops_before);
            sample.time = step * STEP_S;
            g_array_append_val(samples, sample);
        }
        g_autoptr(GPtrArray) found = g_ptr_array_new();
        Tenants tenants = {day, {{.user = "ann"}, {.user = "bob"}}, found};
        g_autoptr(GArray) kept = nfs_thin(samples, tenants_during, &tenants);
        assert_int_equal(kept->len, day->kept);
        assert_int_equal(has_step(kept, 100), day->keeps_100);
        assert_int_equal(has_step(kept, 101), day->keeps_101);
        assert_true(has_step(kept, 0) && has_step(kept, STEPS - 1));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lustre_ids_give_a_job_s_number_or_none),
        cmocka_unit_test(peaks_stand_out_and_apart),
        cmocka_unit_test(thinning_keeps_what_a_finding_rests_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
