/* starbte.h as a program would use it. One test looks behind it, to see that set-up is kept. */
#include "solver/api/handles.h"
#include "solver/starbte_mpi.h"
#include "tests/unit/support.h"

static const char slab[] =
    "mesh: {box: {size: [1], cells: [40]}}\n"
    "materials: {gray: {gray: {velocity: 1, relaxation_time: 1, heat_capacity: 1}}}\n"
    "boundaries: {xmin: {type: isothermal, temperature: 1}, xmax: {type: isothermal, temperature: 0}}\n"
    "angles: {polar: 16}\n";

struct fixture {
    char path[sizeof TEMPORARY_PATH];
    struct starbte_context *context;
    int stop_after;
};

static bool stop_when_told(void *user, const struct starbte_progress *progress)
{
    return progress->sweeps == ((const struct fixture *)user)->stop_after;
}

static int set_up(void **state)
{
    static struct fixture fixture = {.path = TEMPORARY_PATH};
    struct starbte_options options = starbte_default_options();
    options.cpus = 1;
    options.gpus = 0;
    options.on_progress = stop_when_told;
    options.user = *state = &fixture;
    write_temporary(fixture.path, slab);
    return starbte_context_create(&options, &fixture.context, NULL);
}

static int tear_down(void **state)
{
    const struct fixture *fixture = *state;
    starbte_context_destroy(fixture->context);
    return unlink(fixture->path);
}

/* Heaslet and Warming's flux through a gray slab one free path thick. */
static void one_model_solves_twice(void **state)
{
    struct fixture *fixture = *state;
    struct starbte_model *model;
    struct starbte_result *result;
    struct starbte_error error;
    assert_int_equal(starbte_model_load(fixture->context, fixture->path, NULL, 0, &model, &error),
                     STARBTE_OK);

    fixture->stop_after = 2;
    assert_int_equal(starbte_solve(model, &result, &error), STARBTE_NOT_CONVERGED);
    assert_non_null(strstr(error.message, "interrupted"));
    assert_near(starbte_result_number(result, "converged"), 0, 0);
    starbte_result_destroy(result);

    fixture->stop_after = 0;
    assert_int_equal(starbte_solve(model, &result, &error), STARBTE_OK);
    assert_near(4 * starbte_result_number(result, "boundaries.xmax.heat_flow"), 0.5534, 1e-4);
    assert_true(isnan(starbte_result_number(result, "boundaries.nowhere.heat_flow")));
    starbte_result_destroy(result);
    starbte_model_destroy(model);
}

static void bad_input_is_returned(void **state)
{
    const struct fixture *fixture = *state;
    struct starbte_model *model;
    struct starbte_error error;
    assert_int_equal(starbte_model_load(fixture->context, fixture->path, (const char *[]){"solver.ordr=1"}, 1,
                                        &model, &error),
                     STARBTE_BAD_INPUT);
    assert_null(model);
    assert_non_null(strstr(error.message, "did you mean 'order'"));
}

static struct starbte_model *create(void **state, const char *text, const struct starbte_mesh *mesh)
{
    struct starbte_model *model;
    struct starbte_error error;
    if (starbte_model_create(((struct fixture *)*state)->context, text, mesh, &model, &error) != STARBTE_OK)
        stop_test("%s", error.message);
    return model;
}

static struct starbte_result *solve_with(struct starbte_model *model, const char *setting)
{
    struct starbte_result *result;
    struct starbte_error error;
    if (starbte_model_change(model, &setting, setting != NULL, &error) != STARBTE_OK ||
        starbte_solve(model, &result, &error) != STARBTE_OK)
        stop_test("%s", error.message);
    return result;
}

