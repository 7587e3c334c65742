#include "ingest/directories/scan_listing.h"

#include "ingest/directories/survey_store.h"
#include "ingest/format.h"
#include "ingest/signals/fields.h"

#include <inttypes.h>

#define MAGIC "jobaudit-scan"
#define VERSION "1"
#define COUNT_LIMIT (INT64_C(1) << 40)

static void write_texts(FILE *stream, const char *first, const char *second)
{
    const char *const texts[] = {first, second};
    for (size_t i = 0; i < (second != NULL ? 2 : 1); i++) {
        g_autofree char *word = g_uri_escape_string(text_of(texts[i]).data, "/", FALSE);
        fprintf(stream, " %s", word[0] == '\0' ? "-" : strcmp(word, "-") == 0 ? "%2D" : word);
    }
    fputc('\n', stream);
}

void scan_listing_write(const Survey *survey, FILE *stream)
{
    fprintf(stream, MAGIC " " VERSION " %" PRId64 " %" PRId64 "/%" PRId64, survey->time_us,
            survey->shard.number, survey->shard.count);
    write_texts(stream, survey->root, NULL);
    g_autoptr(GList) owners = survey_owners(survey);
    for (const GList *item = owners; item != NULL; item = item->next) {
        const OwnerTotal *total = item->data;
        fprintf(stream, "owner %" PRId64 " %" PRId64, total->directories, total->entries);
        write_texts(stream, total->user, NULL);
    }
    for (guint i = 0; i < survey->crowded->len; i++) {
        const CrowdedDirectory *directory = &g_array_index(survey->crowded, CrowdedDirectory, i);
        fprintf(stream, "crowded %" PRId64, directory->entries);
        write_texts(stream, directory->user, directory->path);
    }
    for (guint i = 0; i < survey->gaps->len; i++) {
        const Gap *gap = &g_array_index(survey->gaps, Gap, i);
        fputs("gap", stream);
        write_texts(stream, gap->reason, gap->path);
    }
    fputs("end\n", stream);
}

static bool take_count(Text *rest, int64_t *count)
{
    return field_count(text_word(rest), count) && *count < COUNT_LIMIT;
}

static bool take_text(Text *rest, char **text)
{
    Text word = text_word(rest);
    if (word.length == 0 || memchr(word.data, '\0', word.length) != NULL) {
        return false;
    }
    g_autofree char *encoded = text_copy(word);
    return text_is(word, "-") || (*text = g_uri_unescape_string(encoded, NULL)) != NULL;
}

static bool take_path(Text *rest, char **path)
{
    return take_text(rest, path) && *path != NULL && (*path)[0] == '/';
}

static Survey *parse_start(Text rest)
{
    int64_t time_us;
    Shard shard;
    g_autofree char *root = NULL;
    bool is_sound = field_count(text_word(&rest), &time_us) && shard_parse(text_word(&rest), &shard)
                    && take_path(&rest, &root) && text_word(&rest).length == 0;
    return is_sound ? survey_new(root, time_us, shard) : NULL;
}

static bool parse_record(Survey *survey, Text kind, Text rest)
{
    int64_t directories;
    int64_t entries;
    g_autofree char *text = NULL;
    g_autofree char *path = NULL;
    if (text_is(kind, "owner") && take_count(&rest, &directories) && take_count(&rest, &entries)
        && take_text(&rest, &text)) {
        survey_add_total(survey, (OwnerTotal){text, directories, entries});
    } else if (text_is(kind, "crowded") && take_count(&rest, &entries) && take_text(&rest, &text)
               && take_path(&rest, &path)) {
        survey_add_crowded(survey, (CrowdedDirectory){path, text, entries});
    } else if (text_is(kind, "gap") && take_text(&rest, &text) && take_path(&rest, &path)) {
        survey_add_gap(survey, (Gap){path, text});
    } else {
        return false;
    }
    return text_word(&rest).length == 0;
}

static Bid scan_bid(Text head, const ReadOptions *options G_GNUC_UNUSED)
{
    return text_is(text_word(&head), MAGIC) ? BID_CERTAIN : BID_NONE;
}

/* One bad line fails the file: without it the totals would be wrong, and a crowded directory would
 * pass for cleaned up. */
static bool scan_read(Reading *reading, GError **error)
{
    g_autoptr(Survey) survey = NULL;
    for (Line line; input_line(reading->input, '\n', &line);) {
        Text rest = line.text;
        Text kind = text_word(&rest);
        bool is_sound = kind.length == 0 && !line.too_long;
        if (survey == NULL && text_is(kind, MAGIC)) {
            if (!text_is(text_word(&rest), VERSION)) {
                return failure(error, "it is a scan listing of another version of jobaudit");
            }
            is_sound = (survey = parse_start(rest)) != NULL;
        } else if (survey != NULL && text_is(kind, "end")) {
            if (!reading_fact(reading, survey, line.number, error)) {
                return false;
            }
            g_clear_pointer(&survey, survey_free);
            is_sound = rest.length == 0;
        } else if (survey != NULL && !is_sound) {
            is_sound = parse_record(survey, kind, rest);
        }
        if (!is_sound && (line.terminated || survey == NULL)) {
            return failure(error, "line %" PRId64 " is damaged: scan again", line.number);
        }
    }
    return survey == NULL || failure(error, "it is cut short: the scan did not finish writing it");
}

typedef struct {
    Store *store;
    const char *cluster;
    LoadCounts *counts;
} Writer;

static void *writer_open(Store *store, const ReadOptions *options, LoadCounts *counts,
                         GError **error G_GNUC_UNUSED)
{
    Writer *writer = g_new(Writer, 1);
    *writer = (Writer){store, options->cluster, counts};
    return writer;
}

static bool writer_add(void *state, const void *survey, GError **error)
{
    const Writer *writer = state;
    bool is_new;
    if (!survey_store(survey, writer->store, writer->cluster, &is_new, error)) {
        return false;
    }
    *(is_new ? &writer->counts->loaded : &writer->counts->known) += 1;
    return true;
}

static bool writer_finish(void *state G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    return true;
}

static const FactWriter survey_writer = {writer_open, writer_add, writer_finish, g_free};

const Format scan_format = {
    .name = "scan",
    .bid = scan_bid,
    .read = scan_read,
    .writer = &survey_writer,
};
