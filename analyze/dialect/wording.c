#include "analyze/dialect/wording.h"

#include "core/resource.h"

Values *values_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
}

void values_set(Values *values, const char *name, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_hash_table_insert(values, (gpointer)name, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

void values_set_flag(Values *values, const char *name, bool is_set)
{
    if (is_set) {
        values_set(values, name, "yes");
    }
}

void values_set_count(Values *values, const char *name, int64_t count)
{
    if (count > 0) {
        values_set(values, name, "%" G_GINT64_FORMAT, count);
    }
}

bool word_is_plain(const char *word)
{
    static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_./,:=@+-";
    return word != NULL && word[0] != '\0' && word[0] != '-' && word[strspn(word, plain)] == '\0';
}

void values_set_plain(Values *values, const char *name, const char *word)
{
    if (word_is_plain(word)) {
        values_set(values, name, "%s", word);
    }
}

void values_set_quoted(Values *values, const char *name, const char *word)
{
    /* Control characters and broken UTF-8 would not survive a page or a mail. */
    g_autofree char *printable = text_printable(text_of(word));
    if (printable[0] != '\0' && strcmp(printable, word) == 0) {
        g_autofree char *quoted = g_shell_quote(word);
        values_set(values, name, "%s", word_is_plain(word) ? word : quoted);
    }
}

Text wording_section(const char *path, const char *kind)
{
    g_autofree char *mark = g_strdup_printf("\n[%s]\n", kind);
    const char *start = strstr(resource_text(path), mark);
    if (start == NULL) {
        return text_of(NULL);
    }
    start += strlen(mark);
    const char *end = strstr(start, "\n[");
    return text_trim(end != NULL ? (Text){start, (size_t)(end - start)} : text_of(start));
}

static bool expand_line(Text line, Values *values, GString *out)
{
    const char *mark = NULL;
    while ((mark = memmem(line.data, line.length, "{{", 2)) != NULL) {
        g_string_append_len(out, line.data, mark - line.data);
        line = text_after(line, (size_t)(mark - line.data) + 2);
        g_autofree char *name = text_copy(text_cut(&line, '}'));
        line = text_after(line, 1);
        bool is_guard = name[0] == '?' || name[0] == '!';
        const char *value = g_hash_table_lookup(values, is_guard ? name + 1 : name);
        if ((value == NULL) != (name[0] == '!')) {
            return false;
        }
        g_string_append(out, is_guard ? "" : value);
    }
    g_string_append_printf(out, "%.*s\n", TEXT_ARGS(line));
    return true;
}

void wording_expand(Text section, Values *values, GString *out)
{
    while (section.length > 0) {
        size_t line_start = out->len;
        if (!expand_line(text_cut(&section, '\n'), values, out)) {
            g_string_truncate(out, line_start);
        }
    }
}
