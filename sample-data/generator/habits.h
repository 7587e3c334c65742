/* Who does what on the made-up clusters. Each returns an array of Habit. */
#pragma once

#include "sample-data/generator/simulation.h"

/* The one node of the sample whose NFS counters are kept. */
#define WATCHED_NODE 65

/* It fails every job. */
#define BAD_NODE 66

/* A small cluster: mostly careful users, and an offender for each rule. */
GArray *sample_habits(Scheduler scheduler, GRand *random);

/* Exactly `jobs` jobs, most of them from a few of the users, as at a large centre. */
GArray *bulk_habits(Scheduler scheduler, int users, int jobs, GRand *random);
