#include "tools/cli/signals.h"

#include <signal.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

static atomic_int stop_signal, current_phase, child_process, patience[N_PHASES];
static atomic_llong stop_millisecond;
static atomic_bool checkpoint_requested;

static long long millisecond(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return 1000LL * time.tv_sec + time.tv_nsec / 1000000;
}

/* As if the signal had not been caught. The first process of a container cannot die that way. */
static void die(int signal_number)
{
    signal(signal_number, SIG_DFL);
    (void)raise(signal_number);
    _exit(128 + signal_number);
}

static void give_up(int signal_number)
{
    static const char message[] =
        "starbte: the run did not stop in time, and is ended with what it has saved\n";
    if (stop_signal == 0)
        die(signal_number);
    alarm(1); /* which kills, should nobody read the message */
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    die(stop_signal);
}

/* Some programs, such as timeout, signal both a process and its group. That is one request. */
static void request_stop(int signal_number)
{
    const long long echo = 50; /* ms */
    const long long now = millisecond();
    long long first = 0;
    if (child_process > 0)
        kill(child_process, SIGTERM);
    if (atomic_compare_exchange_strong(&stop_millisecond, &first, now) && patience[current_phase] > 0) {
        stop_signal = signal_number;
        alarm(patience[current_phase]);
    } else if (first == 0 || now - first > echo)
        die(signal_number);
}

static void request_checkpoint(int signal_number)
{
    (void)signal_number;
    checkpoint_requested = true;
}

static void catch_signal(int signal_number, void (*handler)(int), int flags)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, signal_number);
    sigaction(signal_number, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_RESTART | flags},
              NULL);
    sigprocmask(SIG_UNBLOCK, &set, NULL);
}

void handle_signals(int grace)
{
    patience[STARTING] = grace < 2 ? grace : 2;
    patience[RUNNING] = grace;
    catch_signal(SIGINT, request_stop, SA_NODEFER);
    catch_signal(SIGTERM, request_stop, SA_NODEFER);
    catch_signal(SIGALRM, give_up, SA_NODEFER | SA_RESETHAND);
    catch_signal(SIGUSR1, request_checkpoint, 0);
    signal(SIGXFSZ, SIG_IGN); /* a file that outgrows its limit is then an error that we can report */
}

void enter_phase(enum phase phase)
{
    current_phase = phase;
    if (phase != RUNNING || !must_stop())
        return;
    const long long left = patience[RUNNING] - (millisecond() - stop_millisecond) / 1000;
    if (left > 0)
        alarm((unsigned)left);
}

void share_signals_with(pid_t child)
{
    child_process = child;
}

bool must_stop(void)
{
    return stop_signal != 0;
}

bool take_checkpoint_request(void *unused)
{
    (void)unused;
    return atomic_exchange(&checkpoint_requested, false);
}
