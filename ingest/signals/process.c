#include "ingest/signals/process.h"

#include "ingest/signals/signal_row.h"
#include "ingest/user_names.h"

#define BUSY_CPU_S 60
#define BUSY_CPU_PCT 1 /* of its elapsed time, which leaves out old daemons */
#define LARGE_BYTES GIB
#define REMEMBERED_NAMES 100000

struct ProcessSieve {
    GHashTable *user_names;
    GHashTable *passed_names;
};

ProcessSieve *process_sieve_new(void)
{
    ProcessSieve *sieve = g_new(ProcessSieve, 1);
    sieve->user_names = user_names_new();
    sieve->passed_names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return sieve;
}

void process_sieve_free(ProcessSieve *sieve)
{
    g_hash_table_unref(sieve->user_names);
    g_hash_table_unref(sieve->passed_names);
    g_free(sieve);
}

void process_sieve_name_user(ProcessSieve *sieve, uint32_t uid, Text name)
{
    g_hash_table_insert(sieve->user_names, GUINT_TO_POINTER(uid), text_copy(name));
}

static bool is_new_name(ProcessSieve *sieve, const Process *process)
{
    if (g_hash_table_size(sieve->passed_names) == REMEMBERED_NAMES) {
        g_hash_table_remove_all(sieve->passed_names);
    }
    return g_hash_table_add(sieve->passed_names,
                            g_strdup_printf("%" G_GINT64_FORMAT " %u %.*s %s",
                                            process->time / DAY_S, process->uid,
                                            TEXT_ARGS(process->host), process->name));
}

bool process_sieve_pass(ProcessSieve *sieve, const Process *process, Reading *reading, int64_t line,
                        GError **error)
{
    bool is_notable = process->cpu_s >= MAX(BUSY_CPU_S, process->elapsed_s * BUSY_CPU_PCT / 100)
                      || process->rss_bytes >= LARGE_BYTES;
    if (!is_new_name(sieve, process) && !is_notable) {
        reading_skip(reading);
        return true;
    }
    const RowValue values[] = {
        {":time", .number = process->time},
        {":host", .text = process->host},
        {":pid", .number = process->pid},
        {":uid", .number = process->uid},
        {":user", .text = text_of(user_name(sieve->user_names, process->uid))},
        {":name", .text = text_of(process->name)},
        {":elapsed_s", .number = process->elapsed_s},
        {":cpu_s", .number = process->cpu_s},
        {":rss_bytes", .number = process->rss_bytes},
        {0},
    };
    SignalRow sample = {ROW_PROCESS_SAMPLE, values, NULL};
    SignalRow name = {ROW_PROCESS_NAME, values, is_notable ? &sample : NULL};
    return reading_fact(reading, &name, process->time, line, error);
}
