/* The parallel loop of set-up. */
#include <stdatomic.h>

#include "base/parallel.h"
#include "tests/unit/support.h"

enum { COUNT = 10007 };

static int visit(void *visits, int32_t index, struct bte_error *error)
{
    (void)error;
    ((atomic_int *)visits)[index]++;
    return BTE_OK;
}

static void each_index_comes_once(void **state)
{
    (void)state;
    static atomic_int visits[COUNT];
    int n_loops = 0;
    for (int n_threads = 1; n_threads <= 8; n_threads *= 2)
        for (int32_t grain = 1; grain < 2 * COUNT; grain *= 7, n_loops++) {
            bte_set_loop_threads(n_threads);
            assert_ok(bte_parallel_for(visit, visits, COUNT, grain, &err));
        }
    for (int index = 0; index < COUNT; index++)
        assert_int_equal(visits[index], n_loops);
}

static int fail_from_the_middle(void *context, int32_t index, struct bte_error *error)
{
    (void)context;
    if (index == COUNT / 2)
        usleep(10000); /* so that later ones fail first */
    return index < COUNT / 2 ? BTE_OK : BTE_REJECT(error, BTE_NOWHERE, "%d", index);
}

static void the_lowest_failure_is_reported(void **state)
{
    (void)state;
    bte_set_loop_threads(4);
    assert_int_equal(bte_parallel_for(fail_from_the_middle, NULL, COUNT, 10, &err), BTE_BAD_INPUT);
    assert_string_equal(err.message, "5003");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_index_comes_once),
                                       cmocka_unit_test(the_lowest_failure_is_reported)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
