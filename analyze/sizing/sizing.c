#include "analyze/sizing/sizing.h"

struct Sizing {
    const Config *config;
    Statement *workload;
};

Sizing *sizing_new(Store *store, const Config *config, const Selection *selection, GError **error)
{
    if (!store_run(store, "sizing/totals", error)) {
        return NULL;
    }
    g_autoptr(Statement) fill = statement_new(store, "sizing/fill", error);
    if (fill == NULL) {
        return NULL;
    }
    selection_bind(selection, fill);
    g_autoptr(Sizing) sizing = g_new0(Sizing, 1);
    sizing->config = config;
    if (!statement_run(fill, error)
        || (sizing->workload = statement_new(store, "sizing/workload", error)) == NULL) {
        return NULL;
    }
    return g_steal_pointer(&sizing);
}

void sizing_free(Sizing *sizing)
{
    sqlite3_finalize(sizing->workload);
    g_free(sizing);
}

static void advise(Statement *row, int column, bool proven, int64_t unit, SizeAdvice *advice)
{
    int64_t asked = statement_integer(row, column);
    int64_t used = known_or(statement_integer(row, column + 1), 0);
    bool killed = statement_integer(row, column + 2) > 0;
    int64_t value = ((killed ? MAX(asked, used) * 2 : used + used / 4) / unit + 1) * unit;
    if (is_known(asked) && (killed || used > asked || (proven && used > 0 && value < asked))) {
        *advice = (SizeAdvice){value > asked ? SIZE_LARGER : SIZE_SMALLER, value,
                               "This leaves a margin over your largest run."};
    }
}

bool sizing_advise(Sizing *sizing, int64_t workload, WorkloadSizes *sizes, GError **error)
{
    *sizes = (WorkloadSizes){.memory.value = UNKNOWN, .time.value = UNKNOWN};
    Statement *row = sizing->workload;
    statement_bind_integer(row, ":workload", workload);
    Step step = statement_step(row, error);
    if (step == STEP_ROW) {
        const char *section = statement_string(row, 0);
        bool proven =
            statement_integer(row, 1) >= config_integer(sizing->config, section, "sizing_min_runs")
            && statement_integer(row, 2) >= config_integer(sizing->config, section, "sizing_min_days");
        advise(row, 3, proven, 10 * MINUTE_S, &sizes->time);
        advise(row, 6, proven, 100 * MIB, &sizes->memory);
        sqlite3_reset(row);
    }
    return step != STEP_FAILED;
}
