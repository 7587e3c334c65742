#include "core/text.h"
#include "report/plot/asked_used.h"
#include "tests/support/unit.h"

#include <math.h>

static bool holds(GBytes *image, const char *part)
{
    gsize length = 0;
    const char *data = g_bytes_get_data(image, &length);
    return text_contains((Text){data, length}, part);
}

/* Draws `count` plots whose requests are 1, 2, 3... GiB. */
static Plots *draw(Templates *templates, PlotFormat format, unsigned count)
{
    Plots *plots = plots_new(templates, format);
    for (unsigned i = 0; i < count; i++) {
        AskedUsed figures = {QUANTITY_MEMORY, (i + 1.0) * GIB, 200.0 * MIB, 300.0 * MIB, NAN};
        unsigned number = 0;
        assert_true(asked_used_plot(plots, &figures, &number, NULL));
        assert_int_equal(number, i);
    }
    assert_true(plots_draw(plots, NULL));
    return plots;
}

TEST(each_image_shows_its_own_figures)
{
    g_autoptr(Templates) templates = templates_new(NULL, NULL, NULL);
    g_autoptr(Plots) plots = draw(templates, PLOT_SVG, 120);
    for (unsigned i = 0; i < 120; i++) {
        g_autofree char *asked = g_strdup_printf(">%u GiB<", i + 1);
        assert_true(holds(plots_image(plots, i), asked));
        assert_true(holds(plots_image(plots, i), "</svg>"));
        assert_false(holds(plots_image(plots, i), "Advised"));
    }
    assert_null(plots_image(plots, 120));
}

TEST(mail_gets_png)
{
    g_autoptr(Templates) templates = templates_new(NULL, NULL, NULL);
    g_autoptr(Plots) plots = draw(templates, PLOT_PNG, 2);
    assert_true(holds(plots_image(plots, 1), "\x89PNG\r\n"));
    assert_true(holds(plots_image(plots, 1), "IEND"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_image_shows_its_own_figures),
        cmocka_unit_test(mail_gets_png),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
