/* A file that one process holds at a time. The system lets go of it when that process dies. */
#ifndef BTE_BASE_LOCK_H
#define BTE_BASE_LOCK_H

#include <stdbool.h>

/* Starts as zeros. */
struct bte_lock {
    bool held;
    int file;
};

/* Takes it, unless it is held already. False with errno set, to EWOULDBLOCK if another has it. On a file
 * system without locks, everyone can take it. */
bool bte_lock(struct bte_lock *lock, const char *path);

/* Removes the file. Accepts a lock that is not held. */
void bte_unlock(struct bte_lock *lock, const char *path);

#endif
