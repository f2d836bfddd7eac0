/* Restarted GMRES. With F(x) = K x + f and the preconditioner P, it solves A x = P f for A = P (I - K). */
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "solver/methods/heat.h"
#include "solver/methods/steps.h"

struct rotation {
    double cosine, sine;
};

struct krylov {
    struct bte_iteration *it;
    struct bte_vector_space *vectors;
    int capacity;
    struct bte_buffer **basis; /* the solver's */
    double *triangle;          /* [column][capacity + 1] the Hessenberg matrix, rotated */
    struct rotation *rotations;
    double *right_side, *work;
};

static double *column(const struct krylov *k, int j)
{
    return k->triangle + (size_t)j * (k->capacity + 1);
}

/* basis[j + 1] = P (K - I) basis[j], which is -A basis[j]. */
static int apply_operator(struct krylov *k, int j)
{
    if (!k->basis[j + 1])
        BTE_TRY(bte_vector_create(k->vectors, &k->basis[j + 1], k->it->err));
    const struct bte_pass pass = {.unknowns = k->basis[j], .residual = k->basis[j + 1]};
    BTE_TRY(bte_step_sweep(k->it, pass));
    return bte_step_correct(k->it, pass);
}

/* Classical Gram-Schmidt, and again if the first pass has left an overlap: as stable as the modified kind,
 * with only two waits for the workers. The vector ends as a unit one along +A basis[j]. */
static int orthonormalise(struct krylov *k, int j)
{
    struct bte_buffer *next = k->basis[j + 1];
    double *h = column(k, j), *overlap = k->work;
    BTE_TRY(bte_step_dots(k->it, next, k->basis, j + 1, h));
    for (int i = 0; i <= j; i++)
        h[i] = -h[i];
    BTE_TRY(bte_submit_combination(k->vectors, next, 1, k->basis, h, j + 1, k->it->err));

    BTE_TRY(bte_step_dots(k->it, next, k->basis, j + 2, overlap));
    double square = overlap[j + 1], stray = 0;
    for (int i = 0; i <= j; i++)
        stray += overlap[i] * overlap[i];
    const int n_again = stray > 1e-20 * square && !k->it->fixed_sweeps ? j + 1 : 0;
    for (int i = 0; i < n_again; i++) {
        h[i] -= overlap[i];
        square -= overlap[i] * overlap[i];
    }
    h[j + 1] = square < 0 ? 0 : sqrt(square);
    const double scale = h[j + 1] > 0 ? 1 / h[j + 1] : 1;
    for (int i = 0; i < n_again; i++)
        overlap[i] *= scale;
    return bte_submit_combination(k->vectors, next, -scale, k->basis, overlap, n_again, k->it->err);
}

static void rotate(struct rotation rotation, double pair[2])
{
    const double first = rotation.cosine * pair[0] + rotation.sine * pair[1];
    pair[1] = rotation.cosine * pair[1] - rotation.sine * pair[0];
    pair[0] = first;
}

/* Keeps the least-squares problem triangular, and returns its residual. */
static double add_column(struct krylov *k, int j)
{
    double *h = column(k, j);
    for (int i = 0; i < j; i++)
        rotate(k->rotations[i], &h[i]);
    const double length = hypot(h[j], h[j + 1]);
    k->rotations[j] = (struct rotation){h[j] / length, h[j + 1] / length};
    k->right_side[j + 1] = 0;
    rotate(k->rotations[j], &h[j]);
    rotate(k->rotations[j], &k->right_side[j]);
    return fabs(k->right_side[j + 1]);
}

/* target += the combination of the basis that leaves the least residual. */
static int add_best_change(struct krylov *k, int n_columns, struct bte_buffer *target)
{
    double *y = memcpy(k->work, k->right_side, n_columns * sizeof *y);
    for (int j = n_columns - 1; j >= 0; j--) {
        y[j] /= column(k, j)[j];
        for (int i = 0; i < j; i++)
            y[i] -= column(k, j)[i] * y[j];
    }
    return bte_submit_combination(k->vectors, target, 1, k->basis, y, n_columns, k->it->err);
}

