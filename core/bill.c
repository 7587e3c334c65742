#include "core/bill.h"

#include "core/totals.h"

bool bill_publish(Store *store, const Config *config, const Selection *selection, GError **error)
{
    return totals_publish(store, config, selection, error) && store_run(store, "bill/create", error)
           && store_run(store, "bill/whole_period", error);
}

bool bill_publish_months(Store *store, const Config *config, const Selection *selection,
                         GError **error)
{
    return totals_publish(store, config, selection, error) && store_run(store, "bill/create", error)
           && store_run(store, "bill/months", error);
}
