#include "report/mail/sendmail.h"

#include "core/child.h"

static void add_all(GPtrArray *words, GStrv more)
{
    for (; *more != NULL; more++) {
        g_ptr_array_add(words, g_strdup(*more));
    }
}

static GStrv finish(GPtrArray *words)
{
    g_ptr_array_add(words, NULL);
    return (GStrv)g_ptr_array_free(words, FALSE);
}

static bool has_option(GStrv arguments, const char *prefix)
{
    while (*arguments != NULL && !g_str_has_prefix(*arguments, prefix)) {
        arguments++;
    }
    return *arguments != NULL;
}

GStrv sendmail_arguments(const char *command, const char *sender, GError **error)
{
    g_auto(GStrv) given = NULL;
    if (command == NULL) {
        failure(error, "it names no program");
        return NULL;
    }
    if (!g_shell_parse_argv(command, NULL, &given, error)) {
        return NULL;
    }
    g_autofree char *program = g_find_program_in_path(given[0]);
    if (program == NULL) {
        failure(error, "there is no program %s", given[0]);
        return NULL;
    }
    GPtrArray *words = g_ptr_array_new();
    add_all(words, given);
    g_ptr_array_add(words, g_strdup("-i"));
    if (!has_option(given, "-f") && !has_option(given, "--from")
        && !has_option(given, "--read-envelope-from")) {
        g_ptr_array_add(words, g_strdup("-f"));
        g_ptr_array_add(words, g_strdup(sender));
    }
    return finish(words);
}

bool sendmail_deliver(GStrv arguments, int64_t deadline_s, const Letter *letter, GError **error)
{
    GPtrArray *words = g_ptr_array_new();
    add_all(words, arguments);
    /* With -t it reads the headers, and some programs then leave out those named as arguments. */
    if (!g_strv_contains((const char *const *)arguments, "-t")) {
        g_auto(GStrv) recipients = g_strsplit(letter->to, ",", -1);
        add_all(words, recipients);
    }
    g_auto(GStrv) command = finish(words);

    /* A file, not a pipe: sendmail gets the whole message even if this process is killed. */
    g_autoptr(FILE) input = scratch_file_new(error);
    if (input == NULL) {
        return false;
    }
    fwrite(g_bytes_get_data(letter->message, NULL), 1, g_bytes_get_size(letter->message), input);
    Child child = {
        .name = command[0],
        .arguments = (const char *const *)command,
        .input = input,
        .deadline_s = deadline_s,
    };
    return child_run(&child, error);
}
