/* The preconditioner of a sweep's residual. Diffusion synthetic acceleration (DSA) spreads the heat that is
 * out of balance, by one multigrid cycle, and changes every unknown. The coarse angle problem changes the
 * lagged outflows, and the coarse band problem those and the diffuse walls. It takes four tasks:
 *
 *   restrict   by part     from the moments to the coarse loads
 *   solve      once        the cycle from the vertices down, and the coarse bands
 *   correct    by part     the cells' level, and the changes of the lattice and the walls
 *   outflows   by bundle   the coarse angles, and the changes of the lagged outflows */
#ifndef BTE_CODELETS_PRECONDITION_PRECONDITION_H
#define BTE_CODELETS_PRECONDITION_PRECONDITION_H

#include "codelets/diffusion/hierarchy.h"
#include "codelets/transport/problem.h"

enum { BTE_COARSE_BAND_CHAINS = 128 };

/* The sections of the coarse loads, in W. */
enum {
    BTE_GRAY_LOAD,  /* [vertex] */
    BTE_WALL_LOAD,  /* [vertex][group] the walls' share of that, unless DSA is gray */
    BTE_BAND_LOAD,  /* [coarse band] */
    BTE_GHOST_LOAD, /* [dof] only of those that are another part's ghosts */
};

/* What new angles leave as it is, and all parts share. Its arrays are offsets into the pack. */
struct bte_coarse_problems {
    struct bte_pack pack;
    struct bte_hierarchy diffusion;
    size_t group_of;     /* uint8_t [material][band], DSA's group for it */
    size_t weights;      /* float [vertex][group] in the lattice temperature */
    size_t band_inverse; /* double [coarse band][coarse band] */
    size_t solid_ratios; /* [material] of the conductivity that DSA gives a Fourier one to its reference's;
                            else 0 */
    struct bte_form loads;
};

/* DSA's rows for one part, likewise. */
struct bte_dsa_rows {
    struct bte_pack pack;
    struct bte_cell_level cells;
    size_t scales;                    /* double [cell] W/K, of its deviation */
    size_t masses[BTE_MAX_CELL_RUNS]; /* double [cell][dof][dof] over its volume; only one unless the scheme
                                         is general */
    struct bte_packed_matrix walls;   /* [dof][bdof] the shares of the defect */
    struct bte_packed_matrix group_walls; /* the same for the vertices of BTE_WALL_LOAD, and swept bdofs */
    size_t bdof_dofs;                     /* int32_t [bdof] */
    int32_t n_lent;
    size_t lent;          /* int32_t: its dofs of BTE_GHOST_LOAD */
    struct bte_cone cone; /* of its memory, if it is the first part there */
};

/* The rows of the coarse angle problem for one orbit in one material. */
struct bte_coarse_block {
    int32_t first_row, n_rows;
    int material;
    double crossing; /* m, the mean path from a lagged inflow to an outflow */
    size_t matrix;   /* doubles: H and Q as dense.h leaves them, their tau [row], and 1 / D [row] */
};

/* Of one bundle. Zeros if it has no such problem. */
struct bte_coarse_angle {
    int32_t n_blocks;
    size_t blocks;
    struct bte_packed_matrix restriction, prolongation; /* from the lagged outflows to the rows, and back */
};

/* The sections of the changes that the lagged outflows get, in K. */
enum {
    BTE_GROUP_CHANGES, /* [outlet dof][group]; those are the dofs at which any rank has a lagged outflow */
    BTE_BAND_CHANGES   /* [coarse band], from the first part */
};

/* What depends on the angles. Its arrays are offsets into the pack. */
struct bte_outflow_problems {
    struct bte_pack pack;
    struct bte_coarse_angle angles[BTE_MAX_PIECES];
    struct bte_form changes; /* empty if no rank has a lagged outflow */
    size_t outlet_of;        /* int32_t [lagged outflow] its outlet dof */
    int32_t n_outlets[BTE_MAX_PIECES];
    size_t outlets[BTE_MAX_PIECES]; /* int32_t: a part's outlet dofs, by its own numbers */
};

