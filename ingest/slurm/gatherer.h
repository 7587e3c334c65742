/* Brings each job row together with its step rows.
 *
 * sacct prints steps right after their job, but a file that was sorted or filtered has them
 * elsewhere. The last GATHERED_RUNS jobs are held back, so that steps may come before or after. */
#pragma once

#include "ingest/reading.h"
#include "ingest/slurm/steps.h"

#define GATHERED_RUNS 2048

typedef struct Gatherer Gatherer;

Gatherer *gatherer_new(Reading *reading);
void gatherer_free(Gatherer *gatherer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Gatherer, gatherer_free)

/* Copies the job. `usage` is what its own row shows, and counts only if it has no steps. These
 * fail only if the sink does. */
bool gatherer_add_job(Gatherer *gatherer, const Job *job, const SlurmStep *usage,
                      Text admin_comment, int64_t line, GError **error);
bool gatherer_add_step(Gatherer *gatherer, const SlurmId *id, const SlurmStep *step, Text hosts,
                       int64_t line, GError **error);

/* For a job whose row was rejected, so that its steps are not given to another run of its id. */
bool gatherer_add_rejected(Gatherer *gatherer, const SlurmId *id, GError **error);

/* True if every step so far has come right after its job. */
bool gatherer_is_in_order(const Gatherer *gatherer);

/* True if the latest job has this id and a user. */
bool gatherer_has_just_seen(const Gatherer *gatherer, const SlurmId *id);

/* Hands over all that is held, and rejects the steps whose job never came. */
bool gatherer_flush(Gatherer *gatherer, GError **error);
