#include "ingest/jobs/digest.h"

#include "ingest/jobs/stem.h"

void run_digest_make(RunDigest *digest, const Job *job, GString *stem)
{
    Text workload_stem = stem_of_job(job, stem);
    interner_hashes(job, workload_stem, &digest->hashes);
    digest->name_is_stem = text_equal(job->name, workload_stem);
    digest->name_number = digest->name_is_stem ? UNKNOWN : stem_number(workload_stem, job->name);
    run_figures_of(job, &digest->amounts);
}
