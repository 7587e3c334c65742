/* Whether two records with the same job id are of the same run. */
#pragma once

#include "core/job.h"

/* Tells apart the runs of one id: the submit time (Grid Engine: the start, since it changes the
 * other). Failing that it is another of the record's times, negated; with no time at all, a
 * small negative number made from its usage if the run was interrupted, and else 0. */
int64_t run_stamp(const Job *job);

/* Records with the same key are merged without further ado. */
bool identity_same_key(const Job *a, const Job *b);

/* True if the key is sure to be the one that every full record of the run has. */
bool identity_is_firm(const Job *job);

/* True if nothing that both records state speaks against it. Clusters are not compared. */
bool identity_may_match(const Job *a, const Job *b);

/* The seconds by which the times of `b` are later than those of `a`, if it looks like the same run
 * written in another time zone; else 0. */
int64_t identity_zone_shift(const Job *a, const Job *b);

/* True if it looks like the same run under another cluster's name. */
bool identity_is_elsewhere(const Job *a, const Job *b);

/* True if `later` was submitted just as `earlier` came to its own end, as scrontab does. */
bool identity_repeats(const Job *earlier, const Job *later);
