#include "core/text.h"
#include "report/plot/plots.h"
#include "tests/support/unit.h"

static bool holds(GBytes *image, const char *part)
{
    gsize length = 0;
    const char *data = g_bytes_get_data(image, &length);
    return text_contains((Text){data, length}, part);
}

static json_t *add_bar(Plots *plots, const char *amount)
{
    json_auto_t *values = json_pack("{s[{ss ss ss sf}] si}", "bars", "label", "Asked for", "role",
                                    "asked", "amount", amount, "length", 1.0, "count", 1);
    json_t *plot = plots_add(plots, "plot/bars.gp", values, 40, NULL);
    assert_non_null(plot);
    return plot;
}

TEST(each_image_shows_its_own_figures)
{
    g_autoptr(Templates) templates = templates_new(NULL, NULL, NULL);
    g_autoptr(Plots) plots = plots_new(templates, PLOT_SVG);
    json_auto_t *added = json_array();
    for (unsigned i = 0; i < 120; i++) {
        g_autofree char *amount = g_strdup_printf("%u GiB", i);
        json_array_append_new(added, add_bar(plots, amount));
    }
    assert_null(plots_image(plots, json_array_get(added, 0)));
    assert_true(plots_draw_within(plots, MINUTE_S, NULL));
    for (unsigned i = 0; i < 120; i++) {
        g_autofree char *amount = g_strdup_printf(">%u GiB<", i);
        assert_true(holds(plots_image(plots, json_array_get(added, i)), amount));
        assert_true(holds(plots_image(plots, json_array_get(added, i)), "</svg>"));
    }
    assert_null(plots_image(plots, json_null()));
}

TEST(mail_gets_png)
{
    g_autoptr(Templates) templates = templates_new(NULL, NULL, NULL);
    g_autoptr(Plots) plots = plots_new(templates, PLOT_PNG);
    json_auto_t *plot = add_bar(plots, "1 core");
    assert_true(plots_draw_within(plots, MINUTE_S, NULL));
    assert_true(holds(plots_image(plots, plot), "\x89PNG\r\n"));
    assert_true(holds(plots_image(plots, plot), "IEND"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_image_shows_its_own_figures),
        cmocka_unit_test(mail_gets_png),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
