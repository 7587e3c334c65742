#include "core/hostlist.h"

#define LONGEST_HOST_NAME 255

typedef struct {
    bool (*visit)(const char *host, void *state);
    void *state;
    size_t left;
    char name[LONGEST_HOST_NAME + 1];
} HostWalk;

Text host_short_name(Text host)
{
    Text rest = host;
    Text label = text_cut(&rest, '.');
    int64_t octet = 0;
    return text_to_integer(label, &octet) ? host : label;
}

static Text next_item(Text *list)
{
    bool in_brackets = false;
    size_t length = 0;
    for (; length < list->length && (in_brackets || list->data[length] != ','); length++) {
        in_brackets = list->data[length] == '[' || (in_brackets && list->data[length] != ']');
    }
    Text item = text_head(*list, length);
    *list = text_after(*list, length + 1);
    return host_short_name(text_trim(item));
}

static bool expand(HostWalk *walk, size_t length, Text pattern);

/* `range` is "09" or "01-04", and `rest` what follows its brackets. */
static bool expand_range(HostWalk *walk, size_t length, Text range, Text rest)
{
    Text low = text_cut(&range, '-');
    int64_t first = 0;
    int64_t last = 0;
    if (!text_to_integer(low, &first) || !text_to_integer(range.length > 0 ? range : low, &last)
        || last == INT64_MAX) {
        return false;
    }
    for (int64_t number = first; number <= last; number++) {
        size_t room = sizeof walk->name - length;
        size_t digits = (size_t)g_snprintf(walk->name + length, room, "%0*" G_GINT64_FORMAT,
                                           (int)MIN(low.length, room), number);
        if (digits >= room || !expand(walk, length + digits, rest)) {
            return false;
        }
    }
    return first <= last;
}

/* Completes the `length` bytes of the name so far. False ends the walk, as a cut list does. */
static bool expand(HostWalk *walk, size_t length, Text pattern)
{
    Text rest = pattern;
    Text literal = text_cut(&rest, '[');
    if (length + literal.length > LONGEST_HOST_NAME) {
        return false;
    }
    for (size_t i = 0; i < literal.length; i++) {
        walk->name[length++] = g_ascii_tolower(literal.data[i]);
    }
    if (literal.length == pattern.length) {
        walk->name[length] = '\0';
        return length == 0 || (walk->visit(walk->name, walk->state) && --walk->left > 0);
    }
    Text ranges = text_cut(&rest, ']');
    do {
        if (!expand_range(walk, length, text_cut(&ranges, ','), rest)) {
            return false;
        }
    } while (ranges.length > 0);
    return true;
}

void hostlist_each(Text list, bool (*visit)(const char *host, void *state), void *state)
{
    HostWalk walk = {.visit = visit, .state = state, .left = HOSTLIST_LIMIT};
    while (list.length > 0 && expand(&walk, 0, next_item(&list))) {
    }
}

typedef struct {
    Text wanted;
    bool found;
} HostSearch;

static bool search_on(const char *host, void *state)
{
    HostSearch *search = state;
    search->found = text_is_caseless(search->wanted, host);
    return !search->found;
}

bool hostlist_has(Text list, Text host)
{
    HostSearch search = {.wanted = host_short_name(host)};
    hostlist_each(list, search_on, &search);
    return search.found;
}
