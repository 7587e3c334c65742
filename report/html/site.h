/* The HTML report. */
#pragma once

#include "core/selection.h"

typedef struct {
    const char *folder;
    bool expects_fresh_records; /* else stale records are no cause for alarm */
} SiteOptions;

/* Writes the pages of the analysis and standings that `store` holds for `selection`: all of them,
 * or just that of the selection's user, else of its group. Gives the path of the main one (free
 * with g_free), or NULL on failure, which leaves the folder as it was. Adds lines to `warnings`. */
char *site_write(Store *store, const Config *config, const Selection *selection,
                 const SiteOptions *options, GPtrArray *warnings, GError **error);
