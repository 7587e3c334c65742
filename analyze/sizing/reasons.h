/* The sentences that explain sizes, from reasons.txt. */
#pragma once

#include "analyze/sizing/method.h"

typedef struct Reasons Reasons;

Reasons *reasons_new(void);
void reasons_free(Reasons *reasons);

/* Empty for GROUNDS_NONE. It lasts as long as `reasons`. */
const char *reasons_explain(Reasons *reasons, Need need, const Grounds *grounds);
