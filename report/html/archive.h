/* Earlier periods of a report: where their files are, and which of them stay.
 *
 * A page lives in a home: "" for the cluster, "users/NAME/" or "groups/NAME/". There index.html is
 * the latest, periods/STEM.html is kept for each period, and periods/STEM_N.svg are its plots. So
 * one rule of a web server guards all that there is about a user. */
#pragma once

#include "core/period.h"
#include "report/html/web_folder.h"

#include <jansson.h>

#define ARCHIVE_FOLDER "periods/"

typedef struct Archive Archive;

/* Retires every file in `folder` but the earlier periods that stay: the three that end last, and
 * the longest of each of the last `months` months. With `only_home`, no other home is touched. */
Archive *archive_open(WebFolder *folder, Period period, GTimeZone *zone, int64_t months,
                      const char *only_home);

void archive_close(Archive *archive);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Archive, archive_close)

/* Of the period being written, such as "2026-11-01--2026-11-15". */
const char *archive_stem(const Archive *archive);

/* An object with a key for each home where other periods stay. Its values list them, latest first,
 * as {stem, label}. Borrowed. */
json_t *archive_homes(const Archive *archive);
