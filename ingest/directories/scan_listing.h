/* The file that `scan --listing` writes and `ingest` reads: a survey as lines of words, with texts
 * percent-encoded and "-" for none. Any number of these may follow each other.
 *
 *     jobaudit-scan 1 MICROSECONDS I/N ROOT
 *     owner DIRECTORIES ENTRIES USER
 *     crowded ENTRIES USER PATH
 *     gap REASON PATH
 *     end
 */
#pragma once

#include "ingest/directories/survey.h"

#include <stdio.h>

void scan_listing_write(const Survey *survey, FILE *stream);
