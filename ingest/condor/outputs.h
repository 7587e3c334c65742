/* Where a job's stdout, stderr and user log are written while it runs. */
#pragma once

#include "ingest/condor/ad.h"

/* Sets `output_dir`, `log_dir` and their flags. It needs the job's id and `workdir`. */
void outputs_apply(const Ad *ad, Job *job);
