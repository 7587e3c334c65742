#include "core/zone.h"

#include <string.h>

/* GLib turns whatever it does not understand into UTC without a word. */
static bool is_zone(const char *name)
{
    if (g_regex_match_simple("^(UTC|Z|[+-]([01]\\d|2[0-3])(:?[0-5]\\d)?|"
                             "[A-Za-z]{3,}[+-]?\\d\\d?(:\\d\\d){0,2}([A-Za-z]{3,}.*)?)$",
                             name, 0, 0)) {
        return true;
    }
    const char *directory = g_getenv("TZDIR");
    g_autofree char *path =
        g_build_filename(directory != NULL ? directory : "/usr/share/zoneinfo", name, NULL);
    g_autofree char *contents = NULL;
    return g_file_get_contents(path, &contents, NULL, NULL) && g_str_has_prefix(contents, "TZif");
}

GTimeZone *zone_new(const char *name, GError **error)
{
    if (name != NULL && !is_zone(name)) {
        usage_failure(error, "unknown time zone \"%s\"; use a name such as America/Chicago or UTC",
                      name);
        return NULL;
    }
    return name != NULL ? g_time_zone_new(name) : g_time_zone_new_local();
}

static GDateTime *local_time(GTimeZone *zone, int64_t time)
{
    g_autoptr(GDateTime) utc = g_date_time_new_from_unix_utc(CLAMP(time, 0, LATEST_TIME));
    return g_date_time_to_timezone(utc, zone);
}

Label zone_format(GTimeZone *zone, int64_t time, const char *layout)
{
    Label label = {"?"};
    if (time >= 0 && time <= LATEST_TIME) {
        g_autoptr(GDateTime) local = local_time(zone, time);
        g_autofree char *text = g_date_time_format(local, layout);
        g_strlcpy(label.text, text, sizeof label.text);
    }
    return label;
}

static GDate date_of(GTimeZone *zone, int64_t time)
{
    g_autoptr(GDateTime) local = local_time(zone, time);
    GDate date;
    g_date_clear(&date, 1);
    g_date_set_dmy(&date, (GDateDay)g_date_time_get_day_of_month(local),
                   (GDateMonth)g_date_time_get_month(local),
                   (GDateYear)g_date_time_get_year(local));
    return date;
}

static int64_t midnight(GTimeZone *zone, const GDate *date)
{
    g_autoptr(GDateTime) local = g_date_time_new(
        zone, g_date_get_year(date), (int)g_date_get_month(date), g_date_get_day(date), 0, 0, 0);
    return g_date_time_to_unix(local);
}

int64_t zone_day_start(GTimeZone *zone, int64_t time, int days)
{
    GDate date = date_of(zone, time);
    g_date_set_julian(&date, (guint32)((int)g_date_get_julian(&date) + days));
    return midnight(zone, &date);
}

int64_t zone_month_start(GTimeZone *zone, int64_t time, int months)
{
    GDate date = date_of(zone, time);
    int month = g_date_get_year(&date) * 12 + (int)g_date_get_month(&date) - 1 + months;
    g_date_set_dmy(&date, 1, (GDateMonth)(month % 12 + 1), (GDateYear)(month / 12));
    return midnight(zone, &date);
}
