/* A stream of bytes with a window on it, so that readers parse in place. */
#pragma once

#include "core/error.h"
#include "core/text.h"
#include "core/units.h"

#define RECORD_LIMIT_BYTES ((size_t)(16 * MIB))
#define NESTING_LIMIT 64
#define INPUT_HISTORY_BYTES ((size_t)(16 * KIB))

typedef struct Input Input;

/* Returns the bytes read, 0 at the end, or -1 with `error` set. */
typedef gssize (*InputRead)(void *source, char *buffer, size_t capacity, GError **error);

Input *input_new(InputRead read, void *source);

/* Copies `bytes`. */
Input *input_new_memory(Text bytes);

void input_free(Input *input);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Input, input_free)

/* All unread bytes at hand: at least `wanted`, unless the input ends or fails first. A call that
 * has to read moves the window, which ends the life of every Text taken from it before. */
Text input_peek(Input *input, size_t wanted);

/* From here on, every CR reads as LF. */
void input_end_lines_at_cr(Input *input);

/* Passes over `count` of the bytes that `input_peek` gave. */
void input_skip(Input *input, size_t count);

typedef struct {
    Text text;       /* without its terminator, or the CR of a CRLF */
    int64_t number;  /* counted from 1 */
    bool terminated; /* false for a last line that may be half written */
    bool too_long;   /* past RECORD_LIMIT_BYTES: `text` is empty and the line was passed over */
} Line;

/* Takes the next line, or NUL-ended record. False at the end of the input, or if it failed. */
bool input_line(Input *input, char terminator, Line *line);

/* The last bytes taken, up to INPUT_HISTORY_BYTES. */
Text input_history(const Input *input);

/* Passes over all that is left. False if reading failed. */
bool input_drain(Input *input, GError **error);

/* Says where in its file a source begins that does not begin at the start. */
void input_set_position(Input *input, int64_t offset, int64_t line_number);

/* The position of the next unread byte. */
int64_t input_offset(const Input *input);
int64_t input_line_number(const Input *input);

/* False if reading failed, which to a reader looks like the end of the input. */
bool input_check(const Input *input, GError **error);
