/* Memory for work that can be retried: ask low at first, and for the old amount after a kill. */
#pragma once

#include "analyze/sizing/method.h"

/* Sets the members of `sizes` that are about retries, where the evidence allows. Where
 * retries already work as planned, it takes back the advice to give every task more. */
void first_try_advise(const SizingMethod *method, const SizingEvidence *evidence, Sizes *sizes);
