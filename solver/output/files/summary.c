#include "solver/output/files/summary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "mesh/vector3.h"
#include "solver/output/conductivity.h"
#include "solver/output/device.h"
#include "solver/starbte.h"

enum { FORMAT_VERSION = 1 };

static json_t *size_json(const struct bte_model *model, const struct bte_run_report *run)
{
    const struct bte_angles angles = bte_count_angles(model->mesh->dimension, run->quadrature);
    return json_pack("{si si si si si si}", "dimension", model->mesh->dimension, "cells",
                     model->mesh->n_cells, "swept_cells", model->boundary.n_swept_cells, "bands",
                     model->media.n_bands, "directions", angles.n_directions, "swept_directions",
                     angles.n_beams * angles.n_polar);
}

static json_t *temperature_json(struct bte_region_figures figures)
{
    return json_pack("{sf sf sf}", "min", figures.coldest, "max", figures.hottest, "mean", figures.mean);
}

/* JSON takes only UTF-8, so a group with another name goes by its number. */
static void set_group(json_t *json, const char *name, const struct bte_group *group, json_t *entry)
{
    char number[16];
    snprintf(number, sizeof number, "%d", group->number);
    if (json_object_set(json, name, entry) != 0)
        json_object_set(json, number, entry);
    json_decref(entry);
}

static json_t *regions_json(const struct bte_solution *solution)
{
    const struct bte_groups *groups = &solution->model->mesh->regions;
    json_t *json = json_object();
    for (const struct bte_group *group = groups->items; group < groups->items + groups->count; group++) {
        const struct bte_region_figures figures = bte_measure_region(solution, group);
        set_group(json, group->name, group,
                  json_pack("{so sf sf}", "temperature", temperature_json(figures), "power", figures.power,
                            "volume", figures.volume));
    }
    return json;
}

static json_t *probes_json(const struct bte_solution *solution)
{
    const struct bte_model *model = solution->model;
    json_t *json = json_object();
    for (int p = 0; p < model->spec->n_probes; p++)
        json_object_set_new(
            json, model->spec->probes[p].name.text,
            json_pack("{sf so*}", "temperature", bte_read_probe(model, p, solution->dof_temperature),
                      "energy_temperature",
                      solution->dof_energy ? json_real(bte_read_probe(model, p, solution->dof_energy))
                                           : NULL));
    return json;
}

static json_t *time_json(const struct bte_time_state *state)
{
    return json_pack("{sf sI sI sf s{sf sf sf}}", "reached", state->time, "steps", (json_int_t)state->n_steps,
                     "rejected_steps", (json_int_t)state->n_rejected, "sweeps_per_step",
                     state->n_sweeps / fmax(state->n_steps, 1), "energy", "stored", state->energy.stored,
                     "supplied", state->energy.supplied, "escaped", state->energy.escaped);
}

/* A boundary goes by the name or the number that the case first calls it. names is [boundary]. */
static void name_boundaries(const struct bte_model *model, const char **names)
{
    const struct bte_case *spec = model->spec;
    const struct bte_groups *groups = &model->mesh->boundaries;
    for (int g = 0; g < groups->count; g++)
        names[g] = groups->items[g].name;
    for (int w = bte_n_listed_walls(spec) - 1; w >= 0; w--) {
        const struct bte_wall *wall = &spec->walls[w];
        if (wall->partner.text)
            names[bte_groups_find(groups, wall->partner.text) - groups->items] = wall->partner.text;
        names[bte_groups_find(groups, wall->name.text) - groups->items] = wall->name.text;
    }
}

static json_t *boundaries_json(const struct bte_solution *solution)
{
    const struct bte_model *model = solution->model;
    const struct bte_groups *groups = &model->mesh->boundaries;
    BTE_SCOPED const char **names = bte_allocate(groups->count, sizeof *names, &(struct bte_error){0});
    if (!names)
        return NULL;
    name_boundaries(model, names);
    double all_drawn = 0;
    for (int32_t f = 0; f < model->boundary.n_faces; f++)
        all_drawn += bte_heat_drawn(solution, f);
    json_t *json = json_object();
    for (const struct bte_group *group = groups->items; group < groups->items + groups->count; group++) {
        if (group->n_members == 0)
            continue;
        double heat = 0, drawn = 0, area = 0;
        for (int32_t m = 0; m < group->n_members; m++) {
            const int32_t face = model->boundary.face_of_side[group->members[m]];
            heat += solution->face_heat[face];
            drawn += bte_heat_drawn(solution, face);
            area += bte_length(model->mesh->normal[group->members[m]]);
        }
        set_group(json, names[group - groups->items], group,
                  json_pack("{sf so* sf}", "heat_flow", heat, "heat_share", json_real(drawn / all_drawn),
                            "area", area));
    }
    return json;
}

