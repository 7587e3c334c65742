/* What one workload's runs of one week say about its needs, and the packed form that is stored. A
 * workload that holds several processes of a pipeline has a tally for each. */
#pragma once

#include "analyze/sizing/sized_runs.h"
#include "analyze/sizing/use_bins.h"

/* Raise this with any change to what is counted or how it is packed. */
#define TALLY_VERSION 4

/* Every run that was not killed is in the bins, since even a failed one needed what it used. Only a
 * trusted one shows that no more was needed. */
typedef struct {
    int64_t request; /* 0 if unknown */
    int64_t trusted_runs;
    int64_t trusted_days; /* a bit for each day of the week */
    int64_t kills;
    int64_t kill_bound; /* the most that did not suffice */
    int64_t overruns;
    int64_t bin_count;
    guint first_bin; /* in the Tallies that it was unpacked into */
} NeedTally;

/* The counts are of the runs that have the SizedRun member of a like name. */
typedef struct {
    int64_t workload;
    int64_t name;
    int64_t program;
    int64_t process;
    int64_t runs;
    int64_t first_end_time; /* this and the next are 0 if the runs have no dates */
    int64_t last_end_time;
    int64_t nodes; /* the most of any run */
    int64_t retriable_runs;
    int64_t rough_peaks;
    int64_t shared_page_overruns;
    int64_t busy_runs;
    int64_t idle_runs;
    NeedTally needs[NEED_COUNT];
} SizingTally;

/* Unpacked tallies. */
typedef struct {
    GArray *all;  /* of SizingTally */
    GArray *bins; /* of UseBin */
} Tallies;

Tallies tallies_new(void);
void tallies_clear(Tallies *tallies);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Tallies, tallies_clear)

/* Appends those in `packed`. */
bool tallies_unpack(Tallies *tallies, const GByteArray *packed, GError **error);

static inline const UseBin *tallies_bins(const Tallies *tallies, const NeedTally *part)
{
    return part->bin_count > 0 ? &g_array_index(tallies->bins, UseBin, part->first_bin) : NULL;
}

/* Packed tallies: a table by cluster of tables by user of GByteArray. */
typedef GHashTable PackedTallies;

PackedTallies *packed_tallies_new(void);

/* NULL if the user has none. */
const GByteArray *packed_tallies_find(PackedTallies *packed, const char *cluster, const char *user);

/* The user's, to append to. */
GByteArray *packed_tallies_open(PackedTallies *packed, const char *cluster, const char *user);

/* `other` is of other workloads. */
void packed_tallies_add(PackedTallies *packed, PackedTallies *other);

/* Tallies the runs of the selection, whose period begins with a week and ends within it. NULL on
 * failure. */
PackedTallies *packed_tallies_count(SizedRuns *runs, const Selection *selection, WorkPart part,
                                    GError **error);
