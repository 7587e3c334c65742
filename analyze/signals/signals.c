#include "analyze/signals/signals.h"

#include "analyze/signals/functions.h"
#include "analyze/signals/nfs_load.h"

static bool fill_load_tables(Store *store, const Selection *selection, GError **error)
{
    return store_run(store, "signals/create", error) && nfs_load_fill(store, selection, error)
           && store_run(store, "signals/add_server_reports", error)
           && store_run(store, "signals_coverage/create", error);
}

bool signals_prepare(Store *store, const Selection *selection, GError **error)
{
    return signals_add_functions(store, error) && store_run(store, "signals/begin", error)
           && store_finish(store,
                           fill_load_tables(store, selection, error)
                               && store_run(store, "storage/create", error),
                           error);
}

bool signals_publish_load(Store *store, const Config *config G_GNUC_UNUSED,
                          const Selection *selection, GError **error)
{
    return store_run(store, "signals/stand_in_for_summaries", error)
           && store_run(store, "signals/begin", error)
           && store_finish(store, fill_load_tables(store, selection, error), error);
}
