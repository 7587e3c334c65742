/* Memory for work that can be retried: ask low at first, and for the old amount after a kill. */
#pragma once

#include "analyze/sizing/method.h"

/* Sets the members of `sizes` that are about retries, where the evidence allows. */
void first_try_advise(const SizingMethod *method, const SizingEvidence *evidence, Sizes *sizes);
