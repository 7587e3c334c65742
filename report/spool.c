#include "report/spool.h"

#include "core/child.h"

#include <limits.h>
#include <poll.h>

#define PATIENCE_MS 1000

struct Spool {
    FILE *target;
    FILE *stream;
    FILE *held; /* NULL while the reader keeps up */
    int64_t waited_ms;
    GError *problem;
};

/* Waits add up, so that a reader who takes a little now and then cannot hold on for ever. */
static bool is_ready(Spool *spool)
{
    struct pollfd target = {.fd = fileno(spool->target), .events = POLLOUT};
    if (poll(&target, 1, 0) != 0) {
        return true;
    }
    int64_t start_us = g_get_monotonic_time();
    bool is_ready = poll(&target, 1, (int)MAX(PATIENCE_MS - spool->waited_ms, 0)) != 0;
    spool->waited_ms += (g_get_monotonic_time() - start_us) / 1000;
    return is_ready;
}

static ssize_t write_bytes(void *cookie, const char *bytes, size_t count)
{
    Spool *spool = cookie;
    size_t done = 0;
    /* A pipe that is ready takes PIPE_BUF bytes without blocking. */
    while (done < count && spool->held == NULL && spool->problem == NULL && is_ready(spool)) {
        size_t part = MIN(count - done, PIPE_BUF);
        fwrite(bytes + done, 1, part, spool->target);
        fflush(spool->target);
        done += part;
    }
    if (done < count && spool->held == NULL && spool->problem == NULL) {
        spool->held = scratch_file_new(&spool->problem);
    }
    if (spool->held != NULL) {
        fwrite(bytes + done, 1, count - done, spool->held);
    }
    return (ssize_t)count;
}

Spool *spool_new(FILE *target)
{
    Spool *spool = g_new0(Spool, 1);
    spool->target = target;
    spool->stream = fopencookie(spool, "w", (cookie_io_functions_t){.write = write_bytes});
    return spool;
}

FILE *spool_stream(const Spool *spool)
{
    return spool->stream;
}

static bool write_held(FILE *held, FILE *target, GError **error)
{
    if (ferror(held) || fseek(held, 0, SEEK_SET) != 0) {
        return failure(error, "the output is cut: there is no room for it in %s (TMPDIR)",
                       g_get_tmp_dir());
    }
    char bytes[BUFSIZ];
    for (size_t count; (count = fread(bytes, 1, sizeof bytes, held)) > 0;) {
        fwrite(bytes, 1, count, target);
    }
    return true;
}

bool spool_finish(Spool *spool, GError **error)
{
    fclose(spool->stream);
    g_autoptr(FILE) held = spool->held;
    g_autoptr(GError) problem = spool->problem;
    FILE *target = spool->target;
    g_free(spool);
    return problem != NULL ? failure(error, "the output is cut: %s", problem->message)
                           : held == NULL || write_held(held, target, error);
}
