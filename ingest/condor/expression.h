/* Evaluates the part of the ClassAd language that requests are written in. */
#pragma once

#include "ingest/condor/value.h"

/* An attribute's expression as written, or an empty text. */
typedef Text (*ExpressionLookup)(const void *ad, Text name);

/* An error for bad syntax, an unknown function, and anything too long, too deep or circular. */
AdValue expression_evaluate(Text expression, ExpressionLookup lookup, const void *ad);
