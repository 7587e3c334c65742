/* The two things that are sized, and the amounts of them that people type. */
#pragma once

#include "core/units.h"

typedef enum {
    NEED_MEMORY, /* in bytes */
    NEED_TIME,   /* in seconds */
    NEED_COUNT,
} Need;

/* "memory" or "time" */
const char *need_name(Need need);

/* The next round amount: 2,600 MiB gives 2,816 MiB, and 70 minutes give 90. */
int64_t need_round_up(Need need, double amount);
