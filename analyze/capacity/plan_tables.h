/* Writes what the survey learnt of the nodes to the tables of sql/statements/capacity.sql. */
#pragma once

#include "analyze/capacity/floor_plan.h"
#include "core/statement.h"

/* `faults` holds NodeFaults. */
bool plan_tables_write(Store *store, const FloorPlan *plan, const GPtrArray *faults,
                       GError **error);
