#include "analyze/dialect/fix_text.h"

/* Sites' scripts find the end of the lines to paste by its first words. */
#define COMMAND_LEAD "Not for the script: for a job that is still queued, run this with its id."

static char *lines_or_null(const char *text)
{
    Text lines = text_of(text != NULL ? text + strspn(text, "\n") : NULL);
    return text_trim(lines).length > 0 ? g_strchomp(text_copy(lines)) : NULL;
}

static FixText *fix_text_of_parts(const char *instructions, const char *script, const char *command)
{
    FixText *text = g_new(FixText, 1);
    *text =
        (FixText){lines_or_null(instructions), lines_or_null(script), lines_or_null(command), NULL};
    return text;
}

FixText *fix_text_new(const char *instructions, const char *script, const char *command,
                      const char *comment)
{
    g_autoptr(FixText) text = fix_text_of_parts(instructions, script, command);
    g_autoptr(GString) whole = g_string_new(NULL);
    for (Text rest = text_of(text->instructions); rest.length > 0;) {
        Text line = text_cut(&rest, '\n');
        g_string_append_printf(whole, "%s %.*s\n", comment, TEXT_ARGS(line));
    }
    if (text->script != NULL) {
        g_string_append_printf(whole, "%s\n", text->script);
    }
    if (text->command != NULL) {
        g_string_append_printf(whole, "\n%s " COMMAND_LEAD "\n%s", comment, text->command);
    }
    text->whole = lines_or_null(whole->str);
    return text->whole != NULL ? g_steal_pointer(&text) : NULL;
}

FixText *fix_text_parse(const char *whole)
{
    g_autoptr(GString) instructions = g_string_new(NULL);
    g_autoptr(GString) script = g_string_new(NULL);
    g_autoptr(GString) command = g_string_new(NULL);
    for (Text rest = text_of(whole); rest.length > 0;) {
        Text line = text_cut(&rest, '\n');
        GString *part =
            text_contains(line, "JOBID") && !text_contains(line, "_JOBID") ? command : script;
        if (text_starts(line, "# ") || text_starts(line, "// ")) {
            text_cut(&line, ' ');
            part = instructions;
        }
        g_string_append_printf(part, "%.*s\n", TEXT_ARGS(line));
    }
    FixText *text = fix_text_of_parts(instructions->str, script->str, command->str);
    text->whole = g_strdup(whole);
    return text;
}

void fix_text_free(FixText *text)
{
    g_free(text->instructions);
    g_free(text->script);
    g_free(text->command);
    g_free(text->whole);
    g_free(text);
}
