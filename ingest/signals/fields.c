#include "ingest/signals/fields.h"

#include "core/hostlist.h"

#include <pwd.h>

bool field_count(Text text, int64_t *count)
{
    return text.length > 0 && g_ascii_isdigit(text.data[0]) && text_to_integer(text, count)
           && *count < INT64_C(1) << 56;
}

bool is_plausible_time(int64_t time)
{
    return time >= INT64_C(631152000) && time < INT64_C(7258118400);
}

char *field_host(Text host)
{
    Text name = host_short_name(host);
    return name.length > 0 ? g_ascii_strdown(name.data, (gssize)name.length) : g_strdup("");
}

GHashTable *user_names_new(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

const char *user_name(GHashTable *names, uint32_t uid)
{
    char *name = g_hash_table_lookup(names, GUINT_TO_POINTER(uid));
    if (name == NULL) {
        char buffer[16384];
        struct passwd entry;
        struct passwd *found = NULL;
        getpwuid_r(uid, &entry, buffer, sizeof buffer, &found);
        name = found != NULL ? g_strdup(found->pw_name) : g_strdup_printf("%u", uid);
        g_hash_table_insert(names, GUINT_TO_POINTER(uid), name);
    }
    return name;
}
