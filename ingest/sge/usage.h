/* What a run really used. A record has two accounts of it, the kernel's (ru_*) and the daemon's
 * samples, and either can be missing, absurd or a reservation. */
#pragma once

#include "ingest/sge/record.h"

/* Sets CPU time, peak memory and I/O. It needs `wall_s`. The kernel's account of a job that was
 * `signalled` covers only its shell. */
void sge_usage_apply(const SgeRecord *record, const SgeSite *site, bool signalled, Job *job);

/* Whether a run to which `sge_usage_apply` was applied came up against a memory limit. */
bool sge_usage_reached(const SgeRecord *record, int64_t limit_bytes, const Job *job);