static json_t *interfaces_json(const struct bte_solution *solution)
{
    const struct bte_model *model = solution->model;
    json_t *json = json_array();
    for (const struct bte_contact *contact = solution->contacts;
         contact < solution->contacts + solution->n_contacts; contact++) {
        const struct bte_interface *interface = &model->media.interfaces[contact->interface];
        const int *pair = interface->materials;
        json_array_append_new(
            json,
            json_pack("{s[ss] s[fff] sf sf sf sf so*}", "between", model->media.materials[pair[0]].name.text,
                      model->media.materials[pair[1]].name.text, "centre", contact->centre[0],
                      contact->centre[1], contact->centre[2], "area", contact->area, "heat_flow",
                      contact->heat_flow, "temperature_jump", contact->temperature_jump, "resistance",
                      contact->resistance, "conductance", json_real(contact->conductance)));
    }
    return json;
}

/* Over the axes, as the factors of `anisotropy` have left it. */
static double mean_conductivity(const struct bte_material *material)
{
    const int n_axes = material->spectrum.dimension == 2 ? 2 : 3;
    double sum = 0;
    for (int k = 0; k < n_axes; k++)
        sum += material->stretch[k] * material->stretch[k];
    return material->bulk.conductivity * (sum / n_axes);
}

static json_t *conductivity_json(const struct bte_solution *solution)
{
    const struct bte_media *media = &solution->model->media;
    json_t *bulk = json_object(), *principal = json_object();
    for (const struct bte_material *material = media->materials;
         material < media->materials + media->n_materials; material++) {
        const double *along = material->conductivity;
        json_object_set_new(bulk, material->name.text, json_real(mean_conductivity(material)));
        json_object_set_new(principal, material->name.text, json_pack("[fff]", along[0], along[1], along[2]));
    }
    struct bte_conductivity k;
    return bte_find_conductivity(solution, &k)
               ? json_pack("{so* sf so so}", "effective", json_real(k.effective), "solid", k.solid, "bulk",
                           bulk, "principal", principal)
               : json_pack("{so so}", "bulk", bulk, "principal", principal);
}

static json_t *materials_json(const struct bte_media *media)
{
    json_t *json = json_object();
    for (const struct bte_material *m = media->materials; m < media->materials + media->n_materials; m++)
        json_object_set_new(json, m->name.text,
                            json_pack("{si so* sf sb so*}", "bands", bte_n_swept_bands(m), "band_error",
                                      m->is_chosen && !m->obeys_fourier ? json_real(m->band_error) : NULL,
                                      "temperature", m->temperature, "follows_temperature",
                                      m->follows_temperature, "heat_capacity",
                                      m->bulk.heat_capacity > 0 ? json_real(m->bulk.heat_capacity) : NULL));
    return json;
}

static json_t *spectrum_json(const struct bte_spectrum *spectrum, const double *heat)
{
    double total_heat = 0;
    for (int b = 0; b < spectrum->n_bands; b++)
        total_heat += heat[b];
    json_t *free_paths = json_array(), *heat_shares = json_array(), *bulk_shares = json_array();
    const double total_conductivity = bte_spectrum_bulk(spectrum, 3).conductivity;
    for (int b = 0; b < spectrum->n_bands; b++) {
        const struct bte_band *band = &spectrum->bands[b];
        const double free_path = band->heat_capacity > 0 ? band->velocity * band->relaxation_time : 0;
        json_array_append_new(free_paths, json_real(free_path));
        json_array_append_new(heat_shares, json_real(total_heat > 0 ? heat[b] / total_heat : 0));
        json_array_append_new(bulk_shares, json_real(band->heat_capacity * band->velocity * free_path / 3 /
                                                     total_conductivity));
    }
    return json_pack("{so so so}", "mean_free_path", free_paths, "heat_share", heat_shares, "bulk_share",
                     bulk_shares);
}

static json_t *bands_json(const struct bte_solution *solution)
{
    const struct bte_model *model = solution->model;
    json_t *json = json_object();
    for (int m = 0; m < model->media.n_materials; m++)
        if (!model->media.materials[m].obeys_fourier)
            json_object_set_new(json, model->media.materials[m].name.text,
                                spectrum_json(&model->media.materials[m].spectrum,
                                              &solution->band_heat[(size_t)m * model->media.n_bands]));
    return json;
}

