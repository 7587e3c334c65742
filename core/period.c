#include "core/period.h"

#include "core/text.h"

static int group_or(const GMatchInfo *match, int group, int otherwise)
{
    g_autofree char *text = g_match_info_fetch(match, group);
    int64_t value = otherwise;
    text_to_integer(text_of(text), &value);
    return (int)value;
}

/* A year, month, day or minute. `is_moment` tells that it had a time of day. */
static bool parse_date(const char *text, GTimeZone *zone, Period *period, bool *is_moment)
{
    g_autoptr(GRegex) layout = g_regex_new(
        "^(\\d{4})(?:-(\\d\\d?)(?:-(\\d\\d?)(?:[T ](\\d\\d?):(\\d\\d)(?::(\\d\\d))?)?)?)?$", 0, 0,
        NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_utf8_validate(text, -1, NULL) || !g_regex_match(layout, text, 0, &match)) {
        return false;
    }
    int year = group_or(match, 1, 0);
    int month = group_or(match, 2, 1);
    int day = group_or(match, 3, 1);
    if (year < 1970 || year > 9000
        || !g_date_valid_dmy((GDateDay)day, (GDateMonth)month, (GDateYear)year)) {
        return false;
    }
    g_autoptr(GDateTime) start = g_date_time_new(zone, year, month, day, group_or(match, 4, 0),
                                                 group_or(match, 5, 0), group_or(match, 6, 0));
    if (start == NULL) {
        return false;
    }
    int parts = g_match_info_get_match_count(match) - 1;
    *is_moment = parts > 3;
    period->start = g_date_time_to_unix(start);
    if (*is_moment) {
        period->end = period->start + MINUTE_S;
    } else if (parts == 3) {
        period->end = zone_day_start(zone, period->start, 1);
    } else {
        period->end = zone_month_start(zone, period->start, parts == 2 ? 1 : 12);
    }
    return true;
}

static bool parse_dates(const char *text, GTimeZone *zone, Period *period)
{
    g_auto(GStrv) ends = g_strsplit(text, "..", 2);
    bool is_moment = false;
    if (ends[0] == NULL || !parse_date(g_strstrip(ends[0]), zone, period, &is_moment)) {
        return false;
    }
    if (ends[1] == NULL) {
        return true;
    }
    bool is_time_of_day = is_moment && strchr(ends[1], '-') == NULL;
    g_autofree char *last_text =
        g_strconcat(is_time_of_day ? zone_format(zone, period->start, "%FT").text : "",
                    g_strstrip(ends[1]), NULL);
    Period last;
    if (!parse_date(last_text, zone, &last, &is_moment)) {
        return false;
    }
    period->end = is_moment ? last.start : last.end;
    return true;
}

static bool parse_relative(const char *text, GTimeZone *zone, int64_t now, Period *period)
{
    Text word = text_of(text);
    int64_t count = 0;
    if (text_is_caseless(word, "all")) {
        *period = PERIOD_ALL;
    } else if (text_is_caseless(word, "today") || text_is_caseless(word, "yesterday")) {
        int day = text_is_caseless(word, "today") ? 0 : -1;
        *period = (Period){zone_day_start(zone, now, day), zone_day_start(zone, now, day + 1)};
    } else if (text_is_caseless(word, "this-month") || text_is_caseless(word, "last-month")) {
        int month = text_is_caseless(word, "this-month") ? 0 : -1;
        *period =
            (Period){zone_month_start(zone, now, month), zone_month_start(zone, now, month + 1)};
    } else if ((text_ends(word, "d") || text_ends(word, "h"))
               && text_to_integer(text_head(word, word.length - 1), &count) && count > 0
               && count < 1000000) {
        int64_t length_s = count * (text_ends(word, "d") ? DAY_S : HOUR_S);
        *period = (Period){MAX(now + 1 - length_s, 0), now + 1};
    } else {
        return false;
    }
    return true;
}

bool period_parse(const char *text, GTimeZone *zone, int64_t now, Period *period, GError **error)
{
    if (!parse_relative(text, zone, now, period) && !parse_dates(text, zone, period)) {
        return usage_failure(error,
                             "\"%s\" is not a period; write it like 2026-11, 2026-11-03, "
                             "2026-11-01..2026-11-15, 2026-11-03T14:00..14:10, 7d, yesterday, "
                             "last-month or all",
                             text);
    }
    return period->start < period->end
           || usage_failure(error, "the period \"%s\" does not end after it starts", text);
}

Label period_label(Period period, GTimeZone *zone)
{
    if (period_is_all(period)) {
        return (Label){"all"};
    }
    if (period_is_month(period, zone)) {
        return zone_format(zone, period.start, "%Y-%m");
    }
    bool whole_days = period.start == zone_day_start(zone, period.start, 0)
                      && period.end == zone_day_start(zone, period.end, 0);
    Label label = zone_format(zone, period.start, whole_days ? "%F" : "%FT%H:%M");
    if (!whole_days || period.end != zone_day_start(zone, period.start, 1)) {
        Label last = whole_days ? zone_format(zone, period.end - 1, "..%F")
                                : zone_format(zone, period.end, "..%FT%H:%M");
        g_strlcat(label.text, last.text, sizeof label.text);
    }
    return label;
}
