/* The step that `report` and `run` share. */
#pragma once

#include "cli/invocation.h"

#define REPORT_OPTION                                                           \
    {                                                                           \
        "out", "DIR", "where the pages go (else report_dir, ./jobaudit-report)" \
    }

/* Writes the pages of the analysis and standings that `store` holds, and says where they are. */
bool report_run(const Invocation *invocation, Store *store, const Selection *selection,
                GError **error);
