#include "report/mail/letter.h"

Letter *letter_new(LetterKind kind, const char *name, Period period)
{
    Letter *letter = g_new(Letter, 1);
    *letter = (Letter){.kind = kind,
                       .name = g_strdup(name),
                       .period = period,
                       .rules = g_ptr_array_new_with_free_func(g_free)};
    return letter;
}

void letter_free(Letter *letter)
{
    g_free(letter->name);
    g_free(letter->to);
    g_ptr_array_unref(letter->rules);
    g_bytes_unref(letter->message);
    g_free(letter);
}

GPtrArray *letters_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)letter_free);
}

const char *letter_kind_name(LetterKind kind)
{
    static const char *const names[LETTER_KINDS] = {"admins", "notice", "user", "group"};
    return names[kind];
}
