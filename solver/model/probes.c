#include "solver/model/probes.h"

#include <float.h>

#include "base/memory.h"
#include "mesh/locate.h"
#include "solver/model/loads/projection.h"

/* Probes over a boundary get a position that is in no cell. */
static int locate_probes(const struct bte_case *spec, const struct bte_mesh *mesh,
                         struct bte_location **locations, int32_t *n_locations, struct bte_error *err)
{
    BTE_SCOPED double(*positions)[3] = NULL;
    BTE_ALLOCATE(positions, spec->n_probes, err);
    for (int p = 0; p < spec->n_probes; p++) {
        const struct bte_probe *probe = &spec->probes[p];
        if (probe->n_axes > 0 && probe->n_axes < mesh->dimension)
            return BTE_REJECT(err, probe->name.place, "probe '%s' needs %d coordinates", probe->name.text,
                              mesh->dimension);
        for (int k = 0; k < mesh->dimension; k++)
            positions[p][k] = probe->n_axes > 0 ? probe->position[k] : DBL_MAX;
    }
    return bte_mesh_locate(mesh, positions, spec->n_probes, locations, n_locations, err);
}

/* Where cells meet, a probe takes their mean. */
static int place_point(struct bte_probes *probes, const struct bte_probe *probe,
                       const struct bte_space *space, const struct bte_location *locations, int n_cells,
                       struct bte_error *err)
{
    const struct bte_mesh *mesh = space->mesh;
    if (n_cells == 0)
        return BTE_REJECT(err, probe->name.place,
                          "probe '%s' is outside the mesh, which spans (%g, %g, %g) to (%g, %g, %g) metres",
                          probe->name.text, mesh->lower[0], mesh->lower[1], mesh->lower[2], mesh->upper[0],
                          mesh->upper[1], mesh->upper[2]);
    for (const struct bte_location *at = locations; at < locations + n_cells; at++)
        for (int i = 0, n = bte_cell_n_dofs(space, at->cell); i < n; i++) {
            const struct bte_probe_term term = {space->first_dof[at->cell] + i,
                                                (n == 1 ? 1 : at->value[i]) / n_cells};
            BTE_APPEND(probes->terms, probes->n_terms, term, err);
        }
    return BTE_OK;
}

/* `weights` are those of the projected formula, or NULL. */
static int weigh_faces(struct bte_probes *probes, const struct bte_domain *faces, const double *weights,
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
            BTE_APPEND(probes->terms, probes->n_terms, term, err);
        }
        weights = weights ? weights + patch.n_dofs : NULL;
    }
    return BTE_OK;
}

static int place_mean(struct bte_probes *probes, const struct bte_probe *probe, const struct bte_space *space,
                      struct bte_error *err)
{
    BTE_SCOPED_DOMAIN faces = {space, .has_sides = true};
    BTE_SCOPED double *weights = NULL;
    BTE_TRY(bte_domain_add_groups(&faces, probe->boundaries, err));
    if (probe->weight) {
        BTE_ALLOCATE(weights, bte_domain_n_values(&faces), err);
        BTE_TRY(bte_project(probe->weight, &faces, (struct bte_span){0, 0}, BTE_MAGNITUDE, weights, err));
    }
    const int first_term = probes->n_terms;
    BTE_TRY(weigh_faces(probes, &faces, weights, err));
    double total = 0;
    for (int term = first_term; term < probes->n_terms; term++)
        total += probes->terms[term].weight;
    if (!(total > 0))
        return BTE_REJECT(err, probe->name.place,
                          "probe '%s' has no positive weight on its boundary; x, y and z are in metres",
                          probe->name.text);
    for (int term = first_term; term < probes->n_terms; term++)
        probes->terms[term].weight /= total;
    return BTE_OK;
}

int bte_probes_init(struct bte_probes *probes, const struct bte_case *spec, const struct bte_space *space,
                    struct bte_error *err)
{
    BTE_SCOPED struct bte_location *locations = NULL;
    int32_t n_locations = 0;
    *probes = (struct bte_probes){0};
    BTE_ALLOCATE(probes->first_term, spec->n_probes + 1, err);
    BTE_TRY(locate_probes(spec, space->mesh, &locations, &n_locations, err));
    for (int p = 0, end = 0; p < spec->n_probes; p++) {
        const struct bte_probe *probe = &spec->probes[p];
        const int first = end;
        while (end < n_locations && locations[end].point == p)
            end++;
        BTE_TRY(probe->n_axes > 0 ? place_point(probes, probe, space, first < end ? &locations[first] : NULL,
                                                end - first, err)
                                  : place_mean(probes, probe, space, err));
        probes->first_term[p + 1] = probes->n_terms;
    }
    return BTE_OK;
}

void bte_probes_free(struct bte_probes *probes)
{
    free(probes->terms);
    free(probes->first_term);
}

double bte_probe_value(const struct bte_probes *probes, int probe, const double *field)
{
    double sum = 0;
    for (int term = probes->first_term[probe]; term < probes->first_term[probe + 1]; term++)
        sum += probes->terms[term].weight * field[probes->terms[term].dof];
    return sum;
}
