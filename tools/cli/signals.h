/* SIGINT and SIGTERM always end the command. They wait only where a solve has something to save, and then for
 * a limited time. A second one ends it at once. SIGUSR1 asks for a checkpoint, and the solve goes on. */
#ifndef BTE_CLI_SIGNALS_H
#define BTE_CLI_SIGNALS_H

#include <stdbool.h>
#include <sys/types.h>

enum phase {
    PREPARING, /* no folder has been touched, so a signal ends the command at once */
    STARTING,  /* a solve has not reported yet, so it gets a moment to do so */
    RUNNING,   /* or writing: it gets the grace */
    N_PHASES
};

/* `grace` is in seconds. */
void handle_signals(int grace);
void enter_phase(enum phase phase);

/* A process that is to end with this one; 0 for none. */
void share_signals_with(pid_t child);

bool must_stop(void);

/* A callback of struct starbte_options. */
bool take_checkpoint_request(void *unused);

#endif
