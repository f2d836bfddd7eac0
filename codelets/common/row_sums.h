/* Builds a sparse matrix whose rows are sums of terms in any order, on several threads. */
#ifndef BTE_CODELETS_COMMON_ROW_SUMS_H
#define BTE_CODELETS_COMMON_ROW_SUMS_H

#include <stdbool.h>

#include "codelets/common/matrix.h"

/* A full row, and the list of the columns that have had a term. */
struct bte_row_sum {
    double *values;
    bool *used;
    int32_t *columns, n_columns;
};

static inline void bte_add_term(struct bte_row_sum *sum, int32_t column, double term)
{
    sum->columns[sum->n_columns] = column;
    sum->n_columns += !sum->used[column];
    sum->used[column] = true;
    sum->values[column] += term;
}

/* Adds a row's terms to a sum that starts empty. Columns that it leaves at zero get no entry. */
typedef void bte_row_terms(const void *context, int32_t row, struct bte_row_sum *sum);

/* The matrix starts as zeros. Free it also after a failure. */
int bte_sum_rows(bte_row_terms *add_terms, const void *context, int32_t n_rows, int32_t n_columns,
                 struct bte_matrix *matrix, struct bte_error *err);

#endif
