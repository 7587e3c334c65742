/* One message: whom it is for, and what the ledger must know about it. */
#pragma once

#include "core/period.h"

typedef enum {
    LETTER_ADMINS,
    LETTER_NOTICE,
    LETTER_USER,
    LETTER_GROUP,
} LetterKind;

#define LETTER_KINDS (LETTER_GROUP + 1)

typedef struct {
    LetterKind kind;
    char *name; /* of the user or group, as the records have it; "" for the admins */
    Period period;
    bool is_trial;    /* redirected: the ledger neither stops nor records it */
    char *to;         /* safe addresses, joined by commas */
    GPtrArray *rules; /* the names of those that it warns a user about */
    GBytes *message;
} Letter;

Letter *letter_new(LetterKind kind, const char *name, Period period);
void letter_free(Letter *letter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Letter, letter_free)

/* An array that frees its letters. */
GPtrArray *letters_new(void);

/* "admins", "notice", "user" or "group" */
const char *letter_kind_name(LetterKind kind);
