#include "ingest/input.h"

#define WINDOW_BYTES ((size_t)(256 * KIB))

struct Input {
    InputRead read; /* NULL once the source has ended */
    void *source;
    char *window;
    size_t capacity;
    size_t start;
    size_t end;
    int64_t offset;
    int64_t lines_passed;
    bool ends_lines_at_cr;
    GError *error;
};

Input *input_new(InputRead read, void *source)
{
    Input *input = g_new(Input, 1);
    *input = (Input){
        .read = read,
        .source = source,
        .window = g_malloc(WINDOW_BYTES),
        .capacity = WINDOW_BYTES,
    };
    return input;
}

Input *input_new_memory(Text bytes)
{
    Input *input = g_new(Input, 1);
    *input = (Input){.window = g_malloc(MAX(bytes.length, 1)), .end = bytes.length};
    if (bytes.length > 0) {
        memcpy(input->window, bytes.data, bytes.length);
    }
    return input;
}

void input_free(Input *input)
{
    g_clear_error(&input->error);
    g_free(input->window);
    g_free(input);
}

static void convert_crs(Input *input, size_t from)
{
    if (input->ends_lines_at_cr) {
        bytes_replace(input->window + from, input->end - from, '\r', '\n');
    }
}

void input_end_lines_at_cr(Input *input)
{
    input->ends_lines_at_cr = true;
    convert_crs(input, input->start);
}

static void fill(Input *input, size_t wanted)
{
    size_t dropped = input->start - input_history(input).length;
    input->start -= dropped;
    input->end -= dropped;
    memmove(input->window, input->window + dropped, input->end);
    wanted += input->start;
    if (wanted > input->capacity / 2) {
        input->capacity = MAX(2 * wanted, input->capacity + input->capacity / 2);
        input->window = g_realloc(input->window, input->capacity);
    }
    while (input->end < wanted && input->read != NULL) {
        gssize count = input->read(input->source, input->window + input->end,
                                   input->capacity - input->end, &input->error);
        if (count > 0) {
            input->end += (size_t)count;
            convert_crs(input, input->end - (size_t)count);
        } else {
            input->read = NULL;
        }
    }
}

Text input_peek(Input *input, size_t wanted)
{
    if (input->end - input->start < wanted && input->read != NULL) {
        fill(input, wanted);
    }
    return (Text){input->window + input->start, input->end - input->start};
}

static void advance(Input *input, size_t count)
{
    input->start += count;
    input->offset += (int64_t)count;
}

void input_skip(Input *input, size_t count)
{
    const char *at = input->window + input->start;
    const char *end = at + count;
    for (; (at = memchr(at, '\n', (size_t)(end - at))) != NULL; at++) {
        input->lines_passed++;
    }
    advance(input, count);
}

bool input_line(Input *input, char terminator, Line *line)
{
    *line = (Line){.number = input->lines_passed + 1};
    size_t length = 0;
    Text bytes;
    while (!line->terminated && (bytes = input_peek(input, length + 1)).length > length) {
        const char *found = memchr(bytes.data + length, terminator, bytes.length - length);
        line->terminated = found != NULL;
        length = found != NULL ? (size_t)(found - bytes.data) : bytes.length;
        if (line->too_long || length > RECORD_LIMIT_BYTES) {
            line->too_long = true;
            advance(input, length);
            length = 0;
        }
    }
    if (!line->terminated && (input->error != NULL || (length == 0 && !line->too_long))) {
        return false;
    }
    line->text = (Text){input->window + input->start, length};
    if (terminator == '\n' && text_ends(line->text, "\r")) {
        line->text.length--;
    }
    advance(input, length + line->terminated);
    input->lines_passed++;
    return true;
}

Text input_history(const Input *input)
{
    size_t length = MIN(input->start, INPUT_HISTORY_BYTES);
    return (Text){input->window + input->start - length, length};
}

bool input_drain(Input *input, GError **error)
{
    for (Text bytes; (bytes = input_peek(input, 1)).length > 0;) {
        advance(input, bytes.length);
    }
    return input_check(input, error);
}

void input_set_position(Input *input, int64_t offset, int64_t line_number)
{
    input->offset = offset;
    input->lines_passed = line_number - 1;
}

int64_t input_offset(const Input *input)
{
    return input->offset;
}

int64_t input_line_number(const Input *input)
{
    return input->lines_passed + 1;
}

bool input_check(const Input *input, GError **error)
{
    if (input->error != NULL) {
        g_propagate_error(error, g_error_copy(input->error));
    }
    return input->error == NULL;
}
