/* The plot of a finding: what a workload asked for, what it used, and what to ask for. */
#pragma once

#include "core/statement.h"
#include "report/plot/plots.h"

/* Prepares what `finding_plot_add` reads the analysis with. */
Statement *finding_plot_statement(Store *store, GError **error);

/* `finding` is a row with `rule`, `workload` and `group_name`. It gains `bars`, a list such as
 * [{label: "Asked for", amount: "16 GiB"}...] for a text alternative, and `plot`, as from
 * `plots_add`. They are empty and null if there is nothing to compare. */
bool finding_plot_add(Plots *plots, Statement *statement, json_t *finding, GError **error);