/* Every one of the tasks takes these, but reads only some. */
struct bte_precondition_arguments {
    const struct bte_problem *problem;
    const struct bte_coarse_problems *coarse;
    const struct bte_dsa_rows *rows;
    const struct bte_outflow_problems *outflows;
    int piece;
    enum bte_detail detail; /* of the moments */
    double rate;
    bool is_nonlinear;
};

enum {
    BTE_RESTRICT_PARTITION = BTE_N_PACKS,
    BTE_RESTRICT_COARSE_PACK,
    BTE_RESTRICT_ROWS,
    BTE_RESTRICT_MOMENTS,
    BTE_RESTRICT_RESIDUAL,
    BTE_RESTRICT_LOAD,  /* [dof] W, with room for the ghosts */
    BTE_RESTRICT_SHARE, /* of the coarse loads */
    BTE_RESTRICT_SCRATCH,
    BTE_RESTRICT_N_BUFFERS
};

enum { BTE_SOLVE_COARSE_PACK, BTE_SOLVE_ROWS, BTE_SOLVE_LOADS, BTE_SOLVE_SOLUTION, BTE_SOLVE_N_BUFFERS };

enum {
    BTE_CORRECT_PARTITION = BTE_N_PACKS,
    BTE_CORRECT_COARSE_PACK,
    BTE_CORRECT_ROWS,
    BTE_CORRECT_OUTFLOW_PACK,
    BTE_CORRECT_UNKNOWNS, /* of the whole mesh */
    BTE_CORRECT_COARSE_LOADS,
    BTE_CORRECT_SOLUTION,
    BTE_CORRECT_LOAD,
    BTE_CORRECT_RESIDUAL,
    BTE_CORRECT_SHARE, /* of the outflows' changes */
    BTE_CORRECT_SCRATCH,
    BTE_CORRECT_N_BUFFERS
};

enum {
    BTE_OUTFLOWS_COARSE_PACK = BTE_N_PACKS,
    BTE_OUTFLOWS_PACK,
    BTE_OUTFLOWS_UNKNOWNS,
    BTE_OUTFLOWS_CHANGES,
    BTE_OUTFLOWS_RESIDUAL,
    BTE_OUTFLOWS_SCRATCH,
    BTE_OUTFLOWS_N_BUFFERS
};

BTE_EXTERN struct starpu_codelet bte_restrict_codelet;
BTE_EXTERN struct starpu_codelet bte_solve_coarse_codelet;
BTE_EXTERN struct starpu_codelet bte_correct_codelet;
BTE_EXTERN struct starpu_codelet bte_outflows_codelet;

/* A coarse band is one band of one material. */
BTE_INLINE size_t bte_n_coarse_bands(const struct bte_transport *transport)
{
    return (size_t)transport->n_coarse_materials * transport->n_bands;
}

/* Where the solution has its arrays, in K. It starts with the cycle's vectors. */
struct bte_coarse_solution {
    size_t gray;    /* [vertex] the groups' mean by conductivity */
    size_t groups;  /* [vertex][group] beyond that, unless DSA is gray */
    size_t lattice; /* [vertex] likewise */
    size_t bands;   /* [coarse band] */
    size_t size;
};

BTE_INLINE struct bte_coarse_solution bte_lay_out_solution(const struct bte_transport *transport,
                                                           const struct bte_hierarchy *hierarchy)
{
    const size_t n = bte_n_vertices(hierarchy), end = bte_cycle_scratch_size(hierarchy);
    const bool is_gray = hierarchy->n_groups == 1;
    const size_t bands = end + (is_gray ? 0 : 2 * n);
    const struct bte_coarse_solution solution = {is_gray ? n : end, n * hierarchy->n_groups, end + n, bands,
                                                 bands + bte_n_coarse_bands(transport)};
    return solution;
}

BTE_INLINE size_t bte_coarse_angle_size(const struct bte_transport *transport,
                                        const struct bte_coarse_angle *angle)
{
    return angle->restriction.n_rows * bte_own_lanes(transport);
}

#endif
