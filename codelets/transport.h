/* The discrete problem as the kernels see it. docs/developing.md explains the words and the layouts.
 * Intensities are temperatures (K), measured from the model's reference temperature. */
#ifndef BTE_CODELETS_TRANSPORT_H
#define BTE_CODELETS_TRANSPORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "codelets/common/pack.h"
#include "codelets/common/portable.h"

enum { BTE_MAX_NODES = 8, BTE_MAX_LINKS = 6, BTE_MAX_FACE_NODES = 4, BTE_MAX_BLOCKS = 4, BTE_NONE = -1 };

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

/* The most nodes that a cell has. */
BTE_INLINE int bte_scheme_nodes(struct bte_scheme scheme)
{
    if (scheme.order == 1)
        return 1;
    return scheme.all_simplices ? scheme.dimension + 1 : 1 << scheme.dimension;
}

/* Consecutive cells of one shape; at order 1, all cells. */
struct bte_cell_block {
    int32_t first_cell, end_cell, first_node;
    int n_nodes, n_faces;
    uint8_t face_nodes[BTE_MAX_LINKS][BTE_MAX_FACE_NODES];
};

/* Each cell has a record of its geometry, in doubles:
 *
 *   order 1     [scheme's faces][dimension]      outward normal x area / volume
 *   simplex     [dimension][dimension]           grad p_i, for i from 1
 *   brick       [dimension][dimension]           the gradient of the fraction along each of its axes
 *   any other   [nodes][nodes]                   int p_i p_j
 *               [dimension][nodes][nodes]        int p_i dp_j/dx_k
 *               [faces][dimension][m][m]         int p_i p_j n_k over the face's m = 2^(dimension-1) nodes;
 *                                                a triangle's fourth has zeros */
BTE_INLINE int bte_short_record_size(struct bte_scheme scheme)
{
    return (scheme.order == 1 ? bte_scheme_faces(scheme) : scheme.dimension) * scheme.dimension;
}

