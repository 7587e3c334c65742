/* How a job ended, and what it was held for on the way. */
#pragma once

#include "ingest/condor/ad.h"

/* The values of the attribute JobStatus. */
typedef enum {
    AD_STATUS_UNKNOWN = 0,
    AD_STATUS_IDLE = 1,
    AD_STATUS_RUNNING = 2,
    AD_STATUS_REMOVED = 3,
    AD_STATUS_COMPLETED = 4,
    AD_STATUS_HELD = 5,
    AD_STATUS_TRANSFERRING = 6,
    AD_STATUS_SUSPENDED = 7,
} AdStatus;

AdStatus ad_status_of(const Ad *ad);

static inline bool ad_status_is_running(AdStatus status)
{
    return status == AD_STATUS_RUNNING || status >= AD_STATUS_TRANSFERRING;
}

/* Sets the state, the exit code and the flags of failed starts. It needs requests and usage. */
void outcome_apply(const Ad *ad, AdStatus status, Job *job);
