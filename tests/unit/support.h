/* What the unit tests share. */
#ifndef BTE_TESTS_SUPPORT_H
#define BTE_TESTS_SUPPORT_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

#include "base/memory.h"
#include "solver/run/loading.h"
#include "tasks/runtime/runtime.h"

static struct bte_error err __attribute__((unused));

/* cmocka's failures do not return, which the static analyser cannot tell. */
#define stop_test(...)                                                                                       \
    do {                                                                                                     \
        fail_msg(__VA_ARGS__);                                                                               \
        abort();                                                                                             \
    } while (0)

#define assert_ok(call)                                                                                      \
    do {                                                                                                     \
        if ((call) != BTE_OK)                                                                                \
            stop_test("%s", err.message);                                                                    \
    } while (0)

#define assert_near(value, expected, tolerance)                                                              \
    do {                                                                                                     \
        if (!(fabs((double)(value) - (expected)) <= (tolerance)))                                            \
            stop_test("%s is %.17g, not %.17g", #value, (double)(value), (double)(expected));                \
    } while (0)

/* From -1 to 1, the same on every machine. */
static inline double next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return ldexp((double)(*state >> 11), -52) - 1;
}

/* Writes a file that the caller removes. `path` starts as TEMPORARY_PATH. */
#define TEMPORARY_PATH P_tmpdir "/starbte-test-XXXXXX"

static inline void write_temporary(char *path, const char *text)
{
    const int file = mkstemp(path);
    assert_true(file >= 0);
    assert_int_equal(write(file, text, strlen(text)), strlen(text));
    close(file);
}

/* The set-up and tear-down of a group of tests that need MPI, as hypre and the runtime do. */
static struct bte_ranks *group_ranks __attribute__((unused));

static inline int start_ranks(void **state)
{
    (void)state;
    return bte_ranks_create(NULL, &group_ranks, &err) == BTE_OK ? 0 : -1;
}

static inline int stop_ranks(void **state)
{
    (void)state;
    bte_ranks_destroy(group_ranks);
    return 0;
}

/* Within such a group. Without a GPU, it skips the test. */
static inline void start_with_gpu(struct bte_runtime *runtime, int n_cpus)
{
    const struct bte_runtime_request request = {.n_cpus = n_cpus, .n_gpus = 1};
    if (bte_runtime_start(runtime, group_ranks, &request, &err) == BTE_OK)
        return;
    if (getenv("STARBTE_REQUIRE_GPU"))
        stop_test("%s", err.message);
    skip();
    abort();
}

static inline struct bte_model *load_model(const char *text, const char *const settings[], int n_settings)
{
    char path[] = TEMPORARY_PATH;
    struct bte_case *spec = NULL;
    struct bte_model *model = NULL;
    write_temporary(path, text);
    assert_ok(bte_case_load(&(struct bte_case_source){path, .settings = settings, n_settings}, &spec, &err));
    unlink(path);
    struct bte_ranks *ranks;
    assert_ok(bte_ranks_create(NULL, &ranks, &err));
    assert_ok(bte_load_model(spec, NULL, ranks, 1, &(struct bte_phases){0}, &model, &err));
    bte_ranks_destroy(ranks);
    return model;
}

#endif
