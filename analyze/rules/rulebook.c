#include "analyze/rules/rulebook.h"

#include "core/removed.h"
#include "core/resource.h"
#include "core/setting.h"

#include <math.h>

#define ENABLED "enabled"

/* One section of the configuration. */
typedef struct {
    const char *cluster; /* NULL for any */
    const char *queue;
    GArray *settings; /* of RuleSetting */
} RuleScope;

typedef struct {
    Rule *rule;
    Rule *built_in; /* the one that a site's rule replaced; else NULL */
    GArray *scopes; /* of RuleScope */
} RulebookEntry;

struct Rulebook {
    GTree *entries;  /* name -> RulebookEntry */
    GArray *general; /* of RuleScope: exemptions from every rule */
    GPtrArray *rules;
};

static const struct {
    const char *key;
    size_t offset; /* in Subject */
} exemptions[] = {
    {"exempt_users", offsetof(Subject, user)},
    {"exempt_groups", offsetof(Subject, group)},
    {"exempt_queues", offsetof(Subject, queue)},
    {"exempt_qos", offsetof(Subject, qos)},
};

static void scope_clear(gpointer scope)
{
    g_array_unref(((RuleScope *)scope)->settings);
}

static GArray *scopes_new(void)
{
    GArray *scopes = g_array_new(FALSE, FALSE, sizeof(RuleScope));
    g_array_set_clear_func(scopes, scope_clear);
    return scopes;
}

static GArray *scopes_add(GArray *scopes, const char *cluster, const char *queue)
{
    RuleScope scope = {g_intern_string(cluster), g_intern_string(queue),
                       g_array_new(FALSE, FALSE, sizeof(RuleSetting))};
    g_array_append_val(scopes, scope);
    return scope.settings;
}

static bool scope_covers(const RuleScope *scope, const Subject *subject)
{
    return (scope->cluster == NULL || g_strcmp0(scope->cluster, subject->cluster) == 0)
           && (scope->queue == NULL || g_strcmp0(scope->queue, subject->queue) == 0);
}

static void entry_free(gpointer data)
{
    RulebookEntry *entry = data;
    rule_free(entry->rule);
    g_clear_pointer(&entry->built_in, rule_free);
    g_array_unref(entry->scopes);
    g_free(entry);
}

static bool add_rule(Rulebook *book, const char *path, const char *text, GError **error)
{
    Rule *rule = rule_parse(path, text, error);
    if (rule == NULL) {
        return false;
    }
    RulebookEntry *entry = g_tree_lookup(book->entries, rule->name);
    if (entry != NULL) {
        entry->built_in = entry->rule;
        entry->rule = rule;
        return true;
    }
    entry = g_new(RulebookEntry, 1);
    *entry = (RulebookEntry){rule, NULL, scopes_new()};
    g_tree_insert(book->entries, (gpointer)rule->name, entry);
    return true;
}

static bool add_site_rules(Rulebook *book, const Config *config, GError **error)
{
    const char *folder = config_text(config, "site", "rules_dir");
    if (folder == NULL) {
        return true;
    }
    g_autoptr(GDir) listing = g_dir_open(folder, 0, error);
    if (listing == NULL) {
        return config_blame(config, "site", "rules_dir", error);
    }
    for (const char *name; (name = g_dir_read_name(listing)) != NULL;) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_autofree char *text = NULL;
        if (name[0] != '.' && g_str_has_suffix(name, ".sql")
            && !(g_file_get_contents(path, &text, NULL, error)
                 && add_rule(book, path, text, error))) {
            return false;
        }
    }
    return true;
}

static gboolean append_name(gpointer name, gpointer entry G_GNUC_UNUSED, gpointer data)
{
    GString *names = data;
    g_string_append_printf(names, "%s%s", names->len > 0 ? ", " : "", (const char *)name);
    return FALSE;
}

bool rulebook_check_name(const Rulebook *book, const char *name, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    g_tree_foreach(book->entries, append_name, names);
    return g_tree_lookup(book->entries, name) != NULL
           || failure(error, "unknown rule \"%s\"; there are %s", name, names->str);
}

