#include "base/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_at(const struct bte_lock *lock, const char *path)
{
    struct stat held, named;
    return lock->held && fstat(lock->file, &held) == 0 && stat(path, &named) == 0 &&
           held.st_dev == named.st_dev && held.st_ino == named.st_ino;
}

static void let_go(struct bte_lock *lock)
{
    if (lock->held)
        close(lock->file);
    lock->held = false;
}

/* The last holder may remove the file between our opening and our locking it. */
bool bte_lock(struct bte_lock *lock, const char *path)
{
    const int flags = O_CREAT | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, most_tries = 10;
    for (int try = 0; try < most_tries && !is_at(lock, path); try++) {
        let_go(lock);
        lock->file = open(path, flags | O_RDWR, 0666); /* NFS locks only what is open for writing */
        if (lock->file < 0 && errno == EACCES)         /* another user's */
            lock->file = open(path, flags | O_RDONLY, 0666);
        lock->held = lock->file >= 0;
        if (!lock->held)
            return false;
        if (flock(lock->file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
            let_go(lock);
            errno = EWOULDBLOCK;
            return false;
        }
    }
    return true;
}

void bte_unlock(struct bte_lock *lock, const char *path)
{
    if (is_at(lock, path))
        unlink(path);
    let_go(lock);
}
