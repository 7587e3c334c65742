/* How a job ended, and what it was held for on the way. */
#pragma once

#include "ingest/condor/ad.h"

/* The values of JobStatus. */
typedef enum {
    STATUS_UNKNOWN = 0,
    STATUS_IDLE = 1,
    STATUS_RUNNING = 2,
    STATUS_REMOVED = 3,
    STATUS_COMPLETED = 4,
    STATUS_HELD = 5,
    STATUS_TRANSFERRING = 6,
    STATUS_SUSPENDED = 7,
} JobStatus;

JobStatus job_status_of(const Ad *ad);

static inline bool job_status_is_running(JobStatus status)
{
    return status == STATUS_RUNNING || status >= STATUS_TRANSFERRING;
}

/* Sets the state, the exit code and the flags of failed starts. It needs requests and usage. */
void outcome_apply(const Ad *ad, JobStatus status, Job *job);
