#include "solver/model/couplings/unit_cell.h"

#include <string.h>

#include "mesh/vector3.h"

static const double slack = 1e-4; /* of a length, for the rounding of a mesh file */

int bte_find_gradient(struct bte_boundary *boundary, const struct bte_wall *walls, struct bte_error *err)
{
    double basis[3][3];
    int rank = 0;
    for (const struct bte_period *period = boundary->periods;
         period < boundary->periods + boundary->n_periods; period++) {
        const double *translation = period->translation;
        const double implied = 0 - bte_dot(boundary->gradient, translation);
        double fresh[3]; /* the part that no earlier period spans */
        memcpy(fresh, translation, sizeof fresh);
        for (int i = 0; i < rank; i++)
            bte_add_scaled(fresh, -bte_dot(basis[i], translation) / bte_dot(basis[i], basis[i]), basis[i]);

        if (rank < 3 && bte_length(fresh) > slack * bte_length(translation)) {
            bte_add_scaled(boundary->gradient, (implied - period->jump) / bte_dot(fresh, fresh), fresh);
            memcpy(basis[rank++], fresh, sizeof fresh);
        } else if (fabs(implied - period->jump) >
                   slack * bte_length(boundary->gradient) * bte_length(translation)) {
            return BTE_REJECT(
                err, walls[period->wall].name.place,
                "the temperature jumps fit no one gradient: after the periodic walls before it, '%s' "
                "must have a temperature_jump of %.6g K, not %g",
                walls[period->wall].name.text, implied, period->jump);
        }
    }
    return BTE_OK;
}

/* A period's translation or, after those, an edge of the bounding box that is square to all of them. */
static void find_edge(const struct bte_boundary *boundary, int index, double edge[3])
{
    const struct bte_mesh *mesh = boundary->space->mesh;
    const int axis = index - boundary->n_periods;
    if (axis < 0) {
        memcpy(edge, boundary->periods[index].translation, sizeof(double[3]));
        return;
    }
    memset(edge, 0, sizeof(double[3]));
    edge[axis] = axis < mesh->dimension ? mesh->upper[axis] - mesh->lower[axis] : 1;
    for (const struct bte_period *period = boundary->periods;
         period < boundary->periods + boundary->n_periods; period++)
        if (fabs(period->translation[axis]) > slack * bte_length(period->translation))
            edge[axis] = 0;
}

/* The length, area or volume that one, two or three edges span; infinite if they are not independent. */
static double span(double edges[3][3], int count)
{
    double normal[3], lengths = 1;
    for (int i = 0; i < count; i++)
        lengths *= bte_length(edges[i]);
    bte_cross(edges[0], edges[1], normal);
    const double spanned = count == 1   ? lengths
                           : count == 2 ? bte_length(normal)
                                        : fabs(bte_dot(normal, edges[2]));
    return spanned > slack * lengths ? spanned : INFINITY;
}

/* Each edge in turn completes the cell, or replaces one of its edges if that makes it smaller. */
double bte_period_volume(const struct bte_boundary *boundary)
{
    double cell[3][3] = {0}, trial[3][3], best[3][3];
    int rank = 0;
    for (int index = 0; index < boundary->n_periods + 3; index++) {
        if (rank < 3) {
            find_edge(boundary, index, cell[rank]);
            if (isfinite(span(cell, rank + 1))) {
                rank++;
                continue;
            }
        }
        memcpy(best, cell, sizeof cell);
        for (int replaced = 0; replaced < rank; replaced++) {
            memcpy(trial, cell, sizeof cell);
            find_edge(boundary, index, trial[replaced]);
            if (span(trial, rank) < span(best, rank))
                memcpy(best, trial, sizeof trial);
        }
        memcpy(cell, best, sizeof cell);
    }
    return rank == 3 ? span(cell, 3) : NAN;
}