static const double coordinates[] = {0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0, 2, 0, 0, 2, 1, 0};
static const struct starbte_group groups[] = {{"body", STARBTE_QUADRILATERAL, 1, (const int[]){1, 4, 5, 3}},
                                              {"body", STARBTE_TRIANGLE, 2, (const int[]){0, 1, 3, 0, 3, 2}},
                                              {"left", STARBTE_SEGMENT, 1, (const int[]){0, 2}},
                                              {"right", STARBTE_SEGMENT, 1, (const int[]){4, 5}}};
static const char thick_bar[] =
    "materials: {a: {regions: body, table: [{velocity: 1, relaxation_time: 1e-5, heat_capacity: 1},\n"
    "                                       {velocity: 2, relaxation_time: 1e-5, heat_capacity: 0.5}]}}\n"
    "boundaries: {left: {type: isothermal, temperature: 2}, right: {type: isothermal, temperature: 0}}\n"
    "default_boundary: {type: diffuse}\n";

static void mesh_and_bands_come_from_memory(void **state)
{
    struct starbte_model *model =
        create(state, thick_bar, &(struct starbte_mesh){6, coordinates, 4, .groups = groups});
    struct starbte_result *coarse = solve_with(model, NULL), *fine = solve_with(model, "mesh.refine=1");
    assert_int_equal(starbte_result_field(fine, "temperature").n_rows, 12);

    const double centres[] = {1.5, 2.0 / 3, 1.0 / 3}, volumes[] = {1, 0.5, 0.5}, conductivity = 1e-5;
    for (size_t cell = 0; cell < 3; cell++) {
        assert_near(starbte_result_field(coarse, "centre").values[3 * cell], centres[cell], 1e-14);
        assert_near(starbte_result_field(coarse, "volume").values[cell], volumes[cell], 1e-14);
        assert_near(starbte_result_field(coarse, "temperature").values[cell], 2 - centres[cell], 1e-4);
        assert_near(starbte_result_field(coarse, "heat_flux").values[3 * cell] / conductivity, 1, 1e-3);
    }
    assert_null(starbte_result_field(coarse, "probes").values);
    assert_string_equal(starbte_result_name(coarse, "boundaries", 1), "right");
    assert_null(starbte_result_name(coarse, "boundaries", 3));
    assert_near(starbte_result_number(coarse, "bands.a.heat_share.1"), 2.0 / 3, 1e-3);

    starbte_model_destroy(model);
    const struct starbte_grid grid = starbte_result_grid(coarse);
    assert_memory_equal(grid.offsets, ((const int[]){4, 7, 10}), 3 * sizeof(int));
    assert_memory_equal(grid.types, "\x09\x05\x05", 3);
    starbte_result_destroy(coarse);
    starbte_result_destroy(fine);
}

static void nameless_groups_order_the_cells(void **state)
{
    const struct starbte_group listed[] = {{"ends", STARBTE_QUADRILATERAL, 1, groups[0].vertices},
                                           {"ends", STARBTE_TRIANGLE, 1, (const int[]){0, 3, 2}},
                                           {NULL, STARBTE_TRIANGLE, 1, (const int[]){0, 3, 2}},
                                           {NULL, STARBTE_QUADRILATERAL, 1, groups[0].vertices},
                                           {NULL, STARBTE_TRIANGLE, 1, (const int[]){0, 1, 3}},
                                           {"square", STARBTE_QUADRILATERAL, 1, groups[0].vertices},
                                           groups[2]};
    const char *text = "materials: {a: {gray: {velocity: 1, relaxation_time: 1, heat_capacity: 1}}}\n"
                       "mesh: {scale: 1}\n"
                       "boundaries: {left: {type: isothermal, temperature: 2}}\n"
                       "default_boundary: {type: isothermal, temperature: 1}\n";
    struct starbte_model *model =
        create(state, text, &(struct starbte_mesh){6, coordinates, BTE_COUNT(listed), .groups = listed});
    struct starbte_result *result = solve_with(model, NULL);
    const struct starbte_field centres = starbte_result_field(result, "centre");
    assert_int_equal(centres.n_rows, 3);
    for (size_t cell = 0; cell < 3; cell++)
        assert_near(centres.values[3 * cell], ((const double[]){1.0 / 3, 1.5, 2.0 / 3})[cell], 1e-14);
    assert_near(starbte_result_number(result, "regions.ends.volume"), 1.5, 1e-14);
    assert_near(starbte_result_number(result, "regions.square.volume"), 1, 1e-14);
    assert_near(starbte_result_number(result, "regions.unnamed.volume"), 0.5, 1e-14);
    starbte_result_destroy(result);
    starbte_model_destroy(model);
}

