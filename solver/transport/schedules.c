/* Plans each beam's schedule: the order of the cells, the slots that hold their intensities while they are
 * needed, and where the schedule meets walls and cut faces. */
#include <string.h>

#include "base/memory.h"
#include "base/parallel.h"
#include "mesh/upwind.h"
#include "mesh/vector3.h"
#include "solver/transport/problem.h"

enum { KEPT = 64 }; /* more readers than a cell has faces, so that its slot lasts until the outlets */

/* What one beam adds to the pack. */
struct schedule {
    struct bte_beam beam;
    int32_t n_slots;
    int32_t *wall_lagged; /* [wall face] the first of its lagged outflows, if it has any */
    int32_t *level_start, *lagged_dofs;
    struct bte_inlet *inlets;
    struct bte_feed *feeds;
    struct bte_outlet *outlets;
};

struct atlas {
    const struct bte_model *model;
    const struct bte_decomposition *share;
    struct bte_problem *problem;
    struct schedule *schedules; /* [own beam] */
    int *own_beam;              /* [beam of the model] */
    enum bte_walk walk;
};

struct planner {
    const struct atlas *atlas;
    const struct bte_model *model;
    struct schedule *schedule;
    int own_beam, slot_rows, link_bits;
    struct bte_upwind order;
    int32_t *entry_of; /* [cell] */
    uint8_t *readers;  /* [slot] entries that have yet to read it */
    bool *kept;        /* [cell] an outlet reads it */
    int32_t *free_slots;
    struct bte_error *err;
};

static int32_t *entry_record(const struct planner *p, int32_t entry)
{
    const struct bte_problem *problem = p->atlas->problem;
    return problem->entries + p->own_beam * bte_schedule_size(&problem->transport) +
           (size_t)entry * (BTE_ENTRY_LINKS + p->model->mesh->max_faces);
}

static int32_t slot_of(const struct planner *p, int32_t cell)
{
    return (int32_t)((uint32_t)entry_record(p, p->entry_of[cell])[BTE_ENTRY_SLOT] >> BTE_MATERIAL_BITS);
}

static double flow_through(const struct bte_model *model, const struct schedule *schedule, int32_t side)
{
    return bte_dot(schedule->beam.direction, model->mesh->normal[side]);
}

/* Comes first for all beams, since one beam's inlets name another's lagged outflows. */
static int number_wall_lagged(void *context, int own_beam, struct bte_error *err)
{
    const struct atlas *atlas = context;
    const struct bte_boundary *boundary = &atlas->model->boundary;
    const struct bte_direction *direction = &atlas->model->angles.beams[atlas->share->beams[own_beam]];
    struct schedule *schedule = &atlas->schedules[own_beam];
    memcpy(schedule->beam.direction, direction->vector, sizeof direction->vector);
    schedule->beam.weight = direction->weight;

    BTE_ALLOCATE(schedule->wall_lagged, boundary->n_faces, err);
    for (int32_t f = 0; f < boundary->n_faces; f++) {
        const struct bte_wall_face *face = &boundary->faces[f];
        const bool lagged = face->specularity > 0 && flow_through(atlas->model, schedule, face->side) > 0;
        schedule->wall_lagged[f] = lagged ? schedule->beam.n_lagged : BTE_NONE;
        for (int32_t bdof = face->first_bdof; lagged && bdof < face->end_bdof; bdof++)
            BTE_APPEND(schedule->lagged_dofs, schedule->beam.n_lagged, boundary->bdofs[bdof].dof, err);
    }
    return BTE_OK;
}

/* The link by which a slot flows in through a side. */
static int32_t make_link(const struct planner *p, int32_t slot, int32_t side)
{
    const struct bte_problem *problem = p->atlas->problem;
    if (p->link_bits == 0)
        return slot;
    const uint32_t across = BTE_PACKED(const uint32_t, problem->pack.bytes, problem->transport.across)[side];
    const uint32_t dofs = (across & 3) | (across >> 2 & 12) | (across >> 4 & 48) | (across >> 6 & 192);
    return (int32_t)((uint32_t)slot << p->link_bits | dofs);
}

/* Gives a side a slot of its own to flow in from, and returns the slot's first row. */
static int32_t open_inlet_slot(struct planner *p, int32_t side)
{
    const struct bte_mesh *mesh = p->model->mesh;
    const int32_t slot = p->schedule->n_slots++;
    p->readers[slot] = 1;
    entry_record(p, p->entry_of[bte_side_cell(mesh, side)])[BTE_ENTRY_LINKS + bte_side_face(mesh, side)] =
        make_link(p, slot, side);
    return slot * p->slot_rows;
}

