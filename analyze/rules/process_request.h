/* One request for all the tasks of a process. They may be in several workloads, as its retries are,
 * and a configuration has only one setting for them all. */
#pragma once

#include "analyze/dialect/fix.h"

/* `fixes` are those of its workloads, and the first gives the present request. A size is advised
 * only if it suits every one: its own advice, or else what it asks for now, is no larger. */
Fix process_request_merge(const Fix *fixes, size_t count);
