#include "solver/precondition/coarse_angle.h"

#include <string.h>

#include "base/memory.h"
#include "base/parallel.h"
#include "codelets/common/dense.h"
#include "codelets/diffusion/multigrid.h"
#include "mesh/vector3.h"

enum { USUAL_SIZE = 64, MAX_SIZE = 256 }; /* sizes of one matrix */

struct builder {
    const struct bte_boundary *boundary;
    const struct bte_ordinates *ordinates;
    const struct bte_decomposition *decomposition;
    const struct bte_problem *problem;
    struct bte_coarse_angle *coarse;
    struct bte_pack *pack;
    int n_zones;
    uint8_t *zone;        /* [dof] */
    double *volume;       /* [zone][material] */
    double (*opening)[3]; /* [zone][zone] the sum of the normals of the faces between them */
    int *orbit_start;     /* own beams, with one entry after the last orbit */
    int n_orbits;
    bool is_periodic;
    double rate;
};

enum closure { OPEN, MIRRORED, PERIODIC };

/* Whether phonons come back along an axis. Mostly diffuse walls need no coarse angles. */
static enum closure find_closure(const struct bte_boundary *boundary, int axis)
{
    enum closure ends[2] = {OPEN, OPEN};
    for (const struct bte_boundary_dof *bdof = boundary->bdofs; bdof < boundary->bdofs + boundary->n_bdofs;
         bdof++)
        if (bdof->specularity >= 0.4 && fabs(bdof->normal[axis]) > 0.7 * bte_length(bdof->normal)) {
            enum closure *end = &ends[bdof->normal[axis] > 0];
            *end = BTE_MAX(*end, bdof->partner == BTE_NONE ? MIRRORED : PERIODIC);
        }
    return BTE_MIN(ends[0], ends[1]);
}

/* The inverses may take 32 MB, or as much as an angular field would. Time steps take thousands of sweeps, so
 * there they must also cost little beside one. */
static double affordable_zones(const struct bte_ordinates *ordinates, const struct bte_transport *t)
{
    const double n_pairs = (double)ordinates->angles.n_beams * t->n_polar * t->n_bands,
                 orbit = ordinates->largest_orbit;
    const double entries_per_pair =
        fmax(t->n_histories > 0 ? fmin(4e6 / n_pairs, 256) : 4e6 / n_pairs, t->n_cells);
    return fmin(fmin(USUAL_SIZE / orbit, sqrt(entries_per_pair / orbit)), t->n_cells);
}

/* How many cells of the mean width would span the mesh along an axis. */
static double cells_along(const struct bte_mesh *mesh, int axis)
{
    double sum = 0;
    for (int32_t cell = 0; cell < mesh->n_cells; cell++) {
        double low = INFINITY, high = -INFINITY;
        for (int i = 0; i < bte_cell_shape(mesh, cell)->n_vertices; i++) {
            low = fmin(low, mesh->vertices[bte_cell_vertices(mesh, cell)[i]][axis]);
            high = fmax(high, mesh->vertices[bte_cell_vertices(mesh, cell)[i]][axis]);
        }
        sum += high - low;
    }
    return round((mesh->upper[axis] - mesh->lower[axis]) * mesh->n_cells / sum);
}

/* Between mirrors alone, the error varies along the open axes; in a periodic cell, along all. Those with few
 * cells leave their share to the others. Returns the number of zones, or 0 if the model needs none or
 * cannot afford one. */
static int choose_divisions(struct builder *b, int divisions[3])
{
    const struct bte_mesh *mesh = b->boundary->space->mesh;
    const int dimension = mesh->dimension,
              affordable = (int)affordable_zones(b->ordinates, &b->problem->transport);
    enum closure closures[3];
    bool is_closed = false;
    for (int k = 0; k < dimension; k++) {
        closures[k] = find_closure(b->boundary, k);
        is_closed |= closures[k] != OPEN;
        b->is_periodic |= closures[k] == PERIODIC;
    }
    if (!is_closed || b->ordinates->largest_orbit > MAX_SIZE)
        return 0;

    double most[3];
    for (int k = 0; k < dimension; k++)
        most[k] = b->is_periodic ? cells_along(mesh, k) : closures[k] == OPEN ? INFINITY : 1;
    int n_zones = 1;
    for (int previous = 0; previous < n_zones;) {
        previous = n_zones;
        for (int k = 0; k < dimension; k++)
            if (divisions[k] < most[k] && n_zones + n_zones / divisions[k] <= affordable)
                n_zones += n_zones / divisions[k]++;
    }
    return n_zones;
}

static int zone_of_cell(const struct builder *b, int32_t cell)
{
    return b->zone[b->boundary->space->first_dof[cell]];
}

