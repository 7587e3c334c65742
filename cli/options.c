#include "cli/options.h"

typedef struct {
    unsigned needed; /* of SharedOption */
    Option option;
} OfferedOption;

static const OfferedOption shared_options[] = {
    {TAKES_PERIOD,
     {"period", "P", "2026-11, 2026-11-03, FROM..TO, 7d, yesterday, last-month or all"}},
    {TAKES_CLUSTER, {"cluster", "NAME", "only this cluster"}},
    {NAMES_CLUSTER, {"cluster", "NAME", "the cluster of records that name none"}},
    {TAKES_USER, {"user", "NAME", "only this user"}},
    {TAKES_GROUP, {"group", "NAME", "only this group"}},
    {TAKES_NODE, {"node", "NAME", "only jobs that ran on this node"}},
    {TAKES_FORMAT, {"format", "FORMAT", "table (the default), csv or json"}},
    {0, {"db", "FILE", "the database (else $JOBAUDIT_DB, the configuration, ./jobaudit.db)"}},
    {0, {"config", "FILE", "the configuration (else $JOBAUDIT_CONFIG, /etc/jobaudit.conf)"}},
    {0, {"quiet", NULL, "print only what was asked for, warnings and errors"}},
    {0, {"help", NULL, "print this help"}},
    {0, {"version", NULL, "print the version"}},
};

/* The options of a command; for NULL, those that every command has. */
static GArray *options_of(const Command *command)
{
    GArray *options = g_array_new(FALSE, FALSE, sizeof(Option));
    const Option *own = command != NULL ? command->options : NULL;
    for (; own != NULL && own->name != NULL; own++) {
        g_array_append_vals(options, own, 1);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(shared_options); i++) {
        unsigned needed = shared_options[i].needed;
        if (needed == 0 || (command != NULL && (command->takes & needed) != 0)) {
            g_array_append_vals(options, &shared_options[i].option, 1);
        }
    }
    return options;
}

static bool takes_value(const char *word)
{
    for (const Command *const *command = command_table; *command != NULL; command++) {
        g_autoptr(GArray) options = options_of(*command);
        for (guint i = 0; i < options->len; i++) {
            const Option *option = &g_array_index(options, Option, i);
            if (g_str_has_prefix(word, "--") && strcmp(word + 2, option->name) == 0) {
                return option->value_name != NULL;
            }
        }
    }
    return false;
}

/* Removes the command's name from `words`. "help COMMAND" becomes "COMMAND --help". */
static bool take_command(GPtrArray *words, const Command **command, GError **error)
{
    for (guint i = 1; i < words->len; i++) {
        const char *word = g_ptr_array_index(words, i);
        if (strcmp(word, "help") == 0) {
            word = words->pdata[i] = (gpointer) "--help";
        }
        if (word[0] == '-') {
            i += takes_value(word);
            continue;
        }
        for (const Command *const *known = command_table; *known != NULL; known++) {
            if (strcmp((*known)->name, word) == 0) {
                *command = *known;
                g_ptr_array_remove_index(words, i);
                return true;
            }
        }
        return usage_failure(error, "unknown command \"%s\"", word);
    }
    return true;
}

typedef struct {
    gboolean flag;
    GStrv values;
} GivenOption;

/* G_OPTION_ARG_FILENAME keeps the bytes as typed, whatever the locale. */
static GOptionEntry entry_for(const Option *option, GivenOption *given)
{
    bool is_flag = option->value_name == NULL;
    return (GOptionEntry){
        .long_name = option->name,
        .short_name = strcmp(option->name, "help") == 0 ? 'h' : '\0',
        .arg = is_flag ? G_OPTION_ARG_NONE : G_OPTION_ARG_FILENAME_ARRAY,
        .arg_data = is_flag ? (gpointer)&given->flag : (gpointer)&given->values,
    };
}

static bool keep_option(GHashTable *kept, const Option *option, const GivenOption *given,
                        GError **error)
{
    if (given->values != NULL && given->values[1] != NULL) {
        return usage_failure(error, "--%s is given more than once", option->name);
    }
    if (given->values != NULL && given->values[0][0] == '\0') {
        return usage_failure(error, "--%s has an empty value", option->name);
    }
    if (given->flag || given->values != NULL) {
        g_hash_table_insert(kept, (gpointer)option->name,
                            g_strdup(given->flag ? "" : given->values[0]));
    }
    return true;
}

static bool parse_words(GPtrArray *words, Invocation *invocation, GError **error)
{
    g_autoptr(GArray) options = options_of(invocation->command);
    g_autofree GivenOption *given = g_new0(GivenOption, options->len);
    g_autofree GOptionEntry *entries = g_new0(GOptionEntry, options->len + 2);
    for (guint i = 0; i < options->len; i++) {
        entries[i] = entry_for(&g_array_index(options, Option, i), &given[i]);
    }
    entries[options->len] = (GOptionEntry){.long_name = G_OPTION_REMAINING,
                                           .arg = G_OPTION_ARG_FILENAME_ARRAY,
                                           .arg_data = &invocation->arguments};
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_help_enabled(context, FALSE);
    g_option_context_add_main_entries(context, entries, NULL);

    int count = (int)words->len;
    g_ptr_array_add(words, NULL);
    char **argv = (char **)words->pdata;
    g_autoptr(GError) cause = NULL;
    if (!g_option_context_parse(context, &count, &argv, &cause)) {
        return usage_failure(error, "%s", cause->message);
    }
    bool kept = true;
    for (guint i = 0; i < options->len; i++) {
        kept = kept
               && keep_option(invocation->options, &g_array_index(options, Option, i), &given[i],
                              error);
        g_strfreev(given[i].values);
    }
    return kept;
}

bool options_parse(int argc, char **argv, Invocation *invocation, GError **error)
{
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    for (int i = 0; i < argc; i++) {
        g_ptr_array_add(words, argv[i]);
    }
    invocation->options = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    if (!take_command(words, &invocation->command, error)
        || !parse_words(words, invocation, error)) {
        return false;
    }
    if (invocation->arguments == NULL) {
        invocation->arguments = g_new0(char *, 1);
    }
    return true;
}

void options_print_help(const Command *command)
{
    if (command != NULL) {
        printf("Usage: jobaudit %s [OPTION...]%s%s\n\n%c%s.\n", command->name,
               command->synopsis != NULL ? " " : "",
               command->synopsis != NULL ? command->synopsis : "",
               g_ascii_toupper(command->summary[0]), command->summary + 1);
    } else {
        puts("Usage: jobaudit COMMAND [OPTION...] [ARGUMENT...]\n\n"
             "Finds the habits that hurt a Slurm, Grid Engine or HTCondor cluster.\n\nCommands:");
        for (const Command *const *listed = command_table; *listed != NULL; listed++) {
            printf("  %-9s %s\n", (*listed)->name, (*listed)->summary);
        }
    }
    puts("\nOptions:");
    g_autoptr(GArray) options = options_of(command);
    for (guint i = 0; i < options->len; i++) {
        const Option *option = &g_array_index(options, Option, i);
        g_autofree char *usage = g_strjoin(" ", option->name, option->value_name, NULL);
        printf("  --%-16s %s\n", usage, option->help);
    }
    printf("\nExamples:\n%s", command != NULL ? command->examples
                                              : "  jobaudit run accounting\n"
                                                "  jobaudit query top-users --period last-month\n"
                                                "  jobaudit help ingest\n");
}
