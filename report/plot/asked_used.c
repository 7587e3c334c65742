#include "report/plot/asked_used.h"

#include <math.h>

#define BAR_HEIGHT 34

bool asked_used_is_known(const AskedUsed *figures)
{
    return figures->asked > 0 && (isfinite(figures->typical) || isfinite(figures->highest));
}

static Label amount_label(Quantity quantity, double amount)
{
    if (quantity != QUANTITY_CORES) {
        return quantity == QUANTITY_MEMORY ? human_bytes(amount) : human_duration(amount);
    }
    Label label = human_number(amount);
    g_strlcat(label.text, g_str_equal(label.text, "1") ? " core" : " cores", sizeof label.text);
    return label;
}

json_t *asked_used_bars(const AskedUsed *figures)
{
    const struct {
        const char *label;
        const char *role;
        double amount;
    } bars[] = {
        {"Asked for", "asked", figures->asked},
        {"Typical use", "used", figures->typical},
        {"Highest use", "used", figures->highest},
        {"Advised", "advised", figures->advised},
    };
    double longest =
        fmax(fmax(figures->asked, figures->advised), fmax(figures->typical, figures->highest));
    json_t *list = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(bars); i++) {
        if (isfinite(bars[i].amount)) {
            Label amount = amount_label(figures->quantity, bars[i].amount);
            json_array_append_new(list, json_pack("{ss ss ss sf}", "label", bars[i].label, "role",
                                                  bars[i].role, "amount", amount.text, "length",
                                                  longest > 0 ? bars[i].amount / longest : 0.0));
        }
    }
    return list;
}

bool asked_used_plot(Plots *plots, const AskedUsed *figures, unsigned *number, GError **error)
{
    json_t *bars = asked_used_bars(figures);
    int count = (int)json_array_size(bars);
    json_auto_t *values = json_pack("{so si}", "bars", bars, "count", count);
    return plots_add(plots, "plot/bars.gp", values, count * BAR_HEIGHT, number, error);
}
