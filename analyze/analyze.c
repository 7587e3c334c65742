#include "analyze/analyze.h"

bool analyze_period(Store *store, const Config *config G_GNUC_UNUSED,
                    const Selection *selection G_GNUC_UNUSED, GError **error)
{
    return store_run(store, "analysis/create", error);
}
