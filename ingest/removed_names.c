#include "ingest/removed_names.h"

#include "core/removed.h"
#include "core/sql_define.h"
#include "core/zone.h"
#include "ingest/hash.h"

/* What parts a name from its surroundings in a path, an address or a sentence. */
#define NAME_ENDS "/ \n\t\"'(),:;=@"

typedef struct {
    int64_t hash;
    const char *alias; /* interned */
    int64_t time;
} RemovedName;

struct RemovedNames {
    GHashTable *by_hash;
};

static int64_t hash_of(const char *kind, Text name)
{
    Hash hash = hash_start();
    hash_add_text(&hash, text_of(kind));
    hash_add_text(&hash, name);
    return hash_finish(hash);
}

static void remember(RemovedNames *names, RemovedName name)
{
    RemovedName *kept = g_new(RemovedName, 1);
    *kept = name;
    g_hash_table_replace(names->by_hash, &kept->hash, kept);
}

RemovedNames *removed_names_read(Store *store, GError **error)
{
    g_autoptr(RemovedNames) names = g_new(RemovedNames, 1);
    names->by_hash = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);
    g_autoptr(Statement) row = statement_new(store, "prune/removed_names", error);
    Step step = STEP_FAILED;
    while (row != NULL && (step = statement_step(row, error)) == STEP_ROW) {
        remember(names,
                 (RemovedName){row_integer(row, "hash"), g_intern_string(row_string(row, "alias")),
                               row_integer(row, "time")});
    }
    return step == STEP_DONE ? g_steal_pointer(&names) : NULL;
}

void removed_names_free(RemovedNames *names)
{
    g_hash_table_unref(names->by_hash);
    g_free(names);
}

bool removed_names_are_any(const RemovedNames *names)
{
    return g_hash_table_size(names->by_hash) > 0;
}

/* NULL unless the name had been removed after `time`, which may be UNKNOWN. */
static const char *alias_of(const RemovedNames *names, const char *kind, Text name, int64_t time)
{
    const RemovedName *found = g_hash_table_lookup(names->by_hash, &(int64_t){hash_of(kind, name)});
    return found != NULL && time <= found->time ? found->alias : NULL;
}

const char *removed_names_add(RemovedNames *names, Store *store, const char *kind, const char *name,
                              const char *alias, GError **error)
{
    g_autofree char *new_alias =
        g_strdup_printf(REMOVED_ALIAS_START "%u)", g_hash_table_size(names->by_hash) + 1);
    alias = alias != NULL ? alias : alias_of(names, kind, text_of(name), UNKNOWN);
    RemovedName added = {hash_of(kind, text_of(name)),
                         g_intern_string(alias != NULL ? alias : new_alias), time_now()};
    g_autoptr(Statement) add = statement_new(store, "prune/add_removed_name", error);
    if (add == NULL) {
        return NULL;
    }
    statement_bind_integer(add, ":hash", added.hash);
    statement_bind_text(add, ":alias", text_of(added.alias));
    statement_bind_integer(add, ":time", added.time);
    remember(names, added);
    return statement_run(add, error) ? added.alias : NULL;
}

/* `text` with aliases for removed users' names, or NULL if it has none. Numbers are spared, as is
 * the first part of a path: a user may be called "12" or "data". */
static GString *masked(const RemovedNames *names, Text text, int64_t time)
{
    GString *result = NULL;
    size_t copied = 0;
    for (size_t start = 0, end = 0; start < text.length; start = ++end) {
        while (end < text.length && strchr(NAME_ENDS, text.data[end]) == NULL) {
            end++;
        }
        Text word = {text.data + start, end - start};
        int64_t number;
        bool is_root = start == 1 && text.data[0] == '/';
        const char *alias = word.length > 0 ? alias_of(names, "user", word, time) : NULL;
        if (alias != NULL && !is_root && !text_to_integer(word, &number)) {
            result = result != NULL ? result : g_string_new(NULL);
            g_string_append_len(result, text.data + copied, (gssize)(start - copied));
            g_string_append(result, alias);
            copied = end;
        }
    }
    return result != NULL
               ? g_string_append_len(result, text.data + copied, (gssize)(text.length - copied))
               : NULL;
}

