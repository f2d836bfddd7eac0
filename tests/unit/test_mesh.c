/* Cells are joined across their faces, alike on any number of threads. */
#include <stdio.h>
#include <unistd.h>

#include "base/parallel.h"
#include "mesh/generate/box.h"
#include "mesh/read/read.h"
#include "tests/unit/support.h"

static const double metres[] = {1, 1, 1};

static int32_t count_exterior_sides(const struct bte_mesh *mesh)
{
    int32_t count = 0;
    for (int32_t side = 0; side < bte_n_sides(mesh); side++) {
        count += bte_side_is_exterior(mesh, side);
        if (mesh->neighbour[side] != BTE_NO_CELL)
            assert_int_equal(bte_side_across(mesh, bte_side_across(mesh, side)), side);
    }
    return count;
}

static void threads_change_nothing(void **state)
{
    (void)state;
    BTE_SCOPED_RAW_MESH raw = {0};
    struct bte_mesh *alone, *together;
    assert_ok(bte_generate_box(&(struct bte_box){3, {1, 2, 3}, {20, 20, 25}, true}, &raw, &err));
    bte_set_loop_threads(3);
    assert_ok(bte_mesh_create(&raw, metres, &together, &err));
    bte_set_loop_threads(1);
    assert_ok(bte_mesh_create(&raw, metres, &alone, &err));
    assert_int_equal(count_exterior_sides(together), 4 * (20 * 20 + 2 * 20 * 25));
    assert_near(together->total_volume, 6, 1e-10);
    assert_memory_equal(together->input_order, alone->input_order, alone->n_cells * sizeof(int32_t));
    assert_memory_equal(together->neighbour, alone->neighbour, bte_n_sides(alone) * sizeof(int32_t));
    assert_memory_equal(together->normal, alone->normal, bte_n_sides(alone) * sizeof *alone->normal);
    bte_mesh_destroy(alone);
    bte_mesh_destroy(together);
}

static void add_triangle(struct bte_raw_mesh *raw, int32_t a, int32_t b, int32_t c)
{
    const struct bte_raw_element triangle = {BTE_TRIANGLE, .line = 100 + raw->n_elements,
                                             .number = raw->n_elements, .vertices = {a, b, c}};
    assert_ok(bte_raw_add_element(raw, &triangle, &err));
}

static void a_hub_may_have_many_spokes(void **state)
{
    (void)state;
    const int32_t n = 1000;
    BTE_SCOPED_RAW_MESH raw = {0};
    for (int32_t v = 0; v < n; v++)
        assert_ok(bte_raw_add_vertex(&raw, (double[3]){cos(2 * M_PI * v / n), sin(2 * M_PI * v / n)}, &err));
    assert_ok(bte_raw_add_vertex(&raw, (double[3]){0}, &err));
    for (int32_t v = 0; v < n; v++)
        add_triangle(&raw, v, (v + 1) % n, n);
    struct bte_mesh *mesh;
    assert_ok(bte_mesh_create(&raw, metres, &mesh, &err));
    assert_int_equal(count_exterior_sides(mesh), n);
    bte_mesh_destroy(mesh);
}

/* Triangles on one edge: the first lies above it, and the others where they are told. */
static void check_overlap(const double *heights, int count, const char *message)
{
    BTE_SCOPED_RAW_MESH raw = {.file = "mesh"};
    struct bte_mesh *mesh;
    for (int v = 0; v < 2; v++)
        assert_ok(bte_raw_add_vertex(&raw, (double[3]){v}, &err));
    for (int t = 0; t <= count; t++) {
        assert_ok(bte_raw_add_vertex(&raw, (double[3]){0.5, t == 0 ? 1 : heights[t - 1]}, &err));
        add_triangle(&raw, 0, 1, 2 + t);
    }
    assert_int_equal(bte_mesh_create(&raw, metres, &mesh, &err), BTE_BAD_INPUT);
    assert_string_equal(err.message, message);
    bte_mesh_destroy(mesh);
}

static void the_first_overlap_is_named(void **state)
{
    (void)state;
    check_overlap((double[]){2}, 1, "mesh:101: triangle 1 overlaps another cell");
    check_overlap((double[]){-1, -2, 2}, 3, "mesh:102: triangle 2 overlaps another cell");
}

static bool is_foreign(const char *name, const char *contents)
{
    char path[200];
    snprintf(path, sizeof path, P_tmpdir "/starbte-%d-%s", (int)getpid(), name);
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(contents, file);
    fclose(file);
    const bool foreign = bte_is_foreign_mesh(path);
    remove(path);
    assert_false(bte_is_foreign_mesh(path));
    return foreign;
}

static void contents_outrank_a_foreign_name(void **state)
{
    (void)state;
    assert_true(is_foreign("a.INP", "*Heading\n"));
    assert_true(is_foreign("a.med", "\x89HDF\r\n"));
    assert_true(is_foreign("a.msh", "# vtk DataFile Version 2.0\n"));
    assert_false(is_foreign("a.inp", "\n$MeshFormat\n"));
    assert_false(is_foreign("a.dat", "# By COMSOL\n0 1\n"));
    assert_false(is_foreign("a.geo", "Point(1) = {0, 0, 0};"));
    assert_false(is_foreign("a.msh", ""));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_change_nothing), cmocka_unit_test(a_hub_may_have_many_spokes),
        cmocka_unit_test(the_first_overlap_is_named), cmocka_unit_test(contents_outrank_a_foreign_name)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
