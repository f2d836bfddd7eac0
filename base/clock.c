#include "base/clock.h"

#include <time.h>

static double system_time(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static double (*read_clock)(void) = system_time;

double bte_now(void)
{
    return read_clock();
}

void bte_set_clock(double (*now)(void))
{
    read_clock = now;
}
