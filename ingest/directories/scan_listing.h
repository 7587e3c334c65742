/* The file that `scan --listing` writes and `ingest` reads: a survey as lines of words, with texts
 * percent-encoded and "-" for none. Any number of these may follow each other.
 *
 *     jobaudit-scan 1 MICROSECONDS I/N ROOT
 *     system CAPACITY_BYTES FREE_BYTES
 *     sizes COLD_DAYS SHOWS_READS HAS_EVERY_DIRECTORY
 *     owner DIRECTORIES ENTRIES USER
 *     crowded ENTRIES USER PATH
 *     large IS_NEXTFLOW_WORK USER PATH
 *     share SIZE_BYTES COLD_BYTES USER     (of the large directory above it)
 *     gap REASON PATH
 *     end
 */
#pragma once

#include "ingest/directories/survey.h"

#include <stdio.h>

void scan_listing_write(const Survey *survey, FILE *stream);
