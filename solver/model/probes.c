/* Turns each probe into weights on nodes. */
#include "base/memory.h"
#include "solver/case/yaml/values.h"
#include "solver/model/model.h"

/* Where cells meet, a probe takes their mean. */
static int place_point(struct bte_model *model, int p, struct bte_error *err)
{
    const struct bte_mesh *mesh = model->mesh;
    const struct bte_probe *probe = &model->spec.probes[p];
    if (probe->n_axes < mesh->dimension)
        return BTE_REJECT(err, probe->node->place, "probe '%s' needs %d coordinates", probe->node->key,
                          mesh->dimension);
    double position[3] = {0};
    for (int k = 0; k < mesh->dimension; k++)
        position[k] = probe->position[k];

    const int first_term = model->n_probe_terms;
    int n_cells = 0;
    struct bte_sample sample;
    for (int32_t cell = 0; (cell = bte_mesh_locate(mesh, cell, position, &sample)) != BTE_NO_CELL;
         cell++, n_cells++)
        for (int i = 0, n = bte_cell_n_nodes(&model->space, cell); i < n; i++) {
            const struct bte_probe_term term = {model->space.first_node[cell] + i,
                                                n == 1 ? 1 : sample.value[i]};
            BTE_APPEND(model->probe_terms, model->n_probe_terms, term, err);
        }
    if (n_cells == 0)
        return BTE_REJECT(err, probe->node->place,
                          "probe '%s' is outside the mesh, which spans (%g, %g, %g) to (%g, %g, %g) metres",
                          probe->node->key, mesh->lower[0], mesh->lower[1], mesh->lower[2], mesh->upper[0],
                          mesh->upper[1], mesh->upper[2]);
    for (int term = first_term; term < model->n_probe_terms; term++)
        model->probe_terms[term].weight /= n_cells;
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

static int place_mean(struct bte_model *model, int p, struct bte_error *err)
{
    const struct bte_probe *probe = &model->spec.probes[p];
    BTE_SCOPED bool *seen = NULL; /* boundaries may overlap */
    BTE_ALLOCATE(seen, bte_n_sides(model->mesh), err);
    for (int b = 0; b < bte_n_items(probe->boundary); b++) {
        const struct bte_group *boundary;
        const char *name;
        BTE_TRY(bte_read_text(bte_item(probe->boundary, b), &name, err));
        BTE_TRY(bte_find_group(&model->mesh->boundaries, "boundary", name, probe->boundary->place, &boundary,
                               err));
        for (int32_t m = 0; m < boundary->n_members; m++)
            seen[boundary->members[m]] = true;
    }
    const int first_term = model->n_probe_terms;
    double total = 0;
    for (int32_t side = 0; side < bte_n_sides(model->mesh); side++)
        if (seen[side])
            BTE_TRY(weigh_face(model, p, side, &total, err));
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
    for (int p = 0; p < model->spec.n_probes; p++) {
        BTE_TRY((model->spec.probes[p].boundary ? place_mean : place_point)(model, p, err));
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
