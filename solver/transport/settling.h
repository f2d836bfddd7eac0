/* Where a period is short, its lagged outflows outweigh the cells, in memory and in GMRES's time. Most beams
 * then meet a wall within a few periods. On a CPU it is cheaper to settle those within their own tasks. */
#ifndef BTE_SOLVER_TRANSPORT_SETTLING_H
#define BTE_SOLVER_TRANSPORT_SETTLING_H

#include "codelets/transport/problem.h"

/* Turns the lagged outflows of such beams into loops. The problem must have its arrays, no layout yet, and no
 * mirrors. Its pack of schedules may move. */
int bte_settle_beams(struct bte_problem *problem, struct bte_error *err);

#endif
