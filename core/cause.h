/* Why a run ended, in more detail than its state. The values are stored: never renumber them. */
#pragma once

typedef enum {
    CAUSE_UNKNOWN = 0,

    /* `ending_cause` tells these from a run's state, exit code and flags. */
    CAUSE_OUT_OF_MEMORY = 1,
    CAUSE_OUT_OF_TIME = 2,
    CAUSE_OUTPUT_FILE = 3,
    CAUSE_WORKDIR = 4,
    CAUSE_NOT_FOUND = 5,
    CAUSE_NOT_EXECUTABLE = 6,
    CAUSE_SEGFAULT = 7,
    CAUSE_CRASH = 8, /* an abort, a bus error, an illegal instruction or a division by zero */
    CAUSE_KILLED = 9,
    CAUSE_SIGNAL = 10,
    CAUSE_EXIT_CODE = 11,
    CAUSE_NODE_FAILURE = 12,
    CAUSE_PREEMPTED = 13,
    CAUSE_REQUEUED = 14,
    CAUSE_CANCELLED = 15,

    /* Only a reader can tell these. Before 25.11, sacct prints the exit code 139 as 11. */
    CAUSE_PROBABLE_SEGFAULT = 16,
    CAUSE_PROBABLE_CRASH = 17,
    CAUSE_PROBABLY_KILLED = 18,
    CAUSE_TIME_WARNING = 19,       /* it died of the signal that comes shortly before its limit */
    CAUSE_STEP_OUT_OF_MEMORY = 20, /* this and the next three in a job that went on */
    CAUSE_STEP_SEGFAULT = 21,
    CAUSE_STEP_CRASH = 22,
    CAUSE_STEP_FAILED = 23,
    CAUSE_DEADLINE = 24,
    CAUSE_DEPENDENCY = 25,
    CAUSE_INPUT_FILE = 26,
    CAUSE_TRANSFER = 27,
    CAUSE_OUT_OF_DISK = 28,
    CAUSE_HELD = 29,
    CAUSE_POLICY = 30,      /* removed by a rule of the site or of the job */
    CAUSE_NOT_STARTED = 31, /* the scheduler could not start it */
    CAUSE_SOME_LIMIT = 32,  /* killed for a limit, and the record does not show which */
    CAUSE_PROBABLY_CANCELLED = 33,

    /* Known only from other users' jobs on the same node, and never stored. */
    CAUSE_BAD_NODE = 34,

    /* Only Slurm's reader can tell these. */
    CAUSE_RESIZED = 35, /* the job went on at another size, as a new run */
    CAUSE_REVOKED = 36, /* another cluster of a federation took the job */
    CAUSE_COUNT,
} EndCause;
