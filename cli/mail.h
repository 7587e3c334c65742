#pragma once

#include "cli/invocation.h"

/* If [mail] send_from_run is on, sends what is due: the admins' digest of the present analysis,
 * notices about yesterday, and digests of last month. `analyzed` must have been analyzed and its
 * standings compared; the analysis is replaced by others. */
bool mail_send_due(const Invocation *invocation, Store *store, const Selection *analyzed,
                   GError **error);
