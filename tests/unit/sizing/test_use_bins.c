#include "analyze/sizing/use_bins.h"
#include "tests/support/unit.h"

#include <glib.h>
#include <string.h>

#define MOST_BINS 6

TEST(the_use_that_few_runs_passed)
{
    static const struct {
        UseBin bins[MOST_BINS];
        size_t count;
        int64_t allowed;
        int64_t use;
    } rows[] = {
        {{{0, 0}}, 0, 0, 0},
        {{{10, 5}, {30, 2}}, 2, 0, 30},
        {{{10, 5}, {30, 2}}, 2, 1, 30},
        {{{10, 5}, {30, 2}}, 2, 2, 10},
        {{{30, 2}, {10, 5}}, 2, 6, 10},
        {{{30, 2}, {10, 5}}, 2, 7, 0},
        {{{20, 1}, {40, 1}, {20, 1}, {10, 1}, {40, 1}, {20, 1}}, 6, 1, 40},
        {{{20, 1}, {40, 1}, {20, 1}, {10, 1}, {40, 1}, {20, 1}}, 6, 2, 20},
        {{{20, 1}, {40, 1}, {20, 1}, {10, 1}, {40, 1}, {20, 1}}, 6, 4, 20},
        {{{20, 1}, {40, 1}, {20, 1}, {10, 1}, {40, 1}, {20, 1}}, 6, 5, 10},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        UseBin bins[MOST_BINS];
        memcpy(bins, rows[i].bins, sizeof bins);
        assert_int_equal(use_bins_select(bins, rows[i].count, rows[i].allowed), rows[i].use);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_use_that_few_runs_passed)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