static void measure_zones(const struct builder *b, const int divisions[3])
{
    const struct bte_space *space = b->boundary->space;
    const struct bte_mesh *mesh = space->mesh;
    for (int32_t cell = 0; cell < mesh->n_cells; cell++) {
        double centre[3];
        int zone = 0;
        bte_cell_centre(mesh, cell, centre);
        for (int k = 0; k < mesh->dimension; k++)
            zone = zone * divisions[k] +
                   (int)fmin(divisions[k] * (centre[k] - mesh->lower[k]) / (mesh->upper[k] - mesh->lower[k]),
                             divisions[k] - 1);
        memset(&b->zone[space->first_dof[cell]], zone, bte_cell_n_dofs(space, cell));
        b->volume[zone * b->problem->transport.n_materials + b->problem->arrays.material_of[cell]] +=
            mesh->volume[cell];
    }
    for (int32_t side = 0; side < bte_n_sides(mesh); side++)
        if (mesh->neighbour[side] != BTE_NO_CELL && !bte_wall_at(b->boundary, side))
            bte_add_scaled(b->opening[zone_of_cell(b, bte_side_cell(mesh, side)) * b->n_zones +
                                      zone_of_cell(b, mesh->neighbour[side])],
                           1, mesh->normal[side]);
}

static const struct bte_beam *find_beam(const struct builder *b, int beam)
{
    return b->problem->arrays.beams + beam;
}

/* Appends the row of one beam in one zone: the flow with which each lagged outflow enters it. */
static void gather_row(const struct builder *b, int own_beam, int zone, const struct bte_matrix *gather)
{
    const char *bytes = b->problem->arrays.schedules;
    const struct bte_beam *beam = find_beam(b, own_beam);
    const struct bte_inlet *inlets = BTE_PACKED(const struct bte_inlet, bytes, beam->inlets);
    const int32_t row = own_beam * b->n_zones + zone;
    size_t at = gather->row_start[row];
    for (const struct bte_inlet *inlet = inlets; inlet < inlets + beam->n_inlets; inlet++) {
        if (inlet->bdof == BTE_NONE || b->zone[b->boundary->bdofs[inlet->bdof].dof] != zone)
            continue;
        const struct bte_feed *feed =
            BTE_PACKED(const struct bte_feed, bytes, beam->feeds) + inlet->first_feed;
        for (int32_t f = 0; f < inlet->n_feeds; f++, feed++, at++) {
            gather->columns[at] = find_beam(b, feed->beam)->first_lagged + feed->outflow;
            gather->values[at] =
                -feed->weight * bte_dot(beam->direction, b->boundary->bdofs[inlet->bdof].normal);
        }
    }
    gather->row_start[row + 1] = at;
}

static int connect_lagged(const struct builder *b, struct bte_error *err)
{
    const struct bte_transport *t = &b->problem->transport;
    struct bte_coarse_angle *coarse = b->coarse;
    size_t n_feeds = 0;
    for (int beam = 0; beam < t->n_beams; beam++)
        n_feeds += find_beam(b, beam)->n_feeds;
    BTE_TRY(bte_reserve_matrix(b->pack, t->n_beams * b->n_zones, n_feeds, &coarse->gather, err));
    BTE_TRY(bte_pack_add(b->pack, NULL, t->schedules.n_lagged * sizeof(int32_t), &coarse->lagged_rows, err));

    const struct bte_matrix gather = bte_unpack_matrix(b->pack, &coarse->gather);
    const int32_t *lagged_dofs = b->problem->arrays.lagged_dofs;
    int32_t *lagged_rows = BTE_PACKED(int32_t, b->pack->bytes, coarse->lagged_rows);
    for (int beam = 0; beam < t->n_beams; beam++) {
        for (int zone = 0; zone < b->n_zones; zone++)
            gather_row(b, beam, zone, &gather);
        for (int32_t n = 0, outflow = find_beam(b, beam)->first_lagged; n < find_beam(b, beam)->n_lagged;
             n++, outflow++)
            lagged_rows[outflow] = beam * b->n_zones + b->zone[lagged_dofs[outflow]];
    }
    return BTE_OK;
}

/* Adds the terms of an orbit's matrix that all lanes share. */
static void add_flows(const struct builder *b, const struct bte_coarse_angle_row *orbit, double *matrix)
{
    const struct bte_matrix gather = bte_unpack_matrix(b->pack, &b->coarse->gather);
    const int32_t *lagged_rows = BTE_PACKED(const int32_t, b->pack->bytes, b->coarse->lagged_rows);
    const int n = orbit->n_columns, n_zones = b->n_zones;
    for (int i = 0; i < n; i++) {
        const int32_t row = orbit->first_column + i;
        const int zone = i % n_zones;
        for (int other = 0; other < n_zones; other++) {
            const double flow =
                bte_dot(find_beam(b, row / n_zones)->direction, b->opening[zone * n_zones + other]);
            if (other != zone)
                matrix[i * n + (flow > 0 ? i : i - zone + other)] += flow;
        }
        for (size_t at = gather.row_start[row]; at < gather.row_start[row + 1]; at++)
            matrix[i * n + lagged_rows[gather.columns[at]] - orbit->first_column] -= gather.values[at];
    }
    for (int i = 0; i < n; i += n_zones)
        for (const struct bte_boundary_dof *bdof = b->boundary->bdofs;
             bdof < b->boundary->bdofs + b->boundary->n_bdofs; bdof++)
            matrix[(i + b->zone[bdof->dof]) * (n + 1)] +=
                fmax(bte_dot(find_beam(b, (orbit->first_column + i) / n_zones)->direction, bdof->normal), 0);
}

