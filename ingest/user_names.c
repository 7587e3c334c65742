#include "ingest/user_names.h"

#include <pwd.h>

GHashTable *user_names_new(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

const char *user_name(GHashTable *names, int64_t uid)
{
    if (!is_known(uid)) {
        return NULL;
    }
    char *name = g_hash_table_lookup(names, GUINT_TO_POINTER(uid));
    if (name == NULL) {
        char buffer[16384];
        struct passwd entry;
        struct passwd *found = NULL;
        getpwuid_r((uid_t)uid, &entry, buffer, sizeof buffer, &found);
        name = found != NULL ? g_strdup(found->pw_name) : g_strdup_printf("%u", (unsigned)uid);
        g_hash_table_insert(names, GUINT_TO_POINTER(uid), name);
    }
    return name;
}
