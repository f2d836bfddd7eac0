/* The discrete problem as the kernels see it. docs/developing.md explains the words and the layouts.
 * Intensities are temperatures (K), measured from the model's reference temperature. */
#ifndef BTE_CODELETS_TRANSPORT_H
#define BTE_CODELETS_TRANSPORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "codelets/common/pack.h"
#include "codelets/common/portable.h"

enum { BTE_MAX_DOFS = 8, BTE_MAX_LINKS = 6, BTE_MAX_FACE_DOFS = 4, BTE_MAX_BLOCKS = 4, BTE_NONE = -1 };

/* What the kernels are specialised for. */
struct bte_scheme {
    int order, dimension;
    bool all_simplices, all_bricks;
};

/* Whether some cells have no closed form, and need a matrix of their own. */
BTE_INLINE bool bte_is_general(struct bte_scheme scheme)
{
    return scheme.order == 2 && !scheme.all_simplices && !scheme.all_bricks;
}

/* The face of a brick at the start (0) or the end (1) of one of its axes. */
BTE_INLINE int bte_brick_face(int dimension, int axis, int end)
{
    return axis == 2 ? end : (axis == 0 ? 3 - 2 * end : 2 * end) + (dimension == 3 ? 2 : 0);
}

/* The most faces that a cell has. */
BTE_INLINE int bte_scheme_faces(struct bte_scheme scheme)
{
    return scheme.all_simplices ? scheme.dimension + 1 : 2 * scheme.dimension;
}

/* The most dofs that a cell has. */
BTE_INLINE int bte_scheme_dofs(struct bte_scheme scheme)
{
    if (scheme.order == 1)
        return 1;
    return scheme.all_simplices ? scheme.dimension + 1 : 1 << scheme.dimension;
}

/* Consecutive cells of one shape; at order 1, all cells. */
struct bte_cell_block {
    int32_t first_cell, end_cell, first_dof;
    int n_dofs, n_faces;
    uint8_t face_dofs[BTE_MAX_LINKS][BTE_MAX_FACE_DOFS];
};

/* Each cell has a record of its geometry, in doubles:
 *
 *   order 1     [scheme's faces][dimension]      outward normal x area / volume
 *   simplex     [dimension][dimension]           grad p_i, for i from 1
 *   brick       [dimension][dimension]           the gradient of the fraction along each of its axes
 *   any other   [dofs][dofs]                   int p_i p_j
 *               [dimension][dofs][dofs]        int p_i dp_j/dx_k
 *               [faces][dimension][m][m]         int p_i p_j n_k over the face's m = 2^(dimension-1) dofs;
 *                                                a triangle's fourth has zeros */
BTE_INLINE int bte_short_record_size(struct bte_scheme scheme)
{
    return (scheme.order == 1 ? bte_scheme_faces(scheme) : scheme.dimension) * scheme.dimension;
}

BTE_INLINE int bte_long_record_size(int dimension, int n_dofs, int n_faces)
{
    const int m = 1 << (dimension - 1);
    return (1 + dimension) * n_dofs * n_dofs + n_faces * dimension * m * m;
}

/* One band of one material. All zero for a band that the material lacks. */
struct bte_band_terms {
    double free_path;   /* L = v tau, m */
    double weight;      /* its share of C/tau, and so of the lattice temperature */
    double gain;        /* tau / sum C, K per W/m^3 */
    double conductance; /* C v, W/m^2/K */
    double capacity;    /* its share of C, and so of the energy-weighted temperature */
    double relaxation_time;
};

/* A stage of a time step takes dt/dtime as rate x (t - history). That takes phonons out of a band as
 * scattering does, and this is the share that scattering still has. A steady solve has rate 0. */
BTE_INLINE double bte_scattered_share(const struct bte_band_terms *band, double rate)
{
    return 1 / (1 + rate * band->relaxation_time);
}

/* At this rate nothing has time to change, so a sweep only takes the moments of the history. */
#define BTE_INSTANT 1e100

/* A swept direction is a beam at a polar level: `projection` x the beam's unit vector. */
struct bte_polar {
    double projection, weight;
};

/* A dof of a wall face. The boundary dofs that re-emit diffusely come first. */
struct bte_boundary_dof {
    double normal[3];   /* int p n dA, outward */
    double half_range;  /* the sum of weight x (s . normal) over outgoing directions */
    double specularity; /* the share of the inflow that comes from lagged outflows */
    double jump;        /* K by which it is hotter than its partner */
    int32_t dof, material;
    int32_t partner;  /* the boundary dof that it meets across a period or an interface, or BTE_NONE */
    int32_t crossing; /* BTE_NONE unless it is on an interface */
};