/* V / L of one lane in one zone. Where nothing moves, or there are no cells, any large number will do. */
static double absorption(const struct builder *b, int zone, size_t lane)
{
    const struct bte_transport *t = &b->problem->transport;
    const struct bte_band_terms *bands = b->problem->arrays.bands + t->first_own_band + lane % t->n_own_bands;
    double sum = 0;
    for (int material = 0; material < t->n_materials; material++)
        sum += b->volume[zone * t->n_materials + material] /
               fmax(bte_scattered_share(&bands[material * t->n_bands], b->rate) *
                        bands[material * t->n_bands].free_path,
                    1e-100);
    return sum > 0 ? sum / b->ordinates->angles.polar[lane / t->n_own_bands].projection : 1;
}

static int invert_orbit(void *context, int index, struct bte_error *err)
{
    const struct builder *b = context;
    /* Between mirrors, a zone's one value overshoots for paths that leave after a few bounces. */
    const double damping = b->is_periodic ? 1 : 0.5;
    const struct bte_coarse_angle_row *orbit =
        BTE_PACKED(const struct bte_coarse_angle_row, b->pack->bytes, b->coarse->rows) +
        b->orbit_start[index] * b->n_zones;
    const size_t n = orbit->n_columns, n_lanes = bte_own_lanes(&b->problem->transport);
    BTE_SCOPED double *flows = NULL, *matrix = NULL;
    BTE_ALLOCATE(flows, n * n, err);
    BTE_ALLOCATE(matrix, n * n, err);
    add_flows(b, orbit, flows);
    double *inverse = BTE_PACKED(double, b->pack->bytes, orbit->inverse);
    for (size_t lane = 0; lane < n_lanes; lane++) {
        memcpy(matrix, flows, n * n * sizeof *matrix);
        for (size_t i = 0; i < n; i++)
            matrix[i * n + i] += absorption(b, (int)i % b->n_zones, lane);
        bte_invert_dense(matrix, (int)n);
        for (size_t entry = 0; entry < n * n; entry++)
            inverse[entry * n_lanes + lane] = damping * matrix[entry];
    }
    return BTE_OK;
}

static int lay_out_orbits(struct builder *b, struct bte_error *err)
{
    const struct bte_decomposition *own = b->decomposition;
    const size_t n_lanes = bte_own_lanes(&b->problem->transport);
    for (int beam = 1; beam <= own->n_beams; beam++)
        if (beam == own->n_beams ||
            b->ordinates->orbit[own->beams[beam]] != b->ordinates->orbit[own->beams[beam - 1]])
            b->orbit_start[++b->n_orbits] = beam;

    BTE_TRY(bte_pack_add(b->pack, NULL, b->coarse->gather.n_rows * sizeof(struct bte_coarse_angle_row),
                         &b->coarse->rows, err));
    for (int orbit = 0; orbit < b->n_orbits; orbit++) {
        const int32_t first = b->orbit_start[orbit] * b->n_zones,
                      n = b->orbit_start[orbit + 1] * b->n_zones - first;
        const size_t row_bytes = n * n_lanes * sizeof(double);
        size_t inverse;
        BTE_TRY(bte_pack_add(b->pack, NULL, n * row_bytes, &inverse, err));
        struct bte_coarse_angle_row *rows =
            BTE_PACKED(struct bte_coarse_angle_row, b->pack->bytes, b->coarse->rows);
        for (int32_t i = 0; i < n; i++)
            rows[first + i] = (struct bte_coarse_angle_row){first, n, inverse + i * row_bytes};
    }
    return BTE_OK;
}

int bte_add_coarse_angles(const struct bte_boundary *boundary, const struct bte_ordinates *ordinates,
                          const struct bte_decomposition *decomposition, const struct bte_problem *problem,
                          double rate, struct bte_coarse_angle *coarse, struct bte_pack *pack,
                          struct bte_error *err)
{
    struct builder b = {boundary, ordinates, decomposition, problem, coarse, pack, .rate = rate};
    int divisions[3] = {1, 1, 1};
    b.n_zones = choose_divisions(&b, divisions);
    if (b.n_zones == 0)
        return BTE_OK;
    BTE_SCOPED uint8_t *zone = NULL;
    BTE_SCOPED double *volume = NULL, (*opening)[3] = NULL;
    BTE_SCOPED int *orbit_start = NULL;
    BTE_ALLOCATE(zone, problem->transport.n_dofs, err);
    BTE_ALLOCATE(volume, (size_t)b.n_zones * problem->transport.n_materials, err);
    BTE_ALLOCATE(opening, (size_t)b.n_zones * b.n_zones, err);
    BTE_ALLOCATE(orbit_start, decomposition->n_beams + 1, err);
    b.zone = zone;
    b.volume = volume;
    b.opening = opening;
    b.orbit_start = orbit_start;

    measure_zones(&b, divisions);
    BTE_TRY(connect_lagged(&b, err));
    BTE_TRY(lay_out_orbits(&b, err));
    return bte_parallel_for(invert_orbit, &b, b.n_orbits, 1, err);
}
