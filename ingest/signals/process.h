/* A process on a login node, from ps or from process accounting, and what is kept of it: its name
 * once a day, and its figures only if it is busy or large. */
#pragma once

#include "ingest/reading.h"

typedef struct {
    int64_t time; /* when it was seen, or ended */
    Text host;    /* empty if not known */
    int64_t pid;
    uint32_t uid;
    int64_t elapsed_s;
    int64_t cpu_s;
    int64_t rss_bytes; /* may be UNKNOWN */
    char name[16];
} Process;

typedef struct ProcessSieve ProcessSieve;

ProcessSieve *process_sieve_new(void);
void process_sieve_free(ProcessSieve *sieve);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProcessSieve, process_sieve_free)

/* Takes the name that a uid has on the login node, in place of the one that it has here. */
void process_sieve_name_user(ProcessSieve *sieve, uint32_t uid, Text name);

/* Hands over SignalRows, or counts the process as skipped if it adds nothing. */
bool process_sieve_pass(ProcessSieve *sieve, const Process *process, Reading *reading, int64_t line,
                        GError **error);
