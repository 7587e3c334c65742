/* Jobs for a command that anyone may run, also with no database and no rights. Nothing is written.
 */
#pragma once

#include "cli/invocation.h"

/* The database, if --db names one or the caller can read the usual one. Otherwise a store in
 * memory, with the jobs that the local scheduler gives for the caller, or for --user: those of
 * --period, or of the last 30 days. `is_fetched` tells which. If `job_number` is known and not
 * among them, Slurm is asked for that job too. */
Store *own_jobs_find(Invocation *invocation, int64_t job_number, bool *is_fetched, GError **error);

/* A store in memory with the records in `paths`. A rejected line sets the invocation's status. */
Store *own_jobs_read(Invocation *invocation, char *const *paths, GError **error);