static bool parse_setting(const Rule *rule, RuleSetting *setting, GError **error)
{
    if (strcmp(setting->key, ENABLED) == 0) {
        bool enabled = false;
        setting_parse_flag(setting->text, &enabled);
        setting->number = enabled;
        return setting_check(text_of("flag"), setting->text, error);
    }
    const RuleSetting *declared = rule_setting_find(rule->settings, setting->key);
    if (declared != NULL) {
        text_to_number(text_of(setting->text), &setting->number);
        return isnan(declared->number) || setting_check(text_of("number"), setting->text, error);
    }
    g_autoptr(GString) keys = g_string_new(NULL);
    for (unsigned i = 0; i < rule->settings->len; i++) {
        g_string_append_printf(keys, "%s, ", g_array_index(rule->settings, RuleSetting, i).key);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(exemptions); i++) {
        if (strcmp(setting->key, exemptions[i].key) == 0) {
            return true;
        }
        g_string_append_printf(keys, "%s, ", exemptions[i].key);
    }
    return failure(error, "unknown key; this rule takes %s" ENABLED, keys->str);
}

/* Takes "LABEL VALUE" from the front of `words`, if it is there. */
static const char *take_labelled(GStrv *words, const char *label)
{
    if (g_strcmp0((*words)[0], label) != 0 || (*words)[1] == NULL) {
        return NULL;
    }
    *words += 2;
    return (*words)[-1];
}

static GArray *open_section(Rulebook *book, const char *section, const Rule **rule, GError **error)
{
    g_auto(GStrv) words = g_strsplit(section, " ", -1);
    if (!rulebook_check_name(book, words[1], error)) {
        return NULL;
    }
    RulebookEntry *entry = g_tree_lookup(book->entries, words[1]);
    GStrv rest = words + 2;
    const char *cluster = take_labelled(&rest, "cluster");
    const char *queue = take_labelled(&rest, "queue");
    if (*rest != NULL) {
        failure(error, "write [rule NAME], [rule NAME cluster C], [rule NAME queue Q] or "
                       "[rule NAME cluster C queue Q]");
        return NULL;
    }
    *rule = entry->rule;
    return scopes_add(entry->scopes, cluster, queue);
}

static bool add_section(Rulebook *book, const Config *config, const char *section, GError **error)
{
    g_auto(GStrv) keys = config_keys(config, section);
    const Rule *rule = NULL;
    GArray *settings = open_section(book, section, &rule, error);
    if (settings == NULL) {
        return config_blame(config, section, keys[0] != NULL ? keys[0] : "(no key)", error);
    }
    for (GStrv key = keys; *key != NULL; key++) {
        RuleSetting setting = {g_intern_string(*key), config_written(config, section, *key), NAN};
        if (!parse_setting(rule, &setting, error)) {
            return config_blame(config, section, *key, error);
        }
        g_array_append_val(settings, setting);
    }
    return true;
}

static void add_general(Rulebook *book, const Config *config, const char *section,
                        const char *cluster)
{
    GArray *settings = scopes_add(book->general, cluster, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(exemptions); i++) {
        const char *key = exemptions[i].key;
        RuleSetting setting = {key, config_written(config, section, key), NAN};
        if (setting.text != NULL) {
            g_array_append_val(settings, setting);
        }
    }
}

/* A queue's section beats a cluster's, and one that names both beats either. */
static const RuleSetting *configured(const RulebookEntry *entry, const char *key,
                                     const Subject *subject)
{
    const RuleSetting *best = NULL;
    int best_rank = -1;
    for (unsigned i = 0; i < entry->scopes->len; i++) {
        const RuleScope *scope = &g_array_index(entry->scopes, RuleScope, i);
        int rank = (scope->cluster != NULL) + 2 * (scope->queue != NULL);
        const RuleSetting *setting = rule_setting_find(scope->settings, key);
        if (setting != NULL && rank > best_rank && scope_covers(scope, subject)) {
            best = setting;
            best_rank = rank;
        }
    }
    return best;
}

static bool is_enabled(const RulebookEntry *entry, const char *cluster, const char *queue)
{
    const RuleSetting *enabled =
        configured(entry, ENABLED, &(Subject){.cluster = cluster, .queue = queue});
    return enabled == NULL || enabled->number > 0;
}