static int add_reflected_feeds(struct planner *p, int32_t f, int dof_of_face)
{
    const struct atlas *atlas = p->atlas;
    const struct bte_wall_face *face = &p->model->boundary.faces[f];
    const struct bte_reflection *reflection = &p->model->boundary.reflections[face->reflection];
    const int beam = atlas->share->beams[p->own_beam];
    for (int r = reflection->first_ray[beam]; r < reflection->first_ray[beam + 1]; r++) {
        const int from = atlas->own_beam[reflection->rays[r].from];
        const struct bte_feed feed = {from, atlas->schedules[from].wall_lagged[f] + dof_of_face,
                                      face->specularity * reflection->rays[r].weight};
        BTE_APPEND(p->schedule->feeds, p->schedule->beam.n_feeds, feed, p->err);
    }
    return BTE_OK;
}

/* What enters by a periodic wall left by its partner, along the same beam. */
static int add_periodic_feed(struct planner *p, const struct bte_wall_face *face, int32_t bdof)
{
    const struct bte_boundary *boundary = &p->model->boundary;
    const int32_t f = boundary->face_of_side[face->partner_side], first_lagged = p->schedule->wall_lagged[f];
    const struct bte_feed feed = {
        p->own_beam, first_lagged + boundary->bdofs[bdof].partner - boundary->faces[f].first_bdof, 1};
    if (first_lagged != BTE_NONE) /* rounding may tilt two faces differently about a beam that grazes them */
        BTE_APPEND(p->schedule->feeds, p->schedule->beam.n_feeds, feed, p->err);
    return BTE_OK;
}

static int add_wall_inlets(struct planner *p, int32_t f)
{
    const struct bte_wall_face *face = &p->model->boundary.faces[f];
    struct schedule *schedule = p->schedule;
    int dofs[BTE_MAX_FACE_DOFS];
    const int n_dofs = bte_side_dofs(&p->model->space, face->side, dofs);
    const int32_t first_row = open_inlet_slot(p, face->side);
    for (int j = 0; j < n_dofs; j++) {
        struct bte_inlet inlet = {
            .row = first_row + dofs[j], .bdof = face->first_bdof + j, .first_feed = schedule->beam.n_feeds};
        if (face->reflection != BTE_NONE)
            BTE_TRY(add_reflected_feeds(p, f, j));
        if (bte_is_transparent(face))
            BTE_TRY(add_periodic_feed(p, face, inlet.bdof));
        inlet.n_feeds = schedule->beam.n_feeds - inlet.first_feed;
        BTE_APPEND(schedule->inlets, schedule->beam.n_inlets, inlet, p->err);
    }
    return BTE_OK;
}

/* An outlet's row holds its cell until the slots are known: see place_outlets. */
static int add_outlet(struct planner *p, int32_t cell, int dof, int32_t bdof, int32_t outflow)
{
    p->kept[cell] = true;
    BTE_APPEND(p->schedule->outlets, p->schedule->beam.n_outlets,
               ((struct bte_outlet){cell * p->slot_rows + dof, bdof, outflow}), p->err);
    return BTE_OK;
}

static int add_wall_outlets(struct planner *p, int32_t f)
{
    const struct bte_wall_face *face = &p->model->boundary.faces[f];
    const int32_t first_lagged = p->schedule->wall_lagged[f];
    int dofs[BTE_MAX_FACE_DOFS];
    const int n_dofs = bte_side_dofs(&p->model->space, face->side, dofs);
    for (int j = 0; j < n_dofs; j++)
        BTE_TRY(add_outlet(p, bte_side_cell(p->model->mesh, face->side), dofs[j], face->first_bdof + j,
                           first_lagged == BTE_NONE ? BTE_NONE : first_lagged + j));
    return BTE_OK;
}

/* What crosses a cut face leaves by a lagged outflow, and enters in the next sweep. */
static int add_cut(struct planner *p, int32_t side)
{
    const struct bte_space *space = &p->model->space;
    struct schedule *schedule = p->schedule;
    const int32_t upwind = space->mesh->neighbour[side], first_row = open_inlet_slot(p, side);
    int dofs[BTE_MAX_FACE_DOFS], across[BTE_MAX_DOFS];
    const int n_dofs = bte_side_dofs(space, side, dofs);
    bte_side_match_dofs(space, side, across);
    for (int j = 0; j < n_dofs; j++) {
        const int dof = across[dofs[j]];
        BTE_TRY(add_outlet(p, upwind, dof, BTE_NONE, schedule->beam.n_lagged));
        BTE_APPEND(schedule->inlets, schedule->beam.n_inlets,
                   ((struct bte_inlet){first_row + dof, BTE_NONE, schedule->beam.n_feeds, 1}), p->err);
        BTE_APPEND(schedule->feeds, schedule->beam.n_feeds,
                   ((struct bte_feed){p->own_beam, schedule->beam.n_lagged, 1}), p->err);
        BTE_APPEND(schedule->lagged_dofs, schedule->beam.n_lagged, space->first_dof[upwind] + dof, p->err);
    }
    return BTE_OK;
}

