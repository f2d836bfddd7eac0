#include "mesh/faces.h"

#include <string.h>

#include "base/memory.h"

/* Vertices in falling order, padded with -1. */
struct key {
    int32_t vertices[BTE_MAX_FACE_VERTICES];
};

static struct key make_key(const int32_t *vertices, int n_vertices)
{
    struct key key = {{-1, -1, -1, -1}};
    for (int n = 0; n < n_vertices; n++) {
        int j = n;
        for (; j > 0 && key.vertices[j - 1] < vertices[n]; j--)
            key.vertices[j] = key.vertices[j - 1];
        key.vertices[j] = vertices[n];
    }
    return key;
}

static struct key side_key(const struct bte_mesh *mesh, int32_t side)
{
    const struct bte_shape_face *outline = bte_side_outline(mesh, side);
    int32_t vertices[BTE_MAX_FACE_VERTICES];
    for (int j = 0; j < bte_face_size(outline); j++)
        vertices[j] = bte_side_vertex(mesh, side, j);
    return make_key(vertices, bte_face_size(outline));
}

/* The entry that holds `key`, or the empty one where it belongs. */
static int32_t *probe(const struct bte_face_index *index, struct key key)
{
    uint64_t hash = 0;
    for (int j = 0; j < BTE_MAX_FACE_VERTICES; j++)
        hash = (hash + (uint32_t)key.vertices[j]) * 0x9E3779B97F4A7C15U;
    for (size_t at = (hash >> 24) % index->capacity;; at = (at + 1) % index->capacity) {
        if (index->sides[at] == BTE_NO_SIDE)
            return &index->sides[at];
        const struct key known = side_key(index->mesh, index->sides[at]);
        if (memcmp(&known, &key, sizeof key) == 0)
            return &index->sides[at];
    }
}

int bte_face_index_create(struct bte_face_index *index, const struct bte_mesh *mesh, struct bte_error *err)
{
    *index = (struct bte_face_index){.mesh = mesh, .capacity = 2 * (size_t)bte_n_sides(mesh)};
    BTE_ALLOCATE(index->sides, index->capacity, err);
    for (size_t at = 0; at < index->capacity; at++)
        index->sides[at] = BTE_NO_SIDE;
    return BTE_OK;
}

int32_t bte_face_index_add(struct bte_face_index *index, int32_t side)
{
    int32_t *entry = probe(index, side_key(index->mesh, side));
    if (*entry == BTE_NO_SIDE)
        *entry = side;
    return *entry;
}

int32_t bte_face_index_find(const struct bte_face_index *index, const int32_t *vertices, int n_vertices)
{
    return *probe(index, make_key(vertices, n_vertices));
}
