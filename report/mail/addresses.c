#include "report/mail/addresses.h"

#include "core/text.h"

#define GROUP_PREFIX "group:"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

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

static bool check_address(const char *address, GError **error)
{
    return address_is_safe(address) || failure(error, "\"%s\" is not a mail address", address);
}

/* A bare name is at the site's domain, if there is one. */
static char *qualify(const Addresses *addresses, const char *name)
{
    return strchr(name, '@') == NULL && addresses->domain != NULL
               ? g_strconcat(name, "@", addresses->domain, NULL)
               : g_strdup(name);
}

/* Takes "NAME ADDRESS...", also as a spreadsheet or an aliases file would have it. */
static bool add_map_line(Addresses *addresses, Text line, GError **error)
{
    g_autofree char *copy = text_copy(text_cut(&line, '#'));
    Text rest = text_of(g_strdelimit(copy, ",;=\"", ' '));
    Text name = text_word(&rest);
    if (name.length == 0) {
        return true;
    }
    g_autofree char *key = text_copy(text_head(name, name.length - (text_ends(name, ":") ? 1 : 0)));
    g_autoptr(GString) to = g_string_new(NULL);
    for (Text word = text_word(&rest); word.length > 0; word = text_word(&rest)) {
        g_autofree char *address = text_copy(word);
        if (strchr(address, '@') == NULL) {
            return failure(error, "\"%s\" is not a mail address: it has no @", address);
        }
        if (!check_address(address, error)) {
            return false;
        }
        g_string_append_printf(to, "%s%s", to->len > 0 ? "," : "", address);
    }
    if (to->len == 0) {
        return failure(error, "expected USER ADDRESS or " GROUP_PREFIX "GROUP ADDRESS");
    }
    const char *earlier = g_hash_table_lookup(addresses->map, key);
    if (earlier != NULL && strcmp(earlier, to->str) != 0) {
        return failure(error, "%s already has the address %s", key, earlier);
    }
    g_hash_table_insert(addresses->map, g_steal_pointer(&key), g_strdup(to->str));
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
        return failure(error, "%s is not plain text; if it is UTF-16, save it as UTF-8", path);
    }
    Text rest = text_of(content);
    rest = text_after(rest, text_starts(rest, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0);
    for (int line = 1; rest.length > 0; line++) {
        if (!add_map_line(addresses, text_cut(&rest, '\n'), error)) {
            g_prefix_error(error, "%s:%d: ", path, line);
            return false;
        }
    }
    return true;
}

static bool load_admins(Addresses *addresses, const Config *config, GError **error)
{
    g_auto(GStrv) admins = config_list(config, "mail", "admins");
    for (char **admin = admins; *admin != NULL; admin++) {
        if (!check_address(*admin, error)) {
            return false;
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
    addresses->domain = config_text(config, "mail", "domain");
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
    return g_strv_contains((const char *const *)addresses->opted_out, key);
}
