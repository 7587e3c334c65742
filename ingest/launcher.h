/* What launched a job, where no scheduler records it: a workflow engine or a web portal. */
#pragma once

#include "core/job.h"

/* Sets the flags that the job's name, working directory and `command` suggest. `command` is the
 * submit line, or the program with its arguments; empty where the record has neither. */
void launcher_describe(Text command, Job *job);

/* Whether a failed job died of the signal that warns of its time limit. Nextflow asks for SIGUSR2
 * shortly before the limit, and does not catch it. */
bool launcher_died_of_time_warning(int64_t exit_code, const Job *job);
