#include "solver/model/loads/loads.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "solver/case/yaml/values.h"
#include "solver/model/loads/projection.h"

static const struct bte_span outset = {0, 0};

static size_t count_sources(const struct bte_model *model)
{
    return (size_t)model->space.n_dofs + model->boundary.n_bdofs;
}

static int project(const struct bte_load *load, struct bte_span span, double **values, struct bte_error *err)
{
    BTE_ALLOCATE(*values, bte_domain_n_values(&load->domain), err);
    return bte_project(load->formula, &load->domain, span,
                       load->kind == BTE_WALL_TEMPERATURE ? BTE_CONTRAST : BTE_MAGNITUDE, *values, err);
}

/* A flux wall raises every band's inflow by the one temperature that carries its flux. */
static double emission_per_flux(const struct bte_model *model, int32_t p)
{
    const struct bte_boundary_dof *bdof = &model->boundary.bdofs[p];
    return model->boundary.bdof_area[p] /
           (bdof->half_range * model->spec.materials[bdof->material].bulk.conductance);
}

/* Adds factor x the load's values to `sources`, unless that is NULL, and returns their integral. */
static double spread(const struct bte_model *model, const struct bte_load *load, const double *values,
                     double factor, double *sources)
{
    const struct bte_space *space = &model->space;
    double integral = 0;
    for (int32_t patch = 0; patch < load->domain.count; patch++) {
        const int32_t member = load->domain.members[patch];
        const int n = bte_domain_n_dofs(&load->domain, patch);
        for (int j = 0; j < n; j++) {
            const double value = factor * *values++;
            if (load->kind == BTE_HEAT_SOURCE) {
                const int32_t dof = space->first_dof[member] + j;
                integral += model->mesh->volume[member] * space->dof_share[dof] * value;
                if (sources)
                    sources[dof] += value;
            } else {
                const int32_t bdof = bte_wall_at(model, member)->first_bdof + j;
                integral += model->boundary.bdof_area[bdof] * value;
                if (sources)
                    sources[space->n_dofs + bdof] +=
                        load->kind == BTE_WALL_FLUX ? emission_per_flux(model, bdof) * value : value;
            }
        }
    }
    return integral;
}

static int add_load(const struct bte_model *model, const struct bte_load *load, struct bte_span span,
                    double *sources, double *power, struct bte_error *err)
{
    BTE_SCOPED double *values = NULL;
    double factor = 1;
    if (load->modulation)
        BTE_TRY(bte_time_mean(load->modulation, span, &factor, err));
    if (!load->shape)
        BTE_TRY(project(load, span, &values, err));
    *power = factor == 0 ? 0 : spread(model, load, load->shape ? load->shape : values, factor, sources);
    return BTE_OK;
}

/* Projects the formula once, and drops the patches where it is 0. */
static int find_shape(struct bte_load *load, struct bte_error *err)
{
    struct bte_domain *domain = &load->domain;
    BTE_TRY(project(load, outset, &load->shape, err));
    const double *from = load->shape;
    double *to = load->shape;
    int32_t n_kept = 0;
    for (int32_t patch = 0; patch < domain->count; patch++) {
        const int n = bte_domain_n_dofs(domain, patch);
        bool acts = false;
        for (int j = 0; j < n; j++)
            acts |= (to[j] = *from++) != 0;
        domain->members[n_kept] = domain->members[patch];
        n_kept += acts;
        to += acts ? n : 0;
    }
    domain->count = n_kept;
    return BTE_OK;
}

/* So that many small sources cost no more than one large one. */
static int shrink_to_fit(struct bte_load *load, struct bte_error *err)
{
    const size_t n_values = bte_domain_n_values(&load->domain);
    BTE_SCOPED int32_t *members = NULL;
    BTE_SCOPED double *shape = NULL;
    BTE_ALLOCATE(members, load->domain.count, err);
    BTE_ALLOCATE(shape, n_values, err);
    memcpy(members, load->domain.members, load->domain.count * sizeof *members);
    memcpy(shape, load->shape, n_values * sizeof *shape);
    BTE_SWAP(members, load->domain.members);
    BTE_SWAP(shape, load->shape);
    return BTE_OK;
}

static void free_values(struct bte_load *load)
{
    bte_domain_free(&load->domain);
    free(load->shape);
    load->shape = NULL;
}

int bte_add_named_groups(struct bte_domain *domain, const struct bte_yaml_node *names, struct bte_error *err)
{
    const struct bte_mesh *mesh = domain->space->mesh;
    for (int n = 0; n < bte_n_items(names); n++) {
        const struct bte_group *group;
        const char *name;
        BTE_TRY(bte_read_text(bte_item(names, n), &name, err));
        BTE_TRY(bte_find_group(domain->has_sides ? &mesh->boundaries : &mesh->regions,
                               domain->has_sides ? "boundary" : "region", name, names->place, &group, err));
        BTE_TRY(bte_domain_add(domain, group->members, group->n_members, err));
    }
    bte_domain_drop_repeats(domain);
    return BTE_OK;
}

static int find_heated_cells(const struct bte_source *source, struct bte_domain *cells, struct bte_error *err)
{
    const struct bte_yaml_node *regions = bte_yaml_get(source->node, "region");
    if (regions && bte_n_items(regions) == 0)
        return BTE_REJECT(err, regions->place, "region needs a name; leave it out to heat the whole mesh");
    return regions ? bte_add_named_groups(cells, regions, err) : bte_domain_add_all_cells(cells, err);
}

