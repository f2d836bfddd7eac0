/* Making and changing a model. */
#include <string.h>

#include "base/memory.h"
#include "solver/api/handles.h"
#include "solver/api/mesh.h"
#include "solver/model/warnings/warnings.h"
#include "solver/output/describe.h"
#include "solver/run/run.h"

static int check_start(struct starbte_context *context, const struct bte_model *model)
{
    const bool starts_from_result = model->spec.start_node && !context->options.resume;
    return starts_from_result && bte_leads(context) ? bte_check_start(model, &context->err) : BTE_OK;
}

/* Lays a case that has been read on its mesh: its own, or the one that `owner` was given. */
static int build(const struct starbte_model *owner, struct bte_model *model)
{
    struct starbte_context *context = owner->context;
    BTE_TRY(bte_model_build(model, owner->mesh.file ? &owner->mesh : NULL, bte_n_ranks(context->ranks),
                            &context->err));
    bte_warn_about_model(model, bte_tell_caller, context);
    return check_start(context, model);
}

static int start_model(struct starbte_context *context, struct starbte_model **model)
{
    *model = NULL;
    BTE_TRY(bte_read_options(context)); /* before a large mesh is read in vain */
    BTE_ALLOCATE(*model, 1, &context->err);
    (*model)->context = context;
    (*model)->load_seconds = -bte_now();
    return BTE_OK;
}

static enum starbte_status finish_model(struct starbte_context *context, int status,
                                        struct starbte_model **model, struct starbte_error *error)
{
    if (status == BTE_OK)
        status = build(*model, &(*model)->model);
    if (status == BTE_OK)
        (*model)->load_seconds += bte_now();
    status = bte_agree(context, status);
    if (status != BTE_OK) {
        starbte_model_destroy(*model);
        *model = NULL;
    }
    return bte_publish(context, status, error);
}

enum starbte_status starbte_model_load(struct starbte_context *context, const char *path,
                                       const char *const settings[], int n_settings,
                                       struct starbte_model **model, struct starbte_error *error)
{
    BTE_USE_C_LOCALE;
    int status = start_model(context, model);
    if (status == BTE_OK)
        status = bte_case_load(&(*model)->model.spec, path, settings, n_settings, &context->err);
    return finish_model(context, status, model, error);
}

static int read_from_memory(struct starbte_model *model, const char *text, const struct starbte_mesh *mesh,
                            struct bte_error *err)
{
    if (mesh)
        BTE_TRY(bte_raw_from_arrays(mesh, &model->mesh, err));
    BTE_TRY(bte_document_parse(&model->model.spec.document, "<case>", text, strlen(text), err));
    return bte_case_read(&model->model.spec, mesh != NULL, err);
}

enum starbte_status starbte_model_create(struct starbte_context *context, const char *text,
                                         const struct starbte_mesh *mesh, struct starbte_model **model,
                                         struct starbte_error *error)
{
    BTE_USE_C_LOCALE;
    int status = start_model(context, model);
    if (status == BTE_OK)
        status = read_from_memory(*model, text, mesh, &context->err);
    return finish_model(context, status, model, error);
}

static int read_changed_case(const struct starbte_model *model, const char *const settings[], int n_settings,
                             struct bte_case *changed)
{
    struct bte_error *err = &model->context->err;
    BTE_TRY(bte_document_copy(&changed->document, &model->model.spec.document, err));
    for (int s = 0; s < n_settings; s++)
        BTE_TRY(bte_document_set(&changed->document, settings[s], err));
    return bte_case_read(changed, model->mesh.file != NULL, err);
}

/* This and the next take over `changed`. */
static int change_drive(struct starbte_model *model, struct bte_case *changed)
{
    struct starbte_context *context = model->context;
    struct bte_model driven;
    const int status =
        bte_agree(context, bte_model_try_drive(&model->model, changed, &driven, &context->err));
    bte_model_settle_drive(&model->model, changed, &driven, status == BTE_OK);
    if (status == BTE_OK)
        bte_warn_about_model(&model->model, bte_tell_caller, context);
    return status;
}

static int rebuild(struct starbte_model *model, struct bte_model *changed)
{
    bte_drop_solver(model->context, &model->model);
    const int status = bte_agree(model->context, build(model, changed));
    if (status == BTE_OK)
        BTE_SWAP(model->model, *changed);
    bte_model_free(changed);
    return status;
}

enum starbte_status starbte_model_change(struct starbte_model *model, const char *const settings[],
                                         int n_settings, struct starbte_error *error)
{
    BTE_USE_C_LOCALE;
    struct starbte_context *context = model->context;
    const double start = bte_now();
    struct bte_model changed = {0};
    int status = bte_agree(context, read_changed_case(model, settings, n_settings, &changed.spec));
    if (status != BTE_OK)
        bte_model_free(&changed);
    else if (bte_ranks_max(context->ranks, !bte_differ_only_in_drive(&model->model.spec, &changed.spec)) > 0)
        status = rebuild(model, &changed);
    else
        status = change_drive(model, &changed.spec);
    model->n_changes += status == BTE_OK;
    model->load_seconds += bte_now() - start;
    return bte_publish(context, status, error);
}

void starbte_model_destroy(struct starbte_model *model)
{
    if (!model)
        return;
    bte_drop_solver(model->context, &model->model);
    bte_model_free(&model->model);
    bte_raw_free(&model->mesh);
    free(model);
}

void starbte_model_describe(const struct starbte_model *model, FILE *stream)
{
    BTE_USE_C_LOCALE;
    if (bte_leads(model->context))
        bte_describe_model(&model->model, stream);
}
