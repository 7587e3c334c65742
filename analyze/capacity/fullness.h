/* What jobs held and waited for over a period, step by step, for each queue and cluster. */
#pragma once

#include "core/period.h"
#include "core/statement.h"

/* What one run asked for and when. Sizes may be NAN, and times UNKNOWN. */
typedef struct {
    double cores;
    double gpus;
    double mem_bytes;
    int64_t ready_time; /* when nothing but a lack of room held it back */
    int64_t start_time;
    int64_t end_time; /* of a run that goes on, when it was last seen */
} Demand;

typedef struct Fullness Fullness;
typedef struct QueueLedger QueueLedger;

/* `period` must have an end. */
Fullness *fullness_new(Period period);
void fullness_free(Fullness *fullness);

/* Where a queue's runs are added up. `queue` may be NULL. `fullness` owns the result. */
QueueLedger *fullness_ledger(Fullness *fullness, const char *cluster, const char *queue);

void fullness_add(const Fullness *fullness, QueueLedger *ledger, const Demand *demand);

/* Fills the tables of sql/statements/fullness.sql. Needs temp.inventory_spans. */
bool fullness_write(const Fullness *fullness, Store *store, GError **error);
