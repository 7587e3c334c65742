/* Makes the runs of one job id on one cluster from all of its records. */
#pragma once

#include "ingest/jobs/run.h"

/* `parts` are StoredRuns with different keys, and are sorted in passing. Returns StoredRuns marked
 * JOB_FOLDED that depend only on the set of parts. New texts are kept in `texts`.
 *
 * A record without a firm identity joins the one run that it may match; with none it is a run, and
 * with several it is left out. A parallel task adds its usage to the run during which it started.
 */
GArray *fold_parts(GArray *parts, GStringChunk *texts);