/* The cell that fixes the temperature's level where no wall does. */
struct bte_anchor {
    int32_t first_dof, n_dofs;
    double strength; /* the share of its mean temperature that its residual loses */
};

/* A sweep keeps the intensity of live cells in slots, each with a row of lanes for every dof.
 * An entry of a schedule is BTE_ENTRY_LINKS + faces integers. A link names the slot that flows in through a
 * face.
 */
enum { BTE_ENTRY_CELL, BTE_ENTRY_SLOT, BTE_ENTRY_LINKS };
enum { BTE_MATERIAL_BITS = 8 };               /* the slot's word is slot << BITS | material */
enum { BTE_EMPTY_SLOT, BTE_FIRST_CELL_SLOT }; /* for BiCGSTAB, the cells have lasting slots, in order */

/* Between simplices at order 2, a link also has 2 bits for each dof, below the slot: the dof that it meets
 * there. That saves a sweep from waiting for the table `across`. */
BTE_INLINE int bte_link_bits(struct bte_scheme scheme)
{
    return scheme.order == 2 && scheme.all_simplices ? 8 : 0;
}

/* A row that is filled before the sweep, from a boundary dof and from lagged outflows. */
struct bte_inlet {
    int32_t row, bdof;
    int32_t first_feed, n_feeds;
};

struct bte_feed {
    int32_t beam, outflow;
    double weight;
};

/* A row that is read after the sweep. A lagged outflow's intensity is an unknown of the outer iteration. */
struct bte_outlet {
    int32_t row, bdof, outflow;
};

/* The schedule of one beam, but for its entries. */
struct bte_beam {
    double direction[3], weight;
    int32_t n_levels; /* 0 if the schedule is for CPUs alone */
    int32_t n_inlets, n_feeds, n_outlets;
    int32_t first_lagged, n_lagged;
    size_t level_start, inlets, feeds, outlets; /* offsets into the pack */
};

/* Counts, and offsets into a pack. Beams and lagged outflows are those of this rank. */
struct bte_transport {
    struct bte_scheme scheme;
    bool has_matrices; /* in place of entries, for BiCGSTAB */
    bool has_sources;  /* in its cells */
    int n_histories;   /* angular fields that are kept: 0 if steady, and 2 if a time step can be undone */
    int32_t n_cells, n_dofs, n_bdofs, n_diffuse_bdofs, n_lagged, max_slots;
    int32_t level_cells; /* in a mean level of the schedule with fewest; 0 if schedules have no levels */
    int n_materials, n_bands, n_polar, n_beams;
    int first_own_band, n_own_bands;
    int32_t n_sampled_cells, sample_stride; /* those whose flux is tallied by band: 0, stride, 2 stride... */
    int n_coarse_materials;                 /* all if there is a coarse band problem, and otherwise none */
    struct bte_cell_block blocks[BTE_MAX_BLOCKS];
    struct bte_anchor anchor;
    size_t records;      /* double: those of the cells, in order */
    size_t record_start; /* size_t [cell + 1], if the scheme is general; otherwise all records are short */
    size_t across;       /* uint32_t [cell][faces]: 4 bits for each dof, the dof that it meets in the link */
    size_t dof_share;    /* double [dof]: int p / volume */
    size_t bands;        /* struct bte_band_terms [material][band] */
    size_t polar;        /* struct bte_polar [polar] */
    size_t bdofs;        /* struct bte_boundary_dof [bdof] */
    size_t crossings;    /* double [crossing][band][n_bands + 1] */
    size_t beams;        /* struct bte_beam [beam] */
    size_t lagged_dofs;  /* int32_t [lagged] */
    size_t lagged_materials; /* uint8_t [lagged] */
    size_t materials;        /* uint8_t [cell], with matrices */
};

/* What an interface emits in one band: the share that comes from each band beyond it, and then their sum. */
BTE_INLINE size_t bte_crossing_row(const struct bte_transport *t, int32_t crossing, int band)
{
    return t->crossings + ((size_t)crossing * t->n_bands + band) * (t->n_bands + 1) * sizeof(double);
}

/* A beam's matrix is in ELL format, by columns: double [width][cell] inflow |s.n| A / V, and then int32_t
 * [width][cell] the slot that it comes from, counted from the first cell's. Some face always flows out. */
BTE_INLINE int bte_matrix_width(const struct bte_transport *t)
{
    return bte_scheme_faces(t->scheme) - 1;
}

