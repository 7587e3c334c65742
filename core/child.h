/* Other programs. Each has a deadline, and none is read through a pipe, which a process that it
 * leaves behind could hold open. Call these outside any transaction or open statement, so that
 * nobody waits for the database meanwhile. */
#pragma once

#include "core/error.h"

#include <stdint.h>
#include <stdio.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

typedef struct {
    const char *name;             /* for messages: "gnuplot", "the command" */
    const char *const *arguments; /* the first is looked up in PATH */
    const char *folder;           /* to run in; NULL for ours */
    FILE *input;                  /* read from its start; NULL for none */
    FILE *output;                 /* rewound afterwards; if NULL, output only explains a failure */
    bool shares_stderr;           /* else its complaints only explain a failure */
    int64_t deadline_s;
} Child;

/* Waits for it. Fails unless it ends with status 0, quoting the last line of its complaints. At the
 * deadline it is killed, with every process that it started. Any thread may call this. */
bool child_run(const Child *child, GError **error);

/* A file in TMPDIR that has no name, and is gone once it is closed. */
FILE *scratch_file_new(GError **error);
