#include "core/setting.h"

#include "core/prices.h"
#include "core/resource.h"
#include "core/zone.h"

typedef struct {
    const Resource *file;
    Text rest;
} Cursor;

static bool next_setting(Cursor *cursor, Text kind, Text *key, Setting *setting)
{
    for (;;) {
        if (cursor->rest.length == 0) {
            cursor->file = resource_next("core/settings/", cursor->file);
            if (cursor->file == NULL) {
                return false;
            }
            cursor->rest = text_of(cursor->file->text);
        }
        Text line = text_cut(&cursor->rest, '\n');
        Text section = text_word(&line);
        if (text_equal(section, kind) || (text_is(kind, "site") && text_is(section, "cluster"))) {
            *key = text_word(&line);
            setting->type = text_word(&line);
            setting->fallback = text_trim(line);
            return true;
        }
    }
}

bool setting_find(Text kind, const char *key, Setting *setting)
{
    Cursor cursor = {0};
    Text candidate;
    while (next_setting(&cursor, kind, &candidate, setting)) {
        if (text_is(candidate, key)) {
            return true;
        }
    }
    return false;
}

char *setting_keys(Text kind)
{
    GString *keys = g_string_new(NULL);
    Cursor cursor = {0};
    Text key;
    Setting setting;
    while (next_setting(&cursor, kind, &key, &setting)) {
        g_string_append_printf(keys, "%s%.*s", keys->len > 0 ? ", " : "", TEXT_ARGS(key));
    }
    return g_string_free(keys, FALSE);
}

static bool is_choice(Text choices, const char *value)
{
    while (choices.length > 0) {
        if (text_is(text_cut(&choices, '|'), value)) {
            return true;
        }
    }
    return false;
}

/* A quote or a semicolon would become part of an item, which would then match nothing. */
static bool check_list(const char *value, GError **error)
{
    return (g_utf8_validate(value, -1, NULL)
            && !g_regex_match_simple("[\"';\\p{Pi}\\p{Pf}]", value, 0, 0))
           || failure(error, "write the list as plain UTF-8 words between commas, with no quotes "
                             "or semicolons");
}

bool setting_check(Text type, const char *value, GError **error)
{
    if (text_is(type, "flag")) {
        bool flag = false;
        return setting_parse_flag(value, &flag) || failure(error, "\"%s\" is not yes or no", value);
    }
    if (text_is(type, "integer")) {
        int64_t integer = 0;
        return (text_to_integer(text_of(value), &integer) && integer >= 0 && integer <= INT32_MAX)
               || failure(error, "\"%s\" is not a whole number from 0 to %d", value, INT32_MAX);
    }
    if (text_is(type, "number")) {
        double number = 0;
        return (text_to_number(text_of(value), &number) && number >= 0)
               || failure(error, "\"%s\" is not a number of 0 or more, such as 1500 or 0.25",
                          value);
    }
    if (text_is(type, "list")) {
        return check_list(value, error);
    }
    if (text_is(type, "prices")) {
        return prices_check(value, error);
    }
    if (text_is(type, "zone")) {
        g_autoptr(GTimeZone) zone = zone_new(value, error);
        return zone != NULL;
    }
    return !text_contains(type, "|") || is_choice(type, value)
           || failure(error, "\"%s\" is not one of %.*s", value, TEXT_ARGS(type));
}

bool setting_parse_flag(const char *value, bool *flag)
{
    g_autofree char *word = g_ascii_strdown(value, -1);
    *flag = is_choice(text_of("yes|true|on|1"), word);
    return *flag || is_choice(text_of("no|false|off|0"), word);
}

GStrv setting_parse_list(const char *value)
{
    GStrv items = g_strsplit_set(value != NULL ? value : "", ", \t", -1);
    size_t kept = 0;
    for (size_t i = 0; items[i] != NULL; i++) {
        if (items[i][0] != '\0') {
            items[kept++] = items[i];
        } else {
            g_free(items[i]);
        }
    }
    items[kept] = NULL;
    return items;
}
