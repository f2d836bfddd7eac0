#include "solver/transport/ordinates.h"

#include <string.h>

#include "base/memory.h"
#include "base/sets.h"
#include "mesh/vector3.h"

struct mirror {
    int64_t slope[3]; /* its unit normal, rounded far more finely than a beam that grazes it strays */
    int32_t face;
};

static int compare_mirrors(const void *left, const void *right)
{
    const struct mirror *a = left, *b = right;
    const int order = memcmp(a->slope, b->slope, sizeof a->slope);
    return order ? order : a->face - b->face;
}

static void find_unit_normal(const struct bte_mesh *mesh, int32_t side, double normal[3])
{
    normal[0] = normal[1] = normal[2] = 0;
    bte_add_scaled(normal, 1 / bte_length(mesh->normal[side]), mesh->normal[side]);
}

/* Faces that are parallel share a reflection. */
static int find_reflections(struct bte_ordinates *o, const struct bte_boundary *boundary,
                            struct bte_error *err)
{
    const struct bte_mesh *mesh = boundary->space->mesh;
    BTE_SCOPED struct mirror *mirrors = NULL;
    BTE_ALLOCATE(mirrors, boundary->n_faces, err);
    BTE_ALLOCATE(o->reflection_of, boundary->n_faces, err);
    int32_t n_mirrors = 0;
    double normal[3];
    for (int32_t f = 0; f < boundary->n_faces; f++) {
        const struct bte_wall_face *face = &boundary->faces[f];
        o->reflection_of[f] = BTE_NONE;
        if (face->partner_side != BTE_NONE || face->specularity == 0)
            continue;
        find_unit_normal(mesh, face->side, normal);
        for (int k = 0; k < 3; k++)
            mirrors[n_mirrors].slope[k] = llround(0x1p37 * normal[k]);
        mirrors[n_mirrors++].face = f;
    }
    qsort(mirrors, n_mirrors, sizeof *mirrors, compare_mirrors);
    for (const struct mirror *mirror = mirrors; mirror < mirrors + n_mirrors; mirror++) {
        if (mirror == mirrors || memcmp(mirror->slope, mirror[-1].slope, sizeof mirror->slope) != 0) {
            find_unit_normal(mesh, boundary->faces[mirror->face].side, normal);
            BTE_APPEND(o->reflections, o->n_reflections, (struct bte_reflection){0}, err);
            BTE_TRY(bte_reflection_init(&o->reflections[o->n_reflections - 1], &o->angles, normal, err));
        }
        o->reflection_of[mirror->face] = o->n_reflections - 1;
    }
    return BTE_OK;
}

static int find_orbits(struct bte_ordinates *o, struct bte_error *err)
{
    const int n_beams = o->angles.n_beams;
    BTE_ALLOCATE(o->orbit, n_beams, err);
    bte_sets_start(o->orbit, n_beams);
    for (int r = 0; r < o->n_reflections; r++) {
        const struct bte_reflection *reflection = &o->reflections[r];
        for (const struct bte_ray *ray = reflection->rays;
             ray < reflection->rays + reflection->first_ray[n_beams]; ray++)
            bte_sets_join(o->orbit, ray->from, ray->to);
    }
    o->n_orbits = bte_sets_number(o->orbit, n_beams);

    BTE_SCOPED int *sizes = NULL;
    BTE_ALLOCATE(sizes, o->n_orbits, err);
    for (int beam = 0; beam < n_beams; beam++)
        o->largest_orbit += ++sizes[o->orbit[beam]] > o->largest_orbit;
    return BTE_OK;
}

int bte_ordinates_init(struct bte_ordinates *o, const struct bte_boundary *boundary,
                       struct bte_quadrature quadrature, struct bte_error *err)
{
    const struct bte_mesh *mesh = boundary->space->mesh;
    *o = (struct bte_ordinates){0};
    BTE_TRY(bte_angles_init(&o->angles, mesh->dimension, quadrature, err));
    BTE_ALLOCATE(o->half_range, boundary->n_bdofs, err);
    for (const struct bte_wall_face *face = boundary->faces; face < boundary->faces + boundary->n_faces;
         face++)
        for (int32_t p = face->first_bdof; p < face->end_bdof; p++)
            o->half_range[p] =
                bte_half_range(&o->angles, mesh->normal[face->side], boundary->bdofs[p].normal);
    BTE_TRY(find_reflections(o, boundary, err));
    return find_orbits(o, err);
}

void bte_ordinates_free(struct bte_ordinates *o)
{
    for (int r = 0; r < o->n_reflections; r++)
        bte_reflection_free(&o->reflections[r]);
    free(o->reflections);
    free(o->reflection_of);
    free(o->half_range);
    free(o->orbit);
    bte_angles_free(&o->angles);
}