static int add_ends(struct planner *p)
{
    const struct bte_mesh *mesh = p->model->mesh;
    for (int32_t f = 0; f < p->model->boundary.n_faces; f++) {
        const double flow = flow_through(p->model, p->schedule, p->model->boundary.faces[f].side);
        if (flow != 0)
            BTE_TRY(flow < 0 ? add_wall_inlets(p, f) : add_wall_outlets(p, f));
    }
    for (int32_t cell = 0; p->order.n_cuts > 0 && cell < mesh->n_cells; cell++)
        for (unsigned cut = p->order.faces[cell].cut; cut; cut &= cut - 1)
            BTE_TRY(add_cut(p, bte_side(mesh, cell, __builtin_ctz(cut))));
    return BTE_OK;
}

static void write_entry(struct planner *p, int32_t entry, int32_t slot)
{
    const struct bte_mesh *mesh = p->model->mesh;
    const int32_t cell = p->order.cells[entry];
    int32_t *record = entry_record(p, entry);
    record[BTE_ENTRY_CELL] = cell;
    record[BTE_ENTRY_SLOT] = (int32_t)((uint32_t)slot << BTE_MATERIAL_BITS | p->model->material[cell]);
    p->readers[slot] = p->kept[cell] ? KEPT : __builtin_popcount(p->order.faces[cell].out);
    for (unsigned in = p->order.faces[cell].in; in; in &= in - 1) {
        const int face = __builtin_ctz(in);
        const int32_t side = bte_side(mesh, cell, face);
        record[BTE_ENTRY_LINKS + face] = make_link(p, slot_of(p, mesh->neighbour[side]), side);
    }
}

/* A slot is used again as soon as the level of its last reader is done, so that a sweep's working set is
 * only its wavefront, and stays in cache. */
static void write_entries(struct planner *p)
{
    int32_t n_free = 0;
    for (int32_t level = 0; level < p->order.n_levels; level++) {
        const int32_t first = p->order.level_start[level], end = p->order.level_start[level + 1];
        for (int32_t entry = first; entry < end; entry++)
            write_entry(p, entry, n_free > 0 ? p->free_slots[--n_free] : p->schedule->n_slots++);
        for (int32_t entry = end - 1; entry >= first; entry--)
            for (int face = 0; face < p->model->mesh->max_faces; face++) {
                const int32_t link =
                    (int32_t)((uint32_t)entry_record(p, entry)[BTE_ENTRY_LINKS + face] >> p->link_bits);
                p->free_slots[n_free] = link;
                n_free += (--p->readers[link] == 0) & (link != BTE_EMPTY_SLOT);
            }
    }
}

static void place_outlets(const struct planner *p)
{
    for (int32_t o = 0; o < p->schedule->beam.n_outlets; o++) {
        int32_t *row = &p->schedule->outlets[o].row;
        *row = slot_of(p, *row / p->slot_rows) * p->slot_rows + *row % p->slot_rows;
    }
}

static int plan(struct planner *p)
{
    const struct bte_mesh *mesh = p->model->mesh;
    struct schedule *schedule = p->schedule;
    BTE_TRY(bte_upwind_order(mesh, schedule->beam.direction, p->atlas->walk, &p->order, p->err));
    const size_t most_slots = 2 + (size_t)mesh->n_cells + p->model->boundary.n_faces + p->order.n_cuts;
    BTE_ALLOCATE(p->entry_of, mesh->n_cells, p->err);
    BTE_ALLOCATE(p->kept, mesh->n_cells, p->err);
    BTE_ALLOCATE(p->readers, most_slots, p->err);
    BTE_ALLOCATE(p->free_slots, most_slots, p->err);
    for (int32_t entry = 0; entry < mesh->n_cells; entry++)
        p->entry_of[p->order.cells[entry]] = entry;

    const bool lasting = p->model->spec.settings.linear == BTE_BICGSTAB;
    schedule->n_slots = BTE_FIRST_CELL_SLOT + (lasting ? mesh->n_cells : 0);
    BTE_TRY(add_ends(p));
    for (int32_t entry = 0; lasting && entry < mesh->n_cells; entry++)
        write_entry(p, entry, BTE_FIRST_CELL_SLOT + p->order.cells[entry]);
    if (!lasting)
        write_entries(p);
    if (schedule->n_slots >> (32 - BTE_MATERIAL_BITS))
        return BTE_REJECT(p->err, p->model->spec.mesh_node->place,
                          "the mesh is too large: a sweep would hold %d cells at once", schedule->n_slots);
    place_outlets(p);

    schedule->beam.n_levels = p->atlas->walk == BTE_IN_WIDE_LEVELS ? p->order.n_levels : 0;
    BTE_ALLOCATE(schedule->level_start, schedule->beam.n_levels + 1, p->err);
    memcpy(schedule->level_start, p->order.level_start, (schedule->beam.n_levels + 1) * sizeof(int32_t));
    return BTE_OK;
}

