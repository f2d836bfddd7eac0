#include "solver/transport/settling.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/parallel.h"
#include "codelets/sweep/stream.h"

struct trials {
    const struct bte_problem *problem;
    double longest_path; /* m */
    bool *settles;       /* [beam] */
};

/* Lists a beam's loops, with outlets in place of their rows. Without mirrors, an inlet has one feed at most.
 */
static int find_loops(const struct bte_problem *problem, const struct bte_beam *beam, struct bte_loop **loops,
                      int32_t *n_loops, struct bte_error *err)
{
    const char *pack = problem->packs[BTE_SCHEDULES].bytes;
    const struct bte_inlet *inlets = BTE_PACKED(const struct bte_inlet, pack, beam->inlets);
    const struct bte_feed *feeds = BTE_PACKED(const struct bte_feed, pack, beam->feeds);
    const struct bte_outlet *outlets = BTE_PACKED(const struct bte_outlet, pack, beam->outlets);
    BTE_SCOPED int32_t *outlet_of = NULL;
    BTE_ALLOCATE(outlet_of, beam->n_lagged, err);
    for (int32_t o = 0; o < beam->n_outlets; o++)
        if (outlets[o].outflow != BTE_NONE)
            outlet_of[outlets[o].outflow] = o;
    for (int32_t i = 0; i < beam->n_inlets; i++)
        if (inlets[i].n_feeds > 0)
            BTE_APPEND(*loops, *n_loops,
                       ((struct bte_loop){i, outlet_of[feeds[inlets[i].first_feed].outflow]}), err);
    return BTE_OK;
}

/* A beam settles if an even inflow fades within the walks that its lagged outflows would cost. */
static int try_beam(void *context, int32_t index, struct bte_error *err)
{
    const double updates_per_outflow = 64, faded = 1e-5;
    const struct trials *trials = context;
    const struct bte_problem *problem = trials->problem;
    const struct bte_beam *beam = &problem->arrays.beams[index];
    const int most_walks =
        (int)fmin(updates_per_outflow * beam->n_lagged / problem->transport.n_swept_cells, 100);
    if (most_walks < 4)
        return BTE_OK;
    BTE_SCOPED struct bte_loop *loops = NULL;
    BTE_SCOPED double *inflow = NULL, *outflow = NULL;
    int32_t n_loops = 0;
    BTE_TRY(find_loops(problem, beam, &loops, &n_loops, err));
    BTE_ALLOCATE(inflow, beam->n_inlets, err);
    BTE_ALLOCATE(outflow, beam->n_outlets, err);
    for (int walk = 0; walk < most_walks && !trials->settles[index]; walk++) {
        for (int32_t l = 0; l < n_loops; l++)
            inflow[loops[l].inlet] = walk == 0 ? 1 : outflow[loops[l].row];
        BTE_TRY(
            bte_stream(&(struct bte_stream){problem, index, 1, &trials->longest_path, inflow, outflow}, err));
        double left = 0;
        for (int32_t l = 0; l < n_loops; l++)
            left = fmax(left, fabs(outflow[loops[l].row]));
        trials->settles[index] = left < faded;
    }
    return BTE_OK;
}

static struct bte_beam *packed_beam(const struct bte_problem *problem, int index)
{
    return BTE_PACKED(struct bte_beam, problem->packs[BTE_SCHEDULES].bytes,
                      problem->transport.schedules.beams) +
           index;
}

static int settle_beam(struct bte_problem *problem, int index, struct bte_error *err)
{
    struct bte_pack *pack = &problem->packs[BTE_SCHEDULES];
    struct bte_beam beam = *packed_beam(problem, index);
    BTE_SCOPED struct bte_loop *loops = NULL;
    BTE_TRY(find_loops(problem, &beam, &loops, &beam.n_loops, err));
    struct bte_outlet *outlets = BTE_PACKED(struct bte_outlet, pack->bytes, beam.outlets);
    for (struct bte_loop *loop = loops; loop < loops + beam.n_loops; loop++) {
        loop->row = outlets[loop->row].row;
        BTE_PACKED(struct bte_inlet, pack->bytes, beam.inlets)[loop->inlet].n_feeds = 0;
    }
    for (int32_t o = 0; o < beam.n_outlets; o++)
        outlets[o].outflow = BTE_NONE;
    beam.n_settled = beam.n_lagged;
    beam.n_lagged = beam.n_feeds = 0;
    BTE_TRY(bte_pack_add(pack, loops, beam.n_loops * sizeof *loops, &beam.loops, err));
    *packed_beam(problem, index) = beam;
    return BTE_OK;
}

/* Closes the gaps that the settled beams have left. */
static void renumber_lagged(struct bte_problem *problem)
{
    struct bte_schedules *all = &problem->transport.schedules;
    int32_t *dofs = BTE_PACKED(int32_t, problem->packs[BTE_SCHEDULES].bytes, all->lagged_dofs);
    uint8_t *materials = BTE_PACKED(uint8_t, problem->packs[BTE_SCHEDULES].bytes, all->lagged_materials);
    all->n_lagged = 0;
    for (int index = 0; index < problem->transport.n_beams; index++) {
        struct bte_beam *beam = packed_beam(problem, index);
        memmove(dofs + all->n_lagged, dofs + beam->first_lagged, beam->n_lagged * sizeof *dofs);
        memmove(materials + all->n_lagged, materials + beam->first_lagged, beam->n_lagged);
        beam->first_lagged = all->n_lagged;
        all->n_lagged += beam->n_lagged;
        all->max_settled_inlets = BTE_MAX(all->max_settled_inlets, beam->n_loops > 0 ? beam->n_inlets : 0);
    }
}

int bte_settle_beams(struct bte_problem *problem, struct bte_error *err)
{
    const struct bte_transport *t = &problem->transport;
    BTE_SCOPED bool *settles = NULL;
    BTE_ALLOCATE(settles, t->n_beams, err);
    struct trials trials = {problem, 0, settles};
    for (int band = 0; band < t->n_materials * t->n_bands; band++)
        trials.longest_path = fmax(trials.longest_path, problem->arrays.bands[band].free_path);
    BTE_TRY(bte_parallel_for(try_beam, &trials, t->n_beams, bte_grain(t->n_swept_cells), err));
    for (int index = 0; index < t->n_beams; index++)
        if (settles[index])
            BTE_TRY(settle_beam(problem, index, err));
    renumber_lagged(problem);
    return BTE_OK;
}
