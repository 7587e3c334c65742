/* One point per user: usage against efficiency. */
#pragma once

#include "report/plot/plots.h"

/* `users` are rows with core_hours, warnings and is_overloaded, and with cpu_pct, memory_pct and
 * completed_pct, of which the first that any of them has is plotted.
 *
 * Each point has a cell of a grid to itself, so that a click on it can mean no other. Where its own
 * is taken it gets one nearby, and failing that it is not drawn: earlier rows have the first pick.
 *
 * Gives what `plots_add` does, or null if there is no point, with `measure` (the axis's title),
 * `points`, and the counts `unmeasured` and `crowded_out`. Each point has its user's row as `row`,
 * its `value_pct`, and its cell's centre as `left` and `top`. Those, `cell_width` and `cell_height`
 * are in percent of the image: names and links are for the page to add. */
json_t *scatter_plot_add(Plots *plots, const json_t *users, GError **error);
