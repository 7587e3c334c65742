#include "report/plot/finding_plot.h"

#include "core/values.h"

#define BAR_HEIGHT 32

Statement *finding_plot_statement(Store *store, GError **error)
{
    return statement_new(store, "plots/finding_bars", error);
}

bool finding_plot_add(Plots *plots, Statement *statement, json_t *finding, GError **error)
{
    statement_bind_text(statement, ":rule", text_of(values_string(finding, "rule")));
    statement_bind_text(statement, ":workload", text_of(values_string(finding, "workload")));
    statement_bind_text(statement, ":group_name", text_of(values_string(finding, "group_name")));
    json_t *bars = values_of_rows(statement, error);
    if (bars == NULL) {
        return false;
    }
    json_object_set_new(finding, "bars", bars);
    int count = (int)json_array_size(bars);
    if (count == 0) {
        json_object_set_new(finding, "plot", json_null());
        return true;
    }
    json_auto_t *values = json_pack("{sO si}", "bars", bars, "count", count);
    json_t *plot = plots_add(plots, "plot/bars.gp", values, count * BAR_HEIGHT, error);
    return plot != NULL && json_object_set_new(finding, "plot", plot) == 0;
}
