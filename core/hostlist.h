/* Lists of hosts as Slurm writes them: "login1,node[01-04,09],r[1-2]n[1-8]". Two names are the
 * same host if they agree up to their first dot, in any case. */
#pragma once

#include "core/text.h"

#define HOSTLIST_LIMIT 65536

/* "node01" of "node01.cluster.test". An IPv4 address stays whole. */
Text host_short_name(Text host);

bool hostlist_has(Text list, Text host);

/* Calls `visit` with each short name, in lower case, until it returns false or HOSTLIST_LIMIT
 * hosts have been visited. The name lasts for the call. */
void hostlist_each(Text list, bool (*visit)(const char *host, void *state), void *state);
