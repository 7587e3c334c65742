#include "cli/options.h"

#include <signal.h>

#define SYSTEM_CONFIG "/etc/jobaudit.conf"

typedef enum {
    STATUS_DONE = 0,
    STATUS_FAILED = 1,
    STATUS_USAGE = 2,
    STATUS_REJECTED_INPUT = 3,
} ExitStatus;

static bool check_arguments(const Invocation *invocation, GError **error)
{
    const Command *command = invocation->command;
    if (command == NULL) {
        return usage_failure(error, "no command is given");
    }
    unsigned count = g_strv_length(invocation->arguments);
    if (count < command->min_arguments) {
        return usage_failure(error, "%s needs %s", command->name, command->synopsis);
    }
    return count <= command->max_arguments
           || usage_failure(error, "unexpected argument \"%s\"",
                            invocation->arguments[command->max_arguments]);
}

static bool load_config(Invocation *invocation, GError **error)
{
    const char *path = invocation_option(invocation, "config");
    if (path == NULL) {
        path = g_getenv("JOBAUDIT_CONFIG");
    }
    if (text_of(path).length == 0) {
        path = g_file_test(SYSTEM_CONFIG, G_FILE_TEST_EXISTS) ? SYSTEM_CONFIG : NULL;
    }
    invocation->config = config_load(path, error);
    return invocation->config != NULL;
}

static bool choose_output(Invocation *invocation, GError **error)
{
    static const char *const names[] = {
        [TABLE_ALIGNED] = "table",
        [TABLE_CSV] = "csv",
        [TABLE_JSON] = "json",
    };
    const char *name = invocation_option(invocation, "format");
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (name == NULL || g_ascii_strcasecmp(name, names[i]) == 0) {
            invocation->output =
                (TableOutput){stdout, (TableFormat)i, config_zone(invocation->config)};
            return true;
        }
    }
    return usage_failure(error, "--format takes table, csv or json, not \"%s\"", name);
}

/* A mistyped period must be refused before a command has changed anything. */
static bool check_period(const Invocation *invocation, GError **error)
{
    Selection selection;
    return invocation_select(invocation, NULL, "all", &selection, error);
}

static bool dispatch(Invocation *invocation, GError **error)
{
    if (invocation_flag(invocation, "help")) {
        options_print_help(invocation->command);
        return true;
    }
    if (invocation_flag(invocation, "version")) {
        puts("jobaudit " JOBAUDIT_VERSION);
        return true;
    }
    return check_arguments(invocation, error) && load_config(invocation, error)
           && choose_output(invocation, error) && check_period(invocation, error)
           && invocation->command->run(invocation, error);
}

static bool flush_output(GError **error)
{
    return (fflush(stdout) == 0 && !ferror(stdout))
           || errno_failure(error, "cannot write the output");
}

static ExitStatus report_failure(const Invocation *invocation, const GError *error)
{
    if (!g_error_matches(error, JOBAUDIT_ERROR, ERROR_USAGE)) {
        complain("%s", error->message);
        return STATUS_FAILED;
    }
    const Command *command = invocation->command;
    complain("%s (see \"jobaudit %s%s--help\")", error->message,
             command != NULL ? command->name : "", command != NULL ? " " : "");
    return STATUS_USAGE;
}

int main(int argc, char **argv)
{
    /* A file size limit then fails the write, as a full disk does, instead of killing us. */
    signal(SIGXFSZ, SIG_IGN);
    /* Counting its memory makes SQLite take a lock for every allocation. */
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);

    Invocation invocation = {0};
    g_autoptr(GError) error = NULL;
    ExitStatus status = STATUS_DONE;
    if (!options_parse(argc, argv, &invocation, &error) || !dispatch(&invocation, &error)
        || !flush_output(&error)) {
        status = report_failure(&invocation, error);
    } else if (invocation.failed) {
        status = STATUS_FAILED;
    } else if (invocation.rejected_input) {
        status = STATUS_REJECTED_INPUT;
    }
    g_clear_pointer(&invocation.config, config_free);
    g_hash_table_unref(invocation.options);
    g_strfreev(invocation.arguments);
    return (int)status;
}
