/* What a page says: the values for its template, read from the analysis. */
#pragma once

#include "core/selection.h"
#include "report/html/layout.h"
#include "report/plot/plots.h"

typedef struct Contents Contents;

/* The arguments are borrowed. */
Contents *contents_new(Store *store, const Config *config, const Selection *selection,
                       GError **error);

void contents_free(Contents *contents);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Contents, contents_free)

/* The names, as they are stored, of the users or groups that have a page. */
GPtrArray *contents_owners(Contents *contents, PageKind kind, GError **error);

/* What every page says of the report as a whole. Borrowed. */
json_t *contents_heading(const Contents *contents);

/* `owner` is NULL for the cluster. A row with a `plot_script` gains the `plot` that this draws of
 * the page's values and its own. The plots are queued in `plots`, and listed under "plots". */
json_t *contents_of_page(Contents *contents, const PageLayout *layout, const char *owner,
                         Plots *plots, GError **error);
