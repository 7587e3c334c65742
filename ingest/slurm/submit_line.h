/* What a job's command line, name and output files tell. The command line itself is not kept. */
#pragma once

#include "core/job.h"
#include "ingest/slurm/word_list.h"

/* Empty where the record has none. */
typedef struct {
    Text line; /* as Slurm keeps it: without the shell's quoting or the script's #SBATCH lines */
    Text comment;
    Text stdout_path;
    Text stderr_path;
} SlurmSubmission;

/* Sets flags, `stem`, `output_dir` and how the request was written. The texts are borrowed from
 * `submission` and `resources`. The job's id, name, working directory and GPUs must be filled in
 * already. */
void submission_describe(const SlurmSubmission *submission, WordList *resources, Job *job);

/* True if it begins with sbatch, srun or salloc. */
bool submit_line_is_plausible(Text line);
