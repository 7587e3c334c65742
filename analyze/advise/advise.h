/* What to ask for next time, whether or not a rule finds fault with the present request. These read
 * the last analysis's workload_advice, and fill the TEMP tables of sql/statements/advise.sql.
 */
#pragma once

#include "core/selection.h"

typedef struct {
    const char *name;  /* only jobs or processes with this in their name; NULL for all */
    bool is_each_user; /* a file for each user, and not one for all the selected jobs */
} AdviseOptions;

/* Fills advised_scripts, after an analysis with ADVICE_IN_FULL. A workflow engine's tasks are left
 * to advise_pipelines, unless `with_tasks`. */
bool advise_scripts(Store *store, const AdviseOptions *options, bool with_tasks, GError **error);

/* Fills pipeline_files and pipeline_workloads. `selection` is that of the analysis. */
bool advise_pipelines(Store *store, const Config *config, const Selection *selection,
                      const AdviseOptions *options, GError **error);
