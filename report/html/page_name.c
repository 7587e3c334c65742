#include "report/html/page_name.h"

#include "core/text.h"

#define LONGEST_BYTES 120

/* The length of the character at `at` if it may stay, else 0. */
static size_t ordinary_length(const char *at, bool is_first)
{
    gunichar c = g_utf8_get_char_validated(at, -1);
    bool stays = (g_unichar_validate(c) && g_unichar_isalnum(c)) || strchr("_-@", *at) != NULL
                 || (*at == '.' && !is_first);
    return stays ? (size_t)(g_utf8_next_char(at) - at) : 0;
}

char *page_name(const char *name)
{
    GString *encoded = g_string_new(*name == '\0' ? "~" : "");
    const char *at = name;
    while (*at != '\0' && encoded->len < LONGEST_BYTES) {
        size_t length = ordinary_length(at, at == name);
        if (length > 0) {
            g_string_append_len(encoded, at, (gssize)length);
        } else {
            g_string_append_printf(encoded, "~%02x", (unsigned char)*at);
        }
        at += MAX(length, 1);
    }
    if (*at != '\0') {
        g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, name, -1);
        g_string_append_printf(encoded, "~~%s", hash);
    }
    return g_string_free(encoded, FALSE);
}

char *page_home(PageKind kind, const char *owner)
{
    if (kind == PAGE_CLUSTER) {
        return g_strdup("");
    }
    g_autofree char *name = page_name(owner);
    return g_strdup_printf("%ss/%s/", page_kind_name(kind), name);
}
