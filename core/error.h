/* The one error domain. A message is a single line that names the cause and, if known, the cure. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define JOBAUDIT_ERROR g_quark_from_static_string("jobaudit")

typedef enum {
    ERROR_FAILED,
    ERROR_USAGE,    /* the command line is wrong */
    ERROR_DEADLINE, /* another program did not end in time */
} ErrorCode;

/* These set `error` and return false, so that a caller can write `return failure(...)`. */
bool failure(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool usage_failure(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* As `failure`, followed by ": " and the text of errno. */
bool errno_failure(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
