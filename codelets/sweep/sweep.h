/* The (band, direction) solve by sweeping: L s.grad t + t = T + Q tau / sum C, for every pair of a tile.
 * In a time step, the left side also has tau rate (t - history). */
#ifndef BTE_CODELETS_SWEEP_H
#define BTE_CODELETS_SWEEP_H

#include "codelets/transport/transport.h"

enum {
    BTE_SWEEP_PACK,
    BTE_SWEEP_ENTRIES, /* the schedules of the tile's beams, one after another */
    BTE_SWEEP_SOURCES,
    BTE_SWEEP_UNKNOWNS, /* the outer iteration's vector */
    BTE_SWEEP_MOMENTS,  /* with a column for each band of the tile; written if `starts_moments`, else added to
                         */
    BTE_SWEEP_LAGGED,   /* [lagged][polar][band] of the tile: the intensity that leaves, less the unknown */
    BTE_SWEEP_SCRATCH,
    BTE_SWEEP_N_BUFFERS /* and, last of all a transient task's, the history [beam][dof][polar][band] */
};

struct bte_sweep_arguments {
    const struct bte_transport *transport;
    struct bte_tile tile;
    enum bte_detail detail;
    bool with_loads; /* false leaves out the sources and the history, which makes the sweep linear in the
                      * unknowns
                      */
    bool starts_moments;
    double rate;    /* 1/s */
    double advance; /* the history moves by this share of the way to the solution */
};

BTE_EXTERN struct starpu_codelet bte_sweep_codelet;

/* Doubles of scratch that a tile needs. A GPU sweeps all of it at once, and a CPU a packet at a time. */
BTE_EXTERN size_t bte_sweep_scratch_size(const struct bte_transport *transport, const struct bte_tile *tile,
                                         bool on_gpu);

/* The vector instructions that the CPU codelet uses: "avx512", "avx2" or "sse2". It is the widest that the
 * processor has, and no wider than the environment's STARBTE_SIMD. NULL if that names none of them. */
BTE_EXTERN const char *bte_sweep_simd(void);

#endif
