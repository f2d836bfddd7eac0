#include "base/folder.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool bte_make_folder(const char *folder)
{
    char path[PATH_MAX];
    if (folder[0] == '\0' || snprintf(path, sizeof path, "%s/", folder) >= PATH_MAX) {
        errno = EINVAL;
        return false;
    }
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(path, 0777) != 0 && errno != EEXIST)
            return false;
        *slash = '/';
    }
    return access(path, W_OK | X_OK) == 0;
}

bool bte_join(char path[PATH_MAX], const char *folder, const char *name)
{
    if (snprintf(path, PATH_MAX, "%s/%s", folder, name) < PATH_MAX)
        return true;
    errno = ENAMETOOLONG;
    return false;
}

bool bte_is_folder(const char *path)
{
    struct stat about;
    return stat(path, &about) == 0 && S_ISDIR(about.st_mode);
}

bool bte_is_same_file(const char *path, const char *other)
{
    struct stat a, b;
    return stat(path, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

/* A small file can be written twice within one tick of the clock, so its bytes count too. */
unsigned long bte_stamp_file(const char *path)
{
    struct stat about;
    if (stat(path, &about) != 0)
        return 0;
    const unsigned long prime = 1099511628211;
    unsigned long stamp = (about.st_size * prime + about.st_mtim.tv_sec) * prime + about.st_mtim.tv_nsec;
    FILE *file = S_ISREG(about.st_mode) && about.st_size < 1 << 18 ? fopen(path, "rb") : NULL;
    if (!file)
        return stamp;
    for (int byte; (byte = getc_unlocked(file)) != EOF;)
        stamp = (stamp ^ byte) * prime;
    fclose(file);
    return stamp;
}
