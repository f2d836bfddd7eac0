#include "tools/cli/progress.h"

#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

static atomic_bool stop_requested, checkpoint_requested;

static void request_stop(int signal_number)
{
    (void)signal_number;
    stop_requested = true;
}

void stop_gently_on_signals(void)
{
    const struct sigaction action = {.sa_handler = request_stop, .sa_flags = SA_RESETHAND | SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

static void request_checkpoint(int signal_number)
{
    (void)signal_number;
    checkpoint_requested = true;
}

void listen_for_checkpoint_requests(void)
{
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = request_checkpoint, .sa_flags = SA_RESTART}, NULL);
}

bool take_checkpoint_request(void *display)
{
    (void)display;
    return atomic_exchange(&checkpoint_requested, false);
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
    display->latest = *progress;
    if (!display->silent &&
        (display->shown.sweeps == 0 || progress->seconds >= display->shown.seconds + interval))
        print_latest(display, false);
    return stop_requested;
}

void finish_progress(struct display *display)
{
    if (!display->silent && display->latest.sweeps > 0 &&
        (isatty(STDERR_FILENO) || display->latest.sweeps > display->shown.sweeps))
        print_latest(display, true);
    *display = (struct display){.silent = display->silent};
}
