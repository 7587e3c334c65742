#include "core/ending.h"

#define LAST_NAMED_SIGNAL 31

EndCause ending_of_exit(int64_t exit_code)
{
    switch (exit_code) {
    case UNKNOWN:
    case 0:
        return CAUSE_UNKNOWN;
    case EXIT_NOT_EXECUTABLE:
        return CAUSE_NOT_EXECUTABLE;
    case EXIT_NOT_FOUND:
        return CAUSE_NOT_FOUND;
    case EXIT_SIGSEGV:
        return CAUSE_SEGFAULT;
    case EXIT_SIGILL:
    case EXIT_SIGABRT:
    case EXIT_SIGBUS:
    case EXIT_SIGFPE:
        return CAUSE_CRASH;
    case EXIT_SIGKILL:
        return CAUSE_KILLED;
    default:
        return exit_code > EXIT_BY_SIGNAL && exit_code <= EXIT_BY_SIGNAL + LAST_NAMED_SIGNAL
                   ? CAUSE_SIGNAL
                   : CAUSE_EXIT_CODE;
    }
}

/* The flags may speak of an earlier start, so they explain only a run that gave no exit code. */
static EndCause cause_of_failure(int64_t exit_code, uint64_t flags)
{
    EndCause cause = ending_of_exit(exit_code);
    return cause != CAUSE_UNKNOWN              ? cause
           : (flags & JOB_OUTPUT_FAILED) != 0  ? CAUSE_OUTPUT_FILE
           : (flags & JOB_WORKDIR_FAILED) != 0 ? CAUSE_WORKDIR
                                               : CAUSE_UNKNOWN;
}

EndCause ending_cause(EndCause recorded, JobState state, int64_t exit_code, uint64_t flags)
{
    if (recorded != CAUSE_UNKNOWN) {
        return recorded;
    }
    switch (state) {
    case JOB_FAILED:
        return cause_of_failure(exit_code, flags);
    case JOB_CANCELLED:
        return CAUSE_CANCELLED;
    case JOB_TIMEOUT:
        return CAUSE_OUT_OF_TIME;
    case JOB_OUT_OF_MEMORY:
        return CAUSE_OUT_OF_MEMORY;
    case JOB_REQUEUED:
        return CAUSE_REQUEUED;
    case JOB_PREEMPTED:
        return CAUSE_PREEMPTED;
    case JOB_NODE_FAIL:
        return CAUSE_NODE_FAILURE;
    default:
        return CAUSE_UNKNOWN;
    }
}

const char *ending_name(EndCause cause)
{
    static const char *const names[CAUSE_COUNT] = {
        [CAUSE_OUT_OF_MEMORY] = "out_of_memory",
        [CAUSE_OUT_OF_TIME] = "out_of_time",
        [CAUSE_OUTPUT_FILE] = "output_file",
        [CAUSE_WORKDIR] = "working_directory",
        [CAUSE_NOT_FOUND] = "command_not_found",
        [CAUSE_NOT_EXECUTABLE] = "not_executable",
        [CAUSE_SEGFAULT] = "segfault",
        [CAUSE_CRASH] = "crash",
        [CAUSE_KILLED] = "killed",
        [CAUSE_SIGNAL] = "signal",
        [CAUSE_EXIT_CODE] = "exit_code",
        [CAUSE_NODE_FAILURE] = "node_failure",
        [CAUSE_PREEMPTED] = "preempted",
        [CAUSE_REQUEUED] = "requeued",
        [CAUSE_CANCELLED] = "cancelled",
        [CAUSE_PROBABLE_SEGFAULT] = "probable_segfault",
        [CAUSE_PROBABLE_CRASH] = "probable_crash",
        [CAUSE_PROBABLY_KILLED] = "probably_killed",
        [CAUSE_TIME_WARNING] = "time_warning",
        [CAUSE_STEP_OUT_OF_MEMORY] = "step_out_of_memory",
        [CAUSE_STEP_SEGFAULT] = "step_segfault",
        [CAUSE_STEP_CRASH] = "step_crash",
        [CAUSE_STEP_FAILED] = "step_failed",
        [CAUSE_DEADLINE] = "deadline",
        [CAUSE_DEPENDENCY] = "dependency",
        [CAUSE_INPUT_FILE] = "input_file",
        [CAUSE_TRANSFER] = "file_transfer",
        [CAUSE_OUT_OF_DISK] = "out_of_disk",
        [CAUSE_HELD] = "held",
        [CAUSE_POLICY] = "policy",
        [CAUSE_NOT_STARTED] = "not_started",
        [CAUSE_SOME_LIMIT] = "some_limit",
        [CAUSE_PROBABLY_CANCELLED] = "probably_cancelled",
        [CAUSE_BAD_NODE] = "bad_node",
        [CAUSE_RESIZED] = "resized",
        [CAUSE_REVOKED] = "revoked",
    };
    return (size_t)cause < CAUSE_COUNT ? names[cause] : NULL;
}
