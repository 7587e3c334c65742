#include "core/bill.h"

bool bill_publish(Store *store, const Config *config G_GNUC_UNUSED,
                  const Selection *selection G_GNUC_UNUSED, GError **error)
{
    return store_run(store, "bill/create", error) && store_run(store, "bill/whole_period", error);
}

bool bill_publish_months(Store *store, const Config *config G_GNUC_UNUSED,
                         const Selection *selection G_GNUC_UNUSED, GError **error)
{
    return store_run(store, "bill/create", error) && store_run(store, "bill/months", error);
}
