/* The times in a dump: Unix seconds, or the local time of whoever ran sacct. */
#pragma once

#include "core/text.h"
#include "core/zone.h"

typedef enum {
    DATE_VALID,
    DATE_INVALID,
    DATE_RELATIVE,      /* "17:06:13", "Ystday 17:06" */
    DATE_ORDER_UNCLEAR, /* "01/02/2026" */
    DATE_NO_SECONDS,
} DateVerdict;

/* The two are the same except in the hour that is repeated when the clocks go back. */
typedef struct {
    int64_t earlier;
    int64_t later;
} Moment;

#define ISO_LENGTH 19
#define DATE_CACHE_DAYS 128

typedef struct {
    int date; /* as YYYYMMDD */
    int64_t midnight;
    int64_t change_time; /* when the offset changes, if it does within a day of this one */
    int32_t offset_before_s;
    int32_t offset_after_s;
} CachedDay;

/* Zero it, and set `zone`. */
typedef struct {
    GTimeZone *zone;
    bool day_first; /* learnt from a date such as 25/12/2026 */
    bool month_first;
    bool saw_local_time; /* one with no offset; the caller may clear it */
    CachedDay days[DATE_CACHE_DAYS];
    struct {
        char text[ISO_LENGTH];
        Moment moment;
    } recent[2];
} DateReader;

/* Reads Unix seconds, ISO 8601 with or without an offset, and other layouts that give year, month,
 * day and time to the second. "Unknown", "None" and an empty text give UNKNOWN. */
DateVerdict date_read(DateReader *reader, Text text, Moment *moment);

/* For a verdict other than DATE_VALID: what is wrong with such a value, and the cure. */
const char *date_problem(DateVerdict verdict);
