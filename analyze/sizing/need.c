#include "analyze/sizing/need.h"

#include <math.h>

#define LARGEST_AMOUNT 1e18

typedef struct {
    int64_t up_to;
    int64_t step;
} Rung;

static const Rung ladders[NEED_COUNT][6] = {
    [NEED_MEMORY] = {{1000 * MIB, 100 * MIB},
                     {4 * GIB, 256 * MIB},
                     {32 * GIB, GIB},
                     {256 * GIB, 4 * GIB},
                     {INT64_MAX, 16 * GIB}},
    [NEED_TIME] = {{10 * MINUTE_S, 10 * MINUTE_S},
                   {20 * MINUTE_S, 5 * MINUTE_S},
                   {HOUR_S, 10 * MINUTE_S},
                   {4 * HOUR_S, 30 * MINUTE_S},
                   {2 * DAY_S, HOUR_S},
                   {INT64_MAX, 12 * HOUR_S}},
};

const char *need_name(Need need)
{
    return need == NEED_MEMORY ? "memory" : "time";
}

int64_t need_round_up(Need need, double amount)
{
    int64_t value = (int64_t)ceil(fmin(fmax(amount, 1), LARGEST_AMOUNT));
    const Rung *rung = ladders[need];
    while (value > rung->up_to) {
        rung++;
    }
    return (value + rung->step - 1) / rung->step * rung->step;
}
