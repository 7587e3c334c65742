#include "core/error.h"

#include <errno.h>

bool failure(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(JOBAUDIT_ERROR, ERROR_FAILED, format, arguments));
    va_end(arguments);
    return false;
}

bool usage_failure(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(JOBAUDIT_ERROR, ERROR_USAGE, format, arguments));
    va_end(arguments);
    return false;
}

bool errno_failure(GError **error, const char *format, ...)
{
    const char *cause = g_strerror(errno);
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *subject = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return failure(error, "%s: %s", subject, cause);
}
