#include "solver/output/describe.h"

#include "base/memory.h"
#include "mesh/vector3.h"
#include "solver/methods/footprint.h"
#include "solver/model/couplings/interfaces.h"

static const char *const measure_units[] = {"", " m", " m^2", " m^3"};

static const char *const heat_units[] = {"W/m^2", "W/m", "W"}, *const energy_units[] = {"J/m^2", "J/m", "J"};

static void describe_cells(const struct bte_mesh *mesh, FILE *stream)
{
    int32_t counts[BTE_N_SHAPES] = {0};
    for (int32_t cell = 0; cell < mesh->n_cells; cell++)
        counts[mesh->kind[cell]]++;
    fprintf(stream, "mesh        %dD, %d cells", mesh->dimension, mesh->n_cells);
    for (int kind = 0; kind < BTE_N_SHAPES; kind++)
        if (counts[kind] > 0)
            fprintf(stream, ", %s x %d", bte_shapes[kind].name, counts[kind]);
    fputs("\nextent     ", stream);
    for (int k = 0; k < mesh->dimension; k++)
        fprintf(stream, " %c %g to %g m%s", "xyz"[k], mesh -> lower[k], mesh -> upper[k],
                k + 1 < mesh -> dimension ? "," : "\n");
}

static void describe_region(const struct bte_model *model, const struct bte_group *region, FILE *stream)
{
    const struct bte_material *material = bte_cell_material(&model->media, region->members[0]);
    double volume = 0;
    bool uniform = true;
    for (const int32_t *cell = region->members; cell < region->members + region->n_members; cell++) {
        volume += model->mesh->volume[*cell];
        uniform = uniform && bte_cell_material(&model->media, *cell) == material;
    }
    fprintf(stream, "region      %s (%d): %s, %d cells, %.6g%s\n", region->name, region->number,
            uniform ? material->name.text : "mixed", region->n_members, volume,
            measure_units[model->mesh->dimension]);
}

static const char *wall_type(const struct bte_model *model, int32_t side)
{
    return model->spec->walls[bte_wall_at(&model->boundary, side)->wall].type;
}

static void describe_boundary(const struct bte_model *model, const struct bte_group *boundary, FILE *stream)
{
    const char *type = wall_type(model, boundary->members[0]);
    double area = 0;
    bool uniform = true;
    for (const int32_t *side = boundary->members; side < boundary->members + boundary->n_members; side++) {
        area += bte_length(model->mesh->normal[*side]);
        uniform = uniform && wall_type(model, *side) == type;
    }
    fprintf(stream, "boundary    %s (%d): %s, %d faces, %.6g%s\n", boundary->name, boundary->number,
            uniform ? type : "mixed", boundary->n_members, area, measure_units[model->mesh->dimension - 1]);
}

static void describe_interface(const struct bte_model *model, int index, FILE *stream)
{
    const struct bte_interface *interface = &model->media.interfaces[index];
    const struct bte_material *first = &model->media.materials[interface->materials[0]],
                              *second = &model->media.materials[interface->materials[1]];
    fprintf(stream, "interface   %s to %s: %d faces, ", first->name.text, second->name.text,
            bte_count_interface_faces(&model->boundary, index));
    const bool has_bands = !first->obeys_fourier && !second->obeys_fourier;
    if (has_bands && !interface->has_transmission)
        fprintf(stream, "%sdiffuse mismatch (matching: %s), ", isnan(interface->stated) ? "" : "scaled ",
                bte_matching_names[interface->matching]);
    if (has_bands)
        fprintf(stream, "mean transmission %.3g, and %.3g back, ", interface->total / first->bulk.conductance,
                interface->total / second->bulk.conductance);
    fprintf(stream, "resistance %.3g m^2 K/W\n", interface->resistance);
}

static void describe_validity(const struct bte_material *material, FILE *stream)
{
    if (material->follows_temperature)
        fprintf(stream, " at %g K; follows the temperature from %.4g to %.4g K", material->temperature,
                material->valid[0], material->valid[1]);
    else if (material->is_held || isfinite(material->valid[0]))
        fprintf(stream, "; %s at %g K", material->is_held ? "held" : "known only", material->temperature);
}

