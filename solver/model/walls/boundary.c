/* Numbers the wall faces, and gives each its boundary dofs, its partner and its reflection. */
#include <string.h>

#include "base/memory.h"
#include "base/sets.h"
#include "mesh/vector3.h"
#include "solver/model/model.h"

static bool parts_materials(const struct bte_model *model, int32_t side)
{
    const int32_t beyond = bte_cell_beyond(model, side);
    return beyond != BTE_NO_CELL &&
           model->material[beyond] != model->material[bte_side_cell(model->mesh, side)];
}

/* A sweep cannot cross between materials, whose bands differ, so the mesh is cut open there. */
static int cut_between_materials(struct bte_model *model, struct bte_error *err)
{
    static const struct bte_wall cut = {.type = BTE_DIFFUSE};
    struct bte_mesh *mesh = model->mesh;
    for (int32_t side = 0; side < bte_n_sides(mesh); side++) {
        if (mesh->neighbour[side] == BTE_NO_CELL || !parts_materials(model, side))
            continue;
        const int32_t sides[2] = {side, bte_side_across(mesh, side)};
        for (int i = 0; i < 2; i++) {
            BTE_TRY(bte_add_wall_face(&model->boundary, sides[i], &cut, err));
            bte_wall_at(model, sides[i])->partner_side = sides[1 - i];
            mesh->neighbour[sides[i]] = BTE_NO_CELL;
        }
    }
    return BTE_OK;
}

/* Those are the cuts, and the periodic walls whose partner is of another material. */
static int find_interfaces(struct bte_model *model, struct bte_error *err)
{
    struct bte_boundary *boundary = &model->boundary;
    const size_t n_materials = model->spec.n_materials;
    BTE_SCOPED const struct bte_wall_face **first_of_pair = NULL; /* [near material][far material] */
    BTE_ALLOCATE(first_of_pair, n_materials * n_materials, err);
    BTE_ALLOCATE(boundary->n_interface_faces, n_materials * n_materials, err);
    for (struct bte_wall_face *face = boundary->faces; face < boundary->faces + boundary->n_faces; face++) {
        if (!parts_materials(model, face->side))
            continue;
        const int near = model->material[bte_side_cell(model->mesh, face->side)],
                  far = model->material[bte_cell_beyond(model, face->side)];
        const struct bte_wall_face **first = &first_of_pair[near * n_materials + far];
        if (!*first) {
            BTE_TRY(bte_find_interface(&model->spec, near, far, &face->interface, err));
            *first = face;
        }
        face->specularity = 0;
        face->interface = (*first)->interface;
        boundary->n_interface_faces[face->interface] += near < far;
    }
    return BTE_OK;
}

static bool re_emits(const struct bte_wall_face *face)
{
    return face->wall->type != BTE_ISOTHERMAL && face->specularity < 1;
}

static int compare_faces(const void *left, const void *right)
{
    const struct bte_wall_face *a = left, *b = right;
    return re_emits(a) != re_emits(b) ? re_emits(b) - re_emits(a) : a->side - b->side;
}

static void number_bdofs(struct bte_model *model)
{
    struct bte_boundary *boundary = &model->boundary;
    qsort(boundary->faces, boundary->n_faces, sizeof *boundary->faces, compare_faces);
    for (int32_t f = 0; f < boundary->n_faces; f++) {
        struct bte_wall_face *face = &boundary->faces[f];
        int dofs[BTE_MAX_FACE_DOFS];
        boundary->face_of_side[face->side] = f;
        face->first_bdof = boundary->n_bdofs;
        face->end_bdof = boundary->n_bdofs += bte_side_dofs(&model->space, face->side, dofs);
        if (re_emits(face))
            boundary->n_diffuse_bdofs = boundary->n_bdofs;
    }
}

static void make_bdofs(struct bte_model *model, const struct bte_wall_face *face)
{
    struct bte_patch patch;
    bte_side_patch(&model->space, face->side, &patch);
    for (int j = 0; j < patch.n_dofs; j++) {
        struct bte_boundary_dof *bdof = &model->boundary.bdofs[face->first_bdof + j];
        for (const struct bte_sample *at = patch.samples; at < patch.samples + patch.n_samples; at++) {
            bte_add_scaled(bdof->normal, at->value[patch.dofs[j]], at->normal);
            model->boundary.bdof_area[face->first_bdof + j] += at->value[patch.dofs[j]] * at->measure;
        }
        bdof->half_range = bte_half_range(&model->angles, model->mesh->normal[face->side], bdof->normal);
        bdof->specularity = face->specularity;
        bdof->dof = patch.first_dof + patch.dofs[j];
        bdof->material = model->material[bte_side_cell(model->mesh, face->side)];
        bdof->partner = bdof->crossing = BTE_NONE;
    }
}

static void link_bdofs(struct bte_model *model, const struct bte_wall_face *face)
{
    int match[BTE_MAX_FACE_DOFS] = {0};
    if (model->space.scheme.order == 2)
        bte_match_partner(model->mesh, face, match);
    for (int j = 0; j < face->end_bdof - face->first_bdof; j++) {
        struct bte_boundary_dof *bdof = &model->boundary.bdofs[face->first_bdof + j];
        bdof->partner = bte_wall_at(model, face->partner_side)->first_bdof + match[j];
        bdof->jump = face->jump;
        if (face->interface != BTE_NONE)
            bdof->crossing = 2 * face->interface +
                             (bdof->material != model->spec.interfaces[face->interface].materials[0]);
    }
}

