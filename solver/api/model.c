/* Making and changing a model. */
#include <zlib.h>

#include "base/memory.h"
#include "mesh/read/read.h"
#include "solver/api/handles.h"
#include "solver/api/mesh.h"
#include "solver/model/loads/level.h"
#include "solver/model/warnings/warnings.h"
#include "solver/output/checkpoint/precedent.h"
#include "solver/output/describe.h"
#include "solver/run/loading.h"
#include "solver/run/starting.h"

static void warn(const struct starbte_context *context, const struct bte_model *model)
{
    const struct bte_listener caller = bte_caller(context);
    bte_warn_about_model(model, &caller);
}

/* Leaves `raw` empty unless the case names a file that only the caller can read. */
static int ask_for_mesh(struct starbte_context *context, const struct bte_mesh_source *source,
                        struct bte_raw_mesh *raw)
{
    const struct starbte_options *options = &context->options;
    if (source->kind != BTE_MESH_IN_FILE || !options->read_mesh || !bte_is_foreign_mesh(source->path))
        return BTE_OK;
    struct starbte_mesh mesh = {0};
    struct starbte_error error = {0};
    if (!options->read_mesh(options->user, source->path, &mesh, &error))
        return BTE_REJECT(&context->err, source->place, "%s", error.message);
    BTE_TRY(bte_raw_from_arrays(&mesh, raw, &context->err));
    raw->file = source->path;
    return BTE_OK;
}

/* Lays a case on its mesh: its own, or the one that `owner` was given. It takes over the case. Collective. */
static int build(struct starbte_model *owner, struct bte_case *spec, struct bte_model **model)
{
    struct starbte_context *context = owner->context;
    bte_end_phase(&owner->phases, BTE_PHASE_CASE);
    BTE_SCOPED_RAW_MESH foreign = {0};
    const int status = bte_agree(context, ask_for_mesh(context, &spec->mesh, &foreign));
    if (status != BTE_OK) {
        bte_case_destroy(spec);
        return status;
    }
    const struct bte_raw_mesh *in_memory = foreign.file ? &foreign : owner->mesh.file ? &owner->mesh : NULL;
    const int n_sweepers = BTE_MAX(bte_n_ranks(context->ranks), context->options.imitated_ranks);
    BTE_TRY(
        bte_load_model(spec, in_memory, context->ranks, n_sweepers, &owner->phases, model, &context->err));
    warn(context, *model);
    if (spec->start.folder && !context->options.resume && bte_leads(context))
        BTE_TRY(bte_check_start(*model, &context->err));
    bte_end_phase(&owner->phases, BTE_PHASE_MODEL);
    return BTE_OK;
}

static int start_model(struct starbte_context *context, struct starbte_model **model)
{
    *model = NULL;
    BTE_TRY(bte_read_options(context)); /* before a large mesh is read in vain */
    BTE_ALLOCATE(*model, 1, &context->err);
    (*model)->context = context;
    bte_resume_phases(&(*model)->phases);
    return BTE_OK;
}

static enum starbte_status finish_model(struct starbte_context *context, int status, struct bte_case *spec,
                                        struct starbte_model **model, struct starbte_error *error)
{
    const int agreed = bte_agree(context, status);
    status = agreed != BTE_OK ? agreed : status;
    if (status == BTE_OK && context->options.resume && context->folder.folder) {
        const struct bte_listener caller = bte_caller(context);
        status = bte_agree(context, bte_follow_precedent(context->ranks, context->folder.folder, &caller,
                                                         &spec, &context->err));
    }
    if (status == BTE_OK)
        status = build(*model, spec, &(*model)->model);
    else
        bte_case_destroy(spec);
    status = bte_agree(context, status);
    if (status != BTE_OK) {
        starbte_model_destroy(*model);
        *model = NULL;
    }
    return bte_publish(context, status, error);
}

enum starbte_status starbte_model_open(struct starbte_context *context, const struct starbte_case *given,
                                       struct starbte_model **model, struct starbte_error *error)
{
    BTE_USE_C_LOCALE;
    const struct bte_case_source source = {given->path ? given->path : "<case>", given->text, given->settings,
                                           given->n_settings, given->mesh != NULL};
    struct bte_case *spec = NULL;
    int status = start_model(context, model);
    if (status == BTE_OK && given->mesh)
        status = bte_raw_from_arrays(given->mesh, &(*model)->mesh, &context->err);
    if (status == BTE_OK)
        status = bte_case_load(&source, &spec, &context->err);
    return finish_model(context, status, spec, model, error);
}

enum starbte_status starbte_model_load(struct starbte_context *context, const char *path,
                                       const char *const settings[], int n_settings,
                                       struct starbte_model **model, struct starbte_error *error)
{
    const struct starbte_case given = {.path = path, .settings = settings, .n_settings = n_settings};
    return starbte_model_open(context, &given, model, error);
}