static void describe_material(const struct bte_material *material, FILE *stream)
{
    const double *k = material->conductivity;
    const bool is_isotropic = k[0] == k[1] && (k[0] == k[2] || material->spectrum.dimension == 2);
    fprintf(stream, "material    %s: ", material->name.text);
    if (material->obeys_fourier)
        fputs("Fourier's law, ", stream);
    else if (material->is_chosen)
        fprintf(stream, "%d bands, within %.2g%% of the modes, bulk ", material->spectrum.n_bands,
                100 * material->band_error);
    else
        fprintf(stream, "%d bands, bulk ", material->spectrum.n_bands);
    if (is_isotropic)
        fprintf(stream, "conductivity %.5g W/m/K", k[0]);
    else
        fprintf(stream, "conductivity (%.5g, %.5g, %.5g) W/m/K", k[0], k[1], k[2]);
    if (material->bulk.heat_capacity > 0)
        fprintf(stream, ", heat capacity %.4g J/m^3/K", material->bulk.heat_capacity);
    describe_validity(material, stream);
    fputc('\n', stream);
}

static void describe_size(const struct bte_model *model, struct bte_angles angles, FILE *stream)
{
    const int32_t n_swept = model->boundary.n_swept_cells, n_others = model->mesh->n_cells - n_swept;
    fputs("size        ", stream);
    if (n_swept > 0)
        fprintf(stream, "%d cells x %d bands x %d directions (%d swept), ", n_swept, model->media.n_bands,
                angles.n_directions, angles.n_beams * angles.n_polar);
    if (n_others > 0)
        fprintf(stream, "%d cells by Fourier's law, ", n_others);
    fprintf(stream, "order %d\n", model->spec->settings.order);
}

static void describe_load(const struct bte_model *model, const struct bte_load *load, FILE *stream)
{
    const int unit = model->mesh->dimension - 1;
    if (load->kind == BTE_HEAT_SOURCE) {
        const struct bte_words regions = model->spec->sources[load->index].regions;
        fprintf(stream, "source      %d", load->index);
        for (int r = 0; r < regions.count; r++)
            fprintf(stream, "%s%s", r == 0 ? ", in " : " and ", regions.items[r].text);
    } else if (load->kind == BTE_CELL_POWER) {
        fputs("source      the array", stream);
    } else {
        fprintf(stream, "flux        %s", model->spec->walls[load->index].name.text);
    }
    fprintf(stream, ": %.6g %s%s", load->power, heat_units[unit], load->varies ? " at time 0" : "");

    struct bte_error err;
    const double end = model->spec->time.end;
    double mean;
    if (end == 0)
        fputc('\n', stream);
    else if (bte_load_power(&model->loads, load, (struct bte_span){0, end}, &mean, &err) == BTE_OK)
        fprintf(stream, ", and %.6g %s over the run\n", mean * end, energy_units[unit]);
    else
        fprintf(stream, "; over the whole run, %s\n", err.message);
}

static void describe_start(const struct bte_model *model, FILE *stream)
{
    double coldest = INFINITY, hottest = -INFINITY, capacity = 0, energy = 0;
    for (int32_t cell = 0; cell < model->mesh->n_cells; cell++) {
        const double rise = bte_cell_mean(&model->space, model->loads.initial, cell),
                     share = bte_cell_material(&model->media, cell)->bulk.heat_capacity *
                             model->mesh->volume[cell];
        coldest = fmin(coldest, rise);
        hottest = fmax(hottest, rise);
        capacity += share;
        energy += share * rise;
    }
    const double zero = model->loads.reference_temperature;
    fprintf(stream, "start       %.7g to %.7g K, and %.6g %s more than at the coldest\n", zero + coldest,
            zero + hottest, coldest < hottest ? energy - capacity * coldest : 0,
            energy_units[model->mesh->dimension - 1]);
}

static void describe_loads(const struct bte_model *model, FILE *stream)
{
    for (const struct bte_load *load = model->loads.items; load < model->loads.items + model->loads.count;
         load++)
        if (load->kind != BTE_WALL_TEMPERATURE)
            describe_load(model, load, stream);
    if (model->spec->n_sources > 0 || model->spec->arrays[BTE_POWER_ARRAY].values)
        fprintf(stream, "sources     %.6g %s\n", model->loads.heating - model->loads.cooling,
                heat_units[model->mesh->dimension - 1]);
    if (model->gradient.slope > 0)
        fprintf(stream, "gradient    (%g, %g, %g) K/m\n", model->spec->gradient[0], model->spec->gradient[1],
                model->spec->gradient[2]);
    if (model->loads.initial)
        describe_start(model, stream);
}

