/* A checked mesh: cells of positive volume, joined across their faces. Lengths are in metres.
 *
 * Cells are sorted by shape, and within a shape so that neighbours lie close in memory.
 * A "side" is one cell's view of one of its faces: side = cell * max_faces + face. */
#ifndef BTE_MESH_MESH_H
#define BTE_MESH_MESH_H

#include <stddef.h>

#include "base/error.h"
#include "mesh/bvh.h"
#include "mesh/element.h"
#include "mesh/groups.h"

enum { BTE_NO_CELL = -1, BTE_MAX_CELLS = INT32_MAX / BTE_MAX_VERTICES };

struct bte_mesh {
    int dimension;
    bool all_simplices, all_bricks; /* a brick is a parallelogram or a parallelepiped */
    int max_vertices, max_faces;    /* of a simplex if all_simplices, or else of a box */
    int32_t n_vertices, n_cells;
    int32_t n_high_order;      /* cells of which the file gave more than the corners */
    double lower[3], upper[3]; /* the bounding box */
    double total_volume;

    double (*vertices)[3];  /* the cells' corners, in the file's order */
    uint8_t *kind;          /* [cell] an enum bte_shape_kind */
    bool *is_brick;         /* [cell] */
    int32_t *cell_vertices; /* [cell][max_vertices] */
    int32_t *input_order;   /* [cell] its place among the cells of the file */
    double *volume;         /* [cell] m^dimension */
    int32_t *neighbour;     /* [side] the cell across, or BTE_NO_CELL */
    double (*normal)[3];    /* [side] outward, as long as the face is large; exactly opposite across a face */

    /* Every cell is in a region and every exterior side in a boundary. What the file leaves out of its
     * groups is in one named "unnamed", with number 0. */
    struct bte_groups regions, boundaries;
};

void bte_mesh_destroy(struct bte_mesh *mesh);

/* Roughly, with its vertices and groups. */
static inline double bte_mesh_bytes(double n_cells, int max_faces)
{
    return n_cells * (50 + 40.0 * max_faces);
}

static inline const struct bte_shape *bte_cell_shape(const struct bte_mesh *mesh, int32_t cell)
{
    return &bte_shapes[mesh->kind[cell]];
}

static inline const int32_t *bte_cell_vertices(const struct bte_mesh *mesh, int32_t cell)
{
    return &mesh->cell_vertices[(size_t)cell * mesh->max_vertices];
}

static inline int32_t bte_side(const struct bte_mesh *mesh, int32_t cell, int face)
{
    return cell * mesh->max_faces + face;
}

static inline int32_t bte_side_cell(const struct bte_mesh *mesh, int32_t side)
{
    return side / mesh->max_faces;
}

static inline int bte_side_face(const struct bte_mesh *mesh, int32_t side)
{
    return side % mesh->max_faces;
}

static inline const struct bte_shape_face *bte_side_outline(const struct bte_mesh *mesh, int32_t side)
{
    return &bte_cell_shape(mesh, bte_side_cell(mesh, side))->faces[bte_side_face(mesh, side)];
}

/* The mesh's number for a face's vertex j. */
static inline int32_t bte_side_vertex(const struct bte_mesh *mesh, int32_t side, int j)
{
    return bte_cell_vertices(mesh, bte_side_cell(mesh, side))[bte_side_outline(mesh, side)->vertices[j]];
}

static inline int32_t bte_n_sides(const struct bte_mesh *mesh)
{
    return mesh->n_cells * mesh->max_faces;
}

/* True for a face with no cell across it; false for the unused sides of a cell with few faces. */
static inline bool bte_side_is_exterior(const struct bte_mesh *mesh, int32_t side)
{
    return mesh->neighbour[side] == BTE_NO_CELL &&
           bte_side_face(mesh, side) < bte_cell_shape(mesh, bte_side_cell(mesh, side))->n_faces;
}

void bte_mesh_element(const struct bte_mesh *mesh, int32_t cell, struct bte_element *element);
struct bte_bounds bte_cell_bounds(const struct bte_mesh *mesh, int32_t cell);
void bte_cell_centre(const struct bte_mesh *mesh, int32_t cell, double centre[3]);
void bte_side_centre(const struct bte_mesh *mesh, int32_t side, double centre[3]);

/* From the cell's centre to the plane of the face. */
double bte_side_distance(const struct bte_mesh *mesh, int32_t side);

/* For an inner side: the neighbour's view of the same face. */
int32_t bte_side_across(const struct bte_mesh *mesh, int32_t side);

/* For an inner side: across[i] is the neighbour's number for this cell's vertex i, for those on the face. */
void bte_side_match_vertices(const struct bte_mesh *mesh, int32_t side, int across[BTE_MAX_VERTICES]);

#endif
