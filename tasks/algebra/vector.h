/* Linear algebra on the outer iteration's vectors, as tasks. */
#ifndef BTE_TASKS_ALGEBRA_VECTOR_H
#define BTE_TASKS_ALGEBRA_VECTOR_H

#include "codelets/vector/vector.h"
#include "tasks/runtime/buffer.h"
#include "tasks/runtime/runtime.h"

struct bte_vector_space {
    size_t size;
    struct bte_dot_ranges counted; /* by this rank */
    int n_results;
    struct bte_buffer *weights, *scratch, **results;
};

/* Every rank holds the first `shared_size` entries, and counts a slice of them in dot products, along with
 * all of the rest. Borrows each entry's weight. Free the space also after a failure. */
int bte_vector_space_init(struct bte_vector_space *space, const struct bte_runtime *runtime, size_t size,
                          size_t shared_size, const float *weights, struct bte_error *err);
void bte_vector_space_free(struct bte_vector_space *space);

int bte_vector_create(const struct bte_vector_space *space, struct bte_buffer **vector,
                      struct bte_error *err);

/* Copies `size` doubles from the host into a vector. Waits. */
int bte_vector_load(const struct bte_vector_space *space, struct bte_buffer *vector, const double *values,
                    struct bte_error *err);

/* target = keep x target + sum factors[i] x terms[i]. With keep = 0 it is only written. Returns at once. */
int bte_submit_combination(const struct bte_vector_space *space, struct bte_buffer *target, double keep,
                           struct bte_buffer *const terms[], const double factors[], int n_terms,
                           struct bte_error *err);

/* products[i] = this rank's part of vector . terms[i]. Waits for the result. */
int bte_dot_products(struct bte_vector_space *space, struct bte_buffer *vector,
                     struct bte_buffer *const terms[], int n_terms, double products[], struct bte_error *err);

#endif
