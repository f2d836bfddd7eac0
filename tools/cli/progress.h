/* What the user sees on standard error during a solve. */
#ifndef BTE_CLI_PROGRESS_H
#define BTE_CLI_PROGRESS_H

#include "solver/starbte.h"

struct display {
    bool silent;
    struct starbte_progress latest, shown;
};

/* The callbacks of struct starbte_options; their `user` is a display. */
void show_notice(void *display, const char *message);
bool note_start(void *display);
bool show_progress(void *display, const struct starbte_progress *progress);

void finish_progress(struct display *display);

#endif
