#include "ingest/json_records.h"

#include "ingest/json_repair.h"

#define PREAMBLE_LINES 20
#define LOOKAHEAD_BYTES 256
/* Limits on the search for a dump that was appended within a record. */
#define SEAM_REACH_BYTES ((size_t)(16 * KIB))
#define SEAM_STEPS_PER_BYTE 8

typedef struct {
    Reading *reading;
    const char *list_key;
    JsonRecordTaker take;
    void *state;
    bool in_list;
    bool wrapped; /* the list stands in an object */
    bool half_written;
    size_t indent; /* of the line that the next byte is on */
} Splitter;

typedef enum {
    ENDING_NONE,
    ENDING_CLOSED,
    ENDING_BROKEN, /* the next record began first */
    ENDING_LIST,   /* it is a wrapper, read up to the first element of its list */
    ENDING_CUT,
} JsonEnding;

/* The search for the end of one object. */
typedef struct {
    const char *list_key;
    size_t indent;
    size_t length;
    size_t string_start;
    int64_t depth;
    int64_t newlines;
    bool in_string;
    bool escaped;
    bool after_list_key;
    bool unindented; /* its inner lines begin where it does, so their place says nothing */
    bool too_deep;
    bool too_long;
} JsonExtent;

/* A record with a lost quote or bracket would swallow all that follows. The next one shows by a
 * brace in the column where this one began. */
static bool next_record_begins(JsonExtent *extent, Text line)
{
    size_t indent = 0;
    while (indent < MIN(line.length, LOOKAHEAD_BYTES - 1)
           && (line.data[indent] == ' ' || line.data[indent] == '\t')) {
        indent++;
    }
    Text content = text_after(line, indent);
    if (extent->newlines++ == 0) {
        extent->unindented = indent <= extent->indent && text_starts(content, "\"");
    }
    return !extent->unindented && indent == extent->indent && text_starts(content, "{");
}

static void step_in_string(JsonExtent *extent, Text bytes, size_t at)
{
    if (extent->escaped) {
        extent->escaped = false;
    } else if (bytes.data[at] == '\\') {
        extent->escaped = true;
    } else if (bytes.data[at] == '"') {
        extent->in_string = false;
        extent->after_list_key =
            extent->depth == 1 && extent->list_key != NULL && !extent->too_long
            && text_is(text_after(text_head(bytes, at), extent->string_start), extent->list_key);
    }
}

static JsonEnding step(JsonExtent *extent, Text bytes, size_t at)
{
    char c = bytes.data[at];
    if (c == '\n') {
        return next_record_begins(extent, text_after(bytes, at + 1)) ? ENDING_BROKEN : ENDING_NONE;
    }
    if (extent->in_string) {
        step_in_string(extent, bytes, at);
    } else if (c == '"') {
        extent->in_string = true;
        extent->string_start = at + 1;
    } else if (c == '[' && extent->depth == 1 && extent->after_list_key) {
        return ENDING_LIST;
    } else if (c == '{' || c == '[') {
        extent->too_deep |= ++extent->depth > NESTING_LIMIT;
    } else if ((c == '}' || c == ']') && --extent->depth == 0) {
        return ENDING_CLOSED;
    }
    return ENDING_NONE;
}

/* Leaves the object's `length` bytes unread, less what it dropped of one that is too long. */
static JsonEnding measure(Input *input, JsonExtent *extent)
{
    for (;;) {
        size_t wanted = extent->length + 2 * LOOKAHEAD_BYTES;
        Text bytes = input_peek(input, wanted);
        size_t stop = bytes.length < wanted ? bytes.length : bytes.length - LOOKAHEAD_BYTES;
        JsonEnding ending = ENDING_NONE;
        while (extent->length < stop && ending == ENDING_NONE) {
            ending = step(extent, bytes, extent->length++);
        }
        if (extent->too_long || extent->length > RECORD_LIMIT_BYTES) {
            extent->too_long = true;
            input_skip(input, extent->length);
            extent->length = 0;
        }
        if (ending != ENDING_NONE || bytes.length < wanted) {
            return ending != ENDING_NONE ? ending : ENDING_CUT;
        }
    }
}