static gboolean list_rule(gpointer name G_GNUC_UNUSED, gpointer entry, gpointer rules)
{
    g_ptr_array_add(rules, ((RulebookEntry *)entry)->rule);
    return FALSE;
}

static int compare_names(gconstpointer a, gconstpointer b, gpointer data G_GNUC_UNUSED)
{
    return strcmp(a, b);
}

Rulebook *rulebook_load(const Config *config, GError **error)
{
    g_autoptr(Rulebook) book = g_new(Rulebook, 1);
    *book = (Rulebook){g_tree_new_full(compare_names, NULL, NULL, entry_free), scopes_new(),
                       g_ptr_array_new()};
    for (const Resource *file = NULL; (file = resource_next("sql/rules/", file)) != NULL;) {
        if (!add_rule(book, file->path, file->text, error)) {
            return NULL;
        }
    }
    if (!add_site_rules(book, config, error)) {
        return NULL;
    }
    g_auto(GStrv) sections = config_sections(config, "rule");
    for (GStrv section = sections; *section != NULL; section++) {
        if (!add_section(book, config, *section, error)) {
            return NULL;
        }
    }
    add_general(book, config, "site", NULL);
    g_auto(GStrv) clusters = config_sections(config, "cluster");
    for (GStrv section = clusters; *section != NULL; section++) {
        add_general(book, config, *section, *section + strlen("cluster "));
    }
    g_tree_foreach(book->entries, list_rule, book->rules);
    return g_steal_pointer(&book);
}

void rulebook_free(Rulebook *book)
{
    g_ptr_array_unref(book->rules);
    g_array_unref(book->general);
    g_tree_unref(book->entries);
    g_free(book);
}

const GPtrArray *rulebook_rules(const Rulebook *book)
{
    return book->rules;
}

bool rulebook_is_active(const Rulebook *book, const char *rule)
{
    const RulebookEntry *entry = g_tree_lookup(book->entries, rule);
    bool is_active = is_enabled(entry, NULL, NULL);
    for (unsigned i = 0; i < entry->scopes->len; i++) {
        const RuleScope *scope = &g_array_index(entry->scopes, RuleScope, i);
        is_active = is_active || is_enabled(entry, scope->cluster, scope->queue);
    }
    return is_active;
}

const RuleSetting *rulebook_setting(const Rulebook *book, const char *rule, const char *key,
                                    const Subject *subject)
{
    const RulebookEntry *entry = g_tree_lookup(book->entries, rule);
    if (entry == NULL) {
        return NULL;
    }
    const RuleSetting *setting = configured(entry, key, subject);
    if (setting == NULL) {
        setting = rule_setting_find(entry->rule->settings, key);
    }
    return setting != NULL || entry->built_in == NULL
               ? setting
               : rule_setting_find(entry->built_in->settings, key);
}

double rulebook_number(const Rulebook *book, const char *rule, const char *key,
                       const Subject *subject)
{
    const RuleSetting *setting = rulebook_setting(book, rule, key, subject);
    return setting != NULL ? setting->number : NAN;
}

static bool is_exempt(const GArray *scopes, const Subject *subject)
{
    for (unsigned i = 0; i < scopes->len; i++) {
        const RuleScope *scope = &g_array_index(scopes, RuleScope, i);
        for (size_t j = 0; j < G_N_ELEMENTS(exemptions) && scope_covers(scope, subject); j++) {
            const RuleSetting *list = rule_setting_find(scope->settings, exemptions[j].key);
            const char *name = G_STRUCT_MEMBER(const char *, subject, exemptions[j].offset);
            if (list != NULL && name_is_listed(list->text, name)) {
                return true;
            }
        }
    }
    return false;
}

bool rulebook_applies(const Rulebook *book, const char *rule, const Subject *subject)
{
    const RulebookEntry *entry = g_tree_lookup(book->entries, rule);
    return is_enabled(entry, subject->cluster, subject->queue) && !is_exempt(entry->scopes, subject)
           && !is_exempt(book->general, subject) && !is_removed_alias(subject->user);
}
