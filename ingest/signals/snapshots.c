#include "ingest/signals/snapshots.h"

#include "ingest/reader_values.h"

#define LINES_TO_BID_ON 200

/* How long after its header a writer may still be appending. */
#define LONGEST_WRITE_S 30

typedef struct {
    Reading *reading;
    const SnapshotKind *kind;
    void *state;
    Snapshot snapshot;   /* its line is 0 before the first header */
    int64_t stray_line;  /* the first line of output above any header, or 0 */
    int64_t orphan_time; /* of the last header that another followed at once */
    char *orphan_host;   /* empty if there were several */
} SnapshotReader;

void snapshot_fault(Snapshot *snapshot, int64_t line, const char *format, ...)
{
    if (snapshot->fault == NULL) {
        va_list arguments;
        va_start(arguments, format);
        snapshot->fault = g_strdup_vprintf(format, arguments);
        va_end(arguments);
        snapshot->fault_line = line;
    }
}

void snapshot_interleaved(Snapshot *snapshot)
{
    snapshot_fault(snapshot, snapshot->line,
                   "snapshots are interleaved: two writers appended at once; lock the file");
}

bool snapshots_found(Text head, const SnapshotKind *kind)
{
    for (int i = 0; i < LINES_TO_BID_ON && head.length > 0; i++) {
        if (kind->is_body(text_cut(&head, '\n'))) {
            return true;
        }
    }
    return false;
}

static void snapshot_clear(Snapshot *snapshot)
{
    g_free(snapshot->host);
    g_free(snapshot->boot_id);
    g_free(snapshot->fault);
    *snapshot = (Snapshot){0};
}

static void begin(SnapshotReader *reader, const Line *line)
{
    Snapshot *snapshot = &reader->snapshot;
    Text rest = text_after(line->text, 1);
    Text time = text_word(&rest);
    snapshot->line = line->number;
    snapshot->host = field_host(text_word(&rest));
    snapshot->boot_id = text_copy(text_word(&rest));
    if (!field_count(text_cut(&time, '.'), &snapshot->time) || !is_plausible_time(snapshot->time)
        || snapshot->host[0] == '\0') {
        snapshot->time = 0;
        snapshot_fault(snapshot, line->number,
                       "a snapshot must start with \"# EPOCH HOST\", as %s writes it, not \"%.*s\"",
                       reader->kind->script, QUOTED(line->text));
    }
}

static bool follows_orphan(const SnapshotReader *reader)
{
    return reader->snapshot.time > 0
           && ABS(reader->snapshot.time - reader->orphan_time) <= LONGEST_WRITE_S;
}

/* When two writers append at once, one header is left empty (an orphan), and its output lands under
 * the other. If both are one host's, the time is only seconds off, which does no harm. */
static bool may_be_another_hosts(const SnapshotReader *reader)
{
    return follows_orphan(reader) && strcmp(reader->orphan_host, reader->snapshot.host) != 0;
}

static void note_orphan(SnapshotReader *reader)
{
    char *host = g_strdup(may_be_another_hosts(reader) ? "" : reader->snapshot.host);
    g_free(reader->orphan_host);
    reader->orphan_host = host;
    reader->orphan_time = reader->snapshot.time;
}

/* `may_grow` is true if the input ends where a writer could be in mid-append. */
static bool finish(SnapshotReader *reader, bool may_grow, GError **error)
{
    Snapshot *snapshot = &reader->snapshot;
    bool is_comment = snapshot->time == 0 && snapshot->body_lines == 0;
    if (may_be_another_hosts(reader)) {
        snapshot_interleaved(snapshot);
    }
    bool was_sound = snapshot->fault == NULL;
    if (snapshot->body_lines == 0 && !is_comment) {
        snapshot_fault(snapshot, snapshot->line,
                       "the snapshot is empty: if two writers append at once, lock the file");
        note_orphan(reader);
    } else if (was_sound && !is_comment) {
        reader->kind->check(reader->state, snapshot);
    }
    bool handed_over = true;
    if (snapshot->fault != NULL && was_sound && may_grow) {
        reading_unfinished(reader->reading, snapshot->line);
    } else if (snapshot->fault != NULL && !is_comment) {
        reading_reject(reader->reading, snapshot->fault_line, "%s", snapshot->fault);
    } else if (!is_comment) {
        handed_over = reader->kind->hand_over(reader->state, snapshot, reader->reading, error);
    }
    reader->kind->clear(reader->state);
    return handed_over;
}

static bool finish_before_header(SnapshotReader *reader, GError **error)
{
    if (reader->stray_line > 0) {
        reading_reject(reader->reading, reader->stray_line,
                       "no \"# EPOCH HOST\" line stands above this output");
        reader->stray_line = 0;
    }
    if (!finish(reader, false, error)) {
        return false;
    }
    if (reader->snapshot.time > 0 && !follows_orphan(reader)) {
        reading_checkpoint(reader->reading);
    }
    snapshot_clear(&reader->snapshot);
    return true;
}

/* False if the line is faulty only because it may be half written. */
static bool take_line(SnapshotReader *reader, const Line *line)
{
    Snapshot *snapshot = &reader->snapshot;
    if (text_starts(line->text, "#")) {
        begin(reader, line);
    } else if (snapshot->line == 0) {
        if (reader->stray_line == 0 && reader->kind->is_body(line->text)) {
            reader->stray_line = line->number;
        }
    } else if (snapshot->time == 0) {
        snapshot->body_lines += reader->kind->is_body(line->text);
    } else if (text_trim(line->text).length > 0) {
        snapshot->body_lines++;
        if (snapshot->fault == NULL) {
            reader->kind->take(reader->state, snapshot, line);
        }
    }
    return line->terminated || snapshot->fault == NULL || snapshot->fault_line != line->number;
}

static bool read_all(SnapshotReader *reader, GError **error)
{
    Reading *reading = reader->reading;
    Line line;
    for (;;) {
        if (text_starts(input_peek(reading->input, 1), "#")
            && !finish_before_header(reader, error)) {
            return false;
        }
        if (!reading_line(reading, &line)) {
            break;
        }
        if (text_starts(line.text, "#")) {
            /* Only after an overlong line is there still a snapshot to drop. */
            reader->kind->clear(reader->state);
            snapshot_clear(&reader->snapshot);
        }
        if (!take_line(reader, &line)) {
            reading_unfinished(reading, reader->snapshot.line);
            return true;
        }
    }
    if (reader->stray_line > 0) {
        return failure(error,
                       "this output has no \"# EPOCH HOST\" line, so its time and host are not "
                       "known: take snapshots with %s",
                       reader->kind->script);
    }
    return finish(reader, true, error);
}

bool snapshots_read(Reading *reading, const SnapshotKind *kind, void *state, GError **error)
{
    SnapshotReader reader = {.reading = reading, .kind = kind, .state = state};
    bool was_read = read_all(&reader, error);
    snapshot_clear(&reader.snapshot);
    g_free(reader.orphan_host);
    return was_read;
}
