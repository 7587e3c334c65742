/* Files of snapshots, each the line "# EPOCH HOST [BOOT_ID]" and a command's output. */
#pragma once

#include "ingest/reading.h"

typedef struct {
    int64_t line; /* of its header */
    int64_t time;
    char *host; /* short, in lower case */
    char *boot_id;
    int64_t body_lines;
    char *fault; /* why it cannot be used, or NULL */
    int64_t fault_line;
} Snapshot;

/* What a format does with the lines under a header. Texts last for the call. */
typedef struct {
    /* True for a line of the command's output, as against a prompt or a title above it. */
    bool (*is_body)(Text line);
    void (*take)(void *state, Snapshot *snapshot, const Line *line);
    /* Called after a sound snapshot's last line; may still find a fault. */
    void (*check)(void *state, Snapshot *snapshot);
    bool (*hand_over)(void *state, const Snapshot *snapshot, Reading *reading, GError **error);
    void (*clear)(void *state);
    const char *script; /* that writes such files */
} SnapshotKind;

/* True if one of the first lines is such output. */
bool snapshots_found(Text head, const SnapshotKind *kind);

/* A faulty snapshot is rejected whole, and so is one that may hold another writer's lines. */
bool snapshots_read(Reading *reading, const SnapshotKind *kind, void *state, GError **error);

/* Keeps the first fault. */
void snapshot_fault(Snapshot *snapshot, int64_t line, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* The fault of a snapshot that holds the output of two runs of the command. */
void snapshot_interleaved(Snapshot *snapshot);
