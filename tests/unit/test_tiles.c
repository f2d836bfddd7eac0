/* The division of beams, on described machines whose best division is found by trying them all. */
#include <math.h>

#include "tasks/sweep/handover.h"
#include "tests/unit/support.h"

enum { N_BEAMS = 64, N_POLAR = 4, N_BANDS = 16, N_CELLS = 50000, N_CPUS = 14, N_SWEEPS = 40 };

static const struct bte_transport transport = {.scheme = {2, 2, true, false},
                                               .n_cells = N_CELLS,
                                               .n_dofs = 3 * N_CELLS,
                                               .n_bands = N_BANDS,
                                               .n_own_bands = N_BANDS,
                                               .n_polar = N_POLAR,
                                               .n_beams = N_BEAMS};

static const struct bte_runtime runtime = {.n_cpus = N_CPUS, .n_gpus = 1, .pins = true, .gpu_memory = 80e9};

/* Seconds. */
struct machine {
    double gpu_start, gpu_beam, core_beam;
};

static struct bte_sweep_times sweep(struct machine machine, int cpu_beams)
{
    const struct bte_section cpus =
        bte_fitted_tiling(&runtime, &transport, cpu_beams).sections[BTE_CPU_SECTION];
    return (struct bte_sweep_times){
        cpu_beams < N_BEAMS ? machine.gpu_start + machine.gpu_beam * (N_BEAMS - cpu_beams) : 0,
        machine.core_beam * cpus.beams * cpus.polar / N_POLAR};
}

static double seconds(struct machine machine, int cpu_beams)
{
    const struct bte_sweep_times times = sweep(machine, cpu_beams);
    return fmax(times.gpus, times.cpus);
}

static double shortest(struct machine machine)
{
    double least = INFINITY;
    for (int cpu_beams = 0; cpu_beams <= N_BEAMS; cpu_beams++)
        least = fmin(least, seconds(machine, cpu_beams));
    return least;
}

static struct bte_balancer solve(struct machine machine, double *total)
{
    struct bte_balancer balancer = {0};
    *total = 0;
    for (int s = 0; s < N_SWEEPS; s++) {
        *total += seconds(machine, balancer.cpu_beams);
        bte_rebalance(&balancer, &runtime, &transport, sweep(machine, balancer.cpu_beams));
    }
    return balancer;
}

static void a_fast_gpu_keeps_every_beam(void **state)
{
    (void)state;
    double total;
    assert_int_equal(solve((struct machine){0, 1e-4, 0.016}, &total).n_changes, 0);
}

static void slow_gpus_get_help(void **state)
{
    (void)state;
    const struct machine machines[] = {{0, 1e-3, 0.016}, {0, 4e-3, 0.016}, {0, 4e-3, 0.04}, {0.3, 0, 0.016}};
    for (const struct machine *machine = machines; machine < machines + BTE_COUNT(machines); machine++) {
        double total;
        const struct bte_balancer balancer = solve(*machine, &total);
        assert_true(seconds(*machine, balancer.cpu_beams) <= shortest(*machine) / 0.9);
        assert_true(total < 0.8 * N_SWEEPS * seconds(*machine, 0));
    }
}

static void help_that_does_not_help_is_ended(void **state)
{
    (void)state;
    const struct machine slow_cores = {0, 5e-4, 0.2}, gpu_with_room_to_spare = {0.03, 0, 0.016};
    double total;
    struct bte_balancer balancer = solve(slow_cores, &total);
    assert_int_equal(balancer.n_changes, 2);
    assert_int_equal(balancer.cpu_beams, 0);
    solve(gpu_with_room_to_spare, &total);
    assert_true(total <= 1.001 * N_SWEEPS * seconds(gpu_with_room_to_spare, 0));
}

static void tiles_cover_each_pair_once(void **state)
{
    (void)state;
    struct bte_beam beams[N_BEAMS] = {0};
    const struct bte_problem problem = {.transport = transport, .pack = {(char *)beams, sizeof beams}};
    const struct bte_runtime small_gpus = {.n_cpus = N_CPUS, .n_gpus = 3, .gpu_memory = 2e7};
    for (int cpu_beams = 0; cpu_beams <= N_BEAMS; cpu_beams++) {
        const struct bte_tiling tiling = bte_fitted_tiling(&small_gpus, &transport, cpu_beams);
        int next = 0;
        for (int section = 0; section < BTE_N_SECTIONS; section++)
            for (int index = 0; index < bte_n_tiles(&tiling.sections[section]); index++) {
                const struct bte_tile tile = bte_find_tile(&problem, &tiling, 0, section, index);
                assert_int_equal(tile.first_beam * N_POLAR + tile.first_polar, next);
                assert_int_equal(tile.first_beam >= N_BEAMS - cpu_beams, section == BTE_CPU_SECTION);
                next += bte_tile_pairs(&tile) / N_BANDS;
            }
        assert_int_equal(next, N_BEAMS * N_POLAR);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fast_gpu_keeps_every_beam), cmocka_unit_test(slow_gpus_get_help),
        cmocka_unit_test(help_that_does_not_help_is_ended), cmocka_unit_test(tiles_cover_each_pair_once)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
