/* Listings by find, lfs find and the like: -printf with the fields below, or -print0. */
#include "ingest/directories/entry_reader.h"
#include "ingest/directories/subtree.h"
#include "ingest/format.h"

#define FIELDS "%y %U %s %b %T@ %D %i %n %p"
#define GOOD_COMMAND "find DIR -xdev -printf '%y %U %s %b %T@,%A@,%C@ %D %i %n %p\\0'"
#define LINES_TO_BID_ON 20

/* "%T@", or "%T@,%A@,%C@". */
static bool parse_times(Text times, Entry *entry)
{
    return entry_parse_time(text_cut(&times, ','), &entry->modified_us)
           && (times.length == 0
               || (entry_parse_time(text_cut(&times, ','), &entry->accessed_us)
                   && entry_parse_time(times, &entry->changed_us)));
}

/* Takes "%D %i %n". lfs find has no %D, so its path, which must be absolute, comes a field sooner;
 * before Lustre 2.16 it prints the other two as they were typed. */
static bool parse_identity(Text *rest, Entry *entry)
{
    Text inode = text_cut(rest, ' ');
    Text links = text_cut(rest, ' ');
    if (!text_starts(*rest, "/")) {
        uint64_t device = 0;
        if (!text_is(inode, "%D") && !entry_parse_digits(inode, &device)) {
            return false;
        }
        entry->device = (int64_t)(device & INT64_MAX);
        inode = links;
        links = text_cut(rest, ' ');
    }
    entry->may_be_linked = !text_is(links, "1") && !text_is(links, "%n");
    uint64_t count;
    return (text_is(inode, "%i") && text_is(links, "%n"))
           || (entry_parse_digits(inode, &entry->inode) && entry_parse_digits(links, &count));
}

static bool parse_printf(Text record, Entry *entry, GString *buffer G_GNUC_UNUSED)
{
    Text type = text_cut(&record, ' ');
    uint64_t apparent_bytes;
    if (type.length != 1 || !g_ascii_isalpha(type.data[0])
        || !entry_parse_uid(text_cut(&record, ' '), &entry->uid)
        || !entry_parse_digits(text_cut(&record, ' '), &apparent_bytes)
        || !entry_parse_size(text_cut(&record, ' '), BLOCK_BYTES, &entry->size_bytes)
        || !parse_times(text_cut(&record, ' '), entry) || !parse_identity(&record, entry)) {
        return false;
    }
    entry->type = text_is(type, "d") ? ENTRY_DIRECTORY : ENTRY_OTHER;
    entry->path = record;
    return true;
}

static bool parse_printf_line(Text record, Entry *entry, GString *buffer)
{
    entry->is_exact = false;
    return parse_printf(record, entry, buffer);
}

static bool has_nul(Text text)
{
    return text.length > 0 && memchr(text.data, '\0', text.length) != NULL;
}

static Bid printf_bid(Text head, const ReadOptions *options G_GNUC_UNUSED)
{
    char terminator = has_nul(head) ? '\0' : '\n';
    for (int i = 0; i < LINES_TO_BID_ON && head.length > 0; i++) {
        if (entry_fits(text_cut(&head, terminator), parse_printf)) {
            return BID_CERTAIN;
        }
    }
    return BID_NONE;
}

static bool printf_read(Reading *reading, GError **error)
{
    static const EntrySyntax records = {'\0', parse_printf, "the record is not \"" FIELDS "\""};
    static const EntrySyntax lines = {'\n', parse_printf_line,
                                      "the line is not \"" FIELDS
                                      "\"; if it is the rest of a name, end records with \\0"};
    Text head = text_head(input_peek(reading->input, FORMAT_HEAD_BYTES), FORMAT_HEAD_BYTES);
    return entries_read(reading, has_nul(head) ? &records : &lines, error);
}

const Format find_printf_format = {
    .name = "find-printf",
    .bid = printf_bid,
    .read = printf_read,
    .writer = &entry_writer,
};

static bool parse_path(Text record, Entry *entry, GString *buffer G_GNUC_UNUSED)
{
    entry->path = record;
    return true;
}

/* Whether the first records are all absolute, or the first two lie in one relative directory. */
static bool are_paths(Text head, char terminator)
{
    Text first = text_cut(&head, terminator);
    if (!text_starts(first, "/")) {
        Text top = text_cut(&first, '/');
        Text second = text_cut(&head, terminator);
        return top.length > 0 && !text_contains(top, "=") && text_equal(text_cut(&second, '/'), top)
               && second.length > 0;
    }
    for (int i = 0; i < LINES_TO_BID_ON && head.length > 0; i++) {
        if (!text_starts(text_cut(&head, terminator), "/")) {
            return false;
        }
    }
    return true;
}

static Bid print0_bid(Text head, const ReadOptions *options G_GNUC_UNUSED)
{
    return has_nul(head) && are_paths(head, '\0') ? BID_LIKELY : BID_NONE;
}

static bool print0_read(Reading *reading, GError **error)
{
    return entries_read(reading, &(EntrySyntax){'\0', parse_path, "it is not a path"}, error);
}

const Format find_print0_format = {
    .name = "find-print0",
    .bid = print0_bid,
    .read = print0_read,
    .writer = &entry_writer,
};

static Bid print_bid(Text head, const ReadOptions *options)
{
    return options->columns == NULL && !has_nul(head) && are_paths(head, '\n') ? BID_POSSIBLE
                                                                               : BID_NONE;
}

const Format find_print_format = {
    .name = "find-print",
    .bid = print_bid,
    .refusal = "it is a path on each line, which a name with a newline would upset: list with "
               "\"" GOOD_COMMAND "\", or with -print0",
};
