/* The folders that a context's solves and results go to. */
#include "base/folder.h"

#include "solver/api/handles.h"
#include "solver/output/files/results.h"
#include "solver/run/replacing.h"

static int prepare_folder(struct starbte_context *context, const char *folder)
{
    struct bte_claim *claim = &context->folder;
    const bool is_wanted = bte_ranks_max(context->ranks, folder != NULL) > 0;
    bte_claim_release(&context->subfolder);
    if (!folder && is_wanted)
        return BTE_REJECT(&context->err, BTE_NOWHERE, "a folder must be given on all ranks, or on none");
    if (!folder) {
        bte_claim_release(claim);
        return BTE_OK;
    }
    struct bte_claim next = {0};
    int status = bte_claim_name(&next, NULL, folder, &context->err);
    if (status == BTE_OK && claim->folder && bte_is_same_file(claim->folder, folder)) { /* it stays locked */
        next.lock = claim->lock;
        claim->lock.held = false;
    }
    bte_claim_release(claim);
    *claim = next;
    claim->n_traced_ranks = context->options.trace && bte_starpu_has_fxt() ? bte_n_ranks(context->ranks) : 0;
    return status == BTE_OK && bte_leads(context) ? bte_claim_lock(claim, &context->err) : status;
}

enum starbte_status starbte_prepare_folder(struct starbte_context *context, const char *folder,
                                           struct starbte_error *error)
{
    const int status = bte_agree(context, prepare_folder(context, folder));
    if (status != BTE_OK)
        bte_release_folders(context);
    return bte_publish(context, status, error);
}

static int check_prepared(struct starbte_context *context)
{
    return context->folder.folder ? BTE_OK : BTE_REJECT(&context->err, BTE_NOWHERE, "first prepare a folder");
}

enum starbte_status starbte_prepare_subfolder(struct starbte_context *context, const char *name,
                                              struct starbte_error *error)
{
    int status = check_prepared(context);
    if (status == BTE_OK)
        status = bte_claim_name(&context->subfolder, &context->folder, name, &context->err);
    return bte_publish(context, bte_agree(context, status), error);
}

enum starbte_status starbte_reserve_folder(const struct starbte_model *model, bool replace,
                                           struct starbte_error *error)
{
    BTE_USE_C_LOCALE;
    struct starbte_context *context = model->context;
    int status = check_prepared(context);
    if (status == BTE_OK && bte_leads(context))
        status = bte_reserve_folder(&context->folder, model->model, replace, &context->err);
    status = bte_agree(context, status);
    if (status != BTE_OK)
        bte_release_folders(context);
    return bte_publish(context, status, error);
}

struct bte_claim *bte_solving_folder(struct starbte_context *context)
{
    return context->subfolder.folder ? &context->subfolder : context->folder.folder ? &context->folder : NULL;
}

static int write_into(struct bte_claim *claim, const struct bte_snapshot *snapshot, json_t *summary,
                      const struct bte_stamp *stamp, struct bte_error *err)
{
    BTE_TRY(bte_claim_lock(claim, err));
    int status = bte_claim_holds(claim, stamp) ? BTE_OK : bte_claim_set_aside(claim, err);
    if (status == BTE_OK)
        status = bte_write_results(snapshot, summary, claim->folder, err);
    if (status == BTE_OK)
        bte_claim_commit(claim);
    else
        bte_claim_roll_back(claim);
    return status;
}

int bte_write_to_folder(struct starbte_context *context, const struct bte_snapshot *snapshot, json_t *summary,
                        const struct bte_stamp *stamp, const char *folder)
{
    struct bte_claim other = {0}, *claim = bte_solving_folder(context);
    while (claim && !bte_is_same_file(claim->folder, folder))
        claim = claim->outer;
    int status = claim ? BTE_OK : bte_claim_name(&other, NULL, folder, &context->err);
    if (status == BTE_OK)
        status = write_into(claim ? claim : &other, snapshot, summary, stamp, &context->err);
    bte_claim_release(&other);
    return status;
}
