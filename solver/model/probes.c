/* Turns each probe into weights on dofs. */
#include <float.h>

#include "base/memory.h"
#include "mesh/locate.h"
#include "solver/model/loads/loads.h"
#include "solver/model/loads/projection.h"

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
        for (int i = 0, n = bte_cell_n_dofs(&model->space, at->cell); i < n; i++) {
            const struct bte_probe_term term = {model->space.first_dof[at->cell] + i,
                                                (n == 1 ? 1 : at->value[i]) / n_cells};
            BTE_APPEND(model->probe_terms, model->n_probe_terms, term, err);
        }
    return BTE_OK;
}

/* `weights` are those of the projected formula, or NULL. */
static int weigh_faces(struct bte_model *model, const struct bte_domain *faces, const double *weights,
                       struct bte_error *err)
{
    for (int32_t f = 0; f < faces->count; f++) {
        struct bte_patch patch;
        double mass[BTE_MAX_FACE_DOFS * BTE_MAX_FACE_DOFS];
        bte_domain_patch(faces, f, &patch);
        bte_patch_mass(&patch, mass);
        for (int i = 0; i < patch.n_dofs; i++) {
            struct bte_probe_term term = {patch.first_dof + patch.dofs[i], 0};
            for (int j = 0; j < patch.n_dofs; j++)
                term.weight += mass[i * patch.n_dofs + j] * (weights ? weights[j] : 1);
            BTE_APPEND(model->probe_terms, model->n_probe_terms, term, err);
        }
        weights = weights ? weights + patch.n_dofs : NULL;
    }
    return BTE_OK;
}

static int place_mean(struct bte_model *model, int p, struct bte_error *err)
{
    const struct bte_probe *probe = &model->spec.probes[p];
    BTE_SCOPED_DOMAIN faces = {&model->space, .has_sides = true};
    BTE_SCOPED double *weights = NULL;
    BTE_TRY(bte_add_named_groups(&faces, probe->boundary, err));
    if (probe->weight) {
        BTE_ALLOCATE(weights, bte_domain_n_values(&faces), err);
        BTE_TRY(bte_project(probe->weight, &faces, (struct bte_span){0, 0}, BTE_MAGNITUDE, weights, err));
    }
    const int first_term = model->n_probe_terms;
    BTE_TRY(weigh_faces(model, &faces, weights, err));
    double total = 0;
    for (int term = first_term; term < model->n_probe_terms; term++)
        total += model->probe_terms[term].weight;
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
        rise += model->probe_terms[term].weight * field[model->probe_terms[term].dof];
    return model->reference_temperature + rise;
}
