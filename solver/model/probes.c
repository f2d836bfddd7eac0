/* Turns each probe into weights on nodes. */
#include <float.h>

#include "base/memory.h"
#include "mesh/locate.h"
#include "solver/case/yaml/values.h"
#include "solver/model/model.h"

/* Probes over a boundary get a position that is in no cell. */
static int locate_probes(const struct bte_model *model, struct bte_location **locations, int32_t *n_locations,
                         struct bte_error *err)
{
    const struct bte_mesh *mesh = model->mesh;
    BTE_SCOPED double(*positions)[3] = NULL;
    BTE_ALLOCATE(positions, model->spec.n_probes, err);
    for (int p = 0; p < model->spec.n_probes; p++) {
        const struct bte_probe *probe = &model->spec.probes[p];
        if (!probe->boundary && probe->n_axes < mesh->dimension)
            return BTE_REJECT(err, probe->node->place, "probe '%s' needs %d coordinates", probe->node->key,
                              mesh->dimension);
        for (int k = 0; k < mesh->dimension; k++)
            positions[p][k] = probe->boundary ? DBL_MAX : probe->position[k];
    }
    return bte_mesh_locate(mesh, positions, model->spec.n_probes, locations, n_locations, err);
}

/* Where cells meet, a probe takes their mean. */
static int place_point(struct bte_model *model, int p, const struct bte_location *locations, int n_cells,
                       struct bte_error *err)
{
    const struct bte_mesh *mesh = model->mesh;
    const struct bte_probe *probe = &model->spec.probes[p];
    if (n_cells == 0)
        return BTE_REJECT(err, probe->node->place,
                          "probe '%s' is outside the mesh, which spans (%g, %g, %g) to (%g, %g, %g) metres",
                          probe->node->key, mesh->lower[0], mesh->lower[1], mesh->lower[2], mesh->upper[0],
                          mesh->upper[1], mesh->upper[2]);
    for (const struct bte_location *at = locations; at < locations + n_cells; at++)
        for (int i = 0, n = bte_cell_n_nodes(&model->space, at->cell); i < n; i++) {
            const struct bte_probe_term term = {model->space.first_node[at->cell] + i,
                                                (n == 1 ? 1 : at->value[i]) / n_cells};
            BTE_APPEND(model->probe_terms, model->n_probe_terms, term, err);
        }
    return BTE_OK;
}

static int weigh_face(struct bte_model *model, int p, int32_t side, double *total, struct bte_error *err)
{
    struct bte_formula *formula = model->spec.probes[p].weight;
    struct bte_patch patch;
    double weights[BTE_MAX_NODES] = {0};
    bte_side_patch(&model->space, side, &patch);
    for (const struct bte_sample *at = patch.samples; at < patch.samples + patch.n_samples; at++) {
        double weight = 1;
        if (formula)
            BTE_TRY(bte_formula_evaluate(formula, at->position, &weight, err));
        for (int j = 0; j < patch.n_nodes; j++)
            weights[j] += weight * at->measure * at->value[patch.nodes[j]];
    }
    for (int j = 0; j < patch.n_nodes; j++) {
        const struct bte_probe_term term = {patch.first_node + patch.nodes[j], weights[j]};
        BTE_APPEND(model->probe_terms, model->n_probe_terms, term, err);
        *total += weights[j];
    }
    return BTE_OK;
}

static int compare_sides(const void *left, const void *right)
{
    return *(const int32_t *)left - *(const int32_t *)right;
}

static int place_mean(struct bte_model *model, int p, struct bte_error *err)
{
    const struct bte_probe *probe = &model->spec.probes[p];
    BTE_SCOPED int32_t *sides = NULL;
    size_t n_sides = 0;
    for (int b = 0; b < bte_n_items(probe->boundary); b++) {
        const struct bte_group *boundary;
        const char *name;
        BTE_TRY(bte_read_text(bte_item(probe->boundary, b), &name, err));
        BTE_TRY(bte_find_group(&model->mesh->boundaries, "boundary", name, probe->boundary->place, &boundary,
                               err));
        for (int32_t m = 0; m < boundary->n_members; m++)
            BTE_APPEND(sides, n_sides, boundary->members[m], err);
    }
    if (sides)
        qsort(sides, n_sides, sizeof *sides, compare_sides);
    const int first_term = model->n_probe_terms;
    double total = 0;
    for (size_t s = 0; s < n_sides; s++)
        if (s == 0 || sides[s] != sides[s - 1]) /* boundaries may overlap */
            BTE_TRY(weigh_face(model, p, sides[s], &total, err));
    if (!(total > 0))
        return BTE_REJECT(err, probe->node->place,
                          "probe '%s' has no positive weight on its boundary; x, y and z are in metres",
                          probe->node->key);
    for (int term = first_term; term < model->n_probe_terms; term++)
        model->probe_terms[term].weight /= total;
    return BTE_OK;
}

int bte_place_probes(struct bte_model *model, struct bte_error *err)
{
    BTE_ALLOCATE(model->probe_start, model->spec.n_probes + 1, err);
    BTE_SCOPED struct bte_location *locations = NULL;
    int32_t n_locations = 0;
    BTE_TRY(locate_probes(model, &locations, &n_locations, err));
    for (int p = 0, end = 0; p < model->spec.n_probes; p++) {
        const int first = end;
        while (end < n_locations && locations[end].point == p)
            end++;
        BTE_TRY(model->spec.probes[p].boundary
                    ? place_mean(model, p, err)
                    : place_point(model, p, first < end ? &locations[first] : NULL, end - first, err));
        model->probe_start[p + 1] = model->n_probe_terms;
    }
    return BTE_OK;
}

double bte_read_probe(const struct bte_model *model, int p, const double *field)
{
    double rise = 0;
    for (int term = model->probe_start[p]; term < model->probe_start[p + 1]; term++)
        rise += model->probe_terms[term].weight * field[model->probe_terms[term].node];
    return model->reference_temperature + rise;
}
