#include "core/period.h"
#include "tests/support/unit.h"

#define NOW 1798224441 /* 2026-12-25 18:47:21 UTC */

TEST(periods_are_read_in_the_zone_given)
{
    static const struct {
        const char *text;
        int64_t start;
        int64_t length_s;
        const char *label;
    } cases[] = {
        {"2026-11", 1793509200, 30 * DAY_S + HOUR_S, "2026-11"},
        {"last-month", 1793509200, 30 * DAY_S + HOUR_S, "2026-11"},
        {"2026-11-01", 1793509200, 25 * HOUR_S, "2026-11-01"},
        {"2026-11-1..2026-11-15", 1793509200, 15 * DAY_S + HOUR_S, "2026-11-01..2026-11-15"},
        {"2026-11-03T14:00..14:10", 1793736000, 600, "2026-11-03T14:00..2026-11-03T14:10"},
        {"2026-11-03 14:00", 1793736000, 60, "2026-11-03T14:00..2026-11-03T14:01"},
        {"yesterday", 1798092000, DAY_S, "2026-12-24"},
        {"7d", NOW + 1 - 7 * DAY_S, 7 * DAY_S, "2026-12-18T12:47..2026-12-25T12:47"},
        {"all", 0, INT64_MAX, "all"},
    };
    g_autoptr(GTimeZone) zone = zone_new("America/Chicago", NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Period period;
        assert_true(period_parse(cases[i].text, zone, NOW, &period, NULL));
        assert_int_equal(period.start, cases[i].start);
        assert_int_equal(period.end - period.start, cases[i].length_s);
        assert_string_equal(period_label(period, zone).text, cases[i].label);
    }
}

TEST(bad_periods_are_wrong_usage)
{
    static const char *const cases[] = {
        "",     "2026-13", "2026-02-30", "11/03/2026",       "0d",
        "d",    "-3d",     "2026-11..",  "2026-11-03T25:00", "2026-11-15..2026-11-01",
        "\xff",
    };
    g_autoptr(GTimeZone) zone = zone_new("UTC", NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        Period period;
        assert_false(period_parse(cases[i], zone, NOW, &period, &error));
        assert_int_equal(error->code, ERROR_USAGE);
    }
}

TEST(a_misspelt_zone_is_not_taken_for_utc)
{
    assert_null(zone_new("America/Chicgo", NULL));
    assert_null(zone_new("America", NULL));
    assert_null(zone_new("zone.tab", NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(periods_are_read_in_the_zone_given),
        cmocka_unit_test(bad_periods_are_wrong_usage),
        cmocka_unit_test(a_misspelt_zone_is_not_taken_for_utc),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
