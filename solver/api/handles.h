/* What stands behind the handles of starbte.h, and what its calls share. */
#ifndef BTE_SOLVER_API_HANDLES_H
#define BTE_SOLVER_API_HANDLES_H

#include <jansson.h>
#include <locale.h>

#include "base/notice.h"
#include "mesh/raw.h"
#include "solver/output/folder/claim.h"
#include "solver/output/snapshot.h"
#include "solver/starbte.h"

struct starbte_context {
    struct starbte_options options;
    struct bte_ranks *ranks;
    struct bte_runtime_request runtime_request, running_request; /* of the options, and of the workers */
    struct bte_solver_options solver_options;
    struct bte_runtime runtime;
    bool has_workers;
    struct bte_solver solver;           /* of the model that was solved last, for its next solve; or zeros */
    struct bte_claim folder, subfolder; /* the last that were prepared; or zeros */
    struct bte_error err;
};

struct starbte_model {
    struct starbte_context *context;
    struct bte_model *model;
    struct bte_raw_mesh mesh; /* if the caller gave it; otherwise zeros */
    struct bte_phases phases; /* that no solve has reported yet */
};

/* Our files have decimal points, whatever locale the calling program has chosen. Every call that reads or
 * writes text starts with this, which lasts to the end of its scope. */
#define BTE_USE_C_LOCALE                                                                                     \
    __attribute__((cleanup(bte_restore_locale), unused)) const locale_t callers_locale_ =                    \
        uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0))

static inline void bte_restore_locale(const locale_t *callers)
{
    freelocale(uselocale(*callers));
}

static inline bool bte_leads(const struct starbte_context *context)
{
    return bte_rank(context->ranks) == 0;
}

static inline int bte_agree(struct starbte_context *context, int status)
{
    return bte_ranks_agree(context->ranks, status, &context->err);
}

/* Hand a failure to the caller: the context's, or that of a call which has none. */
enum starbte_status bte_publish(struct starbte_context *context, int status, struct starbte_error *error);
enum starbte_status bte_publish_alone(int status, const struct bte_error *err, struct starbte_error *error);

/* The caller, who gets the first rank's notices. */
static inline struct bte_listener bte_caller(const struct starbte_context *context)
{
    return (struct bte_listener){bte_leads(context) ? context->options.on_notice : NULL,
                                 context->options.user};
}

#define BTE_TELL_CALLER(context, ...)                                                                        \
    do {                                                                                                     \
        const struct bte_listener caller_ = bte_caller(context);                                             \
        bte_notify(&caller_, BTE_NOWHERE, __VA_ARGS__);                                                      \
    } while (0)

/* Checks the options, and fills the requests that follow from them. Not collective. */
int bte_read_options(struct starbte_context *context);

/* Unless those that the options ask for are running. They start asleep. Collective. */
int bte_start_workers(struct starbte_context *context);

/* Runs a job on a model's solver, with the workers awake. The context keeps the solver. Collective. */
enum bte_solver_use { BTE_TO_SOLVE, BTE_TO_REHEARSE, BTE_TO_TIME_SWEEPS };
typedef int bte_solver_job(struct starbte_context *context, const struct bte_phases *setup, void *argument);
int bte_with_solver(struct starbte_model *model, enum bte_solver_use use, bte_solver_job *job,
                    void *argument);

/* Takes down the solver that the context keeps, if it is this model's. Not collective. */
void bte_drop_solver(struct starbte_context *context, const struct bte_model *model);

/* The claim that solves go to, or NULL. Neither call is collective. */
struct bte_claim *bte_solving_folder(struct starbte_context *context);
void bte_release_folders(struct starbte_context *context);

/* Replaces whatever the folder holds, but for the files of the solve that left `stamp`. For the first rank.
 */
int bte_write_to_folder(struct starbte_context *context, const struct bte_snapshot *snapshot, json_t *summary,
                        const struct bte_stamp *stamp, const char *folder);

#endif
