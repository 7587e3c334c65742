/* Tells the cause of a run's end from its record. */
#pragma once

#include "core/job.h"

/* A shell gives 128 plus its number for death by a signal, and so do all readers. */
enum {
    EXIT_NOT_EXECUTABLE = 126,
    EXIT_NOT_FOUND = 127,
    EXIT_BY_SIGNAL = 128,
    EXIT_SIGILL = 132,
    EXIT_SIGABRT = 134,
    EXIT_SIGBUS = 135,
    EXIT_SIGFPE = 136,
    EXIT_SIGKILL = 137,
    EXIT_SIGUSR1 = 138,
    EXIT_SIGSEGV = 139,
    EXIT_SIGUSR2 = 140,
    EXIT_SIGXCPU = 152,
};

/* `recorded` is what the reader stored, and wins. CAUSE_UNKNOWN for a run that went well. */
EndCause ending_cause(EndCause recorded, JobState state, int64_t exit_code, uint64_t flags);

/* What a program's exit code says by itself; CAUSE_UNKNOWN for 0 and UNKNOWN. */
EndCause ending_of_exit(int64_t exit_code);

/* As queries give it: "out_of_memory". NULL for CAUSE_UNKNOWN. */
const char *ending_name(EndCause cause);
