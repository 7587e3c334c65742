/* Earlier periods of a report: where their files are, and which of them stay.
 *
 * A page lives in a home: "" for the cluster, "users/NAME/" or "groups/NAME/". There index.html is
 * the latest, periods/STEM.html is kept for each period, and periods/STEM_* are its sections and
 * plots. So one rule of a web server guards all that there is about a user. */
#pragma once

#include "core/period.h"
#include "report/html/web_folder.h"

#include <jansson.h>

#define ARCHIVE_FOLDER "periods/"

typedef struct Archive Archive;

/* The report that is about to be written. */
typedef struct {
    Period period;
    bool may_be_earlier;   /* else it is the latest, whatever the folder holds */
    const char *only_home; /* if not NULL, no other home is touched */
} ArchiveEntry;

/* Retires every file in `folder` but the other periods that stay: the three that end last, and the
 * longest of each of the last `months` months. */
Archive *archive_open(WebFolder *folder, const ArchiveEntry *entry, GTimeZone *zone,
                      int64_t months);

void archive_close(Archive *archive);

/* Of the period being written, such as "2026-11-01--2026-11-15". */
const char *archive_slug(const Archive *archive);

/* False if the folder holds a later period, whose pages should then stay the latest. */
bool archive_is_latest(const Archive *archive);

/* Lists the period being written among the other periods of a home. */
void archive_add_home(Archive *archive, const char *home);

/* An object with a key for each home where other periods stay. Its values list them, latest first,
 * as {stem, label}. Borrowed. */
json_t *archive_homes(const Archive *archive);
