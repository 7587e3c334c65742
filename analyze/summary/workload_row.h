/* A workload's summary and advice, as a row for SQL. */
#pragma once

#include "analyze/summary/advice.h"

/* Adds it to the census's table. */
void workload_row_add(Census *census, const WorkloadSummary *summary, const Advice *advice);
