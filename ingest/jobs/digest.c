#include "ingest/jobs/digest.h"

#include "ingest/jobs/stem.h"

void run_digest_make(RunDigest *digest, const Job *job, GString *stem)
{
    digest->hashes =
        interner_hashes(job, job->stem.length > 0 ? job->stem : stem_of(job->name, stem));
    totals_share_of(job, &digest->share);
}
