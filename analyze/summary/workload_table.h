/* The rows of summarized_workloads, kept column by column: a rule's first test reads only a few of
 * the many columns, but of every workload. */
#pragma once

#include "analyze/summary/census.h"
#include "analyze/summary/row_writer.h"

/* Its columns are those of the empty table workload_columns; the first must be a unique id. */
WorkloadTable *workload_table_new(Store *store, size_t likely_rows, GError **error);
void workload_table_free(WorkloadTable *table);

/* `fields` must be the same each time, with one for each column. Texts must outlive the table. All
 * rows are added before any is read. */
void workload_table_add(WorkloadTable *table, const RowField *fields, const void *row);

extern const sqlite3_module workload_table_module;