static bool cut_short(const Splitter *splitter, GError **error)
{
    Input *input = splitter->reading->input;
    return input_check(input, error)
           && failure(error, "the JSON is cut short at line %" G_GINT64_FORMAT "; dump it again",
                      input_line_number(input));
}

/* Whether `rest` begins with a wrapper, or with an object that ends where its line does. */
static bool begins_appended(const Splitter *splitter, Text rest, size_t *steps_left)
{
    JsonExtent extent = {.list_key = splitter->list_key, .indent = SIZE_MAX};
    JsonEnding ending = ENDING_NONE;
    for (; extent.length < rest.length && ending == ENDING_NONE && *steps_left > 0; --*steps_left) {
        ending = step(&extent, rest, extent.length++);
    }
    rest = text_after(rest, extent.length);
    return ending == ENDING_LIST
           || (ending == ENDING_CLOSED && extent.newlines == 0
               && text_trim(text_cut(&rest, '\n')).length == 0);
}

/* Where, in the first `length` of the unread bytes, the next dump was appended to a record that is
 * cut short; 0 if nowhere. */
static size_t find_seam(const Splitter *splitter, size_t length, bool is_one_line)
{
    Text bytes = input_peek(splitter->reading->input, length + SEAM_REACH_BYTES);
    size_t steps_left = SEAM_STEPS_PER_BYTE * MIN(bytes.length, length + SEAM_REACH_BYTES);
    for (size_t at = 1; at < length && (is_one_line || splitter->list_key != NULL); at++) {
        if (bytes.data[at] == '{'
            && begins_appended(splitter, text_after(bytes, at), &steps_left)) {
            return at;
        }
    }
    return 0;
}

static void reject_syntax(Reading *reading, int64_t line, const json_error_t *problem)
{
    /* Jansson goes on to quote the input, which may be an environment. */
    const char *quote = strstr(problem->text, " near ");
    int length = quote != NULL ? (int)(quote - problem->text) : (int)strlen(problem->text);
    reading_reject(reading, line, "not valid JSON: %.*s", length, problem->text);
}

static bool read_object(Splitter *splitter, GError **error)
{
    Reading *reading = splitter->reading;
    int64_t line = input_line_number(reading->input);
    JsonExtent extent = {.list_key = splitter->list_key, .indent = splitter->indent};
    JsonEnding ending = measure(reading->input, &extent);
    Text text = text_head(input_peek(reading->input, 0), extent.length);
    bool is_sound = ending == ENDING_CLOSED && !extent.too_long && !extent.too_deep;
    json_error_t problem;
    json_auto_t *record = is_sound ? json_parse_leniently(text, &problem) : NULL;
    size_t seam = record == NULL && ending != ENDING_LIST && !extent.too_long
                      ? find_seam(splitter, extent.length, extent.newlines <= 1)
                      : 0;
    input_skip(reading->input, seam > 0 ? seam : extent.length);
    if (record != NULL) {
        return splitter->take(splitter->state, record, line, error);
    }
    if (seam > 0) {
        reading_reject_cut(reading, line);
    } else if (ending == ENDING_LIST) {
        splitter->in_list = splitter->wrapped = true;
    } else if (extent.too_long) {
        reading_reject(reading, line, "the record is longer than the limit of 16 MiB");
    } else if (extent.too_deep) {
        reading_reject(reading, line, "the record is nested deeper than the limit of %d",
                       NESTING_LIMIT);
    } else if (ending == ENDING_CLOSED) {
        reject_syntax(reading, line, &problem);
    } else if (ending == ENDING_BROKEN
               || (line > 1 && !splitter->in_list && extent.newlines == 1)) {
        reading_reject(reading, line, "not valid JSON: a bracket or a quote is not closed");
    } else if (splitter->in_list || extent.newlines > 0 || splitter->list_key != NULL) {
        return cut_short(splitter, error);
    } else {
        reading_skip(reading);
        splitter->half_written = true;
    }
    if (ending == ENDING_BROKEN || seam > 0) {
        splitter->indent = 0;
    }
    return true;
}

