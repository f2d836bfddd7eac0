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

static inline struct bte_model *load_model(const char *text, const char *const settings[], int n_settings)
{
    char path[] = TEMPORARY_PATH;
    struct bte_case *spec = NULL;
    struct bte_model *model = NULL;
    write_temporary(path, text);
    assert_ok(bte_case_load(path, settings, n_settings, &spec, &err));
    unlink(path);
    assert_ok(bte_load_model(spec, NULL, 1, &(struct bte_phases){0}, &model, &err));
    return model;
}

#endif
