/* Stores NFS snapshots. Of two that a host took in one second, the higher counters are kept. */
#pragma once

#include "ingest/fact_writer.h"
#include "ingest/signals/snapshots.h"
#include "ingest/signals/superblocks.h"

typedef struct {
    const Snapshot *header;
    const GArray *superblocks; /* of MountBlock */
} NfsSnapshot;

extern const FactWriter nfs_writer;
