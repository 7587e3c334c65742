/* Removes what is old, or a user who has left. Each needs a transaction. */
#pragma once

#include "core/config.h"
#include "core/store.h"

typedef struct {
    int64_t jobs;       /* removed, or stripped of the user's name */
    int64_t kept_jobs;  /* in all */
    bool had_own_group; /* one of the user's name, with nobody else's jobs, that went too */
    GString *remains;   /* where others' jobs still have the name; the caller gives it */
} PruneResult;

bool prune_before(Store *store, const Config *config, int64_t cutoff, PruneResult *result,
                  GError **error);

bool prune_user(Store *store, const Config *config, const char *user, PruneResult *result,
                GError **error);

/* Removes again what a load has brought back of removed users' samples and scans. */
bool prune_reloaded_signals(Store *store, GError **error);