/* The size of one beam's entries or matrix, in 32-bit words. */
BTE_INLINE size_t bte_schedule_size(const struct bte_transport *t)
{
    if (t->has_matrices)
        return ((size_t)t->n_cells * bte_matrix_width(t) * 3 + 1) / 2 * 2;
    return (size_t)t->n_cells * (BTE_ENTRY_LINKS + bte_scheme_faces(t->scheme));
}

/* The outer iteration's vector. Every rank holds the lattice temperature [dof] and the diffuse intensity
 * [diffuse bdof][band]. The rest is this rank's alone: the lagged outflows [lagged][polar][own band]. */
BTE_INLINE size_t bte_shared_size(const struct bte_transport *t)
{
    return (size_t)t->n_dofs + (size_t)t->n_diffuse_bdofs * t->n_bands;
}

BTE_INLINE size_t bte_own_lanes(const struct bte_transport *t)
{
    return (size_t)t->n_polar * t->n_own_bands;
}

BTE_INLINE size_t bte_vector_size(const struct bte_transport *t)
{
    return bte_shared_size(t) + t->n_lagged * bte_own_lanes(t);
}

/* A rank's problem in host memory. */
struct bte_problem {
    struct bte_transport transport;
    struct bte_pack pack;
    int32_t *entries;      /* [beam] a schedule each */
    const double *sources; /* borrowed: [dof] power density (W/m^3), then [bdof] what the wall emits (K) */
};

/* The box of (band, beam, polar level) that one solve task covers. */
struct bte_tile {
    int first_band, n_bands, first_beam, n_beams, first_polar, n_polar;
    int32_t first_lagged, n_lagged; /* of its beams */
};

BTE_INLINE int bte_tile_lanes(const struct bte_tile *tile)
{
    return tile->n_polar * tile->n_bands;
}

BTE_INLINE int bte_tile_pairs(const struct bte_tile *tile)
{
    return tile->n_beams * bte_tile_lanes(tile);
}

enum bte_detail { BTE_RESIDUAL_ONLY, BTE_FIELDS, BTE_BAND_FIELDS };

/* Where a sweep's sums over directions lie in one array. Sums over bands too come first:
 *
 *   0        [dof]             sum of weight x (t - T), the lattice temperature's residual
 *   defect   [bdof]             W that leave through lagged outflows, beyond what the unknowns hold
 *   heat     [bdof]             W that leave in all; from BTE_FIELDS
 *   flux     [cell][dimension]  W/m^2; from BTE_FIELDS
 *   energy   [dof]             the energy-weighted temperature less the lattice's; likewise, if transient
 *
 * From `by_band` on follow n_rows rows with a column for each band:
 *
 *   0               [diffuse bdof]             sum of weight x (s . normal) t over outgoing directions
 *                   [balanced material]        the lagged outflows' defect
 *   band_flux       [sampled cell][dimension]  W/m^2; from BTE_FIELDS
 *   band_deviation  [cell]                     the band's temperature less the lattice's; BTE_BAND_FIELDS */
struct bte_moments {
    size_t defect, heat, flux, energy, by_band;
    size_t band_flux, band_deviation, n_rows; /* in rows */
};

BTE_INLINE struct bte_moments bte_moments_layout(const struct bte_transport *t, enum bte_detail detail)
{
    struct bte_moments moments;
    moments.defect = t->n_dofs;
    moments.heat = moments.defect + t->n_bdofs;
    moments.flux = moments.heat + (detail >= BTE_FIELDS ? t->n_bdofs : 0);
    moments.energy = moments.flux + (detail >= BTE_FIELDS ? (size_t)t->n_cells * t->scheme.dimension : 0);
    moments.by_band = moments.energy + (detail >= BTE_FIELDS && t->n_histories > 0 ? t->n_dofs : 0);
    moments.band_flux = (size_t)t->n_diffuse_bdofs + t->n_coarse_materials;
    moments.band_deviation =
        moments.band_flux + (detail >= BTE_FIELDS ? t->n_sampled_cells * t->scheme.dimension : 0);
    moments.n_rows = moments.band_deviation + (detail == BTE_BAND_FIELDS ? t->n_cells : 0);
    return moments;
}

BTE_INLINE size_t bte_moments_size(const struct bte_transport *t, enum bte_detail detail, int n_bands)
{
    const struct bte_moments moments = bte_moments_layout(t, detail);
    return moments.by_band + moments.n_rows * n_bands;
}

#endif