static bool close_list(Splitter *splitter, GError **error)
{
    Input *input = splitter->reading->input;
    input_skip(input, 1);
    splitter->in_list = false;
    if (!splitter->wrapped) {
        return true;
    }
    splitter->wrapped = false;
    JsonExtent rest = {.depth = 1, .indent = SIZE_MAX};
    JsonEnding ending = measure(input, &rest);
    input_skip(input, rest.length);
    return ending == ENDING_CLOSED || cut_short(splitter, error);
}

/* Passes over white space and commas. False at the end of the input. */
static bool find_token(Splitter *splitter, char *first)
{
    Input *input = splitter->reading->input;
    bool in_margin = splitter->indent == 0;
    for (Text bytes; (bytes = input_peek(input, 1)).length > 0; input_skip(input, 1)) {
        *first = bytes.data[0];
        if (*first == '\n') {
            splitter->indent = 0;
            in_margin = true;
        } else if (*first == ' ' || *first == '\t') {
            splitter->indent += in_margin;
        } else if (*first == ',' || *first == '\r') {
            in_margin = false;
        } else {
            return true;
        }
    }
    return false;
}

/* In a list the next record may be on the same line. */
static void reject_stray_text(Splitter *splitter)
{
    Input *input = splitter->reading->input;
    reading_reject(splitter->reading, input_line_number(input), "not a JSON object");
    for (Text bytes; (bytes = input_peek(input, 1)).length > 0; input_skip(input, 1)) {
        char c = bytes.data[0];
        if (c == '\n' || (splitter->in_list && (c == '{' || c == ']'))) {
            break;
        }
    }
}

Text json_records_start(Text head)
{
    for (int line = 0; line < PREAMBLE_LINES && text_trim(head).length > 0; line++) {
        Text start = text_after(head, (size_t)(text_trim(head).data - head.data));
        Text inside = text_trim(text_after(start, 1));
        /* "[user@host ~]$" is a prompt. */
        if (text_starts(start, "{")
            || (text_starts(start, "[")
                && (inside.length == 0 || text_starts(inside, "{") || text_starts(inside, "]")))) {
            return start;
        }
        head = start;
        text_cut(&head, '\n');
    }
    return text_of(NULL);
}

static void skip_preamble(Input *input)
{
    Text head = input_peek(input, (size_t)(64 * KIB));
    Text start = json_records_start(head);
    if (input_line_number(input) == 1 && start.length > 0) {
        input_skip(input, head.length - start.length);
    }
}

static void set_checkpoint(const Splitter *splitter)
{
    if (!splitter->in_list && !splitter->half_written
        && input_check(splitter->reading->input, NULL)) {
        reading_checkpoint(splitter->reading);
    }
}

bool json_records_read(Reading *reading, const char *list_key, JsonRecordTaker take, void *state,
                       GError **error)
{
    Splitter splitter = {.reading = reading, .list_key = list_key, .take = take, .state = state};
    skip_preamble(reading->input);
    bool good = true;
    for (char first; good && find_token(&splitter, &first);) {
        set_checkpoint(&splitter);
        if (first == '{') {
            good = read_object(&splitter, error);
        } else if (first == '[' && !splitter.in_list) {
            splitter.in_list = true;
            input_skip(reading->input, 1);
        } else if (first == ']' && splitter.in_list) {
            good = close_list(&splitter, error);
        } else {
            reject_stray_text(&splitter);
        }
    }
    if (good) {
        set_checkpoint(&splitter);
    }
    return good && (!splitter.in_list || cut_short(&splitter, error));
}
