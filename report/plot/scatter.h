/* One point per user: usage against efficiency. */
#pragma once

#include "report/plot/plots.h"

/* `users` are rows with core_hours, warnings, and cpu_pct, memory_pct and completed_pct, of which
 * the first that any of them has is plotted. Gives what `plots_add` does, or null if there is no
 * point, with `measure` (the axis's title), `left_out` (a count) and `points`. Each point has its
 * user's row as `row`, its `value_pct`, and its place in the image as `left` and `top`, in percent:
 * names and links are for the page to add. */
json_t *scatter_plot_add(Plots *plots, const json_t *users, GError **error);
