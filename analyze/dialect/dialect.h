/* Words a fix in the syntax of the user's own scheduler or workflow engine. Each has a .c file that
 * works out its lines' values, and a .txt file with the wording (see neutral.txt). */
#pragma once

#include "analyze/dialect/fix.h"
#include "analyze/dialect/fix_text.h"

typedef struct Dialects Dialects;

Dialects *dialects_new(void);
void dialects_free(Dialects *dialects);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dialects, dialects_free)

/* Whether it is the name of a kind of fix, or several separated by spaces. */
bool dialect_has_kind(const char *kind);

/* Whether such a fix changes what a job asks for, so that two of them could contradict. */
bool dialect_changes_request(const Fix *fix);

/* NULL if there is nothing to say, as for a request with no advice or an unknown kind. */
FixText *dialects_render(Dialects *dialects, const Fix *fix);

/* A whole Nextflow configuration or Snakemake profile, with the requests of `count` processes of
 * one engine. Their kinds are not read. NULL if none has a name and a change. Free with g_free. */
char *dialects_configure(Dialects *dialects, const Fix *fixes, size_t count);