static int plan_schedule(void *context, int own_beam, struct bte_error *err)
{
    const struct atlas *atlas = context;
    struct planner p = {.atlas = atlas,
                        .model = atlas->model,
                        .schedule = &atlas->schedules[own_beam],
                        .own_beam = own_beam,
                        .slot_rows = bte_scheme_dofs(atlas->model->space.scheme),
                        .link_bits = bte_link_bits(atlas->model->space.scheme),
                        .err = err};
    const int status = plan(&p);
    bte_upwind_free(&p.order);
    free(p.entry_of);
    free(p.kept);
    free(p.readers);
    free(p.free_slots);
    return status;
}

static int pack_schedules(const struct atlas *atlas, struct bte_error *err)
{
    struct bte_transport *t = &atlas->problem->transport;
    struct bte_pack *pack = &atlas->problem->pack;
    for (struct schedule *schedule = atlas->schedules; schedule < atlas->schedules + t->n_beams; schedule++) {
        struct bte_beam *beam = &schedule->beam;
        BTE_TRY(bte_pack_add(pack, schedule->level_start, (beam->n_levels + 1) * sizeof(int32_t),
                             &beam->level_start, err));
        BTE_TRY(bte_pack_add(pack, schedule->inlets, beam->n_inlets * sizeof *schedule->inlets, &beam->inlets,
                             err));
        BTE_TRY(bte_pack_add(pack, schedule->feeds, schedule->beam.n_feeds * sizeof *schedule->feeds,
                             &beam->feeds, err));
        BTE_TRY(bte_pack_add(pack, schedule->outlets, beam->n_outlets * sizeof *schedule->outlets,
                             &beam->outlets, err));
        beam->first_lagged = t->n_lagged;
        t->n_lagged += schedule->beam.n_lagged;
        t->max_slots = BTE_MAX(t->max_slots, schedule->n_slots);
        t->level_cells = BTE_MAX(t->level_cells, beam->n_levels > 0 ? t->n_cells / beam->n_levels : 0);
    }

    BTE_TRY(bte_pack_add(pack, NULL, t->n_beams * sizeof(struct bte_beam), &t->beams, err));
    BTE_TRY(bte_pack_add(pack, NULL, t->n_lagged * sizeof(int32_t), &t->lagged_dofs, err));
    int32_t *lagged_dofs = BTE_PACKED(int32_t, pack->bytes, t->lagged_dofs);
    for (int b = 0; b < t->n_beams; b++) {
        const struct schedule *schedule = &atlas->schedules[b];
        BTE_PACKED(struct bte_beam, pack->bytes, t->beams)[b] = schedule->beam;
        for (int32_t outflow = 0; outflow < schedule->beam.n_lagged; outflow++)
            lagged_dofs[schedule->beam.first_lagged + outflow] = schedule->lagged_dofs[outflow];
    }
    return BTE_OK;
}

static int plan_schedules(struct atlas *atlas, struct bte_error *err)
{
    const int n_beams = atlas->share->n_beams;
    BTE_TRY(bte_parallel_for(number_wall_lagged, atlas, n_beams,
                             bte_grain(atlas->model->boundary.n_faces / 8.0), err));
    BTE_TRY(bte_parallel_for(plan_schedule, atlas, n_beams, bte_grain(atlas->model->mesh->n_cells), err));
    return pack_schedules(atlas, err);
}

int bte_add_schedules(struct bte_problem *problem, const struct bte_model *model,
                      const struct bte_decomposition *share, enum bte_walk walk, struct bte_error *err)
{
    BTE_SCOPED struct schedule *schedules = NULL;
    BTE_SCOPED int *own_beam = NULL;
    BTE_ALLOCATE(problem->entries, share->n_beams * bte_schedule_size(&problem->transport), err);
    BTE_ALLOCATE(schedules, share->n_beams, err);
    BTE_ALLOCATE(own_beam, model->angles.n_beams, err);
    for (int b = 0; b < share->n_beams; b++)
        own_beam[share->beams[b]] = b;

    const int status = plan_schedules(&(struct atlas){model, share, problem, schedules, own_beam, walk}, err);
    for (struct schedule *schedule = schedules; schedule < schedules + share->n_beams; schedule++) {
        free(schedule->wall_lagged);
        free(schedule->level_start);
        free(schedule->lagged_dofs);
        free(schedule->inlets);
        free(schedule->feeds);
        free(schedule->outlets);
    }
    return status;
}
