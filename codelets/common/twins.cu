/* The CUDA twins of the codelets that are written once: see codelet.h. */
#include "codelets/bicgstab/bicgstab.c"
#include "codelets/moments/band_temperature.c"
#include "codelets/moments/lattice.c"
#include "codelets/moments/rank_sum.c"
#include "codelets/precondition/precondition.c"
#include "codelets/sweep/mirrors.c"
#include "codelets/sweep/sweep.c"
#include "codelets/vector/vector.c"
