/* Snapshots of ps -o pid=,ppid=,uid=,etimes=,cputimes=,rss=,vsz=,nlwp=,stat=,comm=
 * Lines such as "uid 1005 user05" may stand among them. */
#include "ingest/format.h"
#include "ingest/reader_values.h"
#include "ingest/signals/process.h"
#include "ingest/signals/signal_row.h"
#include "ingest/signals/snapshots.h"

enum {
    PID,
    PARENT_PID,
    UID,
    ELAPSED_S,
    CPU_S,
    RSS_KIB,
    VIRTUAL_KIB,
    THREADS,
    NUMBERS
};

#define LARGEST_NUMBER (INT64_C(1) << 44)

typedef struct {
    GArray *processes;
    GHashTable *pids;
    ProcessSieve *sieve;
} PsParser;

static bool parse_row(Text line, Process *process)
{
    int64_t numbers[NUMBERS];
    for (int i = 0; i < NUMBERS; i++) {
        if (!field_count(text_word(&line), &numbers[i]) || numbers[i] > LARGEST_NUMBER) {
            return false;
        }
    }
    Text state = text_word(&line);
    if (state.length == 0 || state.length > 8 || !g_ascii_isalpha(state.data[0])
        || numbers[UID] > UINT32_MAX) {
        return false;
    }
    *process = (Process){
        .pid = numbers[PID],
        .uid = (uint32_t)numbers[UID],
        .elapsed_s = numbers[ELAPSED_S],
        .cpu_s = numbers[CPU_S],
        .rss_bytes = numbers[RSS_KIB] * KIB,
    };
    g_snprintf(process->name, sizeof process->name, "%.*s", TEXT_ARGS(text_trim(line)));
    return true;
}

static bool parse_user(Text line, uint32_t *uid, Text *name)
{
    int64_t number = 0;
    if (!text_is(text_word(&line), "uid") || !field_count(text_word(&line), &number)
        || number > UINT32_MAX) {
        return false;
    }
    *uid = (uint32_t)number;
    *name = text_trim(line);
    return name->length > 0;
}

/* A busy node's list of users is longer than what is read of a file to tell its format. */
static bool is_body(Text line)
{
    Process process;
    uint32_t uid;
    Text name;
    return parse_row(line, &process) || parse_user(line, &uid, &name);
}

static bool take_user(PsParser *parser, Text line)
{
    uint32_t uid;
    Text name;
    if (!parse_user(line, &uid, &name)) {
        return false;
    }
    process_sieve_name_user(parser->sieve, uid, name);
    return true;
}

static void take(void *state, Snapshot *snapshot, const Line *line)
{
    PsParser *parser = state;
    Process process;
    if (!parse_row(line->text, &process)) {
        /* The line is not quoted: a ps with other options may have printed a command line. */
        if (!text_starts(text_trim(line->text), "PID ") && !take_user(parser, line->text)) {
            snapshot_fault(snapshot, line->number,
                           "not a line of ps -o "
                           "pid=,ppid=,uid=,etimes=,cputimes=,rss=,vsz=,nlwp=,stat=,comm=");
        }
    } else if (!g_hash_table_add(parser->pids, GSIZE_TO_POINTER((gsize)process.pid))) {
        snapshot_interleaved(snapshot);
    } else {
        process.time = snapshot->time;
        process.host = text_of(snapshot->host);
        g_array_append_val(parser->processes, process);
    }
}

static void check(void *state, Snapshot *snapshot)
{
    if (((PsParser *)state)->processes->len == 0) {
        snapshot_fault(snapshot, snapshot->line, "the snapshot holds no process");
    }
}

static bool hand_over(void *state, const Snapshot *snapshot, Reading *reading, GError **error)
{
    PsParser *parser = state;
    for (guint i = 0; i < parser->processes->len; i++) {
        if (!process_sieve_pass(parser->sieve, &g_array_index(parser->processes, Process, i),
                                reading, snapshot->line, error)) {
            return false;
        }
    }
    return true;
}

static void clear(void *state)
{
    PsParser *parser = state;
    g_array_set_size(parser->processes, 0);
    g_hash_table_remove_all(parser->pids);
}

static const SnapshotKind kind = {is_body, take, check, hand_over, clear, "jobaudit-ps-snapshot"};

static Bid ps_bid(Text head, const ReadOptions *options G_GNUC_UNUSED)
{
    if (!snapshots_found(head, &kind)) {
        return BID_NONE;
    }
    return text_starts(head, "#") || text_contains(head, "\n#") ? BID_LIKELY : BID_POSSIBLE;
}

static bool ps_read(Reading *reading, GError **error)
{
    g_autoptr(GArray) processes = g_array_new(false, false, sizeof(Process));
    g_autoptr(GHashTable) pids = g_hash_table_new(NULL, NULL);
    g_autoptr(ProcessSieve) sieve = process_sieve_new();
    PsParser parser = {processes, pids, sieve};
    return snapshots_read(reading, &kind, &parser, error);
}

const Format ps_format = {
    .name = "ps",
    .bid = ps_bid,
    .read = ps_read,
    .writer = &signal_row_writer,
};
