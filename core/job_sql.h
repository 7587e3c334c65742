/* SQL functions that give names to what a run stores as numbers. An unknown name is an error.
 *
 *   flag('exclusive')                       the bit of JOB_EXCLUSIVE; several names give their sum
 *   state('timeout'), state_name(n)         a JobState by its name in the view `jobs`, and back
 *   end_cause(cause, state, exit_code, flags)   the name of what ending_cause gives
 *   job_id(scheduler, number, task, flags)  "12_3", as in that view
 *   check_command(scheduler, job_id)        as scheduler_check_command
 *   scheduler_trait(scheduler, 'title')     a member of SchedulerTraits
 *   scheduler_cure(scheduler, need)         as in core/scheduler.h
 *
 * `scheduler` is its name. Those that take one give NULL for NULL. */
#pragma once

#include "core/sqlite_error.h"

bool job_sql_add_functions(sqlite3 *connection, GError **error);
