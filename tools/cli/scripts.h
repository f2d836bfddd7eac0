/* The commands that are Python scripts, which are installed beside the program. */
#ifndef BTE_CLI_SCRIPTS_H
#define BTE_CLI_SCRIPTS_H

#include "tools/cli/arguments.h"

/* Each runs its script, and waits. They print their own errors. */
enum starbte_status plot(const char *folder, const struct words *drawing);
enum starbte_status convert_mesh(const char *mesh, const char *output, bool force);

#endif
