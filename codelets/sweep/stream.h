/* Carries intensities from a beam's inlets to its outlets, with no source and no scattering into them. It
 * serves set-up, and runs on the caller's core. */
#ifndef BTE_CODELETS_SWEEP_STREAM_H
#define BTE_CODELETS_SWEEP_STREAM_H

#include "codelets/transport/problem.h"

struct bte_stream {
    const struct bte_problem *problem;
    int beam; /* of its own */
    size_t n_lanes;
    const double *free_paths; /* [lane] m */
    const double *inflow;     /* [inlet][lane] */
    double *outflow;          /* [outlet][lane] */
};

int bte_stream(const struct bte_stream *stream, struct bte_error *err);

/* For each number of lanes in a vector. The scratch starts as zeros. */
void bte_stream_cpu_2(const struct bte_stream *stream, double *scratch);
void bte_stream_cpu_4(const struct bte_stream *stream, double *scratch);
void bte_stream_cpu_8(const struct bte_stream *stream, double *scratch);

#endif
