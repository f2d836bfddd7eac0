#include "mesh/draft.h"

#include <search.h>
#include <string.h>

#include "base/memory.h"

enum { MAX_GROUPS_OF_ELEMENT = 100, SPARE_MEMBERSHIPS = 1000000 };

void bte_draft_free(struct bte_draft *draft)
{
    for (int g = 0; g < draft->n_groups; g++) {
        free(draft->groups[g].group.name);
        free(draft->groups[g].group.members);
    }
    free(draft->groups);
    tdestroy(draft->group_tree, free);
    free(draft->elements);
    free(draft->vertices);
}

static int check_room(const struct bte_draft *draft, int32_t count, const char *what, struct bte_error *err)
{
    if (count == BTE_MAX_CELLS)
        return BTE_REJECT(err, ((struct bte_place){draft->file, 0}), "more than %d %s", BTE_MAX_CELLS, what);
    return BTE_OK;
}

int bte_draft_add_vertex(struct bte_draft *draft, const double position[3], struct bte_error *err)
{
    BTE_TRY(check_room(draft, draft->n_vertices, "vertices", err));
    void *grown = bte_grow(draft->vertices, draft->n_vertices, sizeof *draft->vertices, err);
    if (!grown)
        return BTE_FAILED;
    draft->vertices = grown;
    memcpy(draft->vertices[draft->n_vertices++], position, sizeof *draft->vertices);
    return BTE_OK;
}

int bte_draft_add_element(struct bte_draft *draft, const struct bte_draft_element *element,
                          struct bte_error *err)
{
    BTE_TRY(check_room(draft, draft->n_elements, "elements", err));
    BTE_APPEND(draft->elements, draft->n_elements, *element, err);
    return BTE_OK;
}

struct group_entry {
    int key[3], index;
};

static struct group_entry entry_of(const struct bte_draft_group *group, int index)
{
    return (struct group_entry){{group->dimension, group->is_entity, group->group.number}, index};
}

static int compare_entries(const void *left, const void *right)
{
    const struct group_entry *a = left, *b = right;
    return memcmp(a->key, b->key, sizeof a->key);
}

static int add_group(struct bte_draft *draft, struct bte_draft_group group, struct bte_error *err)
{
    BTE_APPEND(draft->groups, draft->n_groups, group, err);
    struct group_entry *entry;
    BTE_ALLOCATE(entry, 1, err);
    *entry = entry_of(&group, draft->n_groups - 1);
    if (tsearch(entry, &draft->group_tree, compare_entries))
        return BTE_OK;
    free(entry);
    return BTE_FAIL(err, "out of memory");
}

/* Finds or adds a group. */
static int find_group(struct bte_draft *draft, struct bte_draft_group wanted, struct bte_group **group,
                      struct bte_error *err)
{
    const struct group_entry entry = entry_of(&wanted, draft->n_groups);
    const struct group_entry *const *found = tfind(&entry, &draft->group_tree, compare_entries);
    if (!found)
        BTE_TRY(add_group(draft, wanted, err));
    *group = &draft->groups[found ? (*found)->index : entry.index].group;
    return BTE_OK;
}

int bte_draft_name_group(struct bte_draft *draft, int dimension, int number, const char *name,
                         struct bte_error *err)
{
    struct bte_group *group;
    BTE_TRY(find_group(draft, (struct bte_draft_group){dimension, false, {.number = number}}, &group, err));
    free(group->name);
    return bte_format(&group->name, err, "%s", name);
}

int bte_draft_put(struct bte_draft *draft, int32_t element, bool is_entity, int number, struct bte_error *err)
{
    const int dimension = bte_shapes[draft->elements[element].kind].dimension;
    struct bte_group *group;
    BTE_TRY(
        find_group(draft, (struct bte_draft_group){dimension, is_entity, {.number = number}}, &group, err));
    BTE_TRY(check_room(draft, group->n_members, "elements in a group", err));
    /* A few lines can put all elements into a group, so a small file could fill any memory. */
    if (++draft->n_memberships > SPARE_MEMBERSHIPS + (int64_t)MAX_GROUPS_OF_ELEMENT * draft->n_elements)
        return BTE_REJECT(err, ((struct bte_place){draft->file, 0}),
                          "the elements are in more than %d groups each", MAX_GROUPS_OF_ELEMENT);
    BTE_APPEND(group->members, group->n_members, element, err);
    return BTE_OK;
}

int bte_draft_join(struct bte_draft *draft, bool is_entity, int number, struct bte_error *err)
{
    return bte_draft_put(draft, draft->n_elements - 1, is_entity, number, err);
}

int bte_draft_include(struct bte_draft *draft, int dimension, int whole, int part, struct bte_error *err)
{
    struct bte_group *group;
    BTE_TRY(find_group(draft, (struct bte_draft_group){dimension, false, {.number = part}}, &group, err));
    const struct bte_group included = *group; /* adding a group may move the others */
    for (int32_t m = 0; m < included.n_members; m++)
        BTE_TRY(bte_draft_put(draft, included.members[m], false, whole, err));
    return BTE_OK;
}

int bte_draft_dimension(const struct bte_draft *draft)
{
    int dimension = 0;
    for (int32_t e = 0; e < draft->n_elements; e++)
        dimension = BTE_MAX(dimension, bte_shapes[draft->elements[e].kind].dimension);
    return dimension;
}
