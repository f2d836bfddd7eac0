/* A folder holds one run, also through the library. */
#include <ftw.h>
#include <sys/stat.h>

#include "solver/starbte.h"
#include "tests/unit/support.h"

static const char slab[] =
    "mesh: {box: {size: [1], cells: [4]}}\n"
    "materials: {gray: {gray: {velocity: 1, relaxation_time: 1, heat_capacity: 1}}}\n"
    "boundaries: {xmin: {type: isothermal, temperature: 1}, xmax: {type: isothermal, temperature: 0}}\n";

static struct fixture {
    char home[sizeof TEMPORARY_PATH];
    struct starbte_context *context;
    struct starbte_model *steady, *transient;
    bool refuses_to_start;
} fixture;

static bool refuse_if_told(void *user)
{
    (void)user;
    return fixture.refuses_to_start;
}

static int set_up(void **state)
{
    (void)state;
    struct starbte_options options = starbte_default_options();
    options.cpus = 1;
    options.gpus = 0;
    options.on_start = refuse_if_told;
    fixture = (struct fixture){.home = TEMPORARY_PATH};
    const char *const time[] = {"time={end: 0.2, step: 0.1, initial_temperature: 0}"};
    return !mkdtemp(fixture.home) || chdir(fixture.home) ||
           starbte_context_create(&options, &fixture.context, NULL) ||
           starbte_model_create(fixture.context, slab, NULL, &fixture.steady, NULL) ||
           starbte_model_create(fixture.context, slab, NULL, &fixture.transient, NULL) ||
           starbte_model_change(fixture.transient, time, 1, NULL);
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *position)
{
    (void)about, (void)kind, (void)position;
    return remove(path);
}

static int remove_folder(const char *folder)
{
    return nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static int tear_down(void **state)
{
    (void)state;
    starbte_model_destroy(fixture.steady);
    starbte_model_destroy(fixture.transient);
    starbte_context_destroy(fixture.context);
    return chdir("/") || remove_folder(fixture.home);
}

static bool exists(const char *path)
{
    return access(path, F_OK) == 0;
}

/* With no folder, into the one that was prepared before. */
static struct starbte_result *solve(struct starbte_model *model, const char *folder)
{
    struct starbte_result *result;
    if (folder)
        assert_int_equal(starbte_prepare_folder(fixture.context, folder, NULL), STARBTE_OK);
    assert_int_equal(starbte_solve(model, &result, NULL), STARBTE_OK);
    return result;
}

static void write_to(const struct starbte_result *result, const char *folder)
{
    assert_int_equal(starbte_result_write(result, folder, NULL), STARBTE_OK);
}

static void each_solve_and_each_write_replaces_other_runs(void **state)
{
    (void)state;
    struct starbte_result *first = solve(fixture.transient, "out");
    write_to(first, "./out/");
    assert_true(exists("out/frames/000002.vtu") && exists("out/checkpoint.bin") && exists("out/probes.csv"));

    struct starbte_result *second = solve(fixture.steady, NULL);
    assert_false(exists("out/frames") || exists("out/probes.csv") || exists("out/summary.json"));
    write_to(second, "out");
    assert_true(exists("out/checkpoint.bin") && exists("out/summary.json"));

    write_to(first, "out");
    assert_true(exists("out/probes.csv") && !exists("out/checkpoint.bin"));
    write_to(first, "copy");
    write_to(second, "copy");
    assert_false(exists("copy/probes.csv") || exists("copy/.starbte.lock"));
    starbte_result_destroy(first);
    starbte_result_destroy(second);
}

static void a_result_that_is_written_late_keeps_its_frames(void **state)
{
    (void)state;
    struct starbte_result *first = solve(fixture.transient, "a"), *second = solve(fixture.steady, "b");
    write_to(first, "a");
    assert_true(exists("a/frames/000002.vtu") && exists("a/checkpoint.bin") && exists("a/summary.json"));

    fixture.refuses_to_start = true;
    starbte_result_destroy(second);
    assert_int_equal(starbte_prepare_folder(fixture.context, "a", NULL), STARBTE_OK);
    assert_int_equal(starbte_solve(fixture.steady, &second, NULL), STARBTE_FAILED);
    assert_true(exists("a/frames/000002.vtu") && exists("a/summary.json"));

    assert_int_equal(remove_folder("a"), 0);
    write_to(first, "a");
    assert_true(exists("a/summary.json"));
    starbte_result_destroy(first);
}

static void a_folder_is_held_until_it_is_given_up(void **state)
{
    (void)state;
    const struct starbte_options options = starbte_default_options();
    struct starbte_context *other;
    struct starbte_error error;
    struct starbte_result *result = solve(fixture.steady, "mine");
    assert_int_equal(starbte_context_create(&options, &other, NULL), STARBTE_OK);
    assert_int_equal(starbte_prepare_subfolder(other, "1", NULL), STARBTE_BAD_INPUT);
    assert_int_equal(starbte_prepare_folder(other, "mine", &error), STARBTE_BAD_INPUT);
    assert_non_null(strstr(error.message, "another run"));

    assert_int_equal(starbte_prepare_folder(fixture.context, NULL, NULL), STARBTE_OK);
    assert_int_equal(starbte_prepare_folder(other, "mine", NULL), STARBTE_OK);
    assert_int_equal(starbte_result_write(result, "mine", NULL), STARBTE_BAD_INPUT);
    starbte_context_destroy(other);
    write_to(result, "mine");
    starbte_result_destroy(result);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(each_solve_and_each_write_replaces_other_runs, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_result_that_is_written_late_keeps_its_frames, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_folder_is_held_until_it_is_given_up, set_up, tear_down)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