bool text_has_name(Text text, Text name)
{
    for (size_t at = 0; at + name.length <= text.length; at++) {
        size_t end = at + name.length;
        if (text_equal((Text){text.data + at, name.length}, name)
            && (at == 0 || !g_ascii_isalnum(text.data[at - 1]))
            && (end == text.length || !g_ascii_isalnum(text.data[end]))) {
            return true;
        }
    }
    return false;
}

static void scrub_own(const RemovedNames *names, Job *job, const char *alias)
{
    const Text none = {"", 0};
    const struct {
        const char *kind;
        Text *text;
    } shared[] = {
        {"group", &job->group},
        {"account", &job->account},
        {"qos", &job->qos},
        {"queue", &job->queue},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(shared); i++) {
        const char *own = alias_of(names, shared[i].kind, *shared[i].text, UNKNOWN);
        *shared[i].text = own != NULL ? text_of(own) : *shared[i].text;
    }
    job->hosts = text_has_name(job->hosts, job->user) ? none : job->hosts;
    job->name = job->stem = job->resources = job->reason = none;
    job->workdir = job->output_dir = job->log_dir = none;
    job->user = text_of(alias);
}

void removed_names_scrub(const RemovedNames *names, Job *job, GStringChunk *texts)
{
    int64_t time = known_or(job->submit_time, known_or(job->start_time, job->end_time));
    const char *alias = alias_of(names, "user", job->user, time);
    if (alias != NULL) {
        scrub_own(names, job, alias);
    }
    Text *const mentions[] = {&job->workdir, &job->output_dir, &job->log_dir, &job->reason,
                              &job->ended_by};
    for (size_t i = 0; i < G_N_ELEMENTS(mentions); i++) {
        g_autoptr(GString) text = masked(names, *mentions[i], time);
        if (text != NULL) {
            *mentions[i] = text_of(g_string_chunk_insert(texts, text->str));
        }
    }
}

static Text text_in(sqlite3_value *value)
{
    return text_of((const char *)sqlite3_value_text(value));
}

static int64_t time_in(sqlite3_value *value)
{
    return sqlite3_value_type(value) != SQLITE_NULL ? sqlite3_value_int64(value) : UNKNOWN;
}

static void call_is_removed(sqlite3_context *context, int count G_GNUC_UNUSED,
                            sqlite3_value **arguments)
{
    Text user = text_in(arguments[0]);
    sqlite3_result_int(
        context, alias_of(sqlite3_user_data(context), "user", user, time_in(arguments[1])) != NULL);
}

static void call_names_removed(sqlite3_context *context, int count G_GNUC_UNUSED,
                               sqlite3_value **arguments)
{
    Text text = text_in(arguments[0]);
    g_autoptr(GString) other = masked(sqlite3_user_data(context), text, time_in(arguments[1]));
    sqlite3_result_int(context, other != NULL);
}

static void call_is_removed_group(sqlite3_context *context, int count G_GNUC_UNUSED,
                                  sqlite3_value **arguments)
{
    const RemovedNames *names = sqlite3_user_data(context);
    sqlite3_result_int(context,
                       alias_of(names, "group", text_in(arguments[0]), UNKNOWN) != NULL
                           || alias_of(names, "account", text_in(arguments[0]), UNKNOWN) != NULL);
}

static void call_has_name(sqlite3_context *context, int count G_GNUC_UNUSED,
                          sqlite3_value **arguments)
{
    sqlite3_result_int(context, text_has_name(text_in(arguments[0]), text_in(arguments[1])));
}

bool removed_names_run(const RemovedNames *names, Store *store, const char *statements,
                       GError **error)
{
    static const SqlFunction functions[] = {
        {"is_removed", 2, .call = call_is_removed},
        {"is_removed_group", 1, .call = call_is_removed_group},
        {"names_removed", 2, .call = call_names_removed},
        {"has_name", 2, .call = call_has_name},
    };
    return sql_define(store_connection(store), functions, G_N_ELEMENTS(functions), names, error)
           && store_run(store, "prune/overwrite", error) && store_run(store, statements, error);
}
