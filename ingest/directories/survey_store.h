/* Stores a survey as a scan, or as one shard of a scan. */
#pragma once

#include "core/store.h"
#include "ingest/directories/survey.h"
#include "ingest/fact_writer.h"

/* Needs an open transaction. `cluster` may be NULL. `is_new` is false, and nothing changes, if the
 * same survey was stored before. */
bool survey_store(const Survey *survey, Store *store, const char *cluster, bool *is_new,
                  GError **error);

/* Takes a Survey. It counts surveys, not directories. */
extern const FactWriter survey_writer;
