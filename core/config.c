#include "core/config.h"

#include "core/setting.h"

#include <math.h>

struct Config {
    char *origin;
    GKeyFile *file;
    GTimeZone *zone;
    GPtrArray *doubtful_lines;
};

/* Text that is pasted from a web page or a mail brings spaces that only look like spaces, and marks
 * that cannot be seen, such as a byte order mark. In a name they would void an exemption. */
static char *tidy_characters(const char *text)
{
    GString *tidy = g_string_new(NULL);
    while (*text != '\0') {
        gunichar character = g_utf8_get_char_validated(text, -1);
        bool is_valid = g_unichar_validate(character);
        gssize length = is_valid ? g_utf8_next_char(text) - text : 1;
        GUnicodeType type = is_valid ? g_unichar_type(character) : G_UNICODE_UNASSIGNED;
        if (type == G_UNICODE_SPACE_SEPARATOR) {
            g_string_append_c(tidy, ' ');
        } else if (type != G_UNICODE_FORMAT) {
            g_string_append_len(tidy, text, length);
        }
        text += length;
    }
    return g_string_free(tidy, FALSE);
}

/* The first # or ; that stands between spaces and outside quotes, or NULL. Outside a shell's
 * words, only a quote that starts the value is one: "O'Brien" has none. */
static const char *find_comment(const char *line, bool is_shell)
{
    const char *equals = strchr(line, '=');
    const char *first = equals != NULL ? equals + 1 + strspn(equals + 1, " \t") : NULL;
    for (const char *at = line; *at != '\0'; at++) {
        if (is_shell && at[0] == '\\' && at[1] != '\0') {
            at++;
        } else if ((*at == '"' || *at == '\'') && (is_shell || at == first)) {
            const char *end = at + 1;
            for (; *end != '\0' && *end != *at; end++) {
                end += is_shell && *at == '"' && end[0] == '\\' && end[1] != '\0';
            }
            at = *end != '\0' ? end : at;
        } else if ((*at == '#' || *at == ';') && at > line && g_ascii_isspace(at[-1])
                   && g_ascii_isspace(at[1])) {
            return at;
        }
    }
    return NULL;
}

const GPtrArray *config_doubtful_lines(const Config *config)
{
    return config->doubtful_lines;
}

/* Takes its comment off a trimmed line. */
static void cut_comment(Config *config, char *line)
{
    Text value = text_of(line);
    Text key = text_trim(text_cut(&value, '='));
    bool is_shell = text_is(key, "command") || text_is(key, "files");
    const char *mark = line[0] == '#' || line[0] == ';' ? line : find_comment(line, is_shell);
    if (mark == NULL) {
        return;
    }
    if (is_shell && *mark == ';') {
        g_ptr_array_add(config->doubtful_lines, g_strdup(line));
    }
    line[mark - line] = '\0';
    g_strchomp(line);
}

/* GKeyFile knows neither comments that start with a semicolon or follow a
 * value, nor loosely spaced section names. */
static char *tidy_lines(Config *config, const char *text)
{
    g_autofree char *plain = tidy_characters(text);
    Text rest = text_of(plain);
    GString *tidy = g_string_new(NULL);
    while (rest.length > 0) {
        g_autofree char *line = text_copy(text_trim(text_cut(&rest, '\n')));
        cut_comment(config, line);
        if (line[0] == '[' && g_str_has_suffix(line, "]")) {
            line[strlen(line) - 1] = '\0';
            g_auto(GStrv) words = setting_parse_list(line + 1);
            g_autofree char *name = g_strjoinv(" ", words);
            g_string_append_printf(tidy, "[%s]\n", name);
        } else {
            g_string_append_printf(tidy, "%s\n", line);
        }
    }
    return g_string_free(tidy, FALSE);
}

static Text section_kind(const char *section)
{
    Text rest = text_of(section);
    return text_word(&rest);
}

static bool check_key(const Config *config, const char *section, const char *key, GError **error)
{
    Setting setting;
    if (!setting_find(section_kind(section), key, &setting)) {
        g_autofree char *keys = setting_keys(section_kind(section));
        return failure(error, "unknown key; this section takes %s", keys);
    }
    return setting_check(setting.type, config_written(config, section, key), error);
}

static bool check_section(const Config *config, const char *section, GError **error)
{
    if (g_str_has_prefix(section, "rule ")) {
        return true;
    }
    if (!g_regex_match_simple("^(site|mail|(cluster|source) .+)$", section, G_REGEX_RAW, 0)) {
        return failure(
            error,
            "%s: [%s]: unknown section; there are [site], [cluster NAME], [source NAME], "
            "[rule NAME] and [mail]",
            config->origin, section);
    }
    g_auto(GStrv) keys = config_keys(config, section);
    for (GStrv key = keys; *key != NULL; key++) {
        if (!check_key(config, section, *key, error)) {
            return config_blame(config, section, *key, error);
        }
    }
    return true;
}

