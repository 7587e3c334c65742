/* The [source NAME] sections: what `run` loads when it is given no file. */
#pragma once

#include "cli/loading.h"

/* Needs no database, so that a mistake is refused before anything has changed. */
bool sources_check(const Config *config, GError **error);

/* A source that fails does not stop the rest. This fails only if the database cannot be written. */
bool sources_load(const Config *config, Loading *loading, GError **error);
