/* The pack that depends on this rank's directions: how each beam meets the walls. The beams' entries are far
 * larger, and lie apart, so that a task needs only its own. */
#ifndef BTE_CODELETS_TRANSPORT_SCHEDULES_H
#define BTE_CODELETS_TRANSPORT_SCHEDULES_H

#include "codelets/common/matrix.h"
#include "codelets/transport/scheme.h"

/* A swept direction is a beam at a polar level: `projection` x the beam's unit vector, and `along` x that of
 * the gradient, if there is one. */
struct bte_polar {
    double projection, weight, along;
};

/* A sweep keeps the intensity of live cells in slots, each with a row of lanes for every dof. An entry of a
 * schedule is BTE_ENTRY_LINKS + faces integers. A link names the slot that flows in through a face. */
enum { BTE_ENTRY_CELL, BTE_ENTRY_SLOT, BTE_ENTRY_LINKS };
enum { BTE_MATERIAL_BITS = 8 };               /* the slot's word is slot << BITS | material */
enum { BTE_EMPTY_SLOT, BTE_FIRST_CELL_SLOT }; /* where the cells have lasting slots, those are in order */

BTE_INLINE int bte_entry_size(struct bte_scheme scheme)
{
    return BTE_ENTRY_LINKS + bte_scheme_faces(scheme);
}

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
    int32_t beam, outflow; /* with no beam, the latter is a mirror sum */
    double weight;
};

/* A row that is read after the sweep. A lagged outflow's intensity is an unknown of the outer iteration. */
struct bte_outlet {
    int32_t row, bdof, outflow;
};

/* A settled beam has no lagged outflows. Its schedule is walked until the inlets agree with the rows that
 * loop back to them. Only CPUs do that. */
struct bte_loop {
    int32_t inlet, row;
};

/* The schedule of one beam, but for its entries. */
struct bte_beam {
    double direction[3], weight;
    int32_t n_levels; /* 0 if the schedule is for CPUs alone */
    int32_t n_inlets, n_feeds, n_outlets;
    int32_t first_lagged, n_lagged;
    int32_t n_loops, n_settled; /* the latter are the lagged outflows that those replace */
    size_t level_start, inlets, feeds, outlets, loops; /* offsets into the pack */
};

/* Its arrays are offsets into the pack; struct bte_arrays has their types. */
struct bte_schedules {
    size_t size; /* of one beam's entries, or what its inner solver has in their place, in 32-bit words */
    int32_t n_lagged, max_slots;
    int32_t max_settled_inlets;
    int32_t level_cells; /* in a mean level of the schedule with fewest; 0 if schedules have no levels */
    size_t polar, beams, half_range, lagged_dofs, lagged_materials;
    struct bte_packed_matrix mirror_sums; /* from the lagged outflows: see solver/transport/reflection.h */
};

#endif
