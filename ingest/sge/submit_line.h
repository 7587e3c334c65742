/* What the qsub line that Univa and Open Cluster Scheduler record tells about a job. */
#pragma once

#include "core/job.h"

/* Sets flags, `output_dir` and, failing another source, `workdir`. It needs `mem_resource`.
 * Options in a script's #$ lines are not on the line, so their absence proves nothing. */
void sge_submit_line_apply(Text line, Job *job);
