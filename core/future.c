#include "core/future.h"

#include "core/statement.h"
#include "core/zone.h"

static bool find_later(Store *store, int64_t horizon, bool *is_found, GError **error)
{
    g_autoptr(Statement) any = statement_new(store, "future/any", error);
    if (any == NULL) {
        return false;
    }
    statement_bind_integer(any, ":horizon", horizon);
    Step step = statement_step(any, error);
    *is_found = step == STEP_ROW;
    return step != STEP_FAILED;
}

bool future_facts_reject(Store *store, GError **error)
{
    int64_t now = time_now();
    bool is_found = false;
    if (!find_later(store, now + FUTURE_SLACK_S, &is_found, error)) {
        return false;
    }
    if (!is_found) {
        return true;
    }
    /* The present is no earlier than the last load, so that a clock that has been set back takes
     * no sound record away. */
    int64_t load_time = UNKNOWN;
    if (!store_read_integer(store, "future/last_load_time", &load_time, error)) {
        return false;
    }
    int64_t horizon = MAX(now, load_time) + FUTURE_SLACK_S;
    if (!find_later(store, horizon, &is_found, error)) {
        return false;
    }
    return !is_found
           || (store_begin(store, error)
               && store_finish(store,
                               store_run_with(store, "future/reject", ":horizon", horizon, error)
                                   && store_run(store, "signals_prune/orphans", error),
                               error));
}
