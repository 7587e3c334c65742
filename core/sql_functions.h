/* SQL functions that every connection has. The stored views use none of them, so that any SQLite
 * client can read those.
 *
 *   human_bytes(n), human_duration(s), human_number(x)   as in core/units.h
 *   counted(n, noun)                                     "1 core", "7.6 cores"
 *   printable(text)                                      as text_printable
 *   third_person(summary)                                "Their jobs" for "Your jobs"
 *   hostlist_has(hosts, node)                            as in core/hostlist.h
 */
#pragma once

#include "core/sqlite_error.h"

bool sql_functions_add(sqlite3 *connection, GError **error);

/* Adds local_date(time), "2026-11-03", local_time(time), "2026-11-03 14:05", and
 * month_start(time, months_later). `zone` must outlive the connection. */
bool sql_functions_add_zone(sqlite3 *connection, GTimeZone *zone, GError **error);
