/* Sums up the records of another program's listing, in any order, into surveys. */
#pragma once

#include "ingest/fact_writer.h"

#define ENTRY_LIMIT_BYTES (INT64_C(1) << 54)

typedef enum {
    ENTRY_UNTYPED,
    ENTRY_DIRECTORY,
    ENTRY_OTHER,
} EntryType;

/* The numbers may be UNKNOWN. */
typedef struct {
    Text path; /* with no NUL in it; empty if the listing ends in the middle of this record */
    EntryType type;
    int64_t uid;
    int64_t device;
    uint64_t inode;
    bool may_be_linked; /* another record may have the same device and inode */
    int64_t size_bytes; /* allocated, at most ENTRY_LIMIT_BYTES */
    int64_t modified_us;
    int64_t accessed_us;
    int64_t changed_us;
    bool is_exact; /* no file's name could have passed for this record */
} Entry;

/* Its facts are of the type Entry. */
extern const FactWriter entry_writer;
