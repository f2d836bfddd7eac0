/* What libFuzzer calls. tools/fuzz sets FUZZ_PARSER and FUZZ_SECONDS. */
#include <assert.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <sanitizer/lsan_interface.h>

#include "tests/fuzz/trial.h"

enum { MAX_SECONDS_OF_TRIAL = 5 };

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const struct parser *parser = parsers;

/* libFuzzer's own limits go by the wall clock, which says little on a busy machine. It stops at SIGUSR1. */
static void stop_after(long processor_seconds)
{
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGUSR1};
    if (timer_create(CLOCK_PROCESS_CPUTIME_ID, &event, &timer) == 0)
        timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_sec = processor_seconds}, NULL);
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    const char *name = getenv("FUZZ_PARSER"), *seconds = getenv("FUZZ_SECONDS");
    while (name && parser->name && strcmp(parser->name, name) != 0)
        parser++;
    assert(name && parser->name);
    __lsan_disable(); /* Open MPI keeps some of what it allocates */
    prepare_parsers();
    __lsan_enable();
    if (seconds)
        stop_after(strtol(seconds, NULL, 10));
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct bte_error err;
    const clock_t start = clock();
    run_trial(parser, (const char *)data, size, &err);
    assert(clock() - start < MAX_SECONDS_OF_TRIAL * CLOCKS_PER_SEC);
    return 0;
}
