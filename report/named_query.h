/* The queries in sql/queries/. Each file is one SELECT under a header of "-- key: value" lines:
 *
 *     summary   one line for the list of queries
 *     needs     "analysis", if it reads the TEMP tables of an analysis
 *     period    its default period, if not the usual one
 *     requires  a filter that it cannot do without, such as "node"
 */
#pragma once

#include "report/table.h"

/* The text of the query, or NULL. */
const char *named_query_find(const char *name);

/* A value from the header of `query`, or NULL. Free with g_free. */
char *named_query_header(const char *query, const char *key);

/* Writes every query's name and summary. */
void named_query_list(const TableOutput *output);
