#ifndef BTE_BASE_CLOCK_H
#define BTE_BASE_CLOCK_H

/* Seconds since some fixed moment. */
double bte_now(void);

/* For a runtime that has a time of its own. Call it before any other thread reads the clock. */
void bte_set_clock(double (*now)(void));

#endif
