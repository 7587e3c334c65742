#include "analyze/advise/name_filter.h"

#include <glib.h>

static bool holds(const char *name, const char *wanted, bool hides_digits)
{
    g_autoptr(GString) pattern = g_string_new("*");
    for (const char *at = wanted; *at != '\0'; at++) {
        if (!hides_digits || !g_ascii_isdigit(*at)) {
            g_string_append_c(pattern, *at == ':' ? '_' : g_ascii_tolower(*at));
        } else if (!g_ascii_isdigit(at[1])) {
            g_string_append_c(pattern, '#');
        }
    }
    g_string_append_c(pattern, '*');
    g_autofree char *valid_pattern = g_utf8_make_valid(pattern->str, -1);
    return g_pattern_match_simple(valid_pattern, name);
}

bool name_is_wanted(const char *wanted, const char *name)
{
    if (wanted == NULL || name == NULL) {
        return wanted == NULL;
    }
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    g_autofree char *plain = g_strdelimit(g_ascii_strdown(valid, -1), ":", '_');
    return holds(plain, wanted, false) || holds(plain, wanted, true);
}
