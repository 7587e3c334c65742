#include "report/mail/addresses.h"

#include "core/text.h"

#define GROUP_PREFIX "group:"
#define SEPARATORS " \t,;:=\""
#define MAP_SYNTAX "a line is USER ADDRESS or " GROUP_PREFIX "GROUP ADDRESS"
/* A heading of two columns, such as "User name,E-mail". With more, it is not plain whose address is
 * meant. */
#define MAP_HEADING "^[a-z_ \"]+[,;\t ]+[a-z_ \"-]*(mail|address)(es)?[\",;\\s]*$"

struct Addresses {
    const char *domain; /* NULL if only the map gives addresses */
    GHashTable *map;
    char *admins;
    GStrv opted_out;
};

bool address_is_safe(const char *address)
{
    return strlen(address) <= 254
           && g_regex_match_simple("^[A-Za-z0-9_][A-Za-z0-9_+'-]*(\\.[A-Za-z0-9_+'-]+)*"
                                   "(@[A-Za-z0-9][A-Za-z0-9-]*(\\.[A-Za-z0-9-]+)*)?\\z",
                                   address, G_REGEX_RAW, 0);
}

/* A bare name is at the site's domain, if there is one. */
static char *qualify(const Addresses *addresses, const char *name)
{
    return strchr(name, '@') == NULL && addresses->domain != NULL
               ? g_strconcat(name, "@", addresses->domain, NULL)
               : g_strdup(name);
}

static bool matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

/* The addresses in what follows a line's name, joined by commas. */
static char *parse_addresses(Text rest, GError **error)
{
    g_autoptr(GRegex) display_name = g_regex_new(
        "(?:\"[^\"@<]*\"\\s*|(?<=[\\s,;:=\"])[^\"@<,;]*)<([^>]*)>", G_REGEX_RAW, 0, NULL);
    g_autofree char *written = text_copy(rest);
    g_autofree char *bare = g_regex_replace(display_name, written, -1, 0, " \\1 ", 0, NULL);
    g_autoptr(GString) to = g_string_new(NULL);
    rest = text_of(g_strdelimit(bare, SEPARATORS, ' '));
    for (Text word = text_word(&rest); word.length > 0; word = text_word(&rest)) {
        g_autofree char *address = text_copy(word);
        if (strchr(address, '@') == NULL || !address_is_safe(address)) {
            failure(error, "\"%s\" is not a mail address; " MAP_SYNTAX, address);
            return NULL;
        }
        g_string_append_printf(to, ",%s", address);
    }
    if (to->len == 0) {
        failure(error, "there is no address; " MAP_SYNTAX);
        return NULL;
    }
    return g_strdup(to->str + 1);
}

/* Takes "NAME ADDRESS...", also as a spreadsheet or an aliases file would have it. */
static bool add_map_line(Addresses *addresses, const char *line, GError **error)
{
    line += strspn(line, SEPARATORS);
    size_t prefix_length = g_str_has_prefix(line, GROUP_PREFIX) ? strlen(GROUP_PREFIX) : 0;
    Text name = {line, prefix_length + strcspn(line + prefix_length, SEPARATORS)};
    bool is_heading = g_hash_table_size(addresses->map) == 0 && matches(MAP_HEADING, line);
    if (name.length == 0 || is_heading) {
        return true;
    }
    g_autofree char *to = parse_addresses(text_of(line + name.length), error);
    if (to == NULL) {
        return false;
    }
    g_autofree char *key = text_copy(name);
    const char *earlier = g_hash_table_lookup(addresses->map, key);
    if (earlier != NULL && strcmp(earlier, to) != 0) {
        return failure(error, "%s already has the address %s", key, earlier);
    }
    g_hash_table_insert(addresses->map, g_steal_pointer(&key), g_steal_pointer(&to));
    return true;
}

