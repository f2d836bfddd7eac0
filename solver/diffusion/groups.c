#include "solver/diffusion/groups.h"

#include <math.h>

#include "base/memory.h"
#include "base/parallel.h"
#include "codelets/common/dense.h"
#include "codelets/diffusion/multigrid.h"

int bte_reserve_group_terms(struct bte_hierarchy *hierarchy, struct bte_pack *pack, struct bte_error *err)
{
    for (struct bte_level *level = hierarchy->levels; level < hierarchy->levels + hierarchy->n_levels;
         level++) {
        const size_t size = sizeof(float) * level->matrix.n_rows * hierarchy->n_groups;
        BTE_TRY(bte_pack_add(pack, NULL, size, &level->groups.shares, err));
        BTE_TRY(bte_pack_add(pack, NULL, size, &level->groups.sinks, err));
        BTE_TRY(bte_pack_add(pack, NULL, size, &level->groups.exchange, err));
        BTE_TRY(bte_pack_add(pack, NULL, size, &level->groups.diagonal, err));
    }
    return BTE_OK;
}

struct bte_group_arrays bte_unpack_group_terms(const struct bte_hierarchy *hierarchy, int level,
                                               const struct bte_pack *pack)
{
    const struct bte_group_terms *terms = &hierarchy->levels[level].groups;
    return (struct bte_group_arrays){
        BTE_PACKED(float, pack->bytes, terms->shares), BTE_PACKED(float, pack->bytes, terms->sinks),
        BTE_PACKED(float, pack->bytes, terms->exchange), BTE_PACKED(float, pack->bytes, terms->diagonal)};
}

struct level {
    size_t n_groups;
    struct bte_matrix matrix;
    struct bte_group_arrays terms;
};

static struct level unpack_level(const struct bte_hierarchy *hierarchy, int l, const struct bte_pack *pack)
{
    return (struct level){hierarchy->n_groups, bte_unpack_matrix(pack, &hierarchy->levels[l].matrix),
                          bte_unpack_group_terms(hierarchy, l, pack)};
}

/* A group's part of one of the gray matrix's entries. */
static inline double entry_of(const struct level *v, int32_t row, size_t at, size_t g)
{
    return v->matrix.values[at] * 0.5 *
           ((double)v->terms.shares[row * v->n_groups + g] +
            v->terms.shares[v->matrix.columns[at] * v->n_groups + g]);
}

/* What a gray row loses at a uniform temperature is divided among the sinks. In a solid the groups exchange
 * enough to meet within a few cells. */
static void complete_vertices(const struct level *v)
{
    const double solid_exchange = 0.1;
    for (int32_t row = 0; row < v->matrix.n_rows; row++) {
        const size_t own = row * v->n_groups;
        double loss = 0, size = 0, exchange = 0;
        for (size_t at = v->matrix.row_start[row]; at < v->matrix.row_start[row + 1]; at++) {
            loss += v->matrix.values[at];
            size += fabs(v->matrix.values[at]);
        }
        for (size_t i = own; i < own + v->n_groups; i++)
            exchange += v->terms.exchange[i];
        for (size_t i = own; i < own + v->n_groups; i++) {
            v->terms.sinks[i] = (float)(loss * v->terms.sinks[i]);
            if (exchange == 0)
                v->terms.exchange[i] = (float)(solid_exchange * size * v->terms.shares[i]);
        }
    }
}

static int find_diagonal(void *level, int32_t row, struct bte_error *err)
{
    (void)err;
    const struct level *v = level;
    double sum[BTE_MOST_GROUPS] = {0}, size[BTE_MOST_GROUPS] = {0};
    for (size_t at = v->matrix.row_start[row]; at < v->matrix.row_start[row + 1]; at++)
        for (size_t g = 0; v->matrix.columns[at] != row && g < v->n_groups; g++) {
            sum[g] += entry_of(v, row, at, g);
            size[g] += fabs(entry_of(v, row, at, g));
        }
    for (size_t g = 0, i = row * v->n_groups; g < v->n_groups; g++, i++)
        v->terms.diagonal[i] = (float)((fabs(v->terms.sinks[i] - sum[g]) + size[g]) / BTE_JACOBI_BOOST);
    return BTE_OK;
}

struct coarsening {
    const struct level *fine, *coarse;
    struct bte_matrix restriction;
    const double *uniform; /* [fine row] the prolongation of ones */
    double *losses;        /* [fine row][group] the heat that leaves, if all groups have that temperature */
};

static int find_losses(void *context, int32_t row, struct bte_error *err)
{
    (void)err;
    const struct coarsening *c = context;
    const struct level *v = c->fine;
    double *losses = c->losses + row * v->n_groups;
    for (size_t g = 0; g < v->n_groups; g++)
        losses[g] = v->terms.sinks[row * v->n_groups + g] * c->uniform[row];
    for (size_t at = v->matrix.row_start[row]; at < v->matrix.row_start[row + 1]; at++) {
        const double difference = c->uniform[v->matrix.columns[at]] - c->uniform[row];
        for (size_t g = 0; g < v->n_groups; g++)
            losses[g] += entry_of(v, row, at, g) * difference;
    }
    return BTE_OK;
}

