/* The weekly tallies behind advice. A week comes from the store if it was kept there and no load or
 * prune has touched it since; else from its runs, and is kept if that is allowed. */
#pragma once

#include "analyze/sizing/tally.h"

/* Six months. */
#define HISTORY_WEEKS 26

typedef struct History History;

typedef struct {
    Period span;
    bool is_recent;         /* it has runs of the period that was asked about */
    PackedTallies *tallies; /* NULL in the result of history_list */
} HistoryWeek;

/* Of the cluster and user of `filters`, whose strings must outlive the result, as must `runs`. */
History *history_new(Store *store, const Config *config, SizedRuns *runs, const Selection *filters,
                     GError **error);

void history_free(History *history);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(History, history_free)

/* Whether it may write to the store. It then holds every cluster and user, whatever its filters. */
bool history_keeps(const History *history);

/* The week that holds `time`, from Monday to Monday; or that many `weeks` later. */
Period history_week(const Config *config, int64_t time, int weeks);

/* Of any user's runs; UNKNOWN if none ended in `span`. */
bool history_newest_end(History *history, Period span, int64_t *end_time, GError **error);

/* The weeks with runs, of the period and of the HISTORY_WEEKS up to its end, the latest first. The
 * first is cut short if runs ended in it after the period. An array of HistoryWeek, or NULL. */
GArray *history_list(History *history, Period period, GError **error);

/* The same with their tallies. */
GArray *history_read(History *history, Period period, GError **error);

/* The tallies of one of those spans, borrowed. NULL on failure. */
PackedTallies *history_tallies(History *history, Period span, GError **error);

/* Writes the weeks that were counted since the last call, in the caller's transaction. */
bool history_keep(History *history, GError **error);
bool history_has_unkept(const History *history);

/* Frees the memory of weeks that will not be asked for again. Call history_keep first. */
void history_forget_before(History *history, int64_t time);

/* A text that changes whenever the tallies of any week in `span` would. Free with g_free. */
char *history_basis(History *history, Period span, GError **error);

/* Whether the store has valid tallies of the week. */
bool history_is_kept(History *history, Period week, bool *is_kept, GError **error);
