/* What letters say. These read an analysis, its standings and its data gaps. */
#pragma once

#include "core/selection.h"
#include "report/mail/letter.h"

/* Gathers the warnings that mail may speak of. It comes before the other calls. */
bool compose_gather(Store *store, const Config *config, const Selection *selection, GError **error);

/* Keeps only the warnings of `rules` of which their users have had no notice since `cooled_time`.
 */
bool compose_narrow_to_notices(Store *store, const Selection *selection, GStrv rules,
                               int64_t cooled_time, GError **error);

/* Adds a letter, without address or message, for everyone who has one of this kind to get, the
 * worst first. */
bool compose_list(Store *store, const Config *config, const Selection *selection, LetterKind kind,
                  GPtrArray *letters, GError **error);

/* Gives each addressed letter its message, from the templates under mail/. If the plots cannot be
 * drawn the messages lack them, and `warnings` gains a string. */
bool compose_messages(Store *store, const Config *config, const char *from, GPtrArray *letters,
                      GPtrArray *warnings, GError **error);
