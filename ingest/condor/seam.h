/* Finds where an ad begins that was appended to one cut short. */
#pragma once

#include "ingest/condor/ad.h"

/* `lines` are those of the two ads. Returns the offset of the second, or 0 if it cannot be told. */
size_t ad_seam_find(const AttributeIndex *index, Text lines);
