/* Each file server's load over time, by user. It fills the TEMP tables server_load, server_peaks
 * and server_peak_users. Names are interned: equal ones are the same pointer. */
#pragma once

#include "analyze/signals/occupancy.h"

typedef enum {
    LOAD_OPERATIONS, /* on metadata */
    LOAD_BYTES,
    LOAD_MEASURES,
} LoadMeasure;

typedef struct Timeline Timeline;

/* One user's load on one server. */
typedef struct Track Track;

/* Covers the part of `period` that has samples, which is `sampled`, in at most 800 equal bins. */
Timeline *timeline_new(Period period, Period sampled);
void timeline_free(Timeline *timeline);

/* A NULL `user` stands for the load that is put down to nobody. The track lasts as long as the
 * timeline. */
Track *timeline_track(Timeline *timeline, const char *server, const char *user, bool is_estimate);

/* Spreads the amounts evenly over `span`. Even none marks the span as sampled. */
void track_add(Track *track, Period span, const double amounts[LOAD_MEASURES]);

/* `occupancy` tells who was running at each peak, on the interned `cluster` or (NULL) on any. */
bool timeline_write(const Timeline *timeline, Store *store, const Occupancy *occupancy,
                    const char *cluster, GError **error);