enum starbte_status starbte_model_create(struct starbte_context *context, const char *text,
                                         const struct starbte_mesh *mesh, struct starbte_model **model,
                                         struct starbte_error *error)
{
    return starbte_model_open(context, &(struct starbte_case){.text = text, .mesh = mesh}, model, error);
}

/* This and the next take over the case. */
static int rebuild(struct starbte_model *model, struct bte_case *spec)
{
    struct bte_model *changed = NULL;
    bte_drop_solver(model->context, model->model);
    const int status = bte_agree(model->context, build(model, spec, &changed));
    if (status == BTE_OK)
        BTE_SWAP(model->model, changed);
    bte_model_destroy(changed);
    return status;
}

/* The set-up stays, unless the new loads call for other properties or bands. */
static int change_loads(struct starbte_model *model, struct bte_case *spec)
{
    struct starbte_context *context = model->context;
    const struct bte_media *media = &model->model->media;
    struct bte_loads loads = {0};
    spec->settings.band_accuracy = model->model->spec->settings.band_accuracy; /* a resumed run has its own */
    spec->may_guess_matchings = model->model->spec->may_guess_matchings;
    bte_end_phase(&model->phases, BTE_PHASE_CASE);
    int status = bte_agree(context, bte_find_loads(model->model, spec, &loads, &context->err));
    if (status == BTE_OK &&
        bte_ranks_max(context->ranks, !bte_media_serve(media, loads.reference_temperature)) > 0) {
        bte_loads_free(&loads);
        return rebuild(model, spec);
    }
    if (status == BTE_OK)
        status = bte_agree(context, bte_check_temperatures(&loads, spec, media, &context->err));
    if (status == BTE_OK) {
        bte_swap_loads(model->model, &spec, &loads);
        warn(context, model->model);
    }
    bte_loads_free(&loads);
    bte_case_destroy(spec);
    bte_end_phase(&model->phases, BTE_PHASE_LOADS);
    return status;
}

/* Moves a model to a case that was made with this status, and takes that over. */
static enum starbte_status change(struct starbte_model *model, int status, struct bte_case *spec,
                                  struct starbte_error *error)
{
    struct starbte_context *context = model->context;
    status = bte_agree(context, status);
    if (status != BTE_OK)
        bte_case_destroy(spec);
    else if (bte_ranks_max(context->ranks, !bte_differ_only_in_loads(model->model->spec, spec)) > 0)
        status = rebuild(model, spec);
    else
        status = change_loads(model, spec);
    return bte_publish(context, status, error);
}

enum starbte_status starbte_model_change(struct starbte_model *model, const char *const settings[],
                                         int n_settings, struct starbte_error *error)
{
    BTE_USE_C_LOCALE;
    struct bte_case *spec = NULL;
    bte_resume_phases(&model->phases);
    const int status = bte_case_amend(model->model->spec, settings, n_settings, &spec, &model->context->err);
    return change(model, status, spec, error);
}

static bool is_same_on_all_ranks(const struct bte_ranks *ranks, const double *values, size_t count)
{
    const double checksum = values ? (double)crc32_z(0, (const Bytef *)values, count * sizeof *values) : -1;
    const double highest = bte_ranks_max(ranks, checksum);
    return highest == -bte_ranks_max(ranks, -checksum);
}

static enum starbte_status set_array(struct starbte_model *model, enum bte_array_kind kind,
                                     const double *values, size_t count, struct starbte_error *error)
{
    BTE_USE_C_LOCALE;
    struct bte_error *err = &model->context->err;
    struct bte_case *spec = NULL;
    bte_resume_phases(&model->phases);
    const bool is_same = is_same_on_all_ranks(model->context->ranks, values, count);
    int status = bte_case_with_array(model->model->spec, kind, values, count, &spec, err);
    if (status == BTE_OK && !is_same)
        status =
            BTE_REJECT(err, BTE_NOWHERE, "the ranks were given different arrays of the %s; each needs all",
                       bte_array_names[kind]);
    return change(model, status, spec, error);
}

enum starbte_status starbte_model_set_power_density(struct starbte_model *model, const double *densities,
                                                    size_t n_cells, struct starbte_error *error)
{
    return set_array(model, BTE_POWER_ARRAY, densities, n_cells, error);
}

enum starbte_status starbte_model_set_start(struct starbte_model *model, const double *temperatures,
                                            size_t n_cells, struct starbte_error *error)
{
    return set_array(model, BTE_START_ARRAY, temperatures, n_cells, error);
}

size_t starbte_model_cells(const struct starbte_model *model, double *centres, double *volumes)
{
    if (centres || volumes)
        bte_measure_cells(model->model->mesh, centres, volumes);
    return model->model->mesh->n_cells;
}

void starbte_model_destroy(struct starbte_model *model)
{
    if (!model)
        return;
    bte_drop_solver(model->context, model->model);
    bte_model_destroy(model->model);
    bte_raw_free(&model->mesh);
    free(model);
}

void starbte_model_describe(const struct starbte_model *model, FILE *stream)
{
    BTE_USE_C_LOCALE;
    if (bte_leads(model->context))
        bte_describe_model(model->model, stream);
}
