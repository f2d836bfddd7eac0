/* How a rank's (band, direction) pairs are cut into solve tasks. */
#ifndef BTE_TASKS_SWEEP_TILES_H
#define BTE_TASKS_SWEEP_TILES_H

#include "codelets/transport/transport.h"
#include "tasks/runtime/runtime.h"

/* Consecutive beams, cut into tiles of one size. Polar levels vary fastest, then beams. */
struct bte_section {
    int first_beam, end_beam;
    int beams, polar; /* the size of a full tile; it has one beam, or all polar levels */
    int n_beam_ranges, n_polar_ranges;
    enum bte_where where;
    int n_partials; /* moments that its tiles add to, and so the most that can run at once */
};

/* A tile that suits a GPU would keep a CPU busy for many sweeps, so CPUs that help GPUs have their own. */
enum { BTE_MAIN_SECTION, BTE_CPU_SECTION, BTE_N_SECTIONS };

enum { BTE_MAX_PARTIALS = 256 }; /* of a section */

/* Tiles form groups that share their bands. Each group has the tiles of both sections. */
struct bte_tiling {
    int bands, n_groups;
    struct bte_section sections[BTE_N_SECTIONS];
};

/* The largest tiles within `bands` x `directions`, for any worker. */
struct bte_tiling bte_fixed_tiling(const struct bte_runtime *runtime, const struct bte_transport *transport,
                                   int bands, int directions);

/* The fastest tiles that fit in memory. If there are GPUs, they sweep all but the last `cpu_beams`. */
struct bte_tiling bte_fitted_tiling(const struct bte_runtime *runtime, const struct bte_transport *transport,
                                    int cpu_beams);

/* Doubles of scratch that a solve task needs. */
size_t bte_scratch_size(const struct bte_transport *transport, const struct bte_tile *tile, bool on_gpu);

/* What a (band, direction) pair may keep from sweep to sweep. */
enum bte_field_kind {
    BTE_HISTORY,
    BTE_SAVED_HISTORY,
    BTE_LAST_SOLUTION,
    BTE_SOLVE_COUNTS,
    BTE_N_FIELD_KINDS
};

/* Doubles for one pair; 0 if the problem has no such field. */
size_t bte_field_size(const struct bte_transport *transport, enum bte_field_kind kind);

/* Bytes that one beam needs from sweep to sweep: its schedule, and its fields. */
double bte_beam_bytes(const struct bte_transport *transport);

/* Of one group. */
static inline int bte_n_tiles(const struct bte_section *section)
{
    return section->n_beam_ranges * section->n_polar_ranges;
}

/* The GPU, among the rank's, that should keep a tile's data. */
int bte_home_gpu(const struct bte_runtime *runtime, const struct bte_section *section, int group, int index);

/* The first is the largest. */
struct bte_tile bte_find_tile(const struct bte_problem *problem, const struct bte_tiling *tiling, int group,
                              int section, int index);

#endif