static json_t *workers_json(const struct bte_run_report *run)
{
    const int per_rank = run->usage.workers_per_rank;
    json_t *json = json_array();
    for (int w = 0; w < run->n_ranks * per_rank; w++) {
        const struct bte_worker_usage *worker = &run->usage.workers[w];
        if (worker->exists > 0)
            json_array_append_new(
                json, json_pack("{si si ss sI sf sf}", "rank", w / per_rank, "worker", w % per_rank, "kind",
                                worker->is_gpu > 0 ? "cuda" : "cpu", "tasks", (json_int_t)worker->n_tasks,
                                "busy_seconds", worker->busy_seconds, "idle_seconds", worker->idle_seconds));
    }
    return json;
}

static json_t *bytes_json(const double bytes[BTE_N_TRANSFERS])
{
    return json_pack("{sI sI sI}", "to_gpu", (json_int_t)bytes[BTE_TO_GPU], "from_gpu",
                     (json_int_t)bytes[BTE_FROM_GPU], "between_gpus", (json_int_t)bytes[BTE_BETWEEN_GPUS]);
}

static json_t *run_json(const struct bte_run_report *run)
{
    json_t *tasks = json_object();
    for (int kind = 0; kind < BTE_N_TASK_KINDS; kind++)
        json_object_set_new(tasks, bte_task_kind_names[kind],
                            json_pack("{sI sI}", "cpu", (json_int_t)run->tasks[kind][BTE_ON_CPU], "cuda",
                                      (json_int_t)run->tasks[kind][BTE_ON_CUDA]));
    json_t *inner = NULL;
    if (run->inner_counts[BTE_INNER_ITERATIONS] > 0)
        inner = json_pack("{sI sI}", "iterations", (json_int_t)run->inner_counts[BTE_INNER_ITERATIONS],
                          "restarts", (json_int_t)run->inner_counts[BTE_INNER_RESTARTS]);
    return json_pack("{si si si ss ss ss ss ss s{si si} si si si sI so so* so so s{sI sI sI}}", "ranks",
                     run->n_ranks, "cpu_workers", run->n_cpus, "cuda_workers", run->n_gpus, "scheduler",
                     run->policy, "exchange", run->exchange, "collective", run->collective, "split",
                     run->split, "simd", run->simd, "tile", "bands", run->tile_bands, "directions",
                     run->tile_directions, "cpu_directions", run->cpu_directions, "parts", run->n_parts,
                     "restart", run->restart, "single_sweeps", (json_int_t)run->n_single_sweeps, "tasks",
                     tasks, run->inner->key, inner, "workers", workers_json(run), "bytes_moved",
                     bytes_json(run->usage.bytes), "sizes", "nodes", (json_int_t)run->n_dofs, "vector_bytes",
                     (json_int_t)run->vector_bytes, "hierarchy_bytes", (json_int_t)run->hierarchy_bytes);
}

static json_t *phases_json(const struct bte_phases *phases)
{
    static const char *const names[BTE_N_PHASES] = {[BTE_PHASE_CASE] = "case",
                                                    [BTE_PHASE_MESH_FILE] = "mesh_file",
                                                    [BTE_PHASE_MESH] = "mesh",
                                                    [BTE_PHASE_MODEL] = "model",
                                                    [BTE_PHASE_LOADS] = "loads",
                                                    [BTE_PHASE_WORKERS] = "workers",
                                                    [BTE_PHASE_GEOMETRY] = "geometry",
                                                    [BTE_PHASE_SCHEDULES] = "schedules",
                                                    [BTE_PHASE_PRECONDITIONER] = "preconditioner",
                                                    [BTE_PHASE_BUFFERS] = "buffers"};
    json_t *json = json_object();
    for (int phase = 0; phase < BTE_N_PHASES; phase++)
        json_object_set_new(json, names[phase], json_real(phases->seconds[phase]));
    return json;
}

static json_t *seconds_json(const struct bte_run_report *run)
{
    const double setup = bte_setup_seconds(&run->setup);
    json_t *phases = phases_json(&run->setup);
    json_object_set_new(phases, "writing", json_real(run->writing_seconds));
    return json_pack("{sf sf sf sf so}", "setup", setup, "solve", run->solve_seconds, "sweeps",
                     run->sweep_seconds, "total", setup + run->solve_seconds, "phases", phases);
}

void bte_add_writing_time(json_t *summary, double seconds)
{
    json_t *writing = bte_summary_value(summary, "seconds.phases.writing");
    json_real_set(writing, json_real_value(writing) + seconds);
}

