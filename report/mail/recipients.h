/* Who has a letter to get. These read an analysis, its standings and its data gaps. */
#pragma once

#include "core/selection.h"
#include "report/mail/letter.h"

/* Gathers the warnings that mail may speak of. Call it before the rest, and compose_messages. */
bool recipients_gather(Store *store, const Config *config, const Selection *selection,
                       GError **error);

/* Keeps only the warnings of `rules` of which their users have had no notice since `cooled_time`.
 */
bool recipients_narrow_to_notices(Store *store, const Selection *selection, GStrv rules,
                                  int64_t cooled_time, GError **error);

/* Adds a letter, without address or message, for everyone who has one of this kind to get, the
 * worst first. */
bool recipients_list(Store *store, const Config *config, const Selection *selection,
                     LetterKind kind, GPtrArray *letters, GError **error);
