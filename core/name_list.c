#include "core/name_list.h"

#include "core/text.h"

#include <fnmatch.h>

#define LIST_SEPARATORS ", \t"

/* Most patterns fail at their first letter, which spares fnmatch a copy. */
static bool matches(Text pattern, const char *name)
{
    if (pattern.length > 0 && g_ascii_isalnum(pattern.data[0])
        && g_ascii_tolower(pattern.data[0]) != g_ascii_tolower(name[0])) {
        return false;
    }
    g_autofree char *copy = g_strndup(pattern.data, pattern.length);
    return fnmatch(copy, name, FNM_CASEFOLD) == 0;
}

bool name_is_listed(const char *list, const char *name)
{
    bool is_listed = false;
    for (const char *item = name != NULL ? list : NULL; item != NULL && *item != '\0';) {
        size_t length = strcspn(item, LIST_SEPARATORS);
        bool excludes = *item == '!';
        if (length > 0 && matches((Text){item + excludes, length - excludes}, name)) {
            if (excludes) {
                return false;
            }
            is_listed = true;
        }
        item += length + strspn(item + length, LIST_SEPARATORS);
    }
    return is_listed;
}