json_t *bte_summarise(const struct bte_solution *solution)
{
    const struct bte_model *model = solution->model;
    const struct bte_convergence *convergence = &solution->convergence;
    const struct bte_run_report *run = &solution->run;
    json_t *summary = json_object();
    const struct {
        const char *key;
        json_t *value;
    } entries[] = {
        {"format", json_integer(FORMAT_VERSION)},
        {"version", json_string(STARBTE_VERSION)},
        {"converged", json_boolean(convergence->converged)},
        {"interrupted", json_boolean(convergence->interrupted && !convergence->converged)},
        {"sweeps", json_integer(convergence->n_sweeps)},
        {"residual", json_real(convergence->residual)},
        {"size", size_json(model, run)},
        {"angles",
         json_pack("{si si}", "polar", run->quadrature.n_polar, "azimuthal", run->quadrature.n_azimuthal)},
        {"errors",
         solution->choice.error >= 0 ? json_pack("{sf}", "angles", solution->choice.error) : json_object()},
        {"temperature", temperature_json(bte_measure_region(solution, NULL))},
        {"regions", regions_json(solution)},
        {"probes", probes_json(solution)},
        {"boundaries", boundaries_json(solution)},
        {"interfaces", interfaces_json(solution)},
        {"source_power", json_real(solution->source_power)},
        {"energy_imbalance", json_real(solution->energy_imbalance)},
        {"conductivity", conductivity_json(solution)},
        {"materials", materials_json(&model->media)},
        {"run", run_json(run)},
        {"seconds", seconds_json(run)},
        {"case", bte_case_json(model->spec, bte_is_floating(&model->bodies))},
        {"arrays", json_array()},
    };
    bool complete = true;
    for (size_t e = 0; e < sizeof entries / sizeof *entries; e++)
        complete &= json_object_set_new(summary, entries[e].key, entries[e].value) == 0;
    const double resistance = bte_thermal_resistance(solution);
    if (isfinite(resistance))
        complete &= json_object_set_new(summary, "thermal_resistance", json_real(resistance)) == 0;
    for (int a = 0; a < BTE_N_ARRAY_KINDS; a++)
        if (model->spec->arrays[a].values)
            complete &= json_array_append_new(json_object_get(summary, "arrays"),
                                              json_string(bte_array_names[a])) == 0;
    if (bte_is_transient(model->spec))
        complete &= json_object_set_new(summary, "time", time_json(&solution->state)) == 0;
    else if (model->boundary.n_swept_cells > 0)
        complete &= json_object_set_new(summary, "bands", bands_json(solution)) == 0;
    if (!complete)
        json_decref(summary);
    return complete ? summary : NULL;
}

json_t *bte_summarise_timing(const struct bte_model *model, const struct bte_run_report *run, int n_sweeps)
{
    const struct bte_angles angles = bte_count_angles(model->mesh->dimension, run->quadrature);
    const double updates =
        (double)model->boundary.n_swept_cells * model->media.n_bands * angles.n_beams * angles.n_polar;
    const double sweep_seconds = run->solve_seconds / n_sweeps;
    return json_pack("{si ss sf sf sf so so so}", "sweeps", n_sweeps, "precision",
                     run->n_single_sweeps > 0 ? "single" : "double", "seconds_per_sweep", sweep_seconds,
                     "updates_per_second", updates / sweep_seconds, "setup_seconds",
                     bte_setup_seconds(&run->setup), "phases", phases_json(&run->setup), "size",
                     size_json(model, run), "run", run_json(run));
}

json_t *bte_summarise_rehearsal(const struct bte_solution *solution)
{
    return json_pack("{si s{sf sf} so so ss*}", "sweeps", solution->convergence.n_sweeps, "seconds", "solve",
                     solution->run.solve_seconds, "sweeps", solution->run.sweep_seconds, "size",
                     size_json(solution->model, &solution->run), "run", run_json(&solution->run), "trace",
                     solution->trace.table);
}

static json_t *member(json_t *parent, const char *key, size_t length)
{
    char *end;
    const size_t index = strtoul(key, &end, 10);
    return json_is_array(parent) && length > 0 && end == key + length ? json_array_get(parent, index)
                                                                      : json_object_getn(parent, key, length);
}

json_t *bte_summary_value(json_t *summary, const char *path)
{
    json_t *found = member(summary, path, strlen(path));
    for (const char *dot = strchr(path, '.'); dot && !found;
         dot = strchr(dot + 1, '.')) /* names may hold dots */
        if (member(summary, path, dot - path))
            found = bte_summary_value(member(summary, path, dot - path), dot + 1);
    return found;
}

void bte_print_json(const json_t *summary, FILE *stream)
{
    json_dumpf(summary, stream, JSON_INDENT(2));
    fputc('\n', stream);
}
