/* The run that a job ad stands for: its last start. */
#pragma once

#include "ingest/condor/ad.h"

/* Hands the ad over as a run, or rejects or skips it. */
bool job_ad_submit(const Ad *ad, Reading *reading, int64_t line, GError **error);
