/* Adds up the sizes of a listing's records, which come in any order, by subtree and owner. */
#pragma once

#include "core/store.h"
#include "ingest/directories/entry_writer.h"
#include "ingest/directories/survey.h"

typedef struct ListingSpace ListingSpace;

/* `now_us` is when the listing is loaded. It uses the TEMP table of "directories/start_listing". */
ListingSpace *listing_space_new(Store *store, const Config *config, int64_t now_us);
void listing_space_free(ListingSpace *space);

/* `directory` is the entry itself, if it is one, and else its parent. `newest_us` is the latest
 * time that the listing has shown so far. */
bool listing_space_add(ListingSpace *space, Text directory, const Entry *entry, int64_t newest_us,
                       GError **error);

/* Gives the survey the sizes under its root, as they were at its time, unless a record had none. */
bool listing_space_fill(ListingSpace *space, Survey *survey, GError **error);
