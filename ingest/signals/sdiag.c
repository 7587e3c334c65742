/* The output of Slurm's sdiag, once or many times over. A record is one user's count. */
#include "ingest/format.h"
#include "ingest/reader_values.h"
#include "ingest/signals/signal_row.h"

#define OPENING "sdiag output at "
#define TABLE_TITLE "Remote Procedure Call statistics by "

typedef enum {
    TABLE_NONE,
    TABLE_TYPES,
    TABLE_USERS,
} TableKind;

typedef struct {
    const char *user;
    int64_t requests;
} UserCount;

typedef struct {
    Reading *reading;
    int64_t line; /* of the opening; 0 if there is no sound snapshot to add to */
    int64_t time;
    TableKind table;
    int64_t all_queries;
    GArray *counts;
    GStringChunk *texts;
} SdiagParser;

/* What stands between the last pair of parentheses. */
static bool parse_parenthesis(Text text, int64_t *number)
{
    const char *open = memrchr(text.data, '(', text.length);
    Text rest = open != NULL ? text_after(text, (size_t)(open - text.data) + 1) : text_of("");
    return text_contains(rest, ")") && field_count(text_trim(text_cut(&rest, ')')), number);
}

/* "user06 ( 6006) count:904 ave_time:883 total_time:798383" */
static bool parse_row(Text line, Text *name, int64_t *count)
{
    const char *mark = memmem(line.data, line.length, "count:", strlen("count:"));
    if (mark == NULL || !text_contains(line, "total_time:")) {
        return false;
    }
    Text rest = text_after(line, (size_t)(mark - line.data) + strlen("count:"));
    *name = text_trim(text_cut(&line, '('));
    return name->length > 0 && line.length > 0 && field_count(text_word(&rest), count)
           && *count < INT64_C(1) << 40;
}

/* What squeue, sinfo, sstat, sprio, sshare and scontrol show send; srun's own do not count. */
static bool is_query(Text type)
{
    return (text_contains(type, "_INFO") && !text_contains(type, "ALLOC"))
           || text_ends(type, "_STAT") || text_ends(type, "_FACTORS") || text_ends(type, "_STATE")
           || text_ends(type, "_PING");
}

static void take_row(SdiagParser *parser, const Line *line)
{
    Text name;
    int64_t count = 0;
    if (!parse_row(line->text, &name, &count)) {
        reading_reject(parser->reading, line->number,
                       "\"%.*s\" is not a row of sdiag's table, so this snapshot is left out",
                       QUOTED(text_trim(line->text)));
        parser->line = 0;
    } else if (parser->table == TABLE_TYPES) {
        parser->all_queries = known_or(parser->all_queries, 0) + (is_query(name) ? count : 0);
    } else {
        UserCount user = {g_string_chunk_insert_len(parser->texts, name.data, (gssize)name.length),
                          count};
        g_array_append_val(parser->counts, user);
    }
}

static bool hand_over(SdiagParser *parser, GError **error)
{
    int64_t all_requests = 0;
    for (guint i = 0; i < parser->counts->len; i++) {
        all_requests += g_array_index(parser->counts, UserCount, i).requests;
    }
    for (guint i = 0; i < parser->counts->len; i++) {
        const UserCount *count = &g_array_index(parser->counts, UserCount, i);
        const RowValue values[] = {
            {":time", .number = parser->time},
            {":all_requests", .number = all_requests},
            {":all_queries", .number = parser->all_queries},
            {":user", .text = text_of(count->user)},
            {":requests", .number = count->requests},
            {0},
        };
        SignalRow row = {ROW_SCHEDULER_REQUESTS, values, NULL};
        if (!reading_fact(parser->reading, &row, parser->time, parser->line, error)) {
            return false;
        }
    }
    parser->line = 0;
    return true;
}

static void begin(SdiagParser *parser, const Line *line)
{
    if (parser->line > 0) {
        reading_reject(parser->reading, parser->line, "the snapshot has no table of RPCs by user");
    }
    parser->line = line->number;
    parser->table = TABLE_NONE;
    parser->all_queries = UNKNOWN;
    g_array_set_size(parser->counts, 0);
    g_string_chunk_clear(parser->texts);
    if (line->terminated
        && (!parse_parenthesis(line->text, &parser->time) || !is_plausible_time(parser->time))) {
        reading_reject(parser->reading, line->number,
                       "sdiag's time is not given in Unix seconds, in parentheses");
        parser->line = 0;
    }
}

static bool take_line(SdiagParser *parser, const Line *line, GError **error)
{
    Text text = text_trim(line->text);
    bool is_row = text_contains(text, "count:") || text_starts(line->text, "\t");
    if (parser->line > 0 && parser->table == TABLE_USERS && !is_row && line->terminated
        && (text.length > 0 || parser->counts->len > 0)) {
        if (!hand_over(parser, error)) {
            return false;
        }
        if (!text_starts(text, OPENING)) {
            reading_checkpoint(parser->reading);
        }
    }
    if (text_starts(text, OPENING)) {
        begin(parser, line);
    } else if (text_starts(text, TABLE_TITLE)) {
        parser->table = text_ends(text, "user") ? TABLE_USERS : TABLE_TYPES;
    } else if (parser->line > 0 && parser->table != TABLE_NONE && is_row) {
        if (!line->terminated && !text_contains(text, "total_time:")) {
            parser->table = TABLE_NONE;
        } else {
            take_row(parser, line);
        }
    }
    return true;
}

static Bid sdiag_bid(Text head, const ReadOptions *options G_GNUC_UNUSED)
{
    return text_starts(head, OPENING) || text_contains(text_head(head, 4096), "\n" OPENING)
               ? BID_LIKELY
               : BID_NONE;
}

static bool sdiag_read(Reading *reading, GError **error)
{
    g_autoptr(GArray) counts = g_array_new(false, false, sizeof(UserCount));
    g_autoptr(GStringChunk) texts = g_string_chunk_new(4096);
    SdiagParser parser = {.reading = reading, .counts = counts, .texts = texts};
    for (Line line; reading_line(reading, &line);) {
        if (!take_line(&parser, &line, error)) {
            return false;
        }
    }
    if (parser.line > 0 && parser.table == TABLE_USERS) {
        return hand_over(&parser, error);
    }
    if (parser.line > 0) {
        reading_unfinished(reading, parser.line);
    }
    return true;
}

const Format sdiag_format = {
    .name = "sdiag",
    .bid = sdiag_bid,
    .read = sdiag_read,
    .writer = &signal_row_writer,
};
