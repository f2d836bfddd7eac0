#include "solver/model/loads/loads.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "solver/model/loads/projection.h"

static const struct bte_span outset = {0, 0};

static int project(const struct bte_load *load, struct bte_span span, double **values, struct bte_error *err)
{
    BTE_ALLOCATE(*values, bte_domain_n_values(&load->domain), err);
    return bte_project(load->formula, &load->domain, span,
                       load->kind == BTE_WALL_TEMPERATURE ? BTE_CONTRAST : BTE_MAGNITUDE, *values, err);
}

/* Adds factor x the load's own values to `all`, unless that is NULL, and returns their integral. */
static double spread(const struct bte_boundary *boundary, const struct bte_load *load, const double *own,
                     double factor, double *all)
{
    const struct bte_space *space = boundary->space;
    double integral = 0;
    for (int32_t patch = 0; patch < load->domain.count; patch++) {
        const int32_t member = load->domain.members[patch];
        const bool on_wall = load->domain.has_sides;
        const int32_t first = on_wall ? bte_wall_at(boundary, member)->first_bdof : space->first_dof[member];
        for (int32_t i = first, end = first + bte_domain_n_dofs(&load->domain, patch); i < end; i++) {
            const double value = factor * *own++;
            integral +=
                (on_wall ? boundary->bdofs[i].area : space->mesh->volume[member] * space->dof_share[i]) *
                value;
            if (all)
                all[(on_wall ? (size_t)space->n_dofs : 0) + i] += value;
        }
    }
    return integral;
}

