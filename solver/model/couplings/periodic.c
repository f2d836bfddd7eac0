#include "solver/model/couplings/periodic.h"

#include "base/memory.h"
#include "mesh/vector3.h"

/* Candidates are sorted along a line that no mesh is likely to be square to. */
static const double skew[3] = {0.7548776662466927, 0.5698402909980532, 0.3247179572447460};

struct candidate {
    double height; /* of its centre, along that line */
    int32_t side;
    bool taken;
};

struct pairing {
    const struct bte_mesh *mesh;
    double translation[3]; /* m, to the partner */
    struct candidate *candidates;
    int32_t n_candidates;
};

static const double *face_vertex(const struct bte_mesh *mesh, int32_t side, int j)
{
    return mesh->vertices[bte_side_vertex(mesh, side, j)];
}

static double distance(const double from[3], const double translation[3], const double to[3])
{
    const double offset[3] = {from[0] + translation[0] - to[0], from[1] + translation[1] - to[1],
                              from[2] + translation[2] - to[2]};
    return bte_length(offset);
}

/* Finds the other face's vertex nearest to each of this one's, once moved. Returns the widest gap. */
static double match_vertices(const struct bte_mesh *mesh, int32_t side, const double translation[3],
                             int32_t other, int match[BTE_MAX_FACE_DOFS])
{
    const int n = bte_face_size(bte_side_outline(mesh, side));
    double widest = bte_face_size(bte_side_outline(mesh, other)) == n ? 0 : INFINITY;
    for (int j = 0; j < n && widest < INFINITY; j++) {
        double nearest = INFINITY;
        for (int k = 0; k < n; k++) {
            const double gap = distance(face_vertex(mesh, side, j), translation, face_vertex(mesh, other, k));
            match[j] = gap < nearest ? k : match[j];
            nearest = fmin(nearest, gap);
        }
        widest = fmax(widest, nearest);
    }
    return widest;
}

void bte_match_partner(const struct bte_mesh *mesh, const struct bte_wall_face *face,
                       int match[BTE_MAX_FACE_DOFS])
{
    double translation[3], centre[3];
    bte_side_centre(mesh, face->partner_side, translation);
    bte_side_centre(mesh, face->side, centre);
    bte_add_scaled(translation, -1, centre);
    match_vertices(mesh, face->side, translation, face->partner_side, match);
}

/* How far vertices that match may lie apart: a little more than a text file's rounding. */
static double tolerance(const struct bte_mesh *mesh, int32_t side)
{
    const double still[3] = {0};
    double size = mesh->dimension == 1 ? mesh->volume[bte_side_cell(mesh, side)] : INFINITY;
    for (int j = 1; j < bte_face_size(bte_side_outline(mesh, side)); j++)
        size = fmin(size, distance(face_vertex(mesh, side, j - 1), still, face_vertex(mesh, side, j)));
    return 1e-3 * size;
}

static struct candidate *find_image(const struct pairing *p, int32_t side)
{
    const struct bte_mesh *mesh = p->mesh;
    double centre[3];
    bte_side_centre(mesh, side, centre);
    const double reach = tolerance(mesh, side),
                 height = bte_dot(centre, skew) + bte_dot(p->translation, skew);
    int32_t first = 0;
    for (int32_t end = p->n_candidates; first < end;) {
        const int32_t middle = first + (end - first) / 2;
        if (p->candidates[middle].height < height - reach)
            first = middle + 1;
        else
            end = middle;
    }
    for (; first < p->n_candidates && p->candidates[first].height <= height + reach; first++) {
        struct candidate *candidate = &p->candidates[first];
        int match[BTE_MAX_FACE_DOFS] = {0};
        if (match_vertices(mesh, side, p->translation, candidate->side, match) <= reach &&
            bte_dot(mesh->normal[side], mesh->normal[candidate->side]) < 0)
            return candidate;
    }
    return NULL;
}

/* Adds `sign` x the centre of a boundary's bounding box, which does not depend on how it is meshed. */
static void add_middle(const struct bte_mesh *mesh, const struct bte_group *group, double sign, double sum[3])
{
    for (int k = 0; k < 3; k++) {
        double low = INFINITY, high = -INFINITY;
        for (const int32_t *side = group->members; side < group->members + group->n_members; side++)
            for (int j = 0; j < bte_face_size(bte_side_outline(mesh, *side)); j++) {
                low = fmin(low, face_vertex(mesh, *side, j)[k]);
                high = fmax(high, face_vertex(mesh, *side, j)[k]);
            }
        sum[k] += sign * (low + high) / 2;
    }
}

static int compare_heights(const void *left, const void *right)
{
    const double a = ((const struct candidate *)left)->height, b = ((const struct candidate *)right)->height;
    return (a > b) - (a < b);
}

static int reject_unmatched(const struct pairing *p, int32_t side, const struct bte_group *const groups[2],
                            int lone, struct bte_place place, struct bte_error *err)
{
    double at[3];
    bte_side_centre(p->mesh, side, at);
    return BTE_REJECT(
        err, place,
        "periodic walls '%s' (%d faces) and '%s' (%d faces) lie (%g, %g, %g) m apart, but the "
        "face of '%s' at (%g, %g, %g) has no match opposite. They must face each other and be "
        "meshed alike: in Gmsh with Periodic Curve or Surface, in COMSOL with Copy Edge or Face",
        groups[0]->name, groups[0]->n_members, groups[1]->name, groups[1]->n_members, p->translation[0],
        p->translation[1], p->translation[2], groups[lone]->name, at[0], at[1], at[2]);
}

int bte_pair_faces(struct bte_boundary *boundary, const struct bte_group *own,
                   const struct bte_group *partner, struct bte_period *period, struct bte_place place,
                   struct bte_error *err)
{
    const struct bte_mesh *mesh = boundary->space->mesh;
    const struct bte_group *const groups[2] = {own, partner};
    BTE_SCOPED struct candidate *candidates = NULL;
    BTE_ALLOCATE(candidates, partner->n_members, err);
    for (int32_t m = 0; m < partner->n_members; m++) {
        double centre[3];
        bte_side_centre(mesh, partner->members[m], centre);
        candidates[m] = (struct candidate){bte_dot(centre, skew), partner->members[m], false};
    }
    qsort(candidates, partner->n_members, sizeof *candidates, compare_heights);
    struct pairing p = {.mesh = mesh, .candidates = candidates, .n_candidates = partner->n_members};
    add_middle(mesh, partner, 1, p.translation);
    add_middle(mesh, own, -1, p.translation);
    bte_add_scaled(period->translation, 1, p.translation);

    for (const int32_t *side = own->members; side < own->members + own->n_members; side++) {
        struct candidate *image = find_image(&p, *side);
        if (!image)
            return reject_unmatched(&p, *side, groups, 0, place, err);
        image->taken = true;
        struct bte_wall_face *near = bte_wall_at(boundary, *side), *far = bte_wall_at(boundary, image->side);
        near->partner_side = far->side;
        far->partner_side = near->side;
        near->jump = period->jump;
        far->jump = -period->jump;
    }
    for (int32_t m = 0; m < partner->n_members; m++)
        if (!candidates[m].taken)
            return reject_unmatched(&p, candidates[m].side, groups, 1, place, err);
    return BTE_OK;
}
