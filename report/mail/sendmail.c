#include "report/mail/sendmail.h"

#include "core/text.h"

#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#define PATIENCE_S 300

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

/* The alarm outlives exec, so a sendmail that hangs does not stop every later run. */
static void prepare_child(gpointer input)
{
    dup2(fileno(input), STDIN_FILENO);
    alarm(PATIENCE_S);
}

static bool run(GStrv arguments, FILE *input, GError **error)
{
    g_autofree char *output = NULL;
    g_autofree char *complaint = NULL;
    int status = 0;
    if (!g_spawn_sync(NULL, arguments, NULL, G_SPAWN_SEARCH_PATH, prepare_child, input, &output,
                      &complaint, &status, error)) {
        return false;
    }
    Text lines = text_trim(text_of(complaint[0] != '\0' ? complaint : output));
    Text first = text_cut(&lines, '\n');
    return status == 0
           || failure(error, "%s %s %d%s%.*s", arguments[0],
                      WIFEXITED(status) ? "ended with status" : "was killed by signal",
                      WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status),
                      first.length > 0 ? ": " : "", TEXT_ARGS(first));
}

bool sendmail_deliver(GStrv arguments, const Letter *letter, GError **error)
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
    size_t size = 0;
    const void *message = g_bytes_get_data(letter->message, &size);
    FILE *input = tmpfile();
    bool is_written = input != NULL && fwrite(message, 1, size, input) == size && fflush(input) == 0
                      && lseek(fileno(input), 0, SEEK_SET) == 0;
    bool was_sent = is_written ? run(command, input, error)
                               : errno_failure(error, "cannot write a temporary file");
    if (input != NULL) {
        fclose(input);
    }
    return was_sent;
}
