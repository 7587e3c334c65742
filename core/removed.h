/* `prune --user` keeps a user's jobs under an alias such as "(removed 1)", so that totals do not
 * change. Nobody is behind it to get a finding, a page or a mail. */
#pragma once

#include "core/text.h"

#define REMOVED_ALIAS_START "(removed "

static inline bool is_removed_alias(const char *user)
{
    return text_starts(text_of(user), REMOVED_ALIAS_START);
}
