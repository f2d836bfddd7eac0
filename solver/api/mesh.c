#include "solver/api/mesh.h"

#include <math.h>
#include <string.h>

#include "base/buckets.h"
#include "base/memory.h"

_Static_assert((int)STARBTE_POINT == BTE_POINT && (int)STARBTE_PYRAMID == BTE_PYRAMID, "shapes pass through");

static const struct bte_place place = {"<mesh>", 0};

static const char *name_of(const struct starbte_group *group)
{
    return group->name ? group->name : "unnamed";
}

static int check_group(const struct starbte_group *group, int index, struct bte_error *err)
{
    if ((unsigned)group->shape >= BTE_N_SHAPES)
        return BTE_REJECT(err, place, "group %d needs a shape", index);
    if (group->n_elements < 0 || (group->n_elements > 0 && !group->vertices))
        return BTE_REJECT(err, place, "'%.100s' needs a count of elements, and their vertices",
                          name_of(group));
    return BTE_OK;
}

static int read_element(const struct starbte_group *group, int e, const struct bte_raw_mesh *raw,
                        struct bte_raw_element *element, struct bte_error *err)
{
    const struct bte_shape *shape = &bte_shapes[group->shape];
    *element = (struct bte_raw_element){.kind = (enum bte_shape_kind)group->shape,
                                        .number = group->name ? e : raw->n_elements};
    for (int i = 0; i < shape->n_vertices; i++) {
        element->vertices[i] = group->vertices[(size_t)e * shape->n_vertices + i];
        if (element->vertices[i] < 0 || element->vertices[i] >= raw->n_vertices)
            return BTE_REJECT(err, place, "%s %d of '%.100s' names vertex %d, but there are %d, from 0",
                              shape->name, e, name_of(group), element->vertices[i], raw->n_vertices);
    }
    return BTE_OK;
}

static int add_nameless_group(const struct starbte_group *group, struct bte_raw_mesh *raw,
                              struct bte_error *err)
{
    for (int e = 0; e < group->n_elements; e++) {
        struct bte_raw_element element;
        BTE_TRY(read_element(group, e, raw, &element, err));
        BTE_TRY(bte_raw_add_element(raw, &element, err));
    }
    return BTE_OK;
}

/* There are as many buckets as vertices. */
static int32_t bucket_of(const struct bte_raw_mesh *raw, const struct bte_raw_element *element)
{
    uint64_t hash = 0;
    for (int i = 0; i < BTE_MAX_VERTICES; i++)
        hash = (hash + (uint32_t)element->vertices[i]) * 0x9E3779B97F4A7C15u;
    return (int32_t)((hash >> 32) % (uint32_t)raw->n_vertices);
}

static int index_elements(const struct bte_raw_mesh *raw, struct bte_buckets *index, struct bte_error *err)
{
    BTE_SCOPED int32_t *buckets = NULL;
    BTE_ALLOCATE(buckets, raw->n_elements, err);
    for (int32_t e = 0; e < raw->n_elements; e++)
        buckets[e] = bucket_of(raw, &raw->elements[e]);
    return bte_buckets_init(index, buckets, raw->n_elements, raw->n_vertices, err);
}

/* The indexed element that is like this one, or else the number that a new one would get. */
static int32_t find_element(const struct bte_raw_mesh *raw, const struct bte_buckets *index,
                            const struct bte_raw_element *wanted)
{
    const int32_t bucket = bucket_of(raw, wanted);
    for (int32_t m = index->first[bucket]; m < index->first[bucket + 1]; m++) {
        const struct bte_raw_element *known = &raw->elements[index->members[m]];
        if (known->kind == wanted->kind && !memcmp(known->vertices, wanted->vertices, sizeof known->vertices))
            return index->members[m];
    }
    return raw->n_elements;
}

/* Groups with one name become one when the mesh is built. */
static int add_named_group(const struct starbte_group *group, int number, const struct bte_buckets *nameless,
                           struct bte_raw_mesh *raw, struct bte_error *err)
{
    BTE_TRY(bte_raw_name_group(raw, bte_shapes[group->shape].dimension, number, group->name, err));
    for (int e = 0; e < group->n_elements; e++) {
        struct bte_raw_element element;
        BTE_TRY(read_element(group, e, raw, &element, err));
        const int32_t member = find_element(raw, nameless, &element);
        if (member == raw->n_elements)
            BTE_TRY(bte_raw_add_element(raw, &element, err));
        BTE_TRY(bte_raw_put(raw, member, false, number, err));
    }
    return BTE_OK;
}

static int add_groups(const struct starbte_mesh *mesh, struct bte_raw_mesh *raw, struct bte_error *err)
{
    for (int g = 0; g < mesh->n_groups; g++) {
        BTE_TRY(check_group(&mesh->groups[g], g, err));
        if (!mesh->groups[g].name)
            BTE_TRY(add_nameless_group(&mesh->groups[g], raw, err));
    }
    struct bte_buckets nameless = {0};
    int status = index_elements(raw, &nameless, err);
    for (int g = 0, number = 0; status == BTE_OK && g < mesh->n_groups; g++)
        if (mesh->groups[g].name)
            status = add_named_group(&mesh->groups[g], mesh->numbers ? mesh->numbers[g] : ++number, &nameless,
                                     raw, err);
    bte_buckets_free(&nameless);
    return status;
}

int bte_raw_from_arrays(const struct starbte_mesh *mesh, struct bte_raw_mesh *raw, struct bte_error *err)
{
    raw->file = place.file;
    if (!mesh->coordinates || !mesh->groups)
        return BTE_REJECT(err, place, "the mesh needs coordinates and groups");
    for (int v = 0; v < mesh->n_vertices; v++) {
        const double *position = mesh->coordinates + 3 * (size_t)v;
        if (!isfinite(position[0] + position[1] + position[2]))
            return BTE_REJECT(err, place, "vertex %d is not finite", v);
        BTE_TRY(bte_raw_add_vertex(raw, position, err));
    }
    return add_groups(mesh, raw, err);
}
