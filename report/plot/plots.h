/* Many plots, drawn together by a few gnuplot processes. */
#pragma once

#include "core/template.h"

typedef enum {
    PLOT_SVG,
    PLOT_PNG, /* twice PLOT_WIDTH wide, so that it is sharp when shown at that width */
} PlotFormat;

#define PLOT_WIDTH 480

typedef struct Plots Plots;

/* `templates` is borrowed. */
Plots *plots_new(Templates *templates, PlotFormat format);

void plots_free(Plots *plots);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plots, plots_free)

/* Queues the plot that a script such as "plot/bars.gp" draws from `values`, which hold numbers and
 * the program's own words, never users' text. Gives {number: 0, 1, 2..., width, height}, or
 * NULL on failure. */
json_t *plots_add(Plots *plots, const char *script, const json_t *values, int height,
                  GError **error);

/* Draws everything queued; call it once, on any thread, with no lock on the database. If it fails,
 * as without gnuplot or at the deadline, there are no images: the message is a warning, and the
 * caller carries on. */
bool plots_draw_within(Plots *plots, int64_t deadline_s, GError **error);

/* The image of what `plots_add` gave. Borrowed; NULL if `plot` is null or was not drawn. */
GBytes *plots_image(const Plots *plots, const json_t *plot);
