/* Pictures are drawn by a Python script that is installed beside the command. */
#ifndef BTE_CLI_PLOT_H
#define BTE_CLI_PLOT_H

#include "tools/cli/arguments.h"

/* Runs it on a folder, and waits. It prints its own errors. */
enum starbte_status plot(const char *folder, const struct words *drawing);

#endif
