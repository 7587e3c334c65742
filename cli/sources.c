#include "cli/sources.h"

#include <glob.h>

static IngestOptions options_of(const Config *config, const char *source)
{
    return (IngestOptions){
        .cluster = config_text(config, source, "cluster"),
        .type = config_text(config, source, "type"),
        .columns = config_text(config, source, "columns"),
        .timezone = config_text(config, source, "timezone"),
    };
}

/* The words of a key that lists paths. Free with g_strfreev. */
static GStrv paths_of(const Config *config, const char *source, const char *key, GError **error)
{
    if (config_text(config, source, key) == NULL) {
        return g_new0(char *, 1);
    }
    GStrv paths = NULL;
    if (!g_shell_parse_argv(config_verbatim(config, source, key), NULL, &paths, error)) {
        config_blame(config, source, key, error);
    }
    return paths;
}

static bool check_source(const Config *config, const char *source, GError **error)
{
    g_auto(GStrv) files = paths_of(config, source, "files", error);
    if (files == NULL) {
        return false;
    }
    if (files[0] == NULL && config_text(config, source, "command") == NULL) {
        failure(error, "a source needs files or a command");
        return config_blame(config, source, "files", error);
    }
    IngestOptions options = options_of(config, source);
    return ingest_check_options(&options, error) || config_blame(config, source, "type", error);
}

bool sources_check(const Config *config, GError **error)
{
    g_auto(GStrv) sources = config_sections(config, "source");
    for (GStrv source = sources; *source != NULL; source++) {
        if (!check_source(config, *source, error)) {
            return false;
        }
    }
    return true;
}

static bool load_pattern(Loading *loading, const char *pattern, const IngestOptions *options,
                         GError **error)
{
    /* A pattern that matches nothing stands for itself, and is reported as a missing file. */
    glob_t matches = {0};
    bool stored = glob(pattern, GLOB_NOCHECK | GLOB_BRACE | GLOB_TILDE, NULL, &matches) == 0
                  || failure(error, "cannot expand %s", pattern);
    for (size_t i = 0; stored && i < matches.gl_pathc; i++) {
        stored = loading_add_path(loading, matches.gl_pathv[i], options, error);
    }
    globfree(&matches);
    return stored;
}

static bool load_source(const Config *config, const char *source, Loading *loading, GError **error)
{
    IngestOptions options = options_of(config, source);
    const char *command = config_text(config, source, "command");
    g_autofree char *name = g_strdup_printf("[%s]", source);
    if (command != NULL
        && !loading_add_command(loading, name, command,
                                config_integer(config, source, "deadline_s"), &options, error)) {
        return false;
    }
    g_auto(GStrv) patterns = paths_of(config, source, "files", error);
    for (GStrv pattern = patterns; pattern != NULL && *pattern != NULL; pattern++) {
        if (!load_pattern(loading, *pattern, &options, error)) {
            return false;
        }
    }
    loading_end_source(loading, name);
    return patterns != NULL;
}

bool sources_load(const Config *config, Loading *loading, GError **error)
{
    const GPtrArray *doubtful = config_doubtful_lines(config);
    for (guint i = 0; i < doubtful->len; i++) {
        complain("warning: \" ; \" starts a comment in \"%s\"; write \"A && B\" to run two "
                 "commands, or start a comment with \" # \"",
                 (const char *)doubtful->pdata[i]);
    }
    g_auto(GStrv) sources = config_sections(config, "source");
    for (GStrv source = sources; *source != NULL; source++) {
        if (!load_source(config, *source, loading, error)) {
            return false;
        }
    }
    return true;
}
