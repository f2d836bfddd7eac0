#include "tools/cli/progress.h"

#include <unistd.h>

#include "tools/cli/signals.h"

bool note_start(void *display)
{
    (void)display;
    enter_phase(STARTING);
    return must_stop();
}

void show_notice(void *display, const char *message)
{
    (void)display;
    fprintf(stderr, "starbte: warning: %s\n", message);
}

/* A terminal gets one line, rewritten; a log gets a line each time. */
static void print_latest(struct display *display, bool final)
{
    const struct starbte_progress *p = &display->latest;
    if (p->end > 0)
        fprintf(stderr, "time %9.3e s (%3.0f%%)   ", p->time, 100 * p->time / p->end);
    fprintf(stderr, "sweep %5d   residual %8.2e   %8.2f s%c", p->sweeps, p->residual, p->seconds,
            isatty(STDERR_FILENO) && !final ? '\r' : '\n');
    display->shown = *p;
}

bool show_progress(void *user, const struct starbte_progress *progress)
{
    struct display *display = user;
    const double interval = isatty(STDERR_FILENO) ? 0.1 : 2;
    enter_phase(RUNNING);
    display->latest = *progress;
    if (!display->silent &&
        (display->shown.sweeps == 0 || progress->seconds >= display->shown.seconds + interval))
        print_latest(display, false);
    return must_stop();
}

void finish_progress(struct display *display)
{
    if (!display->silent && display->latest.sweeps > 0 &&
        (isatty(STDERR_FILENO) || display->latest.sweeps > display->shown.sweeps))
        print_latest(display, true);
    *display = (struct display){.silent = display->silent};
}