static void describe_timeline(const struct bte_model *model, struct bte_angles angles, FILE *stream)
{
    const struct bte_timeline *time = &model->spec->time;
    const double field = (double)model->boundary.n_swept_dofs * model->media.n_bands * angles.n_beams *
                         angles.n_polar * sizeof(double);
    const double n_steps = fmax(ceil(time->end / time->step - 1e-6), 1);
    if (time->control == BTE_FIXED_STEPS)
        fprintf(stream, "time        to %g s, in %.0f steps of %g s\n", time->end, n_steps, time->step);
    else if (time->control == BTE_ABSOLUTE_TOLERANCE)
        fprintf(stream, "time        to %g s, within %g K, in steps of at most %g s\n", time->end,
                time->tolerance, time->step);
    else
        fprintf(stream, "time        to %g s, in %.0f steps of %g s, divided as needed\n", time->end, n_steps,
                time->step);
    if (field > 0)
        fprintf(stream,
                "history     %.0f MB of the memory below, which ranks share out; a checkpoint holds %.0f MB "
                "of it\n",
                ceil(1e-6 * field * bte_n_histories(model->spec)), ceil(1e-6 * field));
}

void bte_describe_model(const struct bte_model *model, FILE *stream)
{
    const struct bte_case *spec = model->spec;
    const struct bte_mesh *mesh = model->mesh;
    describe_cells(mesh, stream);
    for (int m = 0; m < model->media.n_materials; m++)
        describe_material(&model->media.materials[m], stream);
    for (int g = 0; g < mesh->regions.count; g++)
        describe_region(model, &mesh->regions.items[g], stream);
    for (int g = 0; g < mesh->boundaries.count; g++)
        if (mesh->boundaries.items[g].n_members > 0)
            describe_boundary(model, &mesh->boundaries.items[g], stream);
    for (const struct bte_period *p = model->boundary.periods;
         p < model->boundary.periods + model->boundary.n_periods; p++)
        fprintf(stream, "period      %s to %s: (%g, %g, %g) m, over which the temperature falls by %g K\n",
                spec->walls[p->wall].name.text, spec->walls[p->wall].partner.text, p->translation[0],
                p->translation[1], p->translation[2], p->jump);
    for (int i = 0; i < model->media.n_interfaces; i++)
        describe_interface(model, i, stream);

    describe_loads(model, stream);

    const struct bte_angles angles = bte_count_angles(mesh->dimension, spec->quadrature);
    const struct bte_footprint footprint = bte_model_footprint(model, 1);
    const int restart = spec->settings.iteration == BTE_GMRES ? spec->settings.restart : 0;
    describe_size(model, angles, stream);
    if (spec->chooses_angles)
        fprintf(stream, "angles      automatic, to %g%%; the sizes here are those of the first %d x %d\n",
                100 * spec->settings.accuracy, spec->quadrature.n_polar, spec->quadrature.n_azimuthal);
    if (bte_is_transient(spec))
        describe_timeline(model, angles, stream);
    fprintf(stream, "memory      about %.0f MB, and up to %.0f MB more for the GMRES basis\n",
            ceil(1e-6 * footprint.fixed), ceil(1e-6 * restart * footprint.vector));
}

static double number_at(json_t *summary, const char *path)
{
    return json_number_value(bte_summary_value(summary, path));
}

static void describe_contacts(json_t *contacts, const char *unit, FILE *stream)
{
    const size_t count = json_array_size(contacts), shown = BTE_MIN(count, 10);
    for (size_t c = 0; c < shown; c++) {
        json_t *contact = json_array_get(contacts, c), *pair = json_object_get(contact, "between");
        fprintf(stream, "interface     %s to %s", json_string_value(json_array_get(pair, 0)),
                json_string_value(json_array_get(pair, 1)));
        if (json_equal(pair, json_object_get(json_array_get(contacts, c - 1), "between")) ||
            json_equal(pair, json_object_get(json_array_get(contacts, c + 1), "between")))
            fprintf(stream, ", near (%.3g, %.3g, %.3g) m", number_at(contact, "centre.0"),
                    number_at(contact, "centre.1"), number_at(contact, "centre.2"));
        fprintf(stream, ": %.6g %s, jump %.6g K", number_at(contact, "heat_flow"), unit,
                number_at(contact, "temperature_jump"));
        if (json_object_get(contact, "conductance"))
            fprintf(stream, ", conductance %.6g W/m^2/K", number_at(contact, "conductance"));
        fputc('\n', stream);
    }
    if (count > shown)
        fprintf(stream, "interface     %zu more are in summary.json\n", count - shown);
}