static void bad_mesh_is_returned(void **state)
{
    const struct fixture *fixture = *state;
    struct starbte_model *model;
    struct starbte_error error;
    assert_int_equal(starbte_model_create(fixture->context, thick_bar,
                                          &(struct starbte_mesh){5, coordinates, 4, .groups = groups}, &model,
                                          &error),
                     STARBTE_BAD_INPUT);
    assert_string_equal(error.message,
                        "<mesh>: quadrilateral 0 of 'body' names vertex 5, but there are 5, from 0");
}

static void mesh_from_memory_is_checked_as_a_file_is(void **state)
{
    static const double twice[] = {0, 0, 0, 1, 0, 0, 1, 0, 0, 2, 0, 0};
    const struct starbte_group cells = {"body", STARBTE_SEGMENT, 2, (const int[]){0, 1, 2, 3}};
    const char *const cases[][2] = {
        {"materials: {si: {builtin: silicon}}", "needs a mesh.scale"},
        {"materials: {si: {builtin: silicon}}\nmesh: {scale: 1e-6}", "touch or overlap at (1e-06, 0, 0) m"}};
    for (int c = 0; c < 2; c++) {
        struct starbte_model *model;
        struct starbte_error error;
        assert_int_equal(starbte_model_create(((struct fixture *)*state)->context, cases[c][0],
                                              &(struct starbte_mesh){4, twice, 1, .groups = &cells}, &model,
                                              &error),
                         STARBTE_BAD_INPUT);
        assert_non_null(strstr(error.message, cases[c][1]));
    }
}

/* The changes include two that fail, one as it is read and one on the mesh. */
static void solve_again(void **state, const char *more)
{
    static const char *const changes[] = {"boundaries.xmin.temperature=3", "sources=[{power_density: x}]"};
    char text[1024];
    snprintf(text, sizeof text, "%s%s", slab, more);
    struct starbte_model *kept = create(state, text, NULL), *fresh = create(state, text, NULL);
    starbte_result_destroy(solve_with(kept, NULL));
    const void *schedules = ((struct fixture *)*state)->context->solver.problem.entries;

    starbte_result_destroy(solve_with(kept, changes[0]));
    assert_int_equal(starbte_model_change(kept, (const char *[]){"sources=7"}, 1, NULL), STARBTE_BAD_INPUT);
    assert_int_equal(
        starbte_model_change(kept, (const char *[]){"boundaries.xmax.temperature=1/(x-1)"}, 1, NULL),
        STARBTE_BAD_INPUT);
    assert_ptr_equal(((struct fixture *)*state)->context->solver.problem.entries, schedules);
    struct starbte_result *again = solve_with(kept, changes[1]);
    assert_ptr_equal(((struct fixture *)*state)->context->solver.problem.entries, schedules);

    assert_int_equal(starbte_model_change(fresh, changes, 2, NULL), STARBTE_OK);
    struct starbte_result *first = solve_with(fresh, "mesh.scale=1"); /* which builds it anew */
    const char *const figures[] = {"sweeps", "temperature.mean", "boundaries.xmax.heat_flow", "source_power"};
    for (int f = 0; f < BTE_COUNT(figures); f++)
        assert_near(starbte_result_number(again, figures[f]), starbte_result_number(first, figures[f]),
                    1e-12);
    assert_near(starbte_result_number(again, "source_power"), 0.5, 1e-12);
    starbte_result_destroy(again);
    starbte_result_destroy(first);
    starbte_model_destroy(kept);
    starbte_model_destroy(fresh);
}

