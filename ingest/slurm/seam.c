#include "ingest/slurm/seam.h"

#include "ingest/slurm/extent.h"

#define LONGEST_NAME 24
/* Fewer column names than this may be a command line, not a header. */
#define FEWEST_COLUMNS 3

static size_t word_start(Text line, size_t end)
{
    while (end > 0 && g_ascii_isalnum(line.data[end - 1])) {
        end--;
    }
    return end;
}

static size_t word_end(Text line, size_t start)
{
    while (start > 0 && !g_ascii_isalnum(line.data[start - 1])) {
        start--;
    }
    return start;
}

/* Walks back from the line's end over columns' names. The cut value is glued to the first. */
static size_t first_name(Text line)
{
    size_t first = line.length;
    for (size_t end = word_end(line, first); end > 0; end = word_end(line, first)) {
        size_t start = word_start(line, end);
        size_t at = end - MIN(end - start, LONGEST_NAME);
        while (at < end
               && (!g_ascii_isupper(line.data[at])
                   || column_type_find((Text){line.data + at, end - at}) == NULL)) {
            at++;
        }
        first = at < end ? at : first;
        if (at != start) {
            break;
        }
    }
    return first;
}

/* sacct prints a job's steps right after it, so a step says that the "header" was typed by a user.
 */
static bool step_follows(Cutter *cutter, Text record, Text rest)
{
    SlurmId job;
    SlurmId next;
    return id_of_line(cutter, take_line(&record), &job)
           && id_of_line(cutter, take_line(&rest), &next) && next.is_step
           && next.number == job.number;
}

bool seam_find(Cutter *cutter, Text text, size_t length, size_t *offset)
{
    const char *id_name = memmem(text.data, length, "JobID", strlen("JobID"));
    if (id_name == NULL) {
        return false;
    }
    size_t line_start = (size_t)(id_name - text.data);
    while (line_start > 0 && text.data[line_start - 1] != '\n') {
        line_start--;
    }
    Text rest = text_after(text, line_start);
    Text line = take_line(&rest);
    Text after = rest;
    Text next = take_line(&after);
    size_t start =
        text_starts(next, "--") ? line.length - MIN(next.length, line.length) : first_name(line);
    *offset = line_start + start;
    g_autoptr(Cutter) trial = cutter_new();
    size_t header_lines = layout_from_header(text_after(text, *offset), &trial->layout);
    Text first_row = header_lines == 2 ? take_line(&after) : next;
    bool is_marked = text_is(text_head(text, *offset), BYTE_ORDER_MARK);
    return *offset > 0 && !is_marked && header_lines > 0 && layout_has_id(&trial->layout)
           && trial->layout.count >= FEWEST_COLUMNS
           && (first_row.length == 0 || cutter_fits(trial, first_row))
           && !step_follows(cutter, text, rest);
}
