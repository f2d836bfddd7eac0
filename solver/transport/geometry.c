/* Each cell's integrals, in the layouts that codelets/transport/transport.h gives. */
#include "base/memory.h"
#include "base/parallel.h"
#include "solver/transport/problem.h"

struct writer {
    const struct bte_space *space;
    const struct bte_problem *problem;
};

static void write_constant(const struct bte_mesh *mesh, int32_t cell, double *record)
{
    for (int face = 0; face < mesh->max_faces; face++)
        for (int k = 0; k < mesh->dimension; k++)
            *record++ = mesh->normal[bte_side(mesh, cell, face)][k] / mesh->volume[cell];
}

static void write_simplex(const struct bte_mesh *mesh, int32_t cell, double *record)
{
    for (int i = 1; i <= mesh->dimension; i++)
        for (int k = 0; k < mesh->dimension; k++)
            *record++ = -mesh->normal[bte_side(mesh, cell, i)][k] / (mesh->dimension * mesh->volume[cell]);
}

static void write_brick(const struct bte_mesh *mesh, int32_t cell, double *record)
{
    for (int axis = 0; axis < mesh->dimension; axis++)
        for (int k = 0; k < mesh->dimension; k++)
            *record++ = mesh->normal[bte_side(mesh, cell, bte_brick_face(mesh->dimension, axis, 1))][k] /
                        mesh->volume[cell];
}

static void write_general(const struct bte_space *space, int32_t cell, double *record)
{
    const int dimension = space->scheme.dimension, n = bte_cell_n_dofs(space, cell), m = 1 << (dimension - 1);
    struct bte_patch patch;
    bte_cell_patch(space, cell, &patch);
    bte_patch_mass(&patch, record);
    record += n * n;
    for (const struct bte_sample *at = patch.samples; at < patch.samples + patch.n_samples; at++)
        for (int k = 0; k < dimension; k++)
            for (int i = 0; i < n; i++)
                for (int j = 0; j < n; j++)
                    record[(k * n + i) * n + j] += at->measure * at->value[i] * at->gradient[j][k];
    record += dimension * n * n;

    for (int face = 0; face < bte_cell_shape(space->mesh, cell)->n_faces;
         face++, record += dimension * m * m) {
        bte_side_patch(space, bte_side(space->mesh, cell, face), &patch);
        for (const struct bte_sample *at = patch.samples; at < patch.samples + patch.n_samples; at++)
            for (int k = 0; k < dimension; k++)
                for (int i = 0; i < patch.n_dofs; i++)
                    for (int j = 0; j < patch.n_dofs; j++)
                        record[(k * m + i) * m + j] +=
                            at->normal[k] * at->value[patch.dofs[i]] * at->value[patch.dofs[j]];
    }
}

/* The slot beyond a wall has the cell's own layout. */
static uint32_t encode_across(const struct bte_space *space, int32_t side)
{
    int across[BTE_MAX_DOFS] = {0, 1, 2, 3, 4, 5, 6, 7};
    if (space->mesh->neighbour[side] != BTE_NO_CELL)
        bte_side_match_dofs(space, side, across);
    uint32_t code = 0;
    for (int i = 0; i < BTE_MAX_DOFS; i++)
        code |= (uint32_t)across[i] << 4 * i;
    return code;
}

static int write_cell(void *context, int cell, struct bte_error *err)
{
    (void)err;
    const struct writer *w = context;
    const struct bte_mesh *mesh = w->space->mesh;
    const struct bte_transport *t = &w->problem->transport;
    char *bytes = w->problem->pack.bytes;
    double *record = BTE_PACKED(double, bytes, t->records) +
                     (bte_is_general(t->scheme) ? BTE_PACKED(size_t, bytes, t->record_start)[cell]
                                                : (size_t)cell * bte_short_record_size(t->scheme));
    if (w->space->scheme.order == 1) {
        write_constant(mesh, cell, record);
        return BTE_OK;
    }

    if (bte_is_simplex(bte_cell_shape(mesh, cell)))
        write_simplex(mesh, cell, record);
    else if (mesh->is_brick[cell])
        write_brick(mesh, cell, record);
    else
        write_general(w->space, cell, record);
    for (int32_t side = bte_side(mesh, cell, 0); side < bte_side(mesh, cell + 1, 0); side++)
        BTE_PACKED(uint32_t, bytes, t->across)[side] = encode_across(w->space, side);
    return BTE_OK;
}

static struct bte_cell_block start_block(const struct bte_space *space, int32_t cell)
{
    const struct bte_mesh *mesh = space->mesh;
    const struct bte_shape *shape = bte_cell_shape(mesh, cell);
    struct bte_cell_block block = {.first_cell = cell,
                                   .end_cell = cell,
                                   .first_dof = space->first_dof[cell],
                                   .n_dofs = bte_cell_n_dofs(space, cell),
                                   .n_faces = shape->n_faces};
    /* A triangle names its first dof again, with no weight, so that the kernel knows one kind of face. */
    for (int face = 0; face < shape->n_faces; face++)
        for (int j = 0; j < BTE_MAX_FACE_DOFS; j++)
            block.face_dofs[face][j] = shape->faces[face].vertices[j % bte_face_size(&shape->faces[face])];
    while (block.end_cell < mesh->n_cells && bte_cell_n_dofs(space, block.end_cell) == block.n_dofs)
        block.end_cell++;
    return block;
}

static int record_size(const struct bte_space *space, int32_t cell)
{
    const struct bte_shape *shape = bte_cell_shape(space->mesh, cell);
    return bte_is_simplex(shape) || space->mesh->is_brick[cell]
               ? bte_short_record_size(space->scheme)
               : bte_long_record_size(space->scheme.dimension, shape->n_vertices, shape->n_faces);
}

/* *size is that of all records, in doubles. */
static int place_records(struct bte_problem *problem, const struct bte_space *space, size_t *size,
                         struct bte_error *err)
{
    struct bte_transport *t = &problem->transport;
    *size = (size_t)t->n_cells * bte_short_record_size(t->scheme);
    if (!bte_is_general(t->scheme))
        return BTE_OK;
    BTE_TRY(bte_pack_add(&problem->pack, NULL, (t->n_cells + 1) * sizeof(size_t), &t->record_start, err));
    size_t *start = BTE_PACKED(size_t, problem->pack.bytes, t->record_start);
    for (int32_t cell = 0; cell < t->n_cells; cell++)
        start[cell + 1] = start[cell] + record_size(space, cell);
    *size = start[t->n_cells];
    return BTE_OK;
}

int bte_add_geometry(struct bte_problem *problem, const struct bte_space *space, struct bte_error *err)
{
    struct bte_transport *t = &problem->transport;
    struct bte_cell_block *block = t->blocks;
    for (int32_t cell = 0; cell < t->n_cells; cell = block++->end_cell)
        *block = start_block(space, cell);
    if (space->scheme.order == 2)
        BTE_TRY(
            bte_pack_add(&problem->pack, NULL, bte_n_sides(space->mesh) * sizeof(uint32_t), &t->across, err));
    size_t size;
    BTE_TRY(place_records(problem, space, &size, err));
    BTE_TRY(bte_pack_add(&problem->pack, NULL, size * sizeof(double), &t->records, err));
    return bte_parallel_for(write_cell, &(struct writer){space, problem}, t->n_cells, bte_grain(0), err);
}
