/* Time zones and the calendar. Times are Unix seconds. */
#pragma once

#include "core/error.h"
#include "core/units.h"

#define LATEST_TIME INT64_C(250000000000) /* in the year 9892: room for calendar arithmetic */

/* What g_date_get_julian gives for 1970-01-01. */
#define JULIAN_DAY_OF_1970 719163

static inline int64_t time_now(void)
{
    return g_get_real_time() / G_USEC_PER_SEC;
}

/* Takes a name ("America/Chicago"), an offset ("+02:00"), a POSIX TZ rule, or NULL for this
 * machine's zone. Free with g_time_zone_unref. */
GTimeZone *zone_new(const char *name, GError **error);

/* `time` in a strftime layout; "?" if it is before 1970 or absurdly late. */
Label zone_format(GTimeZone *zone, int64_t time, const char *layout);

/* The midnight that begins the day `days` after the one that holds `time`. */
int64_t zone_day_start(GTimeZone *zone, int64_t time, int days);

/* Likewise for the first day of a month. */
int64_t zone_month_start(GTimeZone *zone, int64_t time, int months);
