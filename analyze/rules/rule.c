#include "analyze/rules/rule.h"

#include "analyze/dialect/dialect.h"
#include "analyze/hours/hours.h"
#include "core/setting.h"

#include <math.h>

#define PART_MARK "-- part:"
#define CONTINUATION "--   "
#define NEEDS                                                                                    \
    "user|name|queue|submit|wait|wall|time_request|cores|cpu|mem_request|mem_peak|gpus|gpu_use|" \
    "io|workdir"

typedef struct {
    const char *key;
    size_t offset;
    const char *type; /* as in core/setting.h */
} TextKey;

static const TextKey text_keys[] = {
    {"title", offsetof(Rule, title), "text"},
    {"explanation", offsetof(Rule, explanation), "text"},
    {"gain", offsetof(Rule, gain), "text"},
    {"unit", offsetof(Rule, unit), "text"},
    {"audience", offsetof(Rule, audience), "user|admin"},
    {"evidence", offsetof(Rule, evidence), "measured|estimated"},
    {"shows", offsetof(Rule, shows), "cpu|gpu|memory|time"},
    {"priced", offsetof(Rule, priced), "held|lost"},
};

static const char *const severity_names[] = {NULL, "note", "warning", "critical"};

const char *severity_name(Severity severity)
{
    return severity_names[severity];
}

Severity severity_parse(Text name)
{
    Severity severity = SEVERITY_CRITICAL;
    while (severity > SEVERITY_NONE && !text_is(name, severity_names[severity])) {
        severity--;
    }
    return severity;
}

const RuleSetting *rule_setting_find(const GArray *settings, const char *key)
{
    for (unsigned i = 0; i < settings->len; i++) {
        const RuleSetting *setting = &g_array_index(settings, RuleSetting, i);
        if (strcmp(setting->key, key) == 0) {
            return setting;
        }
    }
    return NULL;
}

static const char *keep(Rule *rule, Text text)
{
    return g_string_chunk_insert_len(rule->strings, text.length > 0 ? text.data : "",
                                     (gssize)text.length);
}

static bool add_setting(Rule *rule, Text value, GError **error)
{
    RuleSetting setting = {.key = keep(rule, text_word(&value))};
    Text fallback = text_word(&value);
    setting.text = text_is(fallback, "-") ? "" : keep(rule, fallback);
    if (!text_to_number(fallback, &setting.number)) {
        setting.number = NAN;
    }
    g_array_append_val(rule->settings, setting);
    return fallback.length > 0 || failure(error, "write a key and its default");
}

static bool add_floors(Rule *rule, Severity severity, Text value, GError **error)
{
    RuleFloor floor = {.severity = severity, .line = rule->floors->len};
    do {
        Text term = text_cut(&value, ',');
        floor.column = keep(rule, text_trim(text_cut(&term, '>')));
        floor.key = keep(rule, text_trim(text_after(term, 1)));
        const RuleSetting *setting = rule_setting_find(rule->settings, floor.key);
        if (!text_starts(term, "=") || setting == NULL || isnan(setting->number)) {
            return failure(error, "write COLUMN >= SETTING, with a numeric setting declared above");
        }
        g_array_append_val(rule->floors, floor);
    } while (value.length > 0);
    return true;
}

static bool set_needs(Rule *rule, const char *value, GError **error)
{
    g_auto(GStrv) needs = setting_parse_list(value);
    for (GStrv need = needs; *need != NULL; need++) {
        if (!setting_check(text_of(NEEDS), *need, error)) {
            return false;
        }
    }
    rule->needs = value;
    return true;
}

static bool set_covers(Rule *rule, const char *value, GError **error)
{
    g_auto(GStrv) names = setting_parse_list(value);
    for (GStrv name = names; *name != NULL; name++) {
        if (!setting_check(text_of("cpu|gpu|memory"), *name, error)) {
            return false;
        }
        for (HoursKind kind = 0; kind < HOURS_KIND_COUNT; kind++) {
            if (strcmp(*name, hours_kind_name(kind)) == 0) {
                rule->covers |= 1U << kind;
                rule->shows = rule->shows != NULL ? rule->shows : hours_kind_name(kind);
            }
        }
    }
    return true;
}

