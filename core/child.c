#include "core/child.h"

#include "core/text.h"
#include "core/units.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define FIRST_PAUSE_US 200
#define LONGEST_PAUSE_US 5000
#define QUOTED_BYTES 400

typedef struct {
    const Child *child;
    int complaints;
} Launch;

FILE *scratch_file_new(GError **error)
{
    g_autofree char *path = g_build_filename(g_get_tmp_dir(), "jobaudit-XXXXXX", NULL);
    int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor < 0) {
        errno_failure(error, "cannot make a temporary file in %s (TMPDIR)", g_get_tmp_dir());
        return NULL;
    }
    unlink(path);
    return fdopen(descriptor, "w+");
}

/* Runs between fork and exec. */
static void prepare(gpointer data)
{
    const Launch *launch = data;
    const Child *child = launch->child;
    setpgid(0, 0);
    /* The alarm outlives exec, so the deadline holds even if jobaudit is killed. */
    alarm((unsigned)child->deadline_s + 1);
    if (child->input != NULL) {
        dup2(fileno(child->input), STDIN_FILENO);
    }
    dup2(child->output != NULL ? fileno(child->output) : launch->complaints, STDOUT_FILENO);
    if (!child->shares_stderr) {
        dup2(launch->complaints, STDERR_FILENO);
    }
}

static bool ends_in_time(pid_t process, int64_t deadline_s, int *status)
{
    int64_t end_us = g_get_monotonic_time() + deadline_s * G_USEC_PER_SEC;
    for (gulong pause_us = FIRST_PAUSE_US; waitpid(process, status, WNOHANG) == 0;
         pause_us = MIN(2 * pause_us, LONGEST_PAUSE_US)) {
        if (g_get_monotonic_time() >= end_us) {
            return false;
        }
        g_usleep(pause_us);
    }
    return true;
}

static bool fail_with_complaint(const Launch *launch, int status, GError **error)
{
    char tail[QUOTED_BYTES + 1] = "";
    off_t size = lseek(launch->complaints, 0, SEEK_END);
    ssize_t length = pread(launch->complaints, tail, QUOTED_BYTES, MAX(size - QUOTED_BYTES, 0));
    const char *last_break = strrchr(g_strstrip(tail), '\n');
    Text line = text_trim(text_of(last_break != NULL ? last_break : tail));
    return failure(error, "%s %s %d%s%.*s", launch->child->name,
                   WIFEXITED(status) ? "failed with status" : "was killed by signal",
                   WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status),
                   length > 0 ? ": " : "", TEXT_ARGS(line));
}

static bool launch_and_wait(Launch *launch, GError **error)
{
    const Child *child = launch->child;
    GPid process = 0;
    if (!g_spawn_async(child->folder, (GStrv)child->arguments, NULL,
                       G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, prepare, launch, &process,
                       error)) {
        return false;
    }
    int status = -1;
    if (ends_in_time(process, child->deadline_s, &status)) {
        return status == 0 || fail_with_complaint(launch, status, error);
    }
    kill(-process, SIGKILL);
    /* A process that is stuck on a dead file server does not die, and is left behind. */
    ends_in_time(process, 1, &status);
    g_set_error(error, JOBAUDIT_ERROR, ERROR_DEADLINE, "%s did not end within %s, and was stopped",
                child->name, human_duration((double)child->deadline_s).text);
    return false;
}

bool child_run(const Child *child, GError **error)
{
    if (child->input != NULL && (ferror(child->input) || fseek(child->input, 0, SEEK_SET) != 0)) {
        return errno_failure(error, "cannot write a temporary file in %s", g_get_tmp_dir());
    }
    Launch launch = {child, memfd_create("complaints", MFD_CLOEXEC)};
    if (launch.complaints < 0) {
        return errno_failure(error, "cannot start %s", child->name);
    }
    bool succeeded = launch_and_wait(&launch, error);
    close(launch.complaints);
    if (child->output != NULL) {
        lseek(fileno(child->output), 0, SEEK_SET);
    }
    return succeeded;
}
