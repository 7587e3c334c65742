/* A span of time: `start` is in it and `end` is not. */
#pragma once

#include "core/zone.h"

typedef struct {
    int64_t start;
    int64_t end;
} Period;

/* Holds undated jobs too. */
#define PERIOD_ALL ((Period){0, INT64_MAX})

static inline bool period_is_all(Period period)
{
    return period.end == INT64_MAX;
}

static inline bool period_is_month(Period period, GTimeZone *zone)
{
    return !period_is_all(period) && period.start == zone_month_start(zone, period.start, 0)
           && period.end == zone_month_start(zone, period.start, 1);
}

/* Parses "2026-11", "2026-11-03", "2026-11-03T14:05", a range of them such as
 * "2026-11-01..2026-11-15" (both days included) or "2026-11-03T14:00..14:10" (up to that moment),
 * "7d", "12h", "today", "yesterday", "this-month", "last-month" or "all". Fails as wrong usage. */
bool period_parse(const char *text, GTimeZone *zone, int64_t now, Period *period, GError **error);

/* The shortest text that `period_parse` reads back as `period`, to the minute. */
Label period_label(Period period, GTimeZone *zone);
