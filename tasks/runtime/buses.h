/* StarPU measures a machine's buses unless it finds files that match the hardware. To do that, it opens and
 * then resets every visible GPU: other ranks', and those on which the host program holds memory. So each
 * start hands it files of its own, with typical speeds. They only steer the policies that predict transfers.
 */
#ifndef BTE_TASKS_RUNTIME_BUSES_H
#define BTE_TASKS_RUNTIME_BUSES_H

#include "base/environment.h"
#include "comm/placement.h"

struct bte_buses {
    char *folder;  /* temporary */
    char host[64]; /* StarPU's name for the machine */
};

/* Removes the files of a zero-initialised local on every way out of its scope. */
#define BTE_SCOPED_BUSES __attribute__((cleanup(bte_remove_buses))) struct bte_buses

/* Writes the files, and sets the variables that lead StarPU to them. It needs them only while it starts. */
int bte_describe_buses(struct bte_buses *buses, const struct bte_placement *placement,
                       struct bte_environment *environment, struct bte_error *err);
void bte_remove_buses(struct bte_buses *buses);

#endif
