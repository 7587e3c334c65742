#include "ingest/slurm/headerless.h"

#include "ingest/slurm/values.h"

#define SAMPLE_LINES 12
#define SAMPLE_LINE_BYTES 8192
#define LONGEST_GUESS 4
#define MOST_GUESSES 256

/* A row that needs no surplus explained away is the better evidence. */
static int score(Cutter *cutter, Text text)
{
    int total = 0;
    for (int i = 0; i < SAMPLE_LINES && text.length > 0; i++) {
        Text line = take_line(&text);
        if (line.length <= SAMPLE_LINE_BYTES && cutter_fits(cutter, line)) {
            total += cutter_split(cutter, line) == cutter->layout.count ? 2 : 1;
        }
    }
    return total;
}

/* Each short run of punctuation in the first lines. */
static GPtrArray *guess_delimiters(Text text)
{
    GPtrArray *guesses = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(guesses, g_strdup("|"));
    for (int i = 0; i < SAMPLE_LINES && text.length > 0; i++) {
        Text line = text_head(take_line(&text), 64);
        for (size_t at = 0; at < line.length; at++) {
            for (size_t end = at; end < MIN(line.length, at + LONGEST_GUESS)
                                  && !g_ascii_isalnum(line.data[end]) && line.data[end] != '\0';
                 end++) {
                g_autofree char *guess = g_strndup(line.data + at, end - at + 1);
                if (guesses->len < MOST_GUESSES
                    && !g_ptr_array_find_with_equal_func(guesses, guess, g_str_equal, NULL)) {
                    g_ptr_array_add(guesses, g_steal_pointer(&guess));
                }
            }
        }
    }
    return guesses;
}

bool headerless_find_layout(Cutter *cutter, const SacctLayout *columns, Text text)
{
    g_autoptr(GPtrArray) guesses = guess_delimiters(text);
    SacctLayout best = *columns;
    int best_score = 0;
    for (guint i = 0; i < 2 * guesses->len; i++) {
        cutter->layout = *columns;
        layout_set_delimiter(&cutter->layout, text_of(guesses->pdata[i / 2]), i % 2 == 1);
        int points = score(cutter, text);
        if (points > best_score) {
            best = cutter->layout;
            best_score = points;
        }
    }
    cutter->layout = best;
    return best_score > 0;
}

static bool has_state(Text line)
{
    static const char *const states[] = {"COMPLETED", "CANCELLED", "FAILED",       "TIMEOUT",
                                         "RUNNING",   "PENDING",   "OUT_OF_MEMORY"};
    for (size_t i = 0; i < G_N_ELEMENTS(states); i++) {
        if (text_contains(line, states[i])) {
            return true;
        }
    }
    return false;
}

bool headerless_is_likely(Text text)
{
    for (int i = 0; i < SAMPLE_LINES && text.length > 0; i++) {
        Text line = take_line(&text);
        Text rest = line;
        SlurmId id;
        bool piped = text_contains(line, "|") || text_contains(line, "\x1f");
        bool numbered = line.length > 0 && g_ascii_isdigit(line.data[0]);
        if (((piped || numbered) && has_state(line)) || (numbered && text_contains(line, ".batch"))
            || (piped && slurm_parse_id(text_cut(&rest, '|'), &id))) {
            return true;
        }
    }
    return false;
}
