/* What letters say. It reads what recipients_gather has left. */
#pragma once

#include "core/selection.h"
#include "report/mail/letter.h"

/* Gives each addressed letter its message, from the templates under mail/. If the plots cannot be
 * drawn the messages lack them, and `warnings` gains a string. */
bool compose_messages(Store *store, const Config *config, const char *from, GPtrArray *letters,
                      GPtrArray *warnings, GError **error);