static int add_load(const struct bte_loads *loads, const struct bte_load *load, struct bte_span span,
                    double *all, double *power, struct bte_error *err)
{
    BTE_SCOPED double *values = NULL;
    double factor = 1;
    if (load->modulation)
        BTE_TRY(bte_time_mean(load->modulation, span, &factor, err));
    if (!load->shape)
        BTE_TRY(project(load, span, &values, err));
    *power = factor == 0 ? 0 : spread(loads->boundary, load, load->shape ? load->shape : values, factor, all);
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

/* Makes the shape's integral 1. */
static int normalise(const struct bte_loads *loads, struct bte_load *load, struct bte_error *err)
{
    const struct bte_word origin = bte_formula_origin(load->formula);
    const double integral = spread(loads->boundary, load, load->shape, 1, NULL);
    const size_t count = bte_domain_n_values(&load->domain);
    BTE_SCOPED double *sizes = NULL;
    BTE_ALLOCATE(sizes, count, err);
    for (size_t i = 0; i < count; i++)
        sizes[i] = fabs(load->shape[i]);
    const double error = 0.005 * spread(loads->boundary, load, sizes, 1, NULL); /* of the projection */
    if (!isnormal(integral) || integral < error)
        return BTE_REJECT(err, origin.place,
                          "%s is the shape of a power, so its integral must be positive, but it is %g; x, y "
                          "and z are in metres",
                          origin.key, fabs(integral) < error ? 0 : integral);
    for (size_t i = 0; i < count; i++)
        load->shape[i] /= integral;
    return BTE_OK;
}

/* So that many small sources cost no more than one large one. */
static int shrink_to_fit(struct bte_load *load, struct bte_error *err)
{
    BTE_SCOPED int32_t *members = NULL;
    BTE_SCOPED double *shape = NULL;
    BTE_DUPLICATE(members, load->domain.members, load->domain.count, err);
    BTE_DUPLICATE(shape, load->shape, bte_domain_n_values(&load->domain), err);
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

/* What does not change goes into the values now, and needs its domain no more. */
static int settle(struct bte_loads *loads, struct bte_load *load, struct bte_error *err)
{
    const struct bte_mesh *mesh = loads->boundary->space->mesh;
    BTE_TRY(bte_formula_check_scale(load->formula, mesh->lower, mesh->upper, err));
    load->varies = loads->end > 0 && (bte_formula_varies_in_time(load->formula) ||
                                      (load->modulation && bte_formula_varies_in_time(load->modulation)));
    if (load->varies && !load->modulation)
        return BTE_OK;
    const bool has_patches = load->domain.count > 0;
    BTE_TRY(find_shape(load, err));
    load->is_nil = has_patches && load->domain.count == 0;
    if (load->has_power)
        BTE_TRY(normalise(loads, load, err));
    if (load->varies)
        return shrink_to_fit(load, err);
    BTE_TRY(add_load(loads, load, outset, loads->values, &load->power, err));
    free_values(load);
    return BTE_OK;
}

static int gather_sources(struct bte_loads *loads, const struct bte_case *spec, struct bte_error *err)
{
    for (int s = 0; s < spec->n_sources; s++) {
        const struct bte_source *source = &spec->sources[s];
        struct bte_load *load = &loads->items[loads->count++];
        *load = (struct bte_load){BTE_HEAT_SOURCE,
                                  s,
                                  source->power_density,
                                  source->power                                       ? source->power
                                  : bte_formula_varies_in_time(source->power_density) ? NULL
                                                                                      : source->modulation,
                                  source->power,
                                  .domain.space = loads->boundary->space};
        BTE_TRY(source->regions.count > 0 ? bte_domain_add_groups(&load->domain, source->regions, err)
                                          : bte_domain_add_all_cells(&load->domain, err));
        BTE_TRY(settle(loads, load, err));
    }
    return BTE_OK;
}

static int gather_walls(struct bte_loads *loads, const struct bte_case *spec, struct bte_error *err)
{
    const struct bte_boundary *boundary = loads->boundary;
    BTE_SCOPED int *load_of_wall = NULL;
    BTE_ALLOCATE(load_of_wall, spec->n_walls, err);
    for (int w = 0; w < spec->n_walls; w++)
        if (spec->walls[w].value)
            loads->items[load_of_wall[w] = loads->count++] =
                (struct bte_load){spec->walls[w].is_sink ? BTE_WALL_TEMPERATURE : BTE_WALL_FLUX,
                                  w,
                                  spec->walls[w].value,
                                  spec->walls[w].power,
                                  spec->walls[w].power,
                                  .domain = {boundary->space, .has_sides = true}};

    for (const struct bte_wall_face *face = boundary->faces; face < boundary->faces + boundary->n_faces;
         face++) {
        if (face->wall != BTE_NONE && spec->walls[face->wall].value)
            BTE_TRY(bte_domain_add(&loads->items[load_of_wall[face->wall]].domain, &face->side, 1, err));
        const bool takes_jump =
            bte_is_transparent(face) || (!face->is_swept && face->partner_side != BTE_NONE);
        for (int32_t p = face->first_bdof; takes_jump && p < face->end_bdof; p++)
            loads->values[boundary->space->n_dofs + p] = face->jump;
    }
    for (int l = spec->n_sources; l < loads->count; l++)
        BTE_TRY(settle(loads, &loads->items[l], err));
    return BTE_OK;
}

static void gather_array(struct bte_loads *loads, const double *densities)
{
    const struct bte_space *space = loads->boundary->space;
    struct bte_load *load = &loads->items[loads->count++];
    *load = (struct bte_load){BTE_CELL_POWER, .is_nil = true};
    bte_add_cell_values(space, densities, 0, loads->values);
    for (int32_t cell = 0; cell < space->mesh->n_cells; cell++) {
        const double density = densities[space->mesh->input_order[cell]];
        load->power += space->mesh->volume[cell] * density;
        load->is_nil &= density == 0;
    }
    loads->heats_cells = true;
}

int bte_loads_init(struct bte_loads *loads, const struct bte_case *spec, const struct bte_boundary *boundary,
                   struct bte_error *err)
{
    *loads = (struct bte_loads){.boundary = boundary,
                                .end = spec->time.end,
                                .n_values = (size_t)boundary->space->n_dofs + boundary->n_bdofs,
                                .heats_cells = spec->n_sources > 0 || spec->start.folder};
    BTE_ALLOCATE(loads->values, loads->n_values, err);
    BTE_ALLOCATE(loads->items, spec->n_sources + spec->n_walls + 1, err);
    BTE_TRY(gather_sources(loads, spec, err));
    BTE_TRY(gather_walls(loads, spec, err));
    if (spec->arrays[BTE_POWER_ARRAY].values)
        gather_array(loads, spec->arrays[BTE_POWER_ARRAY].values);
    for (struct bte_load *load = loads->items; load < loads->items + loads->count; load++) {
        if (load->varies && !loads->constant)
            BTE_DUPLICATE(loads->constant, loads->values, loads->n_values, err);
        if (load->varies)
            BTE_TRY(add_load(loads, load, outset, loads->values, &load->power, err));
    }
    bte_sum_power(boundary->space, loads->values, &loads->heating, &loads->cooling);
    return BTE_OK;
}

void bte_loads_free(struct bte_loads *loads)
{
    for (int l = 0; l < loads->count; l++)
        free_values(&loads->items[l]);
    free(loads->items);
    free(loads->values);
    free(loads->constant);
    free(loads->initial);
}

int bte_average_loads(const struct bte_loads *loads, struct bte_span span, double *values,
                      struct bte_error *err)
{
    memcpy(values, bte_loads_vary(loads) ? loads->constant : loads->values, loads->n_values * sizeof *values);
    for (const struct bte_load *load = loads->items; load < loads->items + loads->count; load++)
        if (load->varies)
            BTE_TRY(add_load(loads, load, span, values, &(double){0}, err));
    return BTE_OK;
}

double bte_face_load(const struct bte_boundary *boundary, const double *values,
                     const struct bte_wall_face *face)
{
    double sum = 0;
    for (int32_t p = face->first_bdof; p < face->end_bdof; p++)
        sum += values[boundary->space->n_dofs + p];
    return sum / (face->end_bdof - face->first_bdof);
}

void bte_shift_sinks(const struct bte_boundary *boundary, double *values, double kelvins)
{
    for (const struct bte_wall_face *face = boundary->faces; face < boundary->faces + boundary->n_faces;
         face++)
        for (int32_t p = face->first_bdof; face->is_sink && p < face->end_bdof; p++)
            values[boundary->space->n_dofs + p] += kelvins;
}

double bte_loads_smooth_until(const struct bte_loads *loads, struct bte_span span)
{
    const struct bte_span run = {0, loads->end};
    for (const struct bte_load *load = loads->items; load < loads->items + loads->count; load++)
        if (load->varies)
            span.end =
                bte_formula_smooth_until(load->modulation ? load->modulation : load->formula, span, run);
    return span.end;
}

int bte_load_power(const struct bte_loads *loads, const struct bte_load *load, struct bte_span span,
                   double *power, struct bte_error *err)
{
    *power = load->power;
    return load->varies ? add_load(loads, load, span, NULL, power, err) : BTE_OK;
}

void bte_sum_power(const struct bte_space *space, const double *density, double *heating, double *cooling)
{
    *heating = *cooling = 0;
    for (int32_t cell = 0; cell < space->mesh->n_cells; cell++) {
        const double watts = space->mesh->volume[cell] * bte_cell_mean(space, density, cell);
        *heating += BTE_MAX(watts, 0);
        *cooling += BTE_MAX(-watts, 0);
    }
}