static bool load_map(Addresses *addresses, const char *path, GError **error)
{
    g_autofree char *content = NULL;
    size_t length = 0;
    if (!g_file_get_contents(path, &content, &length, error)) {
        return false;
    }
    if (strlen(content) != length) {
        return failure(error, "%s is not plain text; save it as UTF-8", path);
    }
    const char *text =
        content + (g_str_has_prefix(content, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0);
    g_auto(GStrv) lines = g_regex_split_simple("\\r\\n?|\\n", text, G_REGEX_RAW, 0);
    for (int i = 0; lines[i] != NULL; i++) {
        lines[i][strcspn(lines[i], "#")] = '\0';
        if (!add_map_line(addresses, lines[i], error)) {
            g_prefix_error(error, "%s:%d: ", path, i + 1);
            return false;
        }
    }
    return true;
}

static bool load_admins(Addresses *addresses, const Config *config, GError **error)
{
    g_auto(GStrv) admins = config_list(config, "mail", "admins");
    for (char **admin = admins; *admin != NULL; admin++) {
        if (!address_is_safe(*admin)) {
            return failure(error, "\"%s\" is not a plain address such as ops@example.org", *admin);
        }
        g_autofree char *written = *admin;
        *admin = qualify(addresses, written);
    }
    addresses->admins = admins[0] != NULL ? g_strjoinv(",", admins) : NULL;
    return true;
}

static bool check_domain(const char *domain, GError **error)
{
    g_autofree char *sample = g_strconcat("user@", domain, NULL);
    return address_is_safe(sample)
           || failure(error, "\"%s\" is not a domain such as example.org", domain);
}

Addresses *addresses_load(const Config *config, GError **error)
{
    g_autoptr(Addresses) addresses = g_new0(Addresses, 1);
    const char *map = config_text(config, "mail", "address_map");
    const char *domain = config_text(config, "mail", "domain");
    addresses->domain = domain != NULL && domain[0] == '@' ? domain + 1 : domain;
    addresses->map = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    addresses->opted_out = config_list(config, "mail", "opt_out");
    const char *wrong_key = NULL;
    if (addresses->domain != NULL && !check_domain(addresses->domain, error)) {
        wrong_key = "domain";
    } else if (map != NULL && !load_map(addresses, map, error)) {
        wrong_key = "address_map";
    } else if (!load_admins(addresses, config, error)) {
        wrong_key = "admins";
    }
    if (wrong_key != NULL) {
        config_blame(config, "mail", wrong_key, error);
        return NULL;
    }
    if (addresses->domain == NULL && map == NULL) {
        addresses->domain = UNCONFIGURED_DOMAIN;
    }
    return g_steal_pointer(&addresses);
}

void addresses_free(Addresses *addresses)
{
    g_hash_table_unref(addresses->map);
    g_free(addresses->admins);
    g_strfreev(addresses->opted_out);
    g_free(addresses);
}

/* Empty for a user whose name would pass for a group's. */
static char *key_of(const Letter *letter)
{
    if (letter->kind == LETTER_GROUP) {
        return g_strconcat(GROUP_PREFIX, letter->name, NULL);
    }
    return g_strdup(g_str_has_prefix(letter->name, GROUP_PREFIX) ? "" : letter->name);
}

char *addresses_find(const Addresses *addresses, const Letter *letter)
{
    if (letter->kind == LETTER_ADMINS) {
        return g_strdup(addresses->admins);
    }
    g_autofree char *key = key_of(letter);
    const char *mapped = g_hash_table_lookup(addresses->map, key);
    if (mapped != NULL || letter->kind == LETTER_GROUP || addresses->domain == NULL) {
        return g_strdup(mapped);
    }
    /* Never through `qualify`: a name with an @ of its own must not choose the domain. */
    g_autofree char *address = g_strconcat(letter->name, "@", addresses->domain, NULL);
    return address_is_safe(address) ? g_steal_pointer(&address) : NULL;
}

bool addresses_opted_out(const Addresses *addresses, const Letter *letter)
{
    g_autofree char *key = key_of(letter);
    for (char **entry = addresses->opted_out; *entry != NULL; entry++) {
        if (strcmp(*entry, key) == 0) {
            return true;
        }
        for (Text to = text_of(letter->to); to.length > 0;) {
            if (text_is_caseless(text_cut(&to, ','), *entry)) {
                return true;
            }
        }
    }
    return false;
}
