/* Entries that are sent straight to a GPU are those that the host would hold, wherever they are needed later.
 * No kernel runs, so runtime/test_cuda_calls.py runs this on its stand-in too. */
#include "base/parallel.h"
#include "solver/methods/solver.h"
#include "tasks/runtime/submit.h"
#include "tests/unit/support.h"

static const char text[] = "mesh: {box: {size: [1e-7, 1e-7, 1e-7], cells: [7, 6, 5], simplices: true}}\n"
                           "materials: {si: {builtin: silicon, bands: 3}}\n"
                           "boundaries: {xmin: {type: isothermal, temperature: 301}}\n"
                           "default_boundary: {type: diffuse}\n"
                           "angles: {polar: 3, azimuthal: 2}\n";

static unsigned gpu_node(void)
{
    return starpu_worker_get_memory_node(starpu_worker_get_by_type(STARPU_CUDA_WORKER, 0));
}

/* As the tasks of each range of beams would find them. */
static void check_entries(const struct bte_solver *solver, const int32_t *expected)
{
    const struct bte_store *store = &solver->sweeper.store;
    const struct bte_transport *t = &solver->problem.transport;
    size_t done = 0;
    for (int range = 0; range < store->n_entries; range++) {
        const size_t size = starpu_data_get_size((starpu_data_handle_t)store->entries[range]);
        BTE_SCOPED double *found = bte_allocate(size, 1, &err);
        bte_buffer_read(store->entries[range], 0, size / sizeof *found, found);
        assert_memory_equal(found, (const char *)expected + done, size);
        done += size;
    }
    assert_int_equal(done, t->n_beams * t->schedules.size * sizeof *expected);
}

static void start(struct bte_solver *solver, const struct bte_model *model, const struct bte_runtime *runtime,
                  struct bte_tile_request tiles)
{
    assert_ok(bte_solver_init(solver, model, runtime,
                              &(struct bte_solver_options){tiles, .sweeps_only = true},
                              &(struct bte_phases){0}, &err));
}

static void check_moves(const struct bte_model *model, const struct bte_runtime *runtime)
{
    struct bte_solver on_host, moved, evicted;
    start(&on_host, model, runtime, (struct bte_tile_request){3, 8, false});
    assert_non_null(on_host.problem.entries);

    start(&moved, model, runtime, (struct bte_tile_request){0});
    assert_null(moved.problem.entries);
    assert_false(starpu_data_is_on_node((starpu_data_handle_t)moved.resident.buffer, STARPU_MAIN_RAM));
    for (int move = 0; move < 2; move++) {
        assert_ok(bte_sweeper_move(&moved.sweeper, move == 1, &err));
        check_entries(&moved, on_host.problem.entries);
    }

    start(&evicted, model, runtime, (struct bte_tile_request){0});
    assert_int_equal(starpu_data_evict_from_node((starpu_data_handle_t)evicted.resident.buffer, gpu_node()),
                     0);
    check_entries(&evicted, on_host.problem.entries);
    assert_ok(bte_solver_set_angles(&evicted, (struct bte_quadrature){.n_polar = 1, .n_azimuthal = 1}, &err));
    assert_ok(bte_solver_set_angles(&evicted, model->spec->quadrature, &err));
    check_entries(&evicted, on_host.problem.entries);

    bte_solver_free(&evicted);
    bte_solver_free(&moved);
    bte_solver_free(&on_host);
}

static void entries_come_back_from_the_gpu(void **state)
{
    (void)state;
    struct bte_runtime runtime;
    start_with_gpu(&runtime, 2);
    struct bte_model *model = load_model(text, NULL, 0);
    bte_set_loop_threads(3);
    bte_runtime_wake();
    check_moves(model, &runtime);
    bte_runtime_sleep();
    bte_model_destroy(model);
    bte_runtime_stop(&runtime);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(entries_come_back_from_the_gpu)};
    return cmocka_run_group_tests(tests, start_ranks, stop_ranks);
}
