/* The monthly tallies behind a period's advice. A month comes from the store if it was kept there
 * and no load or prune has touched it since; else from its runs, and is kept if that is allowed. */
#pragma once

#include "analyze/sizing/scan.h"

#define HISTORY_MONTHS 6

typedef struct History History;

/* `month` tells months apart; `is_recent` is set if it overlaps the period. */
typedef void (*TallyVisit)(void *state, const Tally *tally, guint month, bool is_recent);

/* Of the cluster and user of `filters`, whose strings must outlive the result. */
History *history_new(Store *store, const Config *config, const Selection *filters, GError **error);

void history_free(History *history);

/* Whether the store has valid tallies of the month around `time`. */
bool history_has_month(History *history, int64_t time, bool *is_kept, GError **error);

/* Covers the period, and the HISTORY_MONTHS calendar months up to its end. */
bool history_cover(History *history, Period period, GError **error);

/* Visits one owner's tallies, the latest month first. */
bool history_visit(History *history, const char *owner, TallyVisit visit, void *state,
                   GError **error);
