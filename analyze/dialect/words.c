#include "analyze/dialect/words.h"

void words_set(json_t *words, const char *name, const char *text)
{
    bool is_set = text != NULL && text[0] != '\0';
    json_object_set_new_nocheck(words, name, is_set ? json_string_nocheck(text) : json_null());
}

void words_set_flag(json_t *words, const char *name, bool is_set)
{
    json_object_set_new_nocheck(words, name, json_boolean(is_set));
}

void words_set_nulls(json_t *words, const char *names)
{
    for (Text rest = text_of(names); rest.length > 0;) {
        g_autofree char *name = text_copy(text_word(&rest));
        words_set(words, name, NULL);
    }
}

void words_set_count(json_t *words, const char *name, int64_t count)
{
    json_object_set_new_nocheck(words, name, count > 0 ? json_integer(count) : json_null());
}

bool words_have(const json_t *words, const char *name)
{
    return !json_is_null(json_object_get(words, name));
}

bool word_is_plain(const char *word)
{
    static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_./,:=@+-";
    return word != NULL && word[0] != '\0' && word[0] != '-' && word[strspn(word, plain)] == '\0';
}

bool word_is_identifier(Text word)
{
    for (size_t i = 0; i < word.length; i++) {
        if (!g_ascii_isalnum(word.data[i]) && word.data[i] != '_') {
            return false;
        }
    }
    return word.length > 0;
}

bool word_is_one_of(Text word, const char *names)
{
    for (Text rest = text_of(names); rest.length > 0;) {
        if (text_equal(text_word(&rest), word)) {
            return true;
        }
    }
    return false;
}

void words_set_plain(json_t *words, const char *name, const char *word)
{
    words_set(words, name, word_is_plain(word) ? word : NULL);
}

void words_set_quoted(json_t *words, const char *name, const char *word)
{
    /* Control characters and broken UTF-8 would not survive a page or a mail. */
    g_autofree char *printable = text_printable(text_of(word));
    bool is_printable = printable[0] != '\0' && g_strcmp0(printable, word) == 0;
    g_autofree char *quoted = is_printable ? g_shell_quote(word) : NULL;
    words_set(words, name, word_is_plain(word) ? word : quoted);
}

void words_set_expanding(json_t *words, const char *name, const char *word)
{
    if (word == NULL || strchr(word, '$') == NULL
        || !g_regex_match_simple("^([\\w/.-]|\\$\\w|\\$\\{\\w+\\})+\\z", word, G_REGEX_RAW, 0)) {
        words_set_quoted(words, name, word);
        return;
    }
    g_autofree char *quoted = g_strconcat("\"", word, "\"", NULL);
    words_set(words, name, quoted);
}
