/* The step that `report` and `run` share. */
#pragma once

#include "cli/invocation.h"

/* Writes the pages of the analysis and standings that `store` holds, and says where they are. A
 * NULL `out` is ./jobaudit-report. */
bool report_run(const Invocation *invocation, Store *store, const Selection *selection,
                const char *out, GError **error);
