#include "ingest/directories/scan_listing.h"

#include "ingest/directories/survey_store.h"
#include "ingest/format.h"
#include "ingest/reader_values.h"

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

static void write_sizes(const Survey *survey, FILE *stream)
{
    const SurveySizes *sizes = &survey->sizes;
    fprintf(stream, "sizes %" PRId64 " %d %d\n", sizes->cold_days, sizes->shows_reads,
            sizes->has_every_directory);
    for (guint i = 0; i < survey->large->len; i++) {
        const LargeDirectory *directory = &g_array_index(survey->large, LargeDirectory, i);
        fprintf(stream, "large %d", directory->is_nextflow_work);
        write_texts(stream, directory->user, directory->path);
        for (guint j = 0; j < directory->shares->len; j++) {
            const OwnerShare *share = &g_array_index(directory->shares, OwnerShare, j);
            fprintf(stream, "share %" PRId64 " %" PRId64, share->space.size_bytes,
                    share->space.cold_bytes);
            write_texts(stream, share->user, NULL);
        }
    }
}

void scan_listing_write(const Survey *survey, FILE *stream)
{
    fprintf(stream, MAGIC " " VERSION " %" PRId64 " %" PRId64 "/%" PRId64, survey->time_us,
            survey->shard.number, survey->shard.count);
    write_texts(stream, survey->root, NULL);
    if (is_known(survey->capacity_bytes)) {
        fprintf(stream, "system %" PRId64 " %" PRId64 "\n", survey->capacity_bytes,
                survey->free_bytes);
    }
    if (survey->large->len > 0) {
        write_sizes(survey, stream);
    }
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

static bool take_bytes(Text *rest, int64_t *bytes)
{
    return text_to_integer(text_word(rest), bytes) && *bytes >= 0 && *bytes <= SPACE_LIMIT_BYTES;
}

static bool take_flag(Text *rest, bool *flag)
{
    Text word = text_word(rest);
    *flag = text_is(word, "1");
    return *flag || text_is(word, "0");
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

static bool parse_size_record(Survey *survey, Text kind, Text *rest)
{
    SurveySizes *sizes = &survey->sizes;
    bool is_nextflow_work;
    Space space;
    g_autofree char *user = NULL;
    g_autofree char *path = NULL;
    if (text_is(kind, "large") && take_flag(rest, &is_nextflow_work) && take_text(rest, &user)
        && take_path(rest, &path)) {
        survey_add_large(survey, (LargeDirectory){path, user, is_nextflow_work, NULL});
        return true;
    }
    if (text_is(kind, "share") && survey->large->len > 0 && take_bytes(rest, &space.size_bytes)
        && take_bytes(rest, &space.cold_bytes) && take_text(rest, &user)) {
        survey_add_share(survey, (OwnerShare){user, space});
        return space.cold_bytes <= space.size_bytes;
    }
    if (text_is(kind, "system")) {
        return take_bytes(rest, &survey->capacity_bytes) && take_bytes(rest, &survey->free_bytes);
    }
    return text_is(kind, "sizes") && take_count(rest, &sizes->cold_days)
           && take_flag(rest, &sizes->shows_reads) && take_flag(rest, &sizes->has_every_directory);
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
    } else if (!parse_size_record(survey, kind, &rest)) {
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
            if (!reading_fact(reading, survey, survey->time_us / G_USEC_PER_SEC, line.number,
                              error)) {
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

const Format scan_format = {
    .name = "scan",
    .bid = scan_bid,
    .read = scan_read,
    .writer = &survey_writer,
};
