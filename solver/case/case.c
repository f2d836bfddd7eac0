#include "solver/case/case.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "solver/case/readers.h"

const char *const bte_array_names[BTE_N_ARRAY_KINDS] = {"power_density", "start"};

static int read_document(struct bte_case *spec, const char *const settings[], int n_settings,
                         struct bte_error *err)
{
    static bte_section_reader *const readers[] = {
        bte_read_mesh_source, bte_read_materials, bte_read_walls,    bte_read_interfaces, bte_read_sources,
        bte_read_probes,      bte_read_settings,  bte_read_timeline, bte_read_gradient,   bte_read_equation};
    for (int s = 0; s < n_settings; s++)
        BTE_TRY(bte_document_set(spec->document, settings[s], err));
    const struct bte_yaml_node *root = &spec->document->root;
    spec->file = spec->document->origins[0];
    BTE_TRY(bte_expect_map(root,
                           BTE_NAMES("mesh", "materials", "boundaries", "default_boundary", "interfaces",
                                     "mean_temperature", "sources", "gradient", "angles", "probes", "solver",
                                     "time", "output"),
                           err));
    for (int r = 0; r < BTE_COUNT(readers); r++)
        BTE_TRY(readers[r](spec, root, err));
    return BTE_OK;
}

static int create(bool has_mesh_in_memory, struct bte_case **spec, struct bte_error *err)
{
    BTE_ALLOCATE(*spec, 1, err);
    BTE_ALLOCATE((*spec)->document, 1, err);
    if (has_mesh_in_memory)
        (*spec)->mesh.kind = BTE_MESH_IN_MEMORY;
    return BTE_OK;
}

int bte_case_load(const struct bte_case_source *source, struct bte_case **spec, struct bte_error *err)
{
    BTE_TRY(create(source->has_mesh_in_memory, spec, err));
    struct bte_document *document = (*spec)->document;
    BTE_TRY(source->text ? bte_document_parse(document, source->path, source->text, strlen(source->text), err)
                         : bte_document_load(document, source->path, err));
    const struct bte_yaml_node *mesh = bte_yaml_get(&document->root, "mesh");
    if (source->has_mesh_in_memory && bte_yaml_get(mesh, "file"))
        BTE_TRY(bte_document_set(document, "mesh.file=", err));
    if (source->has_mesh_in_memory && bte_yaml_get(mesh, "box"))
        BTE_TRY(bte_document_set(document, "mesh.box=", err));
    return read_document(*spec, source->settings, source->n_settings, err);
}

/* It copies the values of the arrays. */
static int derive(const struct bte_case *original, const char *const settings[], int n_settings,
                  const struct bte_cell_array arrays[], struct bte_case **spec, struct bte_error *err)
{
    BTE_TRY(create(original->mesh.kind == BTE_MESH_IN_MEMORY, spec, err));
    for (int a = 0; a < BTE_N_ARRAY_KINDS; a++)
        if (arrays[a].values) {
            (*spec)->arrays[a].count = arrays[a].count;
            BTE_DUPLICATE((*spec)->arrays[a].values, arrays[a].values, arrays[a].count, err);
        }
    BTE_TRY(bte_document_copy((*spec)->document, original->document, err));
    BTE_TRY(read_document(*spec, settings, n_settings, err));
    for (int a = 0; a < BTE_N_ARRAY_KINDS; a++)
        if (arrays[a].values && !bte_have_same_mesh(original, *spec))
            return BTE_REJECT(
                err, BTE_NOWHERE,
                "the array of the %s belongs to this mesh; remove it before the mesh or its file "
                "is changed",
                bte_array_names[a]);
    return BTE_OK;
}

int bte_case_amend(const struct bte_case *original, const char *const settings[], int n_settings,
                   struct bte_case **spec, struct bte_error *err)
{
    return derive(original, settings, n_settings, original->arrays, spec, err);
}

int bte_case_with_array(const struct bte_case *original, enum bte_array_kind kind, const double *values,
                        size_t count, struct bte_case **spec, struct bte_error *err)
{
    *spec = NULL;
    for (size_t cell = 0; values && cell < count; cell++)
        if (!isfinite(values[cell]))
            return BTE_REJECT(err, BTE_NOWHERE, "the array of the %s has %g for cell %zu",
                              bte_array_names[kind], values[cell], cell);
    struct bte_cell_array arrays[BTE_N_ARRAY_KINDS];
    memcpy(arrays, original->arrays, sizeof arrays);
    arrays[kind] = (struct bte_cell_array){count, (double *)values};
    return derive(original, NULL, 0, arrays, spec, err);
}

void bte_case_destroy(struct bte_case *spec)
{
    if (!spec)
        return;
    for (int m = 0; m < spec->n_materials; m++) {
        bte_substance_free(&spec->materials[m]);
        free(spec->material_regions[m].items);
    }
    for (int w = 0; w < spec->n_walls; w++) {
        bte_formula_destroy(spec->walls[w].value);
        bte_formula_destroy(spec->walls[w].power);
    }
    for (int s = 0; s < spec->n_sources; s++) {
        free(spec->sources[s].regions.items);
        bte_formula_destroy(spec->sources[s].power_density);
        bte_formula_destroy(spec->sources[s].modulation);
        bte_formula_destroy(spec->sources[s].power);
    }
    for (int p = 0; p < spec->n_probes; p++) {
        free(spec->probes[p].boundaries.items);
        bte_formula_destroy(spec->probes[p].weight);
    }
    for (int i = 0; i < spec->n_interfaces; i++)
        free(spec->interfaces[i].table);
    for (int n = 0; n < spec->n_notices; n++)
        free(spec->notices[n]);
    for (int a = 0; a < BTE_N_ARRAY_KINDS; a++)
        free(spec->arrays[a].values);
    free(spec->notices);
    bte_formula_destroy(spec->time.initial_temperature);
    free(spec->start.folder);
    free(spec->interfaces);
    free(spec->materials);
    free(spec->material_regions);
    free(spec->walls);
    free(spec->sources);
    free(spec->probes);
    free(spec->mesh.path);
    if (spec->document)
        bte_document_free(spec->document);
    free(spec->document);
    free(spec);
}

int bte_least_n_bands(const struct bte_case *spec)
{
    int n_bands = 1;
    for (const struct bte_substance *m = spec->materials; m < spec->materials + spec->n_materials; m++)
        if (!m->obeys_fourier && m->series.count > 0)
            n_bands = BTE_MAX(n_bands, m->series.isotherms[0].spectrum.n_bands);
    return n_bands;
}
