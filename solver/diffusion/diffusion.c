#include "solver/diffusion/diffusion.h"

#include <string.h>

#include "mesh/vector3.h"

/* The mean of s . n over all directions, counting only those that leave. */
static double mean_cosine(const struct bte_model *model)
{
    return model->spec.quadrature.is_sheet ? M_1_PI : 0.25;
}

/* The conductance of the upwind flux across a jump in temperature, in W/m^2/K. */
static double jump_conductance(const struct bte_model *model, int32_t cell)
{
    return mean_cosine(model) * bte_cell_material(model, cell)->bulk.conductance;
}

static double distance_to_face(const struct bte_mesh *mesh, int32_t side)
{
    double offset[3], centre[3];
    bte_side_centre(mesh, side, offset);
    bte_cell_centre(mesh, bte_side_cell(mesh, side), centre);
    bte_add_scaled(offset, -1, centre);
    return fabs(bte_dot(offset, mesh->normal[side])) / bte_length(mesh->normal[side]);
}

/* A cell that is its own periodic neighbour keeps that coupling among its own columns. */
static double (*columns_beyond(const struct bte_model *model, int32_t side,
                               struct bte_diffusion_rows *rows))[BTE_MAX_DOFS]
{
    const bool itself = bte_cell_beyond(model, side) == bte_side_cell(model->mesh, side);
    return itself ? rows->own : rows->across[bte_side_face(model->mesh, side)];
}

/* Order 1: a flux between two points. */
static void add_two_point_face(const struct bte_model *model, int32_t side, struct bte_diffusion_rows *rows)
{
    const struct bte_mesh *mesh = model->mesh;
    const int32_t cell = bte_side_cell(mesh, side);
    const struct bte_wall_face *periodic = bte_wall_at(model, side);
    const double distance =
        distance_to_face(mesh, side) +
        distance_to_face(mesh, periodic ? periodic->partner_side : bte_side_across(mesh, side));
    const double conductance =
        bte_length(mesh->normal[side]) *
        (bte_cell_material(model, cell)->bulk.conductivity / distance + jump_conductance(model, cell));
    rows->own[0][0] += conductance;
    columns_beyond(model, side, rows)[0][0] -= conductance;
}

/* One of the two cells at a face. */
struct flank {
    struct bte_element element;
    int n_dofs;
    int dof[BTE_MAX_DOFS]; /* that meets each dof of the first cell */
    struct bte_sample sample;
    double value[BTE_MAX_DOFS], flux[BTE_MAX_DOFS]; /* p, and k (dp/dn) dA / 2 */
};

static void sample_flank(struct flank *flank, const struct bte_patch *patch, int q, double conductivity)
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
        flank->flux[i] = conductivity * bte_dot(flank->sample.gradient[i], at->normal) / 2;
}

/* Order 2: the symmetric interior penalty flux. */
static void add_penalty_face(const struct bte_model *model, int32_t side, struct bte_diffusion_rows *rows)
{
    const struct bte_mesh *mesh = model->mesh;
    const int32_t cell = bte_side_cell(mesh, side), neighbour = bte_cell_beyond(model, side);
    const double conductivity = bte_cell_material(model, cell)->bulk.conductivity;
    const double inverse_widths =
        bte_length(mesh->normal[side]) * (1 / mesh->volume[cell] + 1 / mesh->volume[neighbour]);
    const bool simplices =
        bte_is_simplex(bte_cell_shape(mesh, cell)) && bte_is_simplex(bte_cell_shape(mesh, neighbour));
    const double margin = simplices ? 1 : 2; /* with less, warped cells make the matrix indefinite */
    const double penalty = jump_conductance(model, cell) + margin * conductivity * inverse_widths;

    struct flank own = {.n_dofs = bte_cell_n_dofs(&model->space, cell), .dof = {0, 1, 2, 3, 4, 5, 6, 7}};
    struct flank other = {.n_dofs = bte_cell_n_dofs(&model->space, neighbour)};
    bte_mesh_element(mesh, cell, &own.element);
    bte_mesh_element(mesh, neighbour, &other.element);
    bte_meet_beyond(model, side, other.dof);
    struct bte_patch patch;
    bte_side_patch(&model->space, side, &patch);

    double(*across)[BTE_MAX_DOFS] = columns_beyond(model, side, rows);
    for (int q = 0; q < patch.n_samples; q++) {
        sample_flank(&own, &patch, q, conductivity);
        sample_flank(&other, &patch, q, conductivity);
        for (int i = 0; i < own.n_dofs; i++) {
            const double per_jump = penalty * patch.samples[q].measure * own.value[i] - own.flux[i];
            for (int j = 0; j < own.n_dofs; j++)
                rows->own[i][j] += per_jump * own.value[j] - own.value[i] * own.flux[j];
            for (int j = 0; j < other.n_dofs; j++)
                across[i][j] -= per_jump * other.value[j] + own.value[i] * other.flux[j];
        }
    }
}

/* W/m^2/K to an isothermal wall: Marshak's condition, and at order 1 the half cell before it. */
static double wall_conductance(const struct bte_model *model, int32_t side)
{
    const int32_t cell = bte_side_cell(model->mesh, side);
    const double jump = jump_conductance(model, cell);
    if (model->space.scheme.order == 2)
        return 2 * jump;
    return jump +
           1 / (distance_to_face(model->mesh, side) / bte_cell_material(model, cell)->bulk.conductivity +
                1 / jump);
}

