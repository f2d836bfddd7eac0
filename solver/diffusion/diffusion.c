#include "solver/diffusion/diffusion.h"

#include <string.h>

#include "mesh/vector3.h"

static const struct bte_diffusion_medium *medium_of(const struct bte_diffusion *d, int32_t cell)
{
    return &d->media[d->medium_of[cell]];
}

/* a . k b */
static double conduct(const struct bte_diffusion_medium *medium, const double a[3], const double b[3])
{
    const double *k = medium->conductivity;
    return k[0] * a[0] * b[0] + k[1] * a[1] * b[1] + k[2] * a[2] * b[2];
}

static double normal_conductivity(const struct bte_diffusion_medium *medium, const double normal[3])
{
    return conduct(medium, normal, normal) / bte_dot(normal, normal);
}

/* A cell that is its own periodic neighbour keeps that coupling among its own columns. */
static double (*columns_beyond(const struct bte_boundary *boundary, int32_t side,
                               struct bte_diffusion_rows *rows))[BTE_MAX_DOFS]
{
    const struct bte_mesh *mesh = boundary->space->mesh;
    const bool itself = bte_cell_beyond(boundary, side) == bte_side_cell(mesh, side);
    return itself ? rows->own : rows->across[bte_side_face(mesh, side)];
}

static void add_two_point_face(const struct bte_diffusion *d, int32_t side, struct bte_diffusion_rows *rows)
{
    const struct bte_mesh *mesh = d->boundary->space->mesh;
    const struct bte_wall_face *periodic = bte_wall_at(d->boundary, side);
    const int32_t sides[2] = {side, periodic ? periodic->partner_side : bte_side_across(mesh, side)};
    double resistance = 0, jump_conductance = 0;
    for (int i = 0; i < 2; i++) {
        const struct bte_diffusion_medium *medium = medium_of(d, bte_side_cell(mesh, sides[i]));
        resistance += bte_side_distance(mesh, sides[i]) / normal_conductivity(medium, mesh->normal[side]);
        jump_conductance += medium->jump_conductance / 2;
    }
    const double conductance = bte_length(mesh->normal[side]) * (1 / resistance + jump_conductance);
    rows->own[0][0] += conductance;
    columns_beyond(d->boundary, side, rows)[0][0] -= conductance;
}

/* One of the two cells at a face. */
struct flank {
    const struct bte_diffusion_medium *medium;
    struct bte_element element;
    int n_dofs;
    int dof[BTE_MAX_DOFS]; /* that meets each dof of the first cell */
    struct bte_sample sample;
    double value[BTE_MAX_DOFS], flux[BTE_MAX_DOFS]; /* p, and k (dp/dn) dA / 2 */
};

static void sample_flank(struct flank *flank, const struct bte_patch *patch, int q)
{
    const struct bte_shape *shape = &bte_shapes[flank->element.kind];
    const struct bte_sample *at = &patch->samples[q];
    double reference[3] = {0};
    for (int j = 0; j < patch->n_dofs; j++) {
        const int dof = flank->dof[patch->dofs[j]];
        flank->value[dof] = at->value[patch->dofs[j]];
        bte_add_scaled(reference, flank->value[dof], shape->corners[dof]);
    }
    if (q == 0 || !bte_is_simplex(shape))
        bte_element_sample(&flank->element, reference, &flank->sample);
    for (int i = 0; i < flank->n_dofs; i++)
        flank->flux[i] = conduct(flank->medium, flank->sample.gradient[i], at->normal) / 2;
}

/* W/m^2/K against a jump. */
static double find_penalty(const struct bte_diffusion *d, int32_t side)
{
    const struct bte_mesh *mesh = d->boundary->space->mesh;
    const int32_t cells[2] = {bte_side_cell(mesh, side), bte_cell_beyond(d->boundary, side)};
    const bool simplices =
        bte_is_simplex(bte_cell_shape(mesh, cells[0])) && bte_is_simplex(bte_cell_shape(mesh, cells[1]));
    const double margin = simplices ? 1 : 2; /* with less, warped cells make the matrix indefinite */
    const double *normal = mesh->normal[side], area = bte_length(normal);
    double penalty = 0;
    for (int i = 0; i < 2; i++) {
        const struct bte_diffusion_medium *medium = medium_of(d, cells[i]);
        penalty += medium->jump_conductance / 2 +
                   margin * conduct(medium, normal, normal) / (area * mesh->volume[cells[i]]);
    }
    return penalty;
}

