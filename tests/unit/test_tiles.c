/* The tiles of described machines, and when their GPUs hand the beams over. */
#include "tasks/sweep/handover.h"
#include "tests/unit/support.h"

enum { N_BEAMS = 64, N_POLAR = 4, N_BANDS = 16, N_CELLS = 50000, N_CPUS = 14, N_SWEEPS = 40 };

static const struct bte_beam beams[N_BEAMS];
static const struct bte_problem problem = {.transport = {.scheme = {2, 2, true, false},
                                                         .n_cells = N_CELLS,
                                                         .n_dofs = 3 * N_CELLS,
                                                         .n_swept_cells = N_CELLS,
                                                         .n_swept_dofs = 3 * N_CELLS,
                                                         .n_bands = N_BANDS,
                                                         .n_own_bands = N_BANDS,
                                                         .n_polar = N_POLAR,
                                                         .n_beams = N_BEAMS,
                                                         .schedules.size = 5 * (size_t)N_CELLS},
                                           .kernel = &bte_sweep_kernel,
                                           .arrays.beams = beams};

/* Of a solve whose sweeps take this long on each kind of worker, and ten times as long after a move. */
static struct outcome {
    bool is_on_cpus;
    int n_moves;
} solve(double gpu_seconds, double cpu_seconds)
{
    const struct bte_runtime runtime = {.n_cpus = N_CPUS, .n_gpus = 1, .gpu_memory = 80e9};
    struct bte_handover handover = {0};
    int n_moves = 0;
    bool moved = true;
    for (int sweep = 0; sweep < N_SWEEPS; sweep++) {
        const double seconds = (moved ? 10 : 1) * (handover.is_on_cpus ? cpu_seconds : gpu_seconds);
        moved = bte_consider_handover(&handover, &runtime, &problem, seconds);
        n_moves += moved;
    }
    return (struct outcome){handover.is_on_cpus, n_moves};
}

static void a_fast_gpu_keeps_every_beam(void **state)
{
    (void)state;
    assert_int_equal(solve(0.03, 0.08).n_moves, 0);
}

static void a_slow_gpu_hands_them_over(void **state)
{
    (void)state;
    assert_true(solve(0.3, 0.08).is_on_cpus);
    assert_int_equal(solve(0.3, 0.08).n_moves, 1);
}

static void slower_cpus_hand_them_back_for_good(void **state)
{
    (void)state;
    assert_false(solve(0.3, 1).is_on_cpus);
    assert_int_equal(solve(0.3, 1).n_moves, 2);
}

static void tiles_cover_each_pair_once(void **state)
{
    (void)state;
    for (int n_workers = 1; n_workers <= BTE_MAX_PARTIALS; n_workers++)
        for (int on_gpus = 0; on_gpus <= 1; on_gpus++) {
            const struct bte_runtime small = {.n_cpus = n_workers, .n_gpus = n_workers, .gpu_memory = 2e7};
            const struct bte_tiling tiling = bte_fitted_tiling(&small, &problem, on_gpus);
            int next = 0;
            for (int index = 0; index < bte_n_tiles(&tiling); index++) {
                const struct bte_tile tile = bte_find_tile(&problem, &tiling, 0, index);
                assert_int_equal(tile.first_beam * N_POLAR + tile.first_polar, next);
                next += bte_tile_pairs(&tile) / N_BANDS;
            }
            assert_int_equal(next, N_BEAMS * N_POLAR);
        }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fast_gpu_keeps_every_beam), cmocka_unit_test(a_slow_gpu_hands_them_over),
        cmocka_unit_test(slower_cpus_hand_them_back_for_good), cmocka_unit_test(tiles_cover_each_pair_once)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