/* W/m^2/K between the two sides of an interface, with Marshak's condition on each. */
static double interface_conductance(const struct bte_model *model, const struct bte_wall_face *face)
{
    const double ballistic = mean_cosine(model) * model->spec.interfaces[face->interface].total;
    const int32_t sides[2] = {face->side, face->partner_side};
    double transmitted = 0, half_cells = 0;
    for (int i = 0; i < 2; i++) {
        const int32_t cell = bte_side_cell(model->mesh, sides[i]);
        transmitted += ballistic / jump_conductance(model, cell) / 2;
        half_cells +=
            distance_to_face(model->mesh, sides[i]) / bte_cell_material(model, cell)->bulk.conductivity;
    }
    if (model->space.scheme.order == 1)
        return ballistic + ballistic / (1 + ballistic * half_cells);
    return ballistic / fmax(1 - transmitted, 0.1);
}

/* Whether a face is the square-cut end of a long thin cell: the cell's other faces are either parallel to it,
 * or much larger. The edges of a flat cell are not, since algebraic levels cope badly with jumps along two
 * axes. */
static bool is_end(const struct bte_mesh *mesh, int32_t cell, int32_t side)
{
    const double *normal = mesh->normal[side], area = bte_length(normal);
    int n_flanks = 0;
    for (int face = 0; face < bte_cell_shape(mesh, cell)->n_faces; face++) {
        const double *other = mesh->normal[bte_side(mesh, cell, face)];
        const double cosine = fabs(bte_dot(normal, other)) / (area * bte_length(other));
        const bool is_flank = cosine < 0.1 && bte_length(other) > 10 * area;
        if (!is_flank && cosine < 0.99)
            return false;
        n_flanks += is_flank;
    }
    return n_flanks > 0;
}

bool bte_is_tight(const struct bte_model *model, int32_t side)
{
    const struct bte_mesh *mesh = model->mesh;
    const struct bte_wall_face *face = bte_wall_at(model, side);
    if (face && !bte_is_transparent(face))
        return false;
    return !is_end(mesh, bte_side_cell(mesh, side), side) ||
           !is_end(mesh, bte_cell_beyond(model, side), side);
}

static void add_wall(const struct bte_model *model, const struct bte_wall_face *face,
                     struct bte_diffusion_rows *rows)
{
    const struct bte_boundary *boundary = &model->boundary;
    struct bte_patch patch;
    double mass[BTE_MAX_FACE_DOFS * BTE_MAX_FACE_DOFS], conductance = 0;
    int beyond[BTE_MAX_DOFS];
    bte_side_patch(&model->space, face->side, &patch);
    bte_patch_mass(&patch, mass);
    bte_meet_beyond(model, face->side, beyond);
    if (face->wall->type == BTE_ISOTHERMAL)
        conductance = wall_conductance(model, face->side);
    if (face->interface != BTE_NONE)
        conductance = interface_conductance(model, face);

    const int index = bte_side_face(model->mesh, face->side);
    for (int j = 0; j < patch.n_dofs; j++) {
        const int32_t bdof = face->first_bdof + j;
        const int32_t loading = bte_is_transparent(face) ? boundary->bdofs[bdof].partner : bdof;
        for (int i = 0; i < patch.n_dofs; i++) {
            const double overlap = mass[i * patch.n_dofs + j];
            rows->own[patch.dofs[i]][patch.dofs[j]] += conductance * overlap;
            if (face->interface != BTE_NONE)
                rows->across[index][patch.dofs[i]][beyond[patch.dofs[j]]] -= conductance * overlap;
            rows->wall_load[index][patch.dofs[i]][loading - bte_loading_face(model, face)->first_bdof] =
                overlap / boundary->bdof_area[bdof];
        }
    }
}

static void add_anchor(const struct bte_model *model, int32_t cell, struct bte_diffusion_rows *rows)
{
    const double *share = &model->space.dof_share[model->space.first_dof[cell]];
    const double conductance = bte_anchor_strength(model) * bte_cell_material(model, cell)->bulk.relaxation *
                               model->mesh->volume[cell];
    for (int i = 0, n = bte_cell_n_dofs(&model->space, cell); i < n; i++)
        for (int j = 0; j < n; j++)
            rows->own[i][j] += conductance * share[i] * share[j];
}

void bte_diffusion_rows(const struct bte_model *model, int32_t cell, struct bte_diffusion_rows *rows)
{
    const struct bte_mesh *mesh = model->mesh;
    const struct bte_bulk *bulk = &bte_cell_material(model, cell)->bulk;
    const bool linear = model->space.scheme.order == 2;
    memset(rows, 0, sizeof *rows);

    struct bte_patch patch;
    bte_cell_patch(&model->space, cell, &patch);
    for (const struct bte_sample *at = patch.samples; at < patch.samples + patch.n_samples; at++)
        for (int i = 0; i < patch.n_dofs; i++)
            for (int j = 0; j < patch.n_dofs; j++) {
                const double overlap = at->measure * at->value[i] * at->value[j];
                rows->relaxation[i][j] += bulk->relaxation * overlap;
                rows->own[i][j] += bulk->absorption * overlap;
                if (linear)
                    rows->own[i][j] +=
                        bulk->conductivity * at->measure * bte_dot(at->gradient[i], at->gradient[j]);
            }

    for (int face = 0; face < bte_cell_shape(mesh, cell)->n_faces; face++) {
        const int32_t side = bte_side(mesh, cell, face);
        const struct bte_wall_face *wall = bte_wall_at(model, side);
        if (wall)
            add_wall(model, wall, rows);
        if (wall && !bte_is_transparent(wall))
            continue;
        if (linear)
            add_penalty_face(model, side, rows);
        else
            add_two_point_face(model, side, rows);
    }
    if (cell == model->anchor_cell)
        add_anchor(model, cell, rows);
}
