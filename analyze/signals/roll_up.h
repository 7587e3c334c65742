/* Thins the samples that are older than [site] raw_sample_days, so that years of them stay small
 * and quick to read. Totals do not change, and loading the same samples again adds nothing. */
#pragma once

#include "core/config.h"
#include "core/store.h"

/* Call it outside a transaction, after the jobs of a load are stored: what is kept of a node's day
 * depends on who ran there. With nothing to do, it takes no lock. */
bool signals_roll_up(Store *store, const Config *config, GError **error);
