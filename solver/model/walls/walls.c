/* Gives each exterior face the wall that the case asks for. */
#include "base/memory.h"
#include "solver/case/yaml/values.h"
#include "solver/model/model.h"

int bte_add_wall_face(struct bte_boundary *boundary, int32_t side, const struct bte_wall *wall,
                      struct bte_error *err)
{
    const struct bte_wall_face face = {.side = side,
                                       .partner_side = BTE_NONE,
                                       .wall = wall,
                                       .specularity = wall->specularity,
                                       .reflection = BTE_NONE,
                                       .interface = BTE_NONE};
    boundary->face_of_side[side] = boundary->n_faces;
    BTE_APPEND(boundary->faces, boundary->n_faces, face, err);
    return BTE_OK;
}

static int find_boundary(const struct bte_model *model, const char *name, struct bte_place place,
                         const struct bte_group **group, struct bte_error *err)
{
    BTE_TRY(bte_find_group(&model->mesh->boundaries, "boundary", name, place, group, err));
    if ((*group)->n_members == 0)
        return BTE_REJECT(
            err, place, "boundary '%s' lies inside the mesh or apart from it, so it cannot be a wall", name);
    return BTE_OK;
}

static int cover(struct bte_model *model, const char *name, struct bte_place place,
                 const struct bte_wall *wall, struct bte_error *err)
{
    const struct bte_group *group;
    BTE_TRY(find_boundary(model, name, place, &group, err));
    for (const int32_t *side = group->members; side < group->members + group->n_members; side++) {
        const struct bte_wall_face *taken = bte_wall_at(model, *side);
        if (taken)
            return BTE_REJECT(err, place, "boundary '%s' shares faces with '%s'; list only one of them", name,
                              taken->wall->node->key);
        BTE_TRY(bte_add_wall_face(&model->boundary, *side, wall, err));
    }
    return BTE_OK;
}

/* A partner needs no entry. If it has one, the two must agree, and either may give the jump. */
static int check_mutual(const struct bte_model *model, const struct bte_wall *wall,
                        const struct bte_wall *other, struct bte_error *err)
{
    const struct bte_groups *groups = &model->mesh->boundaries;
    const struct bte_place place = wall->partner->place;
    if (other->type != BTE_PERIODIC ||
        bte_groups_find(groups, other->partner->text) != bte_groups_find(groups, wall->node->key) ||
        bte_groups_find(groups, other->node->key) != bte_groups_find(groups, wall->partner->text))
        return BTE_REJECT(err, place,
                          "the partner '%s' already has another condition, from '%s' on line %ld; a partner "
                          "needs no entry",
                          wall->partner->text, other->node->key, other->node->place.line);
    if (bte_yaml_get(wall->node, "temperature_jump") && bte_yaml_get(other->node, "temperature_jump") &&
        wall->jump != -other->jump)
        return BTE_REJECT(err, place,
                          "'%s' and '%s' have temperature jumps of %g and %g K, which are not opposite; give "
                          "the difference, on the hotter one alone",
                          wall->node->key, other->node->key, wall->jump, other->jump);
    return BTE_OK;
}

static int join_partner(struct bte_model *model, const struct bte_wall *wall, struct bte_error *err)
{
    const struct bte_group *own = bte_groups_find(&model->mesh->boundaries, wall->node->key), *partner;
    BTE_TRY(find_boundary(model, wall->partner->text, wall->partner->place, &partner, err));
    if (partner == own)
        return BTE_REJECT(err, wall->partner->place,
                          "'%s' cannot be its own partner; give the opposite wall a name of its own",
                          wall->node->key);
    const struct bte_wall_face *listed = bte_wall_at(model, partner->members[0]);
    struct bte_period period = {.wall = wall, .jump = wall->jump};
    if (listed) {
        BTE_TRY(check_mutual(model, wall, listed->wall, err));
        if (listed->partner_side != BTE_NONE)
            return BTE_OK; /* its entry came first, and joined them */
        period.jump = wall->jump != 0 ? wall->jump : 0 - listed->wall->jump;
    } else {
        BTE_TRY(cover(model, wall->partner->text, wall->partner->place, wall, err));
    }
    BTE_TRY(bte_pair_faces(model, own, partner, &period, err));
    BTE_APPEND(model->boundary.periods, model->boundary.n_periods, period, err);
    return BTE_OK;
}

int bte_assign_walls(struct bte_model *model, struct bte_error *err)
{
    const struct bte_case *spec = &model->spec;
    const struct bte_groups *groups = &model->mesh->boundaries;
    const struct bte_wall *unlisted = spec->walls + spec->n_walls - spec->has_default_wall;
    for (const struct bte_wall *wall = spec->walls; wall < unlisted; wall++)
        BTE_TRY(cover(model, wall->node->key, wall->node->place, wall, err));
    for (const struct bte_wall *wall = spec->walls; wall < unlisted; wall++)
        if (wall->type == BTE_PERIODIC)
            BTE_TRY(join_partner(model, wall, err));

    for (const struct bte_group *group = groups->items; group < groups->items + groups->count; group++)
        for (const int32_t *side = group->members; side < group->members + group->n_members; side++) {
            if (bte_wall_at(model, *side))
                continue;
            double at[3];
            bte_side_centre(model->mesh, *side, at);
            if (!spec->has_default_wall)
                return BTE_REJECT(
                    err, bte_boundaries_place(spec),
                    "boundary '%s', near (%g, %g, %g), has no condition; list it or give a default_boundary",
                    group->name, at[0], at[1], at[2]);
            BTE_TRY(bte_add_wall_face(&model->boundary, *side, unlisted, err));
        }
    return BTE_OK;
}
