/* Remembers files by their content, so that what was loaded is not parsed again, under whatever
 * name it comes back. Other options, or other settings for reading it, make it a new load. */
#pragma once

#include "ingest/records.h"

#include <sys/stat.h>

/* A regular file, and its status when it was opened. */
typedef struct {
    int descriptor;
    struct stat status;
} OpenFile;

typedef struct {
    int64_t id;         /* UNKNOWN if the file is new */
    const char *format; /* interned */
    Bookmark bookmark;  /* the file is still the same up to here */
} LedgerEntry;

bool ledger_find(const Ingest *ingest, const OpenFile *file, LedgerEntry *entry, GError **error);

/* Replaces the entry of that id, if it has one. */
bool ledger_save(const Ingest *ingest, const OpenFile *file, const LedgerEntry *entry,
                 GError **error);
