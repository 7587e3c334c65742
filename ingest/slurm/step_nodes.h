/* On which of a job's nodes its steps ran. */
#pragma once

#include "ingest/slurm/steps.h"

/* Adds a step's host list to those of its job's other steps. */
void step_nodes_note(GString *hosts, const SlurmStep *step, Text step_hosts);

/* For an ended job on several nodes: sets `idle_nodes`, JOB_NO_STEPS_LAUNCHED and
 * JOB_RANKS_COUNTED. */
void step_nodes_fold(const SlurmStep *steps, size_t count, Text hosts, Job *job);