static void add_penalty_face(const struct bte_diffusion *d, int32_t side, struct bte_diffusion_rows *rows)
{
    const struct bte_space *space = d->boundary->space;
    const int32_t cell = bte_side_cell(space->mesh, side), neighbour = bte_cell_beyond(d->boundary, side);
    const double penalty = find_penalty(d, side);
    struct flank own = {medium_of(d, cell), .n_dofs = bte_cell_n_dofs(space, cell),
                        .dof = {0, 1, 2, 3, 4, 5, 6, 7}};
    struct flank other = {medium_of(d, neighbour), .n_dofs = bte_cell_n_dofs(space, neighbour)};
    bte_mesh_element(space->mesh, cell, &own.element);
    bte_mesh_element(space->mesh, neighbour, &other.element);
    bte_meet_beyond(d->boundary, side, other.dof);
    struct bte_patch patch;
    bte_side_patch(space, side, &patch);

    double(*across)[BTE_MAX_DOFS] = columns_beyond(d->boundary, side, rows);
    for (int q = 0; q < patch.n_samples; q++) {
        sample_flank(&own, &patch, q);
        sample_flank(&other, &patch, q);
        for (int i = 0; i < own.n_dofs; i++) {
            const double per_jump = penalty * patch.samples[q].measure * own.value[i] - own.flux[i];
            for (int j = 0; j < own.n_dofs; j++)
                rows->own[i][j] += per_jump * own.value[j] - own.value[i] * own.flux[j];
            for (int j = 0; j < other.n_dofs; j++)
                across[i][j] -= per_jump * other.value[j] + own.value[i] * other.flux[j];
        }
    }
}

static void add_wall(const struct bte_diffusion *d, const struct bte_wall_face *face,
                     struct bte_diffusion_rows *rows)
{
    const struct bte_boundary *boundary = d->boundary;
    const double conductance = d->face_conductance[face - boundary->faces];
    if (conductance == 0)
        return;
    struct bte_patch patch;
    double mass[BTE_MAX_FACE_DOFS * BTE_MAX_FACE_DOFS],
        (*across)[BTE_MAX_DOFS] = columns_beyond(boundary, face->side, rows);
    int beyond[BTE_MAX_DOFS];
    bte_side_patch(boundary->space, face->side, &patch);
    bte_patch_mass(&patch, mass);
    const bool has_partner = bte_meet_beyond(boundary, face->side, beyond) != BTE_NO_CELL;
    for (int i = 0; i < patch.n_dofs; i++)
        for (int j = 0; j < patch.n_dofs; j++) {
            const double coupling = conductance * mass[i * patch.n_dofs + j];
            rows->own[patch.dofs[i]][patch.dofs[j]] += coupling;
            if (has_partner)
                across[patch.dofs[i]][beyond[patch.dofs[j]]] -= coupling;
        }
}

static void add_anchor(const struct bte_diffusion *d, struct bte_diffusion_rows *rows)
{
    const struct bte_space *space = d->boundary->space;
    const double *share = &space->dof_share[space->first_dof[d->anchor_cell]];
    for (int i = 0, n = bte_cell_n_dofs(space, d->anchor_cell); i < n; i++)
        for (int j = 0; j < n; j++)
            rows->own[i][j] += d->anchor_conductance * share[i] * share[j];
}

static void add_volume(const struct bte_diffusion *d, int32_t cell, struct bte_diffusion_rows *rows)
{
    const struct bte_space *space = d->boundary->space;
    const struct bte_diffusion_medium *medium = medium_of(d, cell);
    if (space->scheme.order == 1) {
        rows->own[0][0] = medium->absorption * space->mesh->volume[cell];
        return;
    }
    struct bte_patch patch;
    bte_cell_patch(space, cell, &patch);
    for (const struct bte_sample *at = patch.samples; at < patch.samples + patch.n_samples; at++)
        for (int i = 0; i < patch.n_dofs; i++)
            for (int j = 0; j < patch.n_dofs; j++)
                rows->own[i][j] += at->measure * (medium->absorption * at->value[i] * at->value[j] +
                                                  conduct(medium, at->gradient[i], at->gradient[j]));
}

void bte_diffusion_rows(const struct bte_diffusion *d, int32_t cell, struct bte_diffusion_rows *rows)
{
    const struct bte_space *space = d->boundary->space;
    memset(rows, 0, sizeof *rows);
    add_volume(d, cell, rows);
    for (int face = 0; face < bte_cell_shape(space->mesh, cell)->n_faces; face++) {
        const int32_t side = bte_side(space->mesh, cell, face);
        const struct bte_wall_face *wall = bte_wall_at(d->boundary, side);
        if (wall && !bte_is_transparent(wall))
            add_wall(d, wall, rows);
        else if (bte_cell_beyond(d->boundary, side) != BTE_NO_CELL)
            (space->scheme.order == 2 ? add_penalty_face : add_two_point_face)(d, side, rows);
    }
    if (cell == d->anchor_cell)
        add_anchor(d, rows);
}
