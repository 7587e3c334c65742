/* A short text made of words from a record, without allocating. */
#pragma once

#include "core/text.h"

typedef struct {
    size_t length;
    char bytes[248];
} WordList;

/* Appends `separator`, unless the list is empty, and then the word: `name` and `value`, with "="
 * between them if there is a value. A word that does not fit is left out. */
static inline void word_list_add(WordList *list, char separator, Text name, Text value)
{
    if (list->length + name.length + value.length + 2 > sizeof list->bytes) {
        return;
    }
    char *end = list->bytes + list->length;
    if (list->length > 0) {
        *end++ = separator;
    }
    end = mempcpy(end, name.data, name.length);
    if (value.length > 0) {
        *end++ = '=';
        end = mempcpy(end, value.data, value.length);
    }
    list->length = (size_t)(end - list->bytes);
}

static inline Text word_list_text(const WordList *list)
{
    return (Text){list->bytes, list->length};
}
