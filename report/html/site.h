/* The HTML report. */
#pragma once

#include "core/selection.h"

/* Writes the pages of the analysis and standings that `store` holds for `selection` into the folder
 * `out`: all of them, or just that of the selection's user, else of its group. Gives the path of
 * the main one (free with g_free), or NULL on failure, which leaves the folder as it was. Adds
 * lines to `warnings`. */
char *site_write(Store *store, const Config *config, const Selection *selection, const char *out,
                 GPtrArray *warnings, GError **error);
