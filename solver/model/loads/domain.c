#include "solver/model/loads/domain.h"

#include <string.h>

#include "base/memory.h"
#include "mesh/vector3.h"

void bte_domain_free(struct bte_domain *domain)
{
    free(domain->members);
    domain->members = NULL;
    domain->count = 0;
}

int bte_domain_add(struct bte_domain *domain, const int32_t *members, int32_t count, struct bte_error *err)
{
    for (int32_t m = 0; m < count; m++)
        BTE_APPEND(domain->members, domain->count, members[m], err);
    return BTE_OK;
}

int bte_domain_add_all_cells(struct bte_domain *domain, struct bte_error *err)
{
    for (int32_t cell = 0; cell < domain->space->mesh->n_cells; cell++)
        BTE_APPEND(domain->members, domain->count, cell, err);
    return BTE_OK;
}

static int compare_members(const void *left, const void *right)
{
    return *(const int32_t *)left - *(const int32_t *)right;
}

static void drop_repeats(struct bte_domain *domain)
{
    if (domain->count == 0)
        return;
    qsort(domain->members, domain->count, sizeof *domain->members, compare_members);
    int32_t n_kept = 1;
    for (int32_t m = 1; m < domain->count; m++)
        if (domain->members[m] != domain->members[n_kept - 1])
            domain->members[n_kept++] = domain->members[m];
    domain->count = n_kept;
}

int bte_domain_add_groups(struct bte_domain *domain, struct bte_words names, struct bte_error *err)
{
    const struct bte_mesh *mesh = domain->space->mesh;
    for (int n = 0; n < names.count; n++) {
        const struct bte_group *group;
        BTE_TRY(bte_find_group(domain->has_sides ? &mesh->boundaries : &mesh->regions,
                               domain->has_sides ? "boundary" : "region", names.items[n], &group, err));
        BTE_TRY(bte_domain_add(domain, group->members, group->n_members, err));
    }
    drop_repeats(domain);
    return BTE_OK;
}

int bte_domain_n_dofs(const struct bte_domain *domain, int32_t patch)
{
    int dofs[BTE_MAX_FACE_DOFS];
    if (!domain->space)
        return 1;
    return domain->has_sides ? bte_side_dofs(domain->space, domain->members[patch], dofs)
                             : bte_cell_n_dofs(domain->space, domain->members[patch]);
}

size_t bte_domain_n_values(const struct bte_domain *domain)
{
    size_t count = 0;
    for (int32_t patch = 0; patch < domain->count; patch++)
        count += bte_domain_n_dofs(domain, patch);
    return count;
}

double bte_domain_measure(const struct bte_domain *domain, int32_t patch)
{
    if (!domain->space)
        return 1;
    const struct bte_mesh *mesh = domain->space->mesh;
    return domain->has_sides ? bte_length(mesh->normal[domain->members[patch]])
                             : mesh->volume[domain->members[patch]];
}

void bte_domain_element(const struct bte_domain *domain, int32_t patch, struct bte_element *element)
{
    if (!domain->space) {
        *element = (struct bte_element){.kind = BTE_POINT};
        return;
    }
    const struct bte_mesh *mesh = domain->space->mesh;
    const int32_t member = domain->members[patch];
    if (!domain->has_sides) {
        bte_mesh_element(mesh, member, element);
        return;
    }
    element->kind = bte_side_outline(mesh, member)->kind;
    for (int j = 0; j < bte_shapes[element->kind].n_vertices; j++)
        memcpy(element->vertices[j], mesh->vertices[bte_side_vertex(mesh, member, j)],
               sizeof *mesh->vertices);
}

void bte_domain_patch(const struct bte_domain *domain, int32_t patch, struct bte_patch *samples)
{
    if (!domain->space)
        *samples = (struct bte_patch){.n_dofs = 1, .n_samples = 1, .samples = {{.value = {1}, .measure = 1}}};
    else
        (domain->has_sides ? bte_side_patch : bte_cell_patch)(domain->space, domain->members[patch], samples);
}
