/* What a cluster's other runs say about one run, for the measure. An analysis learns all of it
 * beforehand; here each fact is looked up only for a run whose use depends on it. */
#pragma once

#include "core/measure.h"
#include "core/selection.h"

/* For the runs of one workload. Zero the rest. */
typedef struct {
    Store *store;
    const Config *config;
    Selection selection; /* with the workload's cluster */
    int64_t workload;

    RunSetting setting;
    bool knows_peers;
    bool knows_memory_kills;
    bool knows_gpu_readings;
} Surroundings;

/* Completes `setting` for the run that has the id `run` and ended at `end_time`. */
bool surroundings_learn(Surroundings *surroundings, const RunFacts *facts, int64_t run,
                        int64_t end_time, GError **error);

/* The period that a job is judged in: `preferred` if it ended then, else its month. */
Period period_around(const Config *config, Period preferred, int64_t end_time);
