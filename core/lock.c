#include "core/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#define TRIES_PER_S 10

struct Lock {
    int descriptor;
};

Lock *lock_take(const char *database, const char *purpose, int patience_s, GError **error)
{
    g_autofree char *path = g_strdup_printf("%s.%s-lock", database, purpose);
    g_autoptr(Lock) lock = g_new0(Lock, 1);
    /* NFS grants an exclusive lock only on a file that is open for writing. */
    lock->descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
    for (int tries = 0; lock->descriptor < 0 || flock(lock->descriptor, LOCK_EX | LOCK_NB) != 0;
         tries++) {
        if (errno != EWOULDBLOCK) {
            errno_failure(error, "cannot lock %s", path);
            return NULL;
        }
        if (tries == patience_s * TRIES_PER_S) {
            failure(error, "another \"jobaudit %s\" still holds %s; try again when it has ended",
                    purpose, path);
            return NULL;
        }
        g_usleep(G_USEC_PER_SEC / TRIES_PER_S);
    }
    return g_steal_pointer(&lock);
}

void lock_release(Lock *lock)
{
    if (lock->descriptor >= 0) {
        close(lock->descriptor);
    }
    g_free(lock);
}
