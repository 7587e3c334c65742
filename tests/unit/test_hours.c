#include "analyze/hours/split.h"
#include "tests/support/unit.h"

#define SEEN(grant, load, ...)                                          \
    {                                                                   \
        .granted = (grant), .used = (load), .most = (load), __VA_ARGS__ \
    }
#define SILENCE      \
    {                \
        .asked = NAN \
    }
#define FINDING(rule, cores)                                  \
    {                                                         \
        .cause = (rule), .is_finding = true, .asked = (cores) \
    }

TEST(the_parts_add_up_to_the_grant)
{
    static const struct {
        Use use;
        HoursVerdict verdict;
        const char *parts;
    } rows[] = {
        {SEEN(8, 8), SILENCE, "8 used"},
        {SEEN(8, 50), SILENCE, "8 used"},
        {SEEN(8, 6), SILENCE, "6 used, 2 excused headroom"},
        {SEEN(8, 1), FINDING("cpu-idle", 8), "1 used, 7 finding cpu-idle"},
        {SEEN(8, 1), {.cause = "exempt", .asked = 8}, "1 used, 7 excused exempt"},
        {SEEN(8, 1, .doubts = DOUBT_GPU_JOB | DOUBT_UNFINISHED), SILENCE,
         "1 used, 7 excused unfinished"},
        {SEEN(8, 1, .doubts = DOUBT_RESIDENT_ONLY), SILENCE, "1 used, 7 excused uneven"},
        {SEEN(16, 1), FINDING("cpu-idle", 8), "1 used, 8 excused not-asked, 7 finding cpu-idle"},
        {SEEN(16, 12), {.asked = 8}, "12 used, 4 excused not-asked"},
        {SEEN(64, 1, .doubts = DOUBT_WHOLE_NODE), FINDING("whole-node-idle", 1),
         "1 used, 63 finding whole-node-idle"},
        {SEEN(4, 1), {.is_peak = true, .asked = NAN}, "1 used gpu-peak, 3 excused headroom"},
        {SEEN(8, NAN, .doubts = DOUBT_NOT_RECORDED | DOUBT_SESSION), SILENCE,
         "8 unmeasured not-recorded"},
        {{.granted = 64, .used = NAN, .most = 6, .doubts = DOUBT_ONE_TASK},
         SILENCE,
         "64 unmeasured one-task"},
        {{.granted = 64, .used = NAN, .most = 6, .doubts = DOUBT_ONE_TASK},
         FINDING("memory", NAN),
         "58 finding memory, 6 unmeasured one-task"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        HoursPart parts[HOURS_MAX_PARTS];
        size_t count = hours_split(&rows[i].use, &rows[i].verdict, parts);
        g_autoptr(GString) text = g_string_new(NULL);
        for (const HoursPart *part = parts; part < parts + count; part++) {
            g_string_append_printf(text, "%s%g %s%s%s", part > parts ? ", " : "", part->amount,
                                   hours_class_name(part->class), part->cause != NULL ? " " : "",
                                   part->cause != NULL ? part->cause : "");
        }
        assert_string_equal(text->str, rows[i].parts);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_parts_add_up_to_the_grant)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