Config *config_parse(const char *text, const char *origin, GError **error)
{
    g_autoptr(Config) config = g_new0(Config, 1);
    config->origin = g_strdup(origin);
    config->file = g_key_file_new();
    config->doubtful_lines = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *tidy = tidy_lines(config, text);
    if (!g_key_file_load_from_data(config->file, tidy, strlen(tidy), G_KEY_FILE_KEEP_TRANSLATIONS,
                                   error)) {
        g_prefix_error(error, "%s: ", origin);
        return NULL;
    }
    g_auto(GStrv) sections = g_key_file_get_groups(config->file, NULL);
    for (GStrv section = sections; *section != NULL; section++) {
        if (!check_section(config, *section, error)) {
            return NULL;
        }
    }
    config->zone = zone_new(config_text(config, "site", "timezone"), error);
    return config->zone != NULL ? g_steal_pointer(&config) : NULL;
}

Config *config_load(const char *path, GError **error)
{
    if (path == NULL) {
        return config_parse("", "the default configuration", error);
    }
    g_autofree char *text = NULL;
    size_t length = 0;
    if (!g_file_get_contents(path, &text, &length, error)) {
        return NULL;
    }
    if (strlen(text) != length) {
        failure(error, "%s is not plain text; save it as UTF-8", path);
        return NULL;
    }
    return config_parse(text, path, error);
}

void config_free(Config *config)
{
    g_clear_pointer(&config->zone, g_time_zone_unref);
    g_ptr_array_unref(config->doubtful_lines);
    g_key_file_unref(config->file);
    g_free(config->origin);
    g_free(config);
}

static const char *intern(Text text)
{
    g_autofree char *copy = text_copy(text);
    return g_intern_string(copy);
}

const char *config_verbatim(const Config *config, const char *section, const char *key)
{
    g_autofree char *value = g_key_file_get_value(config->file, section, key, NULL);
    return g_intern_string(value);
}

const char *config_written(const Config *config, const char *section, const char *key)
{
    const char *value = config_verbatim(config, section, key);
    if (value == NULL) {
        return NULL;
    }
    size_t length = strlen(value);
    bool is_quoted = length >= 2 && (value[0] == '"' || value[0] == '\'')
                     && strchr(value + 1, value[0]) == value + length - 1;
    return is_quoted ? intern((Text){value + 1, length - 2}) : value;
}

char *config_cluster_section(const char *cluster)
{
    return g_strconcat("cluster ", cluster, NULL);
}

const char *config_text(const Config *config, const char *section, const char *key)
{
    Setting setting;
    if (!setting_find(section_kind(section), key, &setting)) {
        g_error("[%s] %s is not declared in core/settings/", section, key);
    }
    const char *value = config_written(config, section, key);
    if (value == NULL && text_is(section_kind(section), "cluster")) {
        value = config_written(config, "site", key);
    }
    if (value == NULL) {
        value = intern(setting.fallback);
    }
    return value[0] != '\0' ? value : NULL;
}

int64_t config_integer(const Config *config, const char *section, const char *key)
{
    int64_t value = UNKNOWN;
    text_to_integer(text_of(config_text(config, section, key)), &value);
    return value;
}

double config_number(const Config *config, const char *section, const char *key)
{
    double value = NAN;
    text_to_number(text_of(config_text(config, section, key)), &value);
    return value;
}

bool config_flag(const Config *config, const char *section, const char *key)
{
    const char *value = config_text(config, section, key);
    bool flag = false;
    return value != NULL && setting_parse_flag(value, &flag) && flag;
}

GStrv config_list(const Config *config, const char *section, const char *key)
{
    return setting_parse_list(config_text(config, section, key));
}

GStrv config_sections(const Config *config, const char *kind)
{
    g_auto(GStrv) all = g_key_file_get_groups(config->file, NULL);
    GPtrArray *sections = g_ptr_array_new();
    for (GStrv section = all; *section != NULL; section++) {
        if (text_is(section_kind(*section), kind)) {
            g_ptr_array_add(sections, g_strdup(*section));
        }
    }
    g_ptr_array_add(sections, NULL);
    return (GStrv)g_ptr_array_free(sections, FALSE);
}

GStrv config_keys(const Config *config, const char *section)
{
    GStrv keys = g_key_file_get_keys(config->file, section, NULL, NULL);
    return keys != NULL ? keys : g_new0(char *, 1);
}

bool config_blame(const Config *config, const char *section, const char *key, GError **error)
{
    g_prefix_error(error, "%s: [%s] %s: ", config->origin, section, key);
    if (error != NULL && *error != NULL) {
        (*error)->code = ERROR_FAILED;
    }
    return false;
}

GTimeZone *config_zone(const Config *config)
{
    return config->zone;
}
