/* The materials' bands and interfaces, as the kernels take them. */
#ifndef BTE_SOLVER_TRANSPORT_COEFFICIENTS_H
#define BTE_SOLVER_TRANSPORT_COEFFICIENTS_H

#include "codelets/transport/problem.h"
#include "solver/model/media.h"

/* Fills the problem's pack of coefficients, which nothing else in it depends on. */
int bte_pack_coefficients(struct bte_problem *problem, const struct bte_media *media, struct bte_error *err);

#endif
