/* The plot of a finding: what a workload asked for, what it used, and what to ask for. */
#pragma once

#include "report/plot/plots.h"

typedef enum {
    QUANTITY_CORES,
    QUANTITY_MEMORY, /* in bytes */
    QUANTITY_TIME,   /* in seconds */
} Quantity;

/* Per job. A figure that is NAN gets no bar. */
typedef struct {
    Quantity quantity;
    double asked;
    double typical;
    double highest;
    double advised;
} AskedUsed;

/* Whether there is both a request and a use to show. */
bool asked_used_is_known(const AskedUsed *figures);

/* As `plots_add`. */
bool asked_used_plot(Plots *plots, const AskedUsed *figures, unsigned *number, GError **error);

/* The bars, for a text alternative: a list of {label: "Asked for", amount: "16 GiB"}. */
json_t *asked_used_bars(const AskedUsed *figures);