static bool set_key(Rule *rule, Text key, const char *value, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(text_keys); i++) {
        if (text_is(key, text_keys[i].key)) {
            G_STRUCT_MEMBER(const char *, rule, text_keys[i].offset) = value;
            return setting_check(text_of(text_keys[i].type), value, error);
        }
    }
    if (text_is(key, "cost")) {
        text_to_number(text_of(value), &rule->cost);
        return setting_check(text_of("number"), value, error);
    }
    if (text_is(key, "fix")) {
        rule->fix_kind = value;
        return dialect_has_kind(value) || failure(error, "\"%s\" is not a kind of fix", value);
    }
    if (text_is(key, "advises")) {
        rule->advises = strcmp(value, "cores") == 0    ? ADVISES_CORES
                        : strcmp(value, "memory") == 0 ? ADVISES_MEMORY
                                                       : ADVISES_TIME;
        return setting_check(text_of("cores|memory|time"), value, error);
    }
    if (text_is(key, "needs")) {
        return set_needs(rule, value, error);
    }
    if (text_is(key, "covers")) {
        return set_covers(rule, value, error);
    }
    if (text_is(key, "setting")) {
        return add_setting(rule, text_of(value), error);
    }
    if (severity_parse(key) != SEVERITY_NONE) {
        return add_floors(rule, severity_parse(key), text_of(value), error);
    }
    return failure(error, "unknown key; a rule's header takes title, explanation, gain, audience, "
                          "evidence, unit, cost, needs, covers, shows, priced, fix, advises, "
                          "setting, note, warning and "
                          "critical");
}

static const char *take_value(Rule *rule, Text first_line, Text *rest)
{
    g_autoptr(GString) value = g_string_new(NULL);
    g_string_printf(value, "%.*s", TEXT_ARGS(text_trim(first_line)));
    while (text_starts(*rest, CONTINUATION)) {
        Text line = text_trim(text_after(text_cut(rest, '\n'), strlen(CONTINUATION)));
        g_string_append_printf(value, " %.*s", TEXT_ARGS(line));
    }
    return keep(rule, text_of(value->str));
}

/* A comment whose first word is in lower case and ends in a colon is a key; others are prose. */
static bool parse_header(Rule *rule, Text *rest, GError **error)
{
    for (;;) {
        *rest = text_trim(*rest);
        if (!text_starts(*rest, "--") || text_starts(*rest, PART_MARK)) {
            return true;
        }
        Text line = text_after(text_cut(rest, '\n'), 2);
        Text word = text_word(&line);
        if (text_ends(word, ":") && g_ascii_islower(word.data[0])
            && !set_key(rule, text_head(word, word.length - 1), take_value(rule, line, rest),
                        error)) {
            g_prefix_error(error, "%.*s ", TEXT_ARGS(word));
            return false;
        }
    }
}

static bool parse_parts(Rule *rule, Text rest, GError **error)
{
    static const char *const names[PART_COUNT] = {"findings", "judged", "blind"};
    while (rest.length > 0) {
        Text name = text_of(names[PART_FINDINGS]);
        if (text_starts(rest, PART_MARK)) {
            name = text_trim(text_after(text_cut(&rest, '\n'), strlen(PART_MARK)));
        }
        RulePart part = 0;
        while (part < PART_COUNT && !text_is(name, names[part])) {
            part++;
        }
        if (part == PART_COUNT || rule->sql[part] != NULL) {
            return failure(error, "part \"%.*s\": a rule has findings, judged and blind, once each",
                           TEXT_ARGS(name));
        }
        Text sql = rest;
        while (rest.length > 0 && !text_starts(rest, PART_MARK)) {
            text_cut(&rest, '\n');
        }
        rule->sql[part] = keep(rule, text_head(sql, sql.length - rest.length));
    }
    return rule->sql[PART_FINDINGS] != NULL || failure(error, "there is no SELECT for findings");
}

Rule *rule_parse(const char *path, const char *text, GError **error)
{
    g_autoptr(Rule) rule = g_new(Rule, 1);
    *rule = (Rule){
        .audience = "user",
        .evidence = "measured",
        .unit = "jobs",
        .cost = 1,
        .settings = g_array_new(FALSE, FALSE, sizeof(RuleSetting)),
        .floors = g_array_new(FALSE, FALSE, sizeof(RuleFloor)),
        .strings = g_string_chunk_new(4096),
    };
    g_autofree char *file = g_path_get_basename(path);
    rule->name = keep(rule, text_head(text_of(file), strlen(file) - strlen(".sql")));
    rule->origin = keep(rule, text_of(path));
    rule->title = rule->name;
    Text rest = text_without_byte_order_mark(text_of(text));
    if (!parse_header(rule, &rest, error) || !parse_parts(rule, rest, error)) {
        g_prefix_error(error, "%s: ", path);
        return NULL;
    }
    if (rule->explanation == NULL) {
        rule->explanation = rule->title;
    }
    return g_steal_pointer(&rule);
}

void rule_free(Rule *rule)
{
    g_array_unref(rule->settings);
    g_array_unref(rule->floors);
    g_string_chunk_free(rule->strings);
    g_free(rule);
}
