#include "core/values.h"
#include "report/plot/scatter.h"
#include "tests/support/unit.h"

static void add_user(json_t *users, double core_hours, double cpu_pct, bool is_overloaded)
{
    json_array_append_new(users, json_pack("{sf sf si si}", "core_hours", core_hours, "cpu_pct",
                                           cpu_pct, "is_overloaded", is_overloaded, "warnings", 0));
}

static json_t *plot_of(const json_t *users)
{
    g_autoptr(Templates) templates = templates_new(NULL, NULL, NULL);
    g_autoptr(Plots) plots = plots_new(templates, PLOT_SVG);
    return scatter_plot_add(plots, users, NULL);
}

static int point_value(const json_t *plot, size_t index, const char *name)
{
    return (int)values_number(json_array_get(json_object_get(plot, "points"), index), name);
}

TEST(a_point_lies_where_its_figures_say)
{
    static const struct {
        double core_hours, cpu_pct;
        bool is_overloaded;
        int x, y;
    } cases[] = {
        {10, 0, false, 0, 0},
        {100, 52, false, 22, 13},
        {999, 100, false, 43, 25},
        {20, 99, true, 6, 28},
    };
    json_auto_t *users = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        add_user(users, cases[i].core_hours, cases[i].cpu_pct, cases[i].is_overloaded);
    }
    json_auto_t *plot = plot_of(users);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_int_equal(point_value(plot, i, "x"), cases[i].x);
        assert_int_equal(point_value(plot, i, "y"), cases[i].y);
    }
}

TEST(a_crowd_shares_no_cell_stays_in_the_plot_and_is_counted)
{
    json_auto_t *users = json_array();
    add_user(users, 10, 100, true);
    for (int i = 0; i < 100; i++) {
        add_user(users, 10, 100, false);
    }
    json_auto_t *plot = plot_of(users);
    size_t drawn = json_array_size(json_object_get(plot, "points"));
    assert_int_equal(drawn, 13);
    assert_int_equal((int)values_number(plot, "crowded_out"), 88);
    for (size_t i = 1; i < drawn; i++) {
        assert_in_range(point_value(plot, i, "x"), 0, 3);
        assert_in_range(point_value(plot, i, "y"), 23, 25);
        for (size_t j = 0; j < i; j++) {
            assert_true(point_value(plot, i, "x") != point_value(plot, j, "x")
                        || point_value(plot, i, "y") != point_value(plot, j, "y"));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_point_lies_where_its_figures_say),
        cmocka_unit_test(a_crowd_shares_no_cell_stays_in_the_plot_and_is_counted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