BTE_INLINE int bte_long_record_size(int dimension, int n_nodes, int n_faces)
{
    const int m = 1 << (dimension - 1);
    return (1 + dimension) * n_nodes * n_nodes + n_faces * dimension * m * m;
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

/* At this rate nothing has time to change, so a sweep only tallies the history. */
#define BTE_INSTANT 1e100

/* A swept direction is a beam at a polar level: `projection` x the beam's unit vector. */
struct bte_polar {
    double projection, weight;
};

/* A node of a wall face. The ports that re-emit diffusely come first. */
struct bte_port {
    double normal[3];   /* int p n dA, outward */
    double half_range;  /* the sum of weight x (s . normal) over outgoing directions */
    double specularity; /* the share of the inflow that comes from exits */
    double jump;        /* K by which it is hotter than its partner */
    int32_t node, material;
    int32_t partner;  /* the port that it meets across a period or an interface, or BTE_NONE */
    int32_t crossing; /* BTE_NONE unless it is on an interface */
};

/* The cell that fixes the temperature's level where no wall does. */
struct bte_anchor {
    int32_t first_node, n_nodes;
    double strength; /* the share of its mean temperature that its residual loses */
};

/* A sweep keeps the intensity of live cells in slots, each with a row of lanes for every node.
 * A step of a route is BTE_STEP_LINKS + faces integers. A link names the slot that flows in through a face.
 */
enum { BTE_STEP_CELL, BTE_STEP_SLOT, BTE_STEP_LINKS };
enum { BTE_MATERIAL_BITS = 8 };               /* the slot's word is slot << BITS | material */
enum { BTE_EMPTY_SLOT, BTE_FIRST_CELL_SLOT }; /* for BiCGSTAB, the cells have lasting slots, in order */

/* Between simplices at order 2, a link also has 2 bits for each node, below the slot: the node that it meets
 * there. That saves a sweep from waiting for the table `across`. */
BTE_INLINE int bte_link_bits(struct bte_scheme scheme)
{
    return scheme.order == 2 && scheme.all_simplices ? 8 : 0;
}

/* A row that is filled before the sweep, from a port and from exits. */
struct bte_inlet {
    int32_t row, port;
    int32_t first_feed, n_feeds;
};

struct bte_feed {
    int32_t beam, exit;
    double weight;
};

/* A row that is read after the sweep. An exit's intensity is an unknown of the outer iteration. */
struct bte_outlet {
    int32_t row, port, exit;
};

/* The route of one beam, but for its steps. */
struct bte_beam {
    double direction[3], weight;
    int32_t n_levels; /* 0 if the route is for CPUs alone */
    int32_t n_inlets, n_feeds, n_outlets;
    int32_t first_exit, n_exits;
    size_t level_start, inlets, feeds, outlets; /* offsets into the pack */
};

/* Counts, and offsets into a pack. Beams and exits are those of this rank. */
struct bte_transport {
    struct bte_scheme scheme;
    bool has_matrices; /* in place of steps, for BiCGSTAB */
    bool has_sources;  /* in its cells */
    int n_histories;   /* angular fields that are kept: 0 if steady, and 2 if a time step can be undone */
    int32_t n_cells, n_nodes, n_ports, n_diffuse_ports, n_exits, max_slots;
    int32_t level_cells; /* in a mean level of the route with fewest; 0 if routes have no levels */
    int n_materials, n_bands, n_polar, n_beams;
    int first_own_band, n_own_bands;
    int32_t n_sampled_cells, sample_stride; /* those whose flux is tallied by band: 0, stride, 2 stride... */
    int n_balanced_materials;               /* all if there is a band balance, and otherwise none */
    struct bte_cell_block blocks[BTE_MAX_BLOCKS];
    struct bte_anchor anchor;
    size_t records;      /* double: those of the cells, in order */
    size_t record_start; /* size_t [cell + 1], if the scheme is general; otherwise all records are short */
    size_t across;     /* uint32_t [cell][faces]: 4 bits for each node, the node that it meets in the link */
    size_t node_share; /* double [node]: int p / volume */
    size_t bands;      /* struct bte_band_terms [material][band] */
    size_t polar;      /* struct bte_polar [polar] */
    size_t ports;      /* struct bte_port [port] */
    size_t crossings;  /* double [crossing][band][n_bands + 1] */
    size_t beams;      /* struct bte_beam [beam] */
    size_t exit_nodes; /* int32_t [exit] */
    size_t exit_materials; /* uint8_t [exit] */
    size_t materials;      /* uint8_t [cell], with matrices */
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

/* The size of one beam's steps or matrix, in 32-bit words. */
BTE_INLINE size_t bte_route_size(const struct bte_transport *t)
{
    if (t->has_matrices)
        return ((size_t)t->n_cells * bte_matrix_width(t) * 3 + 1) / 2 * 2;
    return (size_t)t->n_cells * (BTE_STEP_LINKS + bte_scheme_faces(t->scheme));
}

/* The outer iteration's vector. Every rank holds the lattice temperature [node] and the diffuse intensity
 * [diffuse port][band]. The rest is this rank's alone: the exits [exit][polar][own band]. */
BTE_INLINE size_t bte_shared_size(const struct bte_transport *t)
{
    return (size_t)t->n_nodes + (size_t)t->n_diffuse_ports * t->n_bands;
}

BTE_INLINE size_t bte_exit_size(const struct bte_transport *t)
{
    return (size_t)t->n_polar * t->n_own_bands;
}

BTE_INLINE size_t bte_vector_size(const struct bte_transport *t)
{
    return bte_shared_size(t) + t->n_exits * bte_exit_size(t);
}

/* A rank's problem in host memory. */
struct bte_problem {
    struct bte_transport transport;
    struct bte_pack pack;
    int32_t *steps;        /* [beam] a route each */
    const double *sources; /* borrowed: [node] power density (W/m^3), then [port] what the wall emits (K) */
};

/* The box of (band, beam, polar level) that one solve task covers. */
struct bte_tile {
    int first_band, n_bands, first_beam, n_beams, first_polar, n_polar;
    int32_t first_exit, n_exits; /* of its beams */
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
 *   0        [node]             sum of weight x (t - T), the lattice temperature's residual
 *   defect   [port]             W that leave through exits, beyond what the unknowns hold
 *   heat     [port]             W that leave in all; from BTE_FIELDS
 *   flux     [cell][dimension]  W/m^2; from BTE_FIELDS
 *   energy   [node]             the energy-weighted temperature less the lattice's; likewise, if transient
 *
 * From `by_band` on follow n_rows rows with a column for each band:
 *
 *   0               [diffuse port]             sum of weight x (s . normal) t over outgoing directions
 *                   [balanced material]        the exits' defect
 *   band_flux       [sampled cell][dimension]  W/m^2; from BTE_FIELDS
 *   band_deviation  [cell]                     the band's temperature less the lattice's; BTE_BAND_FIELDS */
struct bte_tally {
    size_t defect, heat, flux, energy, by_band;
    size_t band_flux, band_deviation, n_rows; /* in rows */
};

BTE_INLINE struct bte_tally bte_tally_layout(const struct bte_transport *t, enum bte_detail detail)
{
    struct bte_tally tally;
    tally.defect = t->n_nodes;
    tally.heat = tally.defect + t->n_ports;
    tally.flux = tally.heat + (detail >= BTE_FIELDS ? t->n_ports : 0);
    tally.energy = tally.flux + (detail >= BTE_FIELDS ? (size_t)t->n_cells * t->scheme.dimension : 0);
    tally.by_band = tally.energy + (detail >= BTE_FIELDS && t->n_histories > 0 ? t->n_nodes : 0);
    tally.band_flux = (size_t)t->n_diffuse_ports + t->n_balanced_materials;
    tally.band_deviation =
        tally.band_flux + (detail >= BTE_FIELDS ? t->n_sampled_cells * t->scheme.dimension : 0);
    tally.n_rows = tally.band_deviation + (detail == BTE_BAND_FIELDS ? t->n_cells : 0);
    return tally;
}

BTE_INLINE size_t bte_tally_size(const struct bte_transport *t, enum bte_detail detail, int n_bands)
{
    const struct bte_tally tally = bte_tally_layout(t, detail);
    return tally.by_band + tally.n_rows * n_bands;
}

#endif
