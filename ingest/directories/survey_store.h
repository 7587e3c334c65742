/* Stores a survey as a scan, or as one shard of a scan. */
#pragma once

#include "core/store.h"
#include "ingest/directories/survey.h"

/* Needs an open transaction. `cluster` may be NULL. `is_new` is false, and nothing changes, if the
 * same survey was stored before. */
bool survey_store(const Survey *survey, Store *store, const char *cluster, bool *is_new,
                  GError **error);
