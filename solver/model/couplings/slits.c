#include "solver/model/couplings/slits.h"

#include <math.h>

#include "base/memory.h"
#include "mesh/cracks.h"

/* The group of all that the file leaves unnamed is only another default. */
static int mark_listed(const struct bte_mesh *mesh, struct bte_word name, bool *is_listed,
                       struct bte_error *err)
{
    const struct bte_group *group;
    BTE_TRY(bte_find_group(&mesh->boundaries, "boundary", name, &group, err));
    for (int32_t m = 0; group->number != 0 && m < group->n_members; m++)
        is_listed[group->members[m]] = true;
    return BTE_OK;
}

/* The name of the smallest group with this member. */
static const char *group_of(const struct bte_groups *groups, int32_t member)
{
    const struct bte_group *smallest = NULL;
    for (const struct bte_group *group = groups->items; group < groups->items + groups->count; group++)
        for (int32_t m = 0; m < group->n_members; m++)
            if (group->members[m] == member && (!smallest || group->n_members < smallest->n_members))
                smallest = group;
    return smallest ? smallest->name : "";
}

/* To the six digits that are printed, without a trace of rounding where it should be zero. */
static double coordinate(const struct bte_mesh *mesh, const struct bte_crack *crack, int axis)
{
    return fabs(crack->position[axis]) > 1e-9 * (mesh->upper[axis] - mesh->lower[axis])
               ? crack->position[axis]
               : 0;
}

int bte_check_slits(const struct bte_case *spec, const struct bte_mesh *mesh, const char *file,
                    struct bte_error *err)
{
    BTE_SCOPED bool *is_listed = NULL;
    BTE_ALLOCATE(is_listed, bte_n_sides(mesh), err);
    for (const struct bte_wall *wall = spec->walls; wall < spec->walls + bte_n_listed_walls(spec); wall++) {
        BTE_TRY(mark_listed(mesh, wall->name, is_listed, err));
        if (wall->partner.text)
            BTE_TRY(mark_listed(mesh, wall->partner, is_listed, err));
    }
    struct bte_crack crack;
    BTE_TRY(bte_find_crack(mesh, is_listed, &crack, err));
    if (crack.cell == BTE_NO_CELL)
        return BTE_OK;
    return BTE_REJECT(
        err, ((struct bte_place){file, 0}),
        "cells touch or overlap at (%g, %g, %g) m without sharing nodes, so no heat would pass between them: "
        "boundary '%.100s' of region '%.100s' lies against region '%.100s'. Mesh the parts as one: in Gmsh "
        "with BooleanFragments or Coherence, in COMSOL with Form Union. If a slit is meant, name both of its "
        "sides in the mesh and list them under 'boundaries'",
        coordinate(mesh, &crack, 0), coordinate(mesh, &crack, 1), coordinate(mesh, &crack, 2),
        group_of(&mesh->boundaries, crack.side), group_of(&mesh->regions, bte_side_cell(mesh, crack.side)),
        group_of(&mesh->regions, crack.cell));
}