/* The coarse sinks and exchange are Galerkin's for a uniform temperature. The shares are means. */
static int restrict_terms(void *context, int32_t row, struct bte_error *err)
{
    (void)err;
    const struct coarsening *c = context;
    const struct bte_group_arrays *fine = &c->fine->terms, *coarse = &c->coarse->terms;
    const size_t n = c->fine->n_groups;
    double shares[BTE_MOST_GROUPS] = {0}, sinks[BTE_MOST_GROUPS] = {0}, exchange[BTE_MOST_GROUPS] = {0},
           total = 0;
    for (size_t at = c->restriction.row_start[row]; at < c->restriction.row_start[row + 1]; at++) {
        const int32_t from = c->restriction.columns[at];
        const double weight = c->restriction.values[at];
        total += fabs(weight);
        for (size_t g = 0; g < n; g++) {
            shares[g] += fabs(weight) * fine->shares[from * n + g];
            sinks[g] += weight * c->losses[from * n + g];
            exchange[g] += fabs(weight * c->uniform[from]) * fine->exchange[from * n + g];
        }
    }
    for (size_t g = 0; g < n; g++) {
        coarse->shares[row * n + g] = (float)(shares[g] / total);
        coarse->sinks[row * n + g] = (float)sinks[g];
        coarse->exchange[row * n + g] = (float)exchange[g];
    }
    return BTE_OK;
}

static int coarsen(const struct level *fine, const struct bte_matrix *prolongation,
                   const struct bte_matrix *restriction, const struct level *coarse, struct bte_error *err)
{
    BTE_SCOPED double *uniform = NULL, *losses = NULL;
    BTE_ALLOCATE(uniform, prolongation->n_rows, err);
    BTE_ALLOCATE(losses, prolongation->n_rows * fine->n_groups, err);
    for (int32_t row = 0; row < prolongation->n_rows; row++)
        for (size_t at = prolongation->row_start[row]; at < prolongation->row_start[row + 1]; at++)
            uniform[row] += prolongation->values[at];
    struct coarsening c = {fine, coarse, *restriction, uniform, losses};
    BTE_TRY(bte_parallel_for(find_losses, &c, prolongation->n_rows, bte_grain(0), err));
    return bte_parallel_for(restrict_terms, &c, restriction->n_rows, bte_grain(0), err);
}

/* An exchange far beyond the conduction would only cost digits. */
static void add_exchange(const struct level *v, int32_t row, double *matrix)
{
    const size_t n = v->n_groups, width = v->matrix.n_rows * n, own = row * n;
    double total = 0, conduction = 0, exchange[BTE_MOST_GROUPS];
    for (size_t g = 0; g < n; g++)
        conduction += v->terms.diagonal[own + g];
    for (size_t g = 0; g < n; g++)
        total += exchange[g] = fmin(v->terms.exchange[own + g], 1e3 * conduction);
    for (size_t g = 0; g < n; g++)
        for (size_t h = 0; h < n; h++)
            matrix[(own + g) * width + own + h] += exchange[g] * ((g == h) - exchange[h] / total);
}

static int add_inverse(struct bte_hierarchy *hierarchy, struct bte_pack *pack, struct bte_error *err)
{
    const int last = hierarchy->n_levels - 1;
    const size_t n = hierarchy->n_groups, width = hierarchy->levels[last].matrix.n_rows * n;
    if (width > BTE_DENSE_ROWS)
        return BTE_OK;
    BTE_TRY(bte_reserve_dense_matrix(pack, (int32_t)width, &hierarchy->group_inverse, err));
    const struct level v = unpack_level(hierarchy, last, pack);
    double *matrix = bte_unpack_matrix(pack, &hierarchy->group_inverse).values;
    for (int32_t row = 0; row < v.matrix.n_rows; row++) {
        for (size_t g = 0, i = row * n; g < n; g++, i++) {
            matrix[i * width + i] = v.terms.sinks[i];
            for (size_t at = v.matrix.row_start[row]; at < v.matrix.row_start[row + 1]; at++) {
                matrix[i * width + v.matrix.columns[at] * n + g] += entry_of(&v, row, at, g);
                matrix[i * width + i] -= entry_of(&v, row, at, g);
            }
        }
        add_exchange(&v, row, matrix);
    }
    bte_invert_dense(matrix, (int)width);
    return BTE_OK;
}

int bte_add_group_levels(struct bte_hierarchy *hierarchy, struct bte_pack *pack, struct bte_error *err)
{
    struct level level = unpack_level(hierarchy, 0, pack);
    complete_vertices(&level);
    BTE_TRY(bte_parallel_for(find_diagonal, &level, level.matrix.n_rows, bte_grain(0), err));
    for (int l = 1; l < hierarchy->n_levels; l++) {
        const struct level fine = level;
        const struct bte_matrix prolongation =
                                    bte_unpack_matrix(pack, &hierarchy->levels[l - 1].prolongation),
                                restriction = bte_unpack_matrix(pack, &hierarchy->levels[l - 1].restriction);
        level = unpack_level(hierarchy, l, pack);
        BTE_TRY(coarsen(&fine, &prolongation, &restriction, &level, err));
        BTE_TRY(bte_parallel_for(find_diagonal, &level, level.matrix.n_rows, bte_grain(0), err));
    }
    return add_inverse(hierarchy, pack, err);
}
