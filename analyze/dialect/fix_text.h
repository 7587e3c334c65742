/* A fix as a user reads it. */
#pragma once

#include "core/text.h"

/* Each text is lines without a final newline, or NULL. */
typedef struct {
    char *instructions; /* prose: where the lines go, and what must change first */
    char *script;       /* only lines to paste */
    char *command;      /* only commands for a queued job, with JOBID in the place of its id */
    char *whole;        /* all three, with the prose as comments and the commands last */
} FixText;

/* Copies the parts. `comment` begins a comment line of the script. NULL if all are empty. */
FixText *fix_text_new(const char *instructions, const char *script, const char *command,
                      const char *comment);

/* Takes apart a rule's own text: comments are its prose, and lines with JOBID its commands. */
FixText *fix_text_parse(const char *whole);

void fix_text_free(FixText *text);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FixText, fix_text_free)
