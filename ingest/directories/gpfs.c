/* The lists of mmapplypolicy: "INODE GENERATION SNAPSHOT [SHOW text] -- PATH". Of the SHOW text,
 * these words are read: uid=N, mode=drwxr-xr-x, kb=N (KB_ALLOCATED), nlink=N, and mtime=, atime=
 * and ctime= with a date or Unix seconds. */
#include "ingest/directories/entry_reader.h"
#include "ingest/format.h"
#include "ingest/reader_values.h"

#define SEPARATOR " -- "
#define MISFIT "the line is not \"INODE GENERATION SNAPSHOT -- PATH\""

/* GPFS shows "2026-11-03 14:05:00.000000", and `text` is the part before the space. */
static bool parse_time(Text text, int64_t *time_us)
{
    if (entry_parse_time(text, time_us)) {
        return true;
    }
    int64_t year;
    int64_t month;
    int64_t day;
    if (!field_count(text_cut(&text, '-'), &year) || !field_count(text_cut(&text, '-'), &month)
        || !field_count(text, &day) || year > 9999 || month > 12 || day > 31
        || !g_date_valid_dmy((GDateDay)day, (GDateMonth)month, (GDateYear)year)) {
        return false;
    }
    GDate date = {0};
    g_date_set_dmy(&date, (GDateDay)day, (GDateMonth)month, (GDateYear)year);
    int64_t days = MAX((int64_t)g_date_get_julian(&date) - JULIAN_DAY_OF_1970, 0);
    *time_us = days * DAY_S * G_USEC_PER_SEC;
    return true;
}

/* A size or a time in another form stays unknown, and the entry is still counted. */
static bool take_shown(Text key, Text value, Entry *entry)
{
    int64_t links = 0;
    if (text_is_caseless(key, "mode")) {
        entry->type = text_starts(value, "d") ? ENTRY_DIRECTORY : ENTRY_OTHER;
    } else if (text_is_caseless(key, "kb")) {
        entry_parse_size(value, KIB, &entry->size_bytes);
    } else if (text_is_caseless(key, "nlink") && field_count(value, &links)) {
        entry->may_be_linked = links > 1;
    } else if (text_is_caseless(key, "mtime")) {
        parse_time(value, &entry->modified_us);
    } else if (text_is_caseless(key, "atime")) {
        parse_time(value, &entry->accessed_us);
    } else if (text_is_caseless(key, "ctime")) {
        parse_time(value, &entry->changed_us);
    }
    return !text_is_caseless(key, "uid") || entry_parse_uid(value, &entry->uid);
}

/* Leaves the path as it is written. */
static bool split_line(Text line, Entry *entry)
{
    const char *separator =
        line.length > 0 ? memmem(line.data, line.length, SEPARATOR, strlen(SEPARATOR)) : NULL;
    if (separator == NULL) {
        return false;
    }
    Text words = text_head(line, (size_t)(separator - line.data));
    entry->path = text_after(line, words.length + strlen(SEPARATOR));
    entry->may_be_linked = true;
    int64_t unused;
    if (!entry_parse_digits(text_word(&words), &entry->inode)
        || !text_to_integer(text_word(&words), &unused)
        || !text_to_integer(text_word(&words), &unused)) {
        return false;
    }
    g_autofree char *written = text_copy(words);
    g_autofree char *shown = g_uri_unescape_string(written, NULL);
    words = text_of(shown);
    for (Text value = text_word(&words); value.length > 0; value = text_word(&words)) {
        Text key = text_cut(&value, '=');
        if (!take_shown(key, value, entry)) {
            return false;
        }
    }
    return true;
}

static bool parse_plain(Text line, Entry *entry, GString *buffer)
{
    if (!split_line(line, entry)) {
        return false;
    }
    g_string_truncate(buffer, 0);
    for (Text rest = entry->path; rest.length > 0;) {
        bool is_newline = text_starts(rest, "\\n");
        g_string_append_c(buffer, is_newline ? '\n' : rest.data[0]);
        rest = text_after(rest, is_newline || text_starts(rest, "\\\\") ? 2 : 1);
    }
    entry->path = (Text){buffer->str, buffer->len};
    return text_starts(entry->path, "/");
}

static bool parse_escaped(Text line, Entry *entry, GString *buffer)
{
    if (!split_line(line, entry) || memchr(line.data, '\0', line.length) != NULL) {
        return false;
    }
    g_autofree char *written = text_copy(entry->path);
    g_autofree char *path = g_uri_unescape_string(written, NULL);
    entry->path = text_of(g_string_assign(buffer, text_of(path).data)->str);
    return text_starts(entry->path, "/");
}

static Text first_line(Text head)
{
    head = text_trim(head);
    return text_cut(&head, '\n');
}

static Bid plain_bid(Text head, const ReadOptions *options G_GNUC_UNUSED)
{
    return entry_fits(first_line(head), parse_plain) ? BID_CERTAIN : BID_NONE;
}

/* Only a list whose slashes are encoded too shows that it was made with ESCAPE. */
static Bid escaped_bid(Text head, const ReadOptions *options G_GNUC_UNUSED)
{
    return entry_fits(first_line(head), parse_escaped) ? BID_LIKELY : BID_NONE;
}

static bool plain_read(Reading *reading, GError **error)
{
    return entries_read(reading, &(EntrySyntax){'\n', parse_plain, MISFIT}, error);
}

static bool escaped_read(Reading *reading, GError **error)
{
    return entries_read(reading, &(EntrySyntax){'\n', parse_escaped, MISFIT ", percent-encoded"},
                        error);
}

const Format gpfs_format = {
    .name = "gpfs",
    .bid = plain_bid,
    .read = plain_read,
    .writer = &entry_writer,
};

const Format gpfs_escaped_format = {
    .name = "gpfs-escaped",
    .bid = escaped_bid,
    .read = escaped_read,
    .writer = &entry_writer,
};