struct mirror {
    int64_t slope[3]; /* its unit normal, rounded far more finely than a beam that grazes it strays */
    struct bte_wall_face *face;
};

static int compare_mirrors(const void *left, const void *right)
{
    const struct mirror *a = left, *b = right;
    const int order = memcmp(a->slope, b->slope, sizeof a->slope);
    return order ? order : (a->face > b->face) - (a->face < b->face);
}

static void find_unit_normal(const struct bte_mesh *mesh, int32_t side, double normal[3])
{
    normal[0] = normal[1] = normal[2] = 0;
    bte_add_scaled(normal, 1 / bte_length(mesh->normal[side]), mesh->normal[side]);
}

/* Faces that are parallel share a reflection. */
static int find_reflections(struct bte_model *model, struct bte_error *err)
{
    struct bte_boundary *boundary = &model->boundary;
    BTE_SCOPED struct mirror *mirrors = NULL;
    BTE_ALLOCATE(mirrors, boundary->n_faces, err);
    int32_t n_mirrors = 0;
    double normal[3];
    for (struct bte_wall_face *face = boundary->faces; face < boundary->faces + boundary->n_faces; face++) {
        if (face->partner_side != BTE_NONE || face->specularity == 0)
            continue;
        find_unit_normal(model->mesh, face->side, normal);
        for (int k = 0; k < 3; k++)
            mirrors[n_mirrors].slope[k] = llround(0x1p37 * normal[k]);
        mirrors[n_mirrors++].face = face;
    }
    qsort(mirrors, n_mirrors, sizeof *mirrors, compare_mirrors);
    for (const struct mirror *mirror = mirrors; mirror < mirrors + n_mirrors; mirror++) {
        if (mirror == mirrors || memcmp(mirror->slope, mirror[-1].slope, sizeof mirror->slope) != 0) {
            find_unit_normal(model->mesh, mirror->face->side, normal);
            BTE_APPEND(boundary->reflections, boundary->n_reflections, (struct bte_reflection){0}, err);
            BTE_TRY(bte_reflection_init(&boundary->reflections[boundary->n_reflections - 1], &model->angles,
                                        normal, err));
        }
        mirror->face->reflection = boundary->n_reflections - 1;
    }
    return BTE_OK;
}

static int find_orbits(struct bte_model *model, struct bte_error *err)
{
    const int n_beams = model->angles.n_beams;
    BTE_ALLOCATE(model->orbit, n_beams, err);
    bte_sets_start(model->orbit, n_beams);
    for (int r = 0; r < model->boundary.n_reflections; r++) {
        const struct bte_reflection *reflection = &model->boundary.reflections[r];
        for (const struct bte_ray *ray = reflection->rays;
             ray < reflection->rays + reflection->first_ray[n_beams]; ray++)
            bte_sets_join(model->orbit, ray->from, ray->to);
    }
    model->n_orbits = bte_sets_number(model->orbit, n_beams);

    BTE_SCOPED int *sizes = NULL;
    BTE_ALLOCATE(sizes, model->n_orbits, err);
    for (int beam = 0; beam < n_beams; beam++)
        model->largest_orbit += ++sizes[model->orbit[beam]] > model->largest_orbit;
    return BTE_OK;
}

int bte_build_boundary(struct bte_model *model, struct bte_error *err)
{
    struct bte_boundary *boundary = &model->boundary;
    BTE_ALLOCATE(boundary->face_of_side, bte_n_sides(model->mesh), err);
    for (int32_t side = 0; side < bte_n_sides(model->mesh); side++)
        boundary->face_of_side[side] = BTE_NONE;
    BTE_TRY(bte_assign_walls(model, err));
    BTE_TRY(bte_find_gradient(model, err));
    BTE_TRY(cut_between_materials(model, err));
    BTE_TRY(find_interfaces(model, err));
    BTE_TRY(bte_find_anchors(model, err));
    number_bdofs(model);

    BTE_ALLOCATE(boundary->bdofs, boundary->n_bdofs, err);
    BTE_ALLOCATE(boundary->bdof_area, boundary->n_bdofs, err);
    for (struct bte_wall_face *face = boundary->faces; face < boundary->faces + boundary->n_faces; face++) {
        make_bdofs(model, face);
        if (face->partner_side != BTE_NONE)
            link_bdofs(model, face);
    }
    BTE_TRY(find_reflections(model, err));
    return find_orbits(model, err);
}

int32_t bte_meet_beyond(const struct bte_model *model, int32_t side, int across[BTE_MAX_DOFS])
{
    const struct bte_space *space = &model->space;
    const struct bte_wall_face *face = bte_wall_at(model, side);
    const int32_t beyond = bte_cell_beyond(model, side);
    if (!face && beyond != BTE_NO_CELL)
        bte_side_match_dofs(space, side, across);
    if (!face || beyond == BTE_NO_CELL)
        return beyond;
    const struct bte_boundary_dof *bdofs = model->boundary.bdofs;
    for (const struct bte_boundary_dof *bdof = bdofs + face->first_bdof; bdof < bdofs + face->end_bdof;
         bdof++)
        across[bdof->dof - space->first_dof[bte_side_cell(model->mesh, side)]] =
            bdofs[bdof->partner].dof - space->first_dof[beyond];
    return beyond;
}
