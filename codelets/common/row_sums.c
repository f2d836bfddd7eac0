#include "codelets/common/row_sums.h"

#include "base/memory.h"
#include "base/parallel.h"

enum { MOST_PIECES = 16, FEWEST_ROWS = 1024 };

/* Threads sum consecutive rows into matrices of their own, and then join them. */
struct pieces {
    bte_row_terms *add_terms;
    const void *context;
    struct bte_matrix *whole;
    int32_t n_columns, count;
    struct bte_matrix matrices[MOST_PIECES];
    size_t first_entry[MOST_PIECES + 1];
};

static void free_pieces(struct pieces *pieces)
{
    for (int32_t p = 0; p < pieces->count; p++)
        bte_matrix_free(&pieces->matrices[p]);
}

static int32_t first_row(const struct pieces *pieces, int32_t index)
{
    return (int32_t)((int64_t)pieces->whole->n_rows * index / pieces->count);
}

/* Moves the sum into the next row. */
static int flush_row(struct bte_row_sum *sum, struct bte_matrix *matrix, struct bte_error *err)
{
    size_t n_columns = matrix->row_start[matrix->n_rows], n_values = n_columns;
    for (int32_t c = 0; c < sum->n_columns; c++) {
        const int32_t column = sum->columns[c];
        if (sum->values[column] != 0) {
            BTE_APPEND(matrix->columns, n_columns, column, err);
            BTE_APPEND(matrix->values, n_values, sum->values[column], err);
        }
        sum->values[column] = 0;
        sum->used[column] = false;
    }
    sum->n_columns = 0;
    matrix->row_start[++matrix->n_rows] = n_values;
    return BTE_OK;
}

static int sum_piece(void *context, int32_t index, struct bte_error *err)
{
    struct pieces *pieces = context;
    const int32_t begin = first_row(pieces, index), end = first_row(pieces, index + 1);
    BTE_SCOPED double *values = NULL;
    BTE_SCOPED bool *used = NULL;
    BTE_SCOPED int32_t *columns = NULL;
    BTE_ALLOCATE(values, pieces->n_columns, err);
    BTE_ALLOCATE(used, pieces->n_columns, err);
    BTE_ALLOCATE(columns, pieces->n_columns + 1, err);
    __attribute__((cleanup(bte_matrix_free))) struct bte_matrix piece = {0};
    BTE_ALLOCATE(piece.row_start, end - begin + 1, err);

    struct bte_row_sum sum = {values, used, columns, .n_columns = 0};
    for (int32_t row = begin; row < end; row++) {
        pieces->add_terms(pieces->context, row, &sum);
        BTE_TRY(flush_row(&sum, &piece, err));
    }
    BTE_SWAP(pieces->matrices[index], piece); /* only now, since the matrices share lines of the cache */
    return BTE_OK;
}

static int join_piece(void *context, int32_t index, struct bte_error *err)
{
    (void)err;
    const struct pieces *pieces = context;
    const struct bte_matrix *piece = &pieces->matrices[index], *whole = pieces->whole;
    const size_t start = pieces->first_entry[index];
    for (size_t at = 0; at < piece->row_start[piece->n_rows]; at++) {
        whole->columns[start + at] = piece->columns[at];
        whole->values[start + at] = piece->values[at];
    }
    size_t *row_start = whole->row_start + first_row(pieces, index);
    for (int32_t row = 1; row <= piece->n_rows; row++)
        row_start[row] = start + piece->row_start[row];
    return BTE_OK;
}

int bte_sum_rows(bte_row_terms *add_terms, const void *context, int32_t n_rows, int32_t n_columns,
                 struct bte_matrix *matrix, struct bte_error *err)
{
    __attribute__((cleanup(free_pieces))) struct pieces pieces = {
        add_terms, context, matrix, n_columns, .count = BTE_MIN(1 + n_rows / FEWEST_ROWS, MOST_PIECES)};
    matrix->n_rows = n_rows;
    BTE_TRY(bte_parallel_for(sum_piece, &pieces, pieces.count, 1, err));
    for (int32_t p = 0; p < pieces.count; p++)
        pieces.first_entry[p + 1] =
            pieces.first_entry[p] + pieces.matrices[p].row_start[pieces.matrices[p].n_rows];
    BTE_ALLOCATE(matrix->row_start, n_rows + 1, err);
    BTE_ALLOCATE(matrix->columns, pieces.first_entry[pieces.count], err);
    BTE_ALLOCATE(matrix->values, pieces.first_entry[pieces.count], err);
    return bte_parallel_for(join_piece, &pieces, pieces.count, 1, err);
}