static void changed_drive_keeps_the_set_up_and_forgets_the_last_solve(void **state)
{
    solve_again(state, "");
    solve_again(state, "solver: {order: 1, linear: bicgstab, iteration: source, tolerance: 1e-4}");
    solve_again(state, "time: {end: 0.5, step: 0.2}");
}

/* Of the heat that the right half of a bar takes, three quarters leave at the right end. */
static void arrays_heat_the_cells_that_they_are_for(void **state)
{
    struct starbte_model *model =
        create(state, thick_bar, &(struct starbte_mesh){6, coordinates, 4, .groups = groups});
    double volumes[3];
    assert_int_equal(starbte_model_cells(model, NULL, volumes), 3);
    assert_near(volumes[0], 1, 1e-14);
    starbte_result_destroy(solve_with(model, "boundaries.left.temperature=0"));
    const void *schedules = ((struct fixture *)*state)->context->solver.problem.entries;

    struct starbte_error error;
    assert_int_equal(starbte_model_set_power_density(model, (double[]){1, 1}, 2, &error), STARBTE_BAD_INPUT);
    assert_string_equal(error.message,
                        "the array of the power_density has 2 values, but the mesh has 3 cells");
    assert_int_equal(starbte_model_set_start(model, (double[]){1, NAN, 1}, 3, &error), STARBTE_BAD_INPUT);
    assert_string_equal(error.message, "the array of the start has nan for cell 1");
    assert_int_equal(starbte_model_set_power_density(model, (double[]){1e-5, 0, 0}, 3, &error), STARBTE_OK);
    assert_ptr_equal(((struct fixture *)*state)->context->solver.problem.entries, schedules);

    struct starbte_result *result = solve_with(model, NULL);
    assert_near(starbte_result_number(result, "boundaries.right.heat_flow") / 1e-5, 0.75, 1e-3);
    starbte_result_destroy(result);
    starbte_model_destroy(model);
}

static void probes_of_a_transient_solve(void **state)
{
    struct starbte_model *model = create(state, slab, NULL);
    assert_int_equal(starbte_model_change(model, (const char *[]){"probes={a: 0.5}"}, 1, NULL), STARBTE_OK);
    struct starbte_result *result = solve_with(model, "time={end: 100, step: 10, initial_temperature: 7}");
    const struct starbte_field probes = starbte_result_field(result, "probes");
    assert_true(probes.n_rows == 11 && probes.n_columns == 3);
    assert_near(probes.values[1], 7, 1e-12);
    assert_near(probes.values[30], 100, 1e-12);
    assert_near(probes.values[31], 0.5, 1e-4);
    starbte_result_destroy(result);
    starbte_model_destroy(model);
}

static void null_communicator_is_returned(void **state)
{
    (void)state;
    const struct starbte_options options = starbte_default_options();
    struct starbte_context *context;
    assert_int_equal(starbte_context_create_on(&options, MPI_COMM_NULL, &context, NULL), STARBTE_BAD_INPUT);
    assert_null(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_model_solves_twice),
        cmocka_unit_test(bad_input_is_returned),
        cmocka_unit_test(mesh_and_bands_come_from_memory),
        cmocka_unit_test(mesh_from_memory_is_checked_as_a_file_is),
        cmocka_unit_test(nameless_groups_order_the_cells),
        cmocka_unit_test(bad_mesh_is_returned),
        cmocka_unit_test(changed_drive_keeps_the_set_up_and_forgets_the_last_solve),
        cmocka_unit_test(arrays_heat_the_cells_that_they_are_for),
        cmocka_unit_test(probes_of_a_transient_solve),
        cmocka_unit_test(null_communicator_is_returned)};
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
