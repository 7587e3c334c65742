/* One call of the program: the parsed command line, and what a command needs from it. */
#pragma once

#include "cli/command.h"
#include "core/selection.h"
#include "report/table.h"

#include <jansson.h>

struct Invocation {
    const Command *command;
    GStrv arguments;     /* after the command's name */
    GHashTable *options; /* name -> value; "" for a flag */
    Config *config;
    TableOutput output;  /* standard output, as --format asks */
    bool rejected_input; /* a command sets this to exit with status 3 */
    bool failed;         /* and this for status 1, when it has complained and gone on */
};

/* The value of an option, or NULL if it was not given. */
const char *invocation_option(const Invocation *invocation, const char *name);
bool invocation_flag(const Invocation *invocation, const char *name);

/* Leaves `value` alone if the option was not given. */
bool invocation_integer(const Invocation *invocation, const char *name, int64_t min, int64_t max,
                        int64_t *value, GError **error);

/* --db, else $JOBAUDIT_DB, else the configuration, else ./jobaudit.db. */
const char *invocation_database(const Invocation *invocation);
Store *invocation_open_store(const Invocation *invocation, StoreMode mode, GError **error);
Store *invocation_open_memory(const Invocation *invocation, GError **error);

/* The filters, and --period; without it `default_period`, or if that is NULL the 30 days up to the
 * newest job. */
bool invocation_select(const Invocation *invocation, Store *store, const char *default_period,
                       Selection *selection, GError **error);

/* Prints a line for people, unless --quiet: on standard output, or on standard error when that
 * holds CSV or JSON. Control characters are spelt out. */
void invocation_say(const Invocation *invocation, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Renders a template such as "terminal/job.txt" on standard output. */
bool invocation_show(const Invocation *invocation, const char *template_name, const json_t *values,
                     GError **error);

/* Prints "jobaudit: " and a line on standard error. Control characters are spelt out. */
void complain(const char *format, ...) G_GNUC_PRINTF(1, 2);
