/* hypre links the system's BLAS, which may be OpenBLAS. As that is loaded, it starts a thread for each
 * processor. Each maps 128 MB and tries for ever if it cannot, which keeps the process from exiting. We need
 * none of them, so under a ulimit the libraries are shown one processor. It is too early to set their
 * variables. */
#include <sched.h>
#include <stdbool.h>
#include <sys/resource.h>

static cpu_set_t processors;
static bool are_hidden;

static bool is_limited(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

static void hide_processors(void)
{
    if (!(is_limited(RLIMIT_AS) || is_limited(RLIMIT_DATA)) ||
        sched_getaffinity(0, sizeof processors, &processors) != 0)
        return;
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    are_hidden = sched_setaffinity(0, sizeof one, &one) == 0;
}

/* This runs before the constructors of all libraries, and the next after them. */
__attribute__((section(".preinit_array"),
               used)) static void (*const before_libraries)(void) = hide_processors;

__attribute__((constructor)) static void show_processors(void)
{
    if (are_hidden)
        sched_setaffinity(0, sizeof processors, &processors);
}