static bool changes(const struct bte_model *model, const struct bte_load *load)
{
    return bte_is_transient(&model->spec) &&
           (bte_formula_varies_in_time(load->formula) ||
            (load->modulation && bte_formula_varies_in_time(load->modulation)));
}

/* What does not change goes into the model's sources now, and needs its domain no more. */
static int settle(struct bte_model *model, struct bte_load *load, struct bte_error *err)
{
    load->varies = changes(model, load);
    if (load->varies && !load->modulation)
        return BTE_OK;
    const bool has_patches = load->domain.count > 0;
    BTE_TRY(find_shape(load, err));
    load->is_nil = has_patches && load->domain.count == 0;
    if (load->varies)
        return shrink_to_fit(load, err);
    BTE_TRY(add_load(model, load, outset, model->sources, &load->power, err));
    free_values(load);
    return BTE_OK;
}

static int gather_sources(struct bte_model *model, struct bte_error *err)
{
    for (const struct bte_source *source = model->spec.sources;
         source < model->spec.sources + model->spec.n_sources; source++) {
        struct bte_load *load = &model->loads.items[model->loads.count++];
        *load =
            (struct bte_load){BTE_HEAT_SOURCE, source->node, source->power_density,
                              bte_formula_varies_in_time(source->power_density) ? NULL : source->modulation,
                              .domain = {&model->space}};
        BTE_TRY(find_heated_cells(source, &load->domain, err));
        BTE_TRY(settle(model, load, err));
    }
    return BTE_OK;
}

static int gather_walls(struct bte_model *model, struct bte_error *err)
{
    const struct bte_case *spec = &model->spec;
    struct bte_loads *loads = &model->loads;
    BTE_SCOPED int *load_of_wall = NULL;
    BTE_ALLOCATE(load_of_wall, spec->n_walls, err);
    for (const struct bte_wall *wall = spec->walls; wall < spec->walls + spec->n_walls; wall++)
        if (wall->value)
            loads->items[load_of_wall[wall - spec->walls] = loads->count++] =
                (struct bte_load){wall->type == BTE_FLUX ? BTE_WALL_FLUX : BTE_WALL_TEMPERATURE, wall->node,
                                  wall->value, .domain = {&model->space, .has_sides = true}};

    const struct bte_boundary *boundary = &model->boundary;
    for (const struct bte_wall_face *face = boundary->faces; face < boundary->faces + boundary->n_faces;
         face++) {
        if (face->wall->value)
            BTE_TRY(bte_domain_add(&loads->items[load_of_wall[face->wall - spec->walls]].domain, &face->side,
                                   1, err));
        for (int32_t p = face->first_bdof; bte_is_transparent(face) && p < face->end_bdof; p++)
            model->sources[model->space.n_dofs + p] = face->jump;
    }
    for (int l = spec->n_sources; l < loads->count; l++)
        BTE_TRY(settle(model, &loads->items[l], err));
    return BTE_OK;
}

int bte_gather_loads(struct bte_model *model, struct bte_error *err)
{
    struct bte_loads *loads = &model->loads;
    BTE_ALLOCATE(model->sources, count_sources(model), err);
    BTE_ALLOCATE(loads->items, model->spec.n_sources + model->spec.n_walls, err);
    BTE_TRY(gather_sources(model, err));
    BTE_TRY(gather_walls(model, err));
    for (struct bte_load *load = loads->items; load < loads->items + loads->count; load++) {
        if (load->varies && !loads->constant) {
            BTE_ALLOCATE(loads->constant, count_sources(model), err);
            memcpy(loads->constant, model->sources, count_sources(model) * sizeof *model->sources);
        }
        if (load->varies)
            BTE_TRY(add_load(model, load, outset, model->sources, &load->power, err));
    }
    return BTE_OK;
}

void bte_loads_free(struct bte_loads *loads)
{
    for (int l = 0; l < loads->count; l++)
        free_values(&loads->items[l]);
    free(loads->items);
    free(loads->constant);
}

int bte_average_loads(const struct bte_model *model, struct bte_span span, double *sources,
                      struct bte_error *err)
{
    const struct bte_loads *loads = &model->loads;
    memcpy(sources, bte_loads_vary(model) ? loads->constant : model->sources,
           count_sources(model) * sizeof *sources);
    for (const struct bte_load *load = loads->items; load < loads->items + loads->count; load++)
        if (load->varies)
            BTE_TRY(add_load(model, load, span, sources, &(double){0}, err));
    return BTE_OK;
}

double bte_loads_smooth_until(const struct bte_model *model, struct bte_span span)
{
    const struct bte_loads *loads = &model->loads;
    const struct bte_span run = {0, model->spec.time.end};
    for (const struct bte_load *load = loads->items; load < loads->items + loads->count; load++)
        if (load->varies)
            span.end =
                bte_formula_smooth_until(load->modulation ? load->modulation : load->formula, span, run);
    return span.end;
}

int bte_load_power(const struct bte_model *model, const struct bte_load *load, struct bte_span span,
                   double *power, struct bte_error *err)
{
    *power = load->power;
    return load->varies ? add_load(model, load, span, NULL, power, err) : BTE_OK;
}

void bte_sum_power(const struct bte_model *model, const double *density, double *heating, double *cooling)
{
    *heating = *cooling = 0;
    for (int32_t cell = 0; cell < model->mesh->n_cells; cell++) {
        const double watts = model->mesh->volume[cell] * bte_cell_mean(&model->space, density, cell);
        *heating += fmax(watts, 0);
        *cooling += fmax(-watts, 0);
    }
}
