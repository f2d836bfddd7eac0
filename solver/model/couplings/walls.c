#include "solver/model/couplings/walls.h"

#include "base/memory.h"
#include "solver/model/couplings/periodic.h"
#include "solver/model/couplings/unit_cell.h"

struct assignment {
    struct bte_boundary *boundary;
    const struct bte_wall *walls;
    const struct bte_groups *groups;
    struct bte_error *err;
};

static int add_face(const struct assignment *a, int32_t side, int wall)
{
    BTE_TRY(bte_add_wall_face(a->boundary, side, wall, a->err));
    struct bte_wall_face *face = bte_wall_at(a->boundary, side);
    face->is_sink = a->walls[wall].is_sink;
    face->resistance = face->is_sink ? a->walls[wall].resistance : INFINITY;
    face->specularity = a->walls[wall].specularity;
    return BTE_OK;
}

static int find_boundary(const struct assignment *a, struct bte_word name, const struct bte_group **group)
{
    BTE_TRY(bte_find_group(a->groups, "boundary", name, group, a->err));
    if ((*group)->n_members == 0)
        return BTE_REJECT(a->err, name.place,
                          "boundary '%s' lies inside the mesh or apart from it, so it cannot be a wall",
                          name.text);
    return BTE_OK;
}

static int cover(const struct assignment *a, struct bte_word name, int wall)
{
    const struct bte_group *group;
    BTE_TRY(find_boundary(a, name, &group));
    for (const int32_t *side = group->members; side < group->members + group->n_members; side++) {
        const struct bte_wall_face *taken = bte_wall_at(a->boundary, *side);
        if (taken)
            return BTE_REJECT(a->err, name.place,
                              "boundary '%s' shares faces with '%s'; list only one of them", name.text,
                              a->walls[taken->wall].name.text);
        BTE_TRY(add_face(a, *side, wall));
    }
    return BTE_OK;
}

/* A partner needs no entry. If it has one, the two must agree, and either may give the jump. */
static int check_mutual(const struct assignment *a, const struct bte_wall *wall, const struct bte_wall *other)
{
    if (!other->partner.text ||
        bte_groups_find(a->groups, other->partner.text) != bte_groups_find(a->groups, wall->name.text) ||
        bte_groups_find(a->groups, other->name.text) != bte_groups_find(a->groups, wall->partner.text))
        return BTE_REJECT(
            a->err, wall->partner.place,
            "the partner '%s' already has another condition, from the entry '%s'; a partner needs none",
            wall->partner.text, other->name.text);
    if (wall->has_jump && other->has_jump && wall->jump != -other->jump)
        return BTE_REJECT(a->err, wall->partner.place,
                          "'%s' and '%s' have temperature jumps of %g and %g K, which are not opposite; give "
                          "the difference, on the hotter one alone",
                          wall->name.text, other->name.text, wall->jump, other->jump);
    return BTE_OK;
}

static int join_partner(const struct assignment *a, int index)
{
    const struct bte_wall *wall = &a->walls[index];
    const struct bte_group *own = bte_groups_find(a->groups, wall->name.text), *partner;
    BTE_TRY(find_boundary(a, wall->partner, &partner));
    if (partner == own)
        return BTE_REJECT(a->err, wall->partner.place,
                          "'%s' cannot be its own partner; give the opposite wall a name of its own",
                          wall->name.text);
    const struct bte_wall_face *listed = bte_wall_at(a->boundary, partner->members[0]);
    struct bte_period period = {.wall = index, .jump = wall->jump};
    if (listed) {
        BTE_TRY(check_mutual(a, wall, &a->walls[listed->wall]));
        if (listed->partner_side != BTE_NONE)
            return BTE_OK; /* its entry came first, and joined them */
        period.jump = wall->jump != 0 ? wall->jump : 0 - a->walls[listed->wall].jump;
    } else {
        BTE_TRY(cover(a, wall->partner, index));
    }
    BTE_TRY(bte_pair_faces(a->boundary, own, partner, &period, wall->name.place, a->err));
    BTE_APPEND(a->boundary->periods, a->boundary->n_periods, period, a->err);
    return BTE_OK;
}

static int cover_the_rest(const struct assignment *a, const struct bte_case *spec)
{
    for (const struct bte_group *group = a->groups->items; group < a->groups->items + a->groups->count;
         group++)
        for (const int32_t *side = group->members; side < group->members + group->n_members; side++) {
            if (bte_wall_at(a->boundary, *side))
                continue;
            double at[3];
            bte_side_centre(a->boundary->space->mesh, *side, at);
            if (!spec->has_default_wall)
                return BTE_REJECT(
                    a->err, spec->boundaries_place,
                    "boundary '%s', near (%g, %g, %g), has no condition; list it or give a default_boundary",
                    group->name, at[0], at[1], at[2]);
            BTE_TRY(add_face(a, *side, bte_n_listed_walls(spec)));
        }
    return BTE_OK;
}

int bte_assign_walls(struct bte_boundary *boundary, const struct bte_case *spec, struct bte_error *err)
{
    const struct assignment a = {boundary, spec->walls, &boundary->space->mesh->boundaries, err};
    for (int w = 0; w < bte_n_listed_walls(spec); w++)
        BTE_TRY(cover(&a, spec->walls[w].name, w));
    for (int w = 0; w < bte_n_listed_walls(spec); w++)
        if (spec->walls[w].partner.text)
            BTE_TRY(join_partner(&a, w));
    BTE_TRY(cover_the_rest(&a, spec));
    return bte_find_gradient(boundary, spec->walls, err);
}

int bte_check_mirrors(const struct bte_boundary *boundary, const struct bte_case *spec, struct bte_error *err)
{
    BTE_SCOPED bool *meets_phonons = NULL;
    BTE_ALLOCATE(meets_phonons, spec->n_walls, err);
    for (const struct bte_wall_face *face = boundary->faces; face < boundary->faces + boundary->n_faces;
         face++) {
        if (face->wall == BTE_NONE || !spec->walls[face->wall].specularity_place.file)
            continue;
        meets_phonons[face->wall] |= face->is_swept; /* those faces come first */
        if (!meets_phonons[face->wall] && spec->settings.equation != BTE_FOURIERS_LAW)
            return BTE_REJECT(err, spec->walls[face->wall].specularity_place,
                              "this wall touches only materials that obey Fourier's law, where a specularity "
                              "would change nothing; remove it");
    }
    return BTE_OK;
}