/* Leaves the cycle as it is, so that checkpoints cost no sweeps. */
static int save_midway(struct krylov *k, int n_columns)
{
    struct bte_buffer *best;
    BTE_TRY(bte_vector_create(k->vectors, &best, k->it->err));
    int status =
        bte_submit_combination(k->vectors, best, 0, &k->it->solver->unknowns, &(double){1}, 1, k->it->err);
    if (status == BTE_OK)
        status = add_best_change(k, n_columns, best);
    if (status == BTE_OK)
        status = bte_step_save(k->it, best);
    bte_buffer_destroy(best);
    return status;
}

/* Improves the unknowns, starting from the residual in basis[0], until the norm is expected at `target`. */
static int run_cycle(struct krylov *k, double norm, double target)
{
    BTE_TRY(bte_submit_combination(k->vectors, k->basis[0], 1 / norm, NULL, NULL, 0, k->it->err));
    k->right_side[0] = norm;
    int j = 0;
    for (; j < k->capacity && (norm > target || k->it->fixed_sweeps) && !bte_must_finish(k->it); j++) {
        BTE_TRY(apply_operator(k, j));
        BTE_TRY(orthonormalise(k, j));
        norm = add_column(k, j);
        BTE_TRY(bte_step_record(k->it, norm));
        if (k->it->must_save)
            BTE_TRY(save_midway(k, j + 1));
    }
    return add_best_change(k, j, k->it->solver->unknowns);
}

/* In a body many free paths wide, a tiny error in the temperature at a wall is a large one in the heat flow.
 * Finds by what factor the residual must still fall for the energy to balance as well. */
static int find_excess(const struct bte_iteration *it, double *excess)
{
    const double allowed_imbalance = 50 * it->settings->tolerance;
    BTE_SCOPED double *face_heat = NULL;
    BTE_TRY(bte_read_face_heat(it->solver, &face_heat, it->err));
    *excess = bte_ranks_max(it->solver->runtime->ranks,
                            bte_energy_imbalance(it->solver->model, face_heat) / allowed_imbalance);
    return BTE_OK;
}

/* Only a true residual may end the iteration, and its sweep also gathers the results. The first leaves them
 * out, and is repeated if it proves to be the last. */
static int run_cycles(struct krylov *k)
{
    struct bte_iteration *it = k->it;
    for (int polishes_left = 2;;) { /* rounding may keep the balance out of reach */
        double norm, excess = 0;
        const bool may_end = it->convergence->n_sweeps > 0 || bte_must_finish(it);
        BTE_TRY(bte_step_true_residual(it, may_end ? it->solver->output_detail : BTE_RESIDUAL_ONLY, &norm));
        const bool converged = it->convergence->converged;
        if (!may_end && (converged || bte_must_finish(it)))
            continue;
        if (converged && norm > 0 && polishes_left-- > 0)
            BTE_TRY(find_excess(it, &excess));
        if ((converged && excess <= 1) || bte_must_finish(it))
            return BTE_OK;
        BTE_TRY(run_cycle(k, norm,
                          converged ? norm / (4 * excess)
                                    : it->settings->tolerance * it->convergence->first_norm));
    }
}

/* A stage takes GMRES's own estimate of the residual, which saves it a sweep in every few. */
static int run_stage(struct krylov *k)
{
    struct bte_iteration *it = k->it;
    do {
        double norm;
        BTE_TRY(bte_step_true_residual(it, BTE_RESIDUAL_ONLY, &norm));
        if (!it->convergence->converged)
            BTE_TRY(run_cycle(k, norm, it->settings->tolerance * it->convergence->first_norm));
    } while (!it->convergence->converged && !bte_must_finish(it));
    return BTE_OK;
}

int bte_gmres(struct bte_iteration *it)
{
    const int capacity = it->solver->restart;
    BTE_SCOPED struct rotation *rotations = NULL;
    BTE_SCOPED double *triangle = NULL, *right_side = NULL, *work = NULL;
    BTE_ALLOCATE(rotations, capacity, it->err);
    BTE_ALLOCATE(triangle, (size_t)capacity * (capacity + 1), it->err);
    BTE_ALLOCATE(right_side, capacity + 1, it->err);
    BTE_ALLOCATE(work, capacity + 1, it->err);

    struct krylov k = {it,        &it->solver->vectors, capacity, it->solver->basis, triangle,
                       rotations, right_side,           work};
    return it->is_stage ? run_stage(&k) : run_cycles(&k);
}
