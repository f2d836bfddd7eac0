#include "solver/precondition/patches.h"

#include <string.h>

#include "base/memory.h"
#include "mesh/vector3.h"

int bte_place_bdofs(const struct bte_boundary *boundary, struct bte_bdof_place **places,
                    struct bte_error *err)
{
    const struct bte_space *space = boundary->space;
    const struct bte_mesh *mesh = space->mesh;
    BTE_ALLOCATE(*places, boundary->n_bdofs, err);
    for (int32_t f = 0; f < boundary->n_faces; f++)
        for (int32_t p = boundary->faces[f].first_bdof; p < boundary->faces[f].end_bdof; p++) {
            struct bte_bdof_place *place = &(*places)[p];
            const int32_t side = boundary->faces[f].side, cell = bte_side_cell(mesh, side),
                          vertex =
                              bte_cell_vertices(mesh, cell)[boundary->bdofs[p].dof - space->first_dof[cell]];
            place->face = f;
            bte_side_centre(mesh, side, place->face_centre);
            memcpy(place->at, space->scheme.order == 2 ? mesh->vertices[vertex] : place->face_centre,
                   sizeof place->at);
        }
    return BTE_OK;
}

struct site {
    const struct bte_bdof_place *place;
    struct bte_outflow_basis *basis;
    double key;
};

struct divider {
    double across[2][3]; /* the beam */
    int n_slopes;
    int32_t *n_rows;
};

static double product(const struct site *sites, int32_t count, int i, int j)
{
    double sum = 0;
    for (const struct site *site = sites; site < sites + count; site++)
        sum += site->basis->flow * site->basis->values[i] * site->basis->values[j];
    return sum;
}

/* Gram and Schmidt's step for function i. False if those before it span it. */
static bool orthonormalise(struct site *sites, int32_t count, int i)
{
    const double before = product(sites, count, i, i);
    for (int j = 0; j < i; j++) {
        const double part = product(sites, count, i, j);
        for (int32_t s = 0; s < count; s++)
            sites[s].basis->values[i] -= part * sites[s].basis->values[j];
    }
    const double square = product(sites, count, i, i);
    for (int32_t s = 0; square > 0 && s < count; s++)
        sites[s].basis->values[i] /= sqrt(square);
    return square > 1e-12 * before;
}

static void make_patch(const struct divider *d, struct site *sites, int32_t count)
{
    int n = 0;
    for (int slope = -1; slope < d->n_slopes && n < count; slope++) {
        for (int32_t s = 0; s < count; s++)
            sites[s].basis->values[n] = slope < 0 ? 1
                                                  : bte_dot(d->across[slope], sites[s].place->at) -
                                                        bte_dot(d->across[slope], sites->place->at);
        n += orthonormalise(sites, count, n);
    }
    for (int32_t s = 0; s < count; s++) {
        sites[s].basis->first_row = *d->n_rows;
        sites[s].basis->n_rows = n;
    }
    *d->n_rows += n;
}

static int compare_sites(const void *left, const void *right)
{
    const struct site *a = left, *b = right;
    return a->key != b->key ? (a->key > b->key) - (a->key < b->key) : (int)(a->place - b->place);
}

static void sort_along_widest_axis(struct site *sites, int32_t count)
{
    int widest = 0;
    double widths[3];
    for (int k = 0; k < 3; k++) {
        double low = INFINITY, high = -INFINITY;
        for (int32_t s = 0; s < count; s++) {
            low = fmin(low, sites[s].place->face_centre[k]);
            high = fmax(high, sites[s].place->face_centre[k]);
        }
        widths[k] = high - low;
        widest = widths[k] > widths[widest] ? k : widest;
    }
    for (int32_t s = 0; s < count; s++)
        sites[s].key = sites[s].place->face_centre[widest];
    qsort(sites, count, sizeof *sites, compare_sites);
}

/* By bisection, into whole faces with equal flows. */
static void divide(const struct divider *d, struct site *sites, int32_t count, int n_patches)
{
    if (n_patches > 1)
        sort_along_widest_axis(sites, count);
    double total = 0, below = 0, least_miss = INFINITY;
    for (int32_t s = 0; s < count; s++)
        total += sites[s].basis->flow;
    const int n_lower = n_patches / 2;
    int32_t middle = 0;
    for (int32_t s = 1; n_patches > 1 && s < count; s++) {
        below += sites[s - 1].basis->flow;
        const double miss = fabs(below - total * n_lower / n_patches);
        if (sites[s].place->face != sites[s - 1].place->face && miss < least_miss) {
            least_miss = miss;
            middle = s;
        }
    }
    if (middle == 0) {
        make_patch(d, sites, count);
        return;
    }
    divide(d, sites, middle, n_lower);
    divide(d, sites + middle, count - middle, n_patches - n_lower);
}

int bte_add_patches(struct bte_patch_request request, struct bte_outflow_basis *basis, int32_t *n_rows,
                    struct bte_error *err)
{
    const struct bte_arrays *arrays = &request.problem->arrays;
    const struct bte_beam *beam = &arrays->beams[request.beam];
    const struct bte_outlet *outlets = BTE_PACKED(const struct bte_outlet, arrays->schedules, beam->outlets);
    BTE_SCOPED struct site *sites = NULL;
    BTE_ALLOCATE(sites, beam->n_lagged, err);
    int32_t count = 0;
    for (const struct bte_outlet *outlet = outlets; outlet < outlets + beam->n_outlets; outlet++) {
        if (outlet->outflow == BTE_NONE || outlet->bdof == BTE_NONE)
            continue;
        const struct bte_boundary_dof *bdof = &arrays->bdofs[outlet->bdof];
        const double flow = beam->weight * bte_dot(beam->direction, bdof->normal);
        if (flow <= 0 || !bte_takes_bdof(request, outlet->bdof))
            continue;
        sites[count] =
            (struct site){&request.places[outlet->bdof], &basis[beam->first_lagged + outlet->outflow], 0};
        *sites[count++].basis = (struct bte_outflow_basis){.material = request.material, .flow = flow};
    }

    const int dimension = request.problem->transport.scheme.dimension;
    struct divider d = {.n_slopes = request.most_rows >= dimension ? dimension - 1 : 0, .n_rows = n_rows};
    bte_cross(beam->direction, (double[]){0, 0, 1}, d.across[0]);
    bte_cross(beam->direction, d.across[0], d.across[1]);
    if (count > 0)
        divide(&d, sites, count, request.most_rows / (1 + d.n_slopes));
    return BTE_OK;
}