/* Those of a device. A long list is left to the file. */
static void describe_regions(json_t *regions, const char *unit, FILE *stream)
{
    const char *name;
    json_t *region;
    if (json_object_size(regions) < 2 || json_object_size(regions) > 12)
        return;
    json_object_foreach (regions, name, region) {
        fprintf(stream, "region        %s: up to %.7g K, mean %.7g K", name,
                number_at(region, "temperature.max"), number_at(region, "temperature.mean"));
        if (number_at(region, "power") != 0)
            fprintf(stream, ", heated by %.6g %s", number_at(region, "power"), unit);
        fputc('\n', stream);
    }
}

static void describe_outflow(const char *name, json_t *boundary, const char *unit, FILE *stream)
{
    const double share = number_at(boundary, "heat_share");
    fprintf(stream, "heat out      %s: %.6g %s", name, number_at(boundary, "heat_flow"), unit);
    if (share > 1e-6 && share < 1 - 1e-6)
        fprintf(stream, ", %.3g%% of all that leaves", 100 * share);
    fputc('\n', stream);
}

void bte_describe_summary(json_t *summary, FILE *stream)
{
    static const char *const resistance_units[] = {"m^2 K/W", "m K/W", "K/W"};
    const int dimension = (int)number_at(summary, "size.dimension");
    const char *unit = heat_units[dimension - 1], *name;
    json_t *entry;
    fprintf(stream, "%s after %.0f sweeps and %.3g s: residual %.2g, energy imbalance %.2g\n",
            json_is_true(json_object_get(summary, "converged")) ? "converged" : "NOT CONVERGED",
            number_at(summary, "sweeps"), number_at(summary, "seconds.total"), number_at(summary, "residual"),
            number_at(summary, "energy_imbalance"));
    if (bte_summary_value(summary, "errors.angles"))
        fprintf(stream, "angles        %.0f polar x %.0f azimuthal, with an estimated error of %.2g%%\n",
                number_at(summary, "angles.polar"), number_at(summary, "angles.azimuthal"),
                100 * number_at(summary, "errors.angles"));
    json_object_foreach (json_object_get(summary, "materials"), name, entry)
        if (json_is_number(json_object_get(entry, "band_error")))
            fprintf(stream, "bands         %s: %.0f, with an estimated error of %.2g%%\n", name,
                    number_at(entry, "bands"), 100 * number_at(entry, "band_error"));
    if (json_object_get(summary, "time"))
        fprintf(stream, "time          %g s, after %.0f steps of %.3g sweeps\n",
                number_at(summary, "time.reached"), number_at(summary, "time.steps"),
                number_at(summary, "time.sweeps_per_step"));
    fprintf(stream, "temperature   %.7g to %.7g K, mean %.7g K\n", number_at(summary, "temperature.min"),
            number_at(summary, "temperature.max"), number_at(summary, "temperature.mean"));
    if (json_object_get(summary, "thermal_resistance"))
        fprintf(stream, "resistance    %.6g %s, from the peak to the sinks\n",
                number_at(summary, "thermal_resistance"), resistance_units[dimension - 1]);
    describe_regions(json_object_get(summary, "regions"), unit, stream);
    json_object_foreach (json_object_get(summary, "probes"), name, entry)
        fprintf(stream, "probe         %s: %.7g K\n", name, number_at(entry, "temperature"));
    json_object_foreach (json_object_get(summary, "boundaries"), name, entry)
        describe_outflow(name, entry, unit, stream);
    describe_contacts(json_object_get(summary, "interfaces"), unit, stream);
    if (bte_summary_value(summary, "conductivity.effective"))
        fprintf(stream, "conductivity  effective: %.6g W/m/K\n",
                number_at(summary, "conductivity.effective"));
    const double solid = number_at(summary, "conductivity.solid");
    if (fabs(solid - number_at(summary, "conductivity.effective")) > 1e-9 * solid)
        fprintf(stream, "conductivity  of the solid: %.6g W/m/K\n", solid);
    json_object_foreach (bte_summary_value(summary, "conductivity.bulk"), name, entry) {
        json_t *material = json_object_get(json_object_get(summary, "materials"), name);
        fprintf(stream, "conductivity  bulk %s: %.6g W/m/K", name, json_number_value(entry));
        if (json_is_true(json_object_get(material, "follows_temperature")))
            fprintf(stream, " at %.5g K", number_at(material, "temperature"));
        fputc('\n', stream);
    }
}
