/* The site's configuration: an INI file, checked against core/settings/ when it is loaded.
 * [rule ...] sections are left for the rule engine to check, since rules declare their keys. */
#pragma once

#include "core/zone.h"

typedef struct Config Config;

/* A NULL `path` gives the defaults. */
Config *config_load(const char *path, GError **error);

/* `origin` names the text in messages. */
Config *config_parse(const char *text, const char *origin, GError **error);

void config_free(Config *config);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Config, config_free)

/* A section is "site", "mail", "source NAME" or "cluster NAME"; the last falls back on [site].
 * Asking for a key that core/settings/ does not declare is a bug, and aborts. A key with neither
 * value nor default gives NULL, UNKNOWN, NAN, false or an empty list. */
const char *config_text(const Config *config, const char *section, const char *key);
int64_t config_integer(const Config *config, const char *section, const char *key);
double config_number(const Config *config, const char *section, const char *key);
bool config_flag(const Config *config, const char *section, const char *key);

/* "cluster NAME". Free with g_free. */
char *config_cluster_section(const char *cluster);

/* Free with g_strfreev. */
GStrv config_list(const Config *config, const char *section, const char *key);

/* The whole names of the sections of one kind ("source a", "source b"), in the file's order, and
 * the keys written in one. Free with g_strfreev. */
GStrv config_sections(const Config *config, const char *kind);
GStrv config_keys(const Config *config, const char *section);

/* A value as written, or NULL: no default and no fallback. Only `config_verbatim` keeps quotes that
 * enclose all of it. */
const char *config_written(const Config *config, const char *section, const char *key);
const char *config_verbatim(const Config *config, const char *section, const char *key);

/* Puts "FILE: [section] key: " before the message in `error`, and returns false. */
bool config_blame(const Config *config, const char *section, const char *key, GError **error);

/* The zone of periods and of printed times. Borrowed. */
GTimeZone *config_zone(const Config *config);

/* The lines of a `command` or `files` that were cut at " ; ". What followed may have been meant as
 * a second command or path, and not as a comment. */
const GPtrArray *config_doubtful_lines(const Config *config);
