#include "tests/fuzz/parsers.h"

#include <assert.h>
#include <limits.h>
#include <math.h>
#include <string.h>
#include <zlib.h>

#include "base/memory.h"
#include "base/text.h"
#include "mesh/cracks.h"
#include "mesh/read/read.h"
#include "solver/case/readers.h"
#include "solver/convert/giftbte/giftbte.h"
#include "solver/materials/band_table.h"
#include "solver/materials/modes/bins.h"
#include "solver/materials/phonons/phonons.h"
#include "solver/output/checkpoint/compatibility.h"
#include "solver/output/checkpoint/file.h"
#include "solver/table/table.h"

static struct bte_ranks *ranks;

void prepare_parsers(void)
{
    struct bte_error err;
    const int status = bte_ranks_create(NULL, &ranks, &err);
    assert(status == BTE_OK);
}

void release_parsers(void)
{
    bte_ranks_destroy(ranks);
}

/* Valid until the next call. */
static const char *in(const char *folder, const char *name)
{
    static char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return path;
}

static void evaluate(struct bte_formula *formula)
{
    const double places[][3] = {{0, 0, 0}, {0.3, 0.6, 0.1}, {1, 1, 1}, {5e-8, 0, 2e-8}};
    struct bte_error err;
    for (int p = 0; formula && p < BTE_COUNT(places); p++) {
        const double *at = places[p], start = 0.25 * p;
        const struct bte_window box = {{at[0], at[1], at[2], start}, {2 * at[0], 1, at[2] + 1e-9, 2}};
        const struct bte_enclosure bounds = bte_formula_enclose(formula, &box, 2);
        const double until =
            bte_formula_smooth_until(formula, (struct bte_span){start, 2}, (struct bte_span){0, 2});
        assert(!isnan(bounds.low) && !isnan(bounds.high) && until > start && until <= 2);
        double value;
        if (bte_formula_evaluate(formula, at, start, &value, &err) == BTE_OK)
            assert(isfinite(value));
    }
}

/* The file "settings" has one on each line. */
static int read_case(const char *folder, struct bte_error *err)
{
    BTE_SCOPED_TEXT text = {0};
    const char *settings[8];
    int n_settings = 0;
    if (bte_text_open(&text, in(folder, "settings"), BTE_SETTINGS_FILE, BTE_NOWHERE, err) == BTE_OK)
        while (n_settings < BTE_COUNT(settings) && (settings[n_settings] = bte_text_line(&text)))
            n_settings++;

    struct bte_case *spec = NULL;
    const int status = bte_case_load(
        &(struct bte_case_source){in(folder, "case.yaml"), .settings = settings, n_settings}, &spec, err);
    for (int s = 0; status == BTE_OK && s < spec->n_sources; s++)
        evaluate(spec->sources[s].power_density);
    for (int w = 0; status == BTE_OK && w < spec->n_walls; w++)
        evaluate(spec->walls[w].value);
    if (status == BTE_OK)
        json_decref(bte_case_json(spec, true));
    bte_case_destroy(spec);
    return status;
}

static int read_points(const char *folder, const char *setting, struct bte_error *err)
{
    static const char text[] = "power_density: {points: table}";
    struct bte_document document;
    struct bte_formula *formula = NULL;
    int status = bte_document_parse(&document, in(folder, "case.yaml"), text, strlen(text), err);
    if (status == BTE_OK)
        status = bte_document_set(&document, setting, err);
    if (status == BTE_OK)
        status = bte_read_formula(document.root.children, document.origins[0], &formula, err);
    if (status == BTE_OK)
        evaluate(formula);
    bte_formula_destroy(formula);
    bte_document_free(&document);
    return status;
}

static int read_bands(const char *folder, struct bte_error *err)
{
    BTE_SCOPED_SERIES series = {0};
    BTE_TRY(bte_band_table_read(in(folder, "table"), BTE_NOWHERE, &series, err));
    for (const struct bte_isotherm *isotherm = series.isotherms; isotherm < series.isotherms + series.count;
         isotherm++) {
        assert(isotherm->spectrum.n_bands == series.isotherms[0].spectrum.n_bands);
        assert(isotherm == series.isotherms || isotherm->temperature > isotherm[-1].temperature);
        for (int b = 0; b < isotherm->spectrum.n_bands; b++) {
            const struct bte_band *band = &isotherm->spectrum.bands[b];
            assert(band->velocity >= 0 && band->heat_capacity >= 0 && isfinite(band->velocity));
            assert(band->relaxation_time > 0 || band->heat_capacity == 0);
        }
    }
    return BTE_OK;
}

static int read_fractions(const char *folder, struct bte_error *err)
{
    const struct bte_column columns[] = {{"transmission", "1|-", false},
                                         {"reverse_transmission", "1|-", true}};
    struct bte_table table;
    const int status = bte_table_read(in(folder, "table"), BTE_NOWHERE, columns, 2, &table, err);
    for (int row = 0; status == BTE_OK && row < table.n_rows; row++)
        assert(isfinite(table.rows[row].values[0]));
    bte_table_free(&table);
    return status;
}

/* As each kind of table. It is accepted if any takes it. */
static int read_table(const char *folder, struct bte_error *err)
{
    const int statuses[] = {read_bands(folder, err), read_fractions(folder, err),
                            read_points(folder, "power_density.column=Q", err),
                            read_points(folder, "power_density.outside=0", err)};
    int status = BTE_BAD_INPUT;
    for (int s = 0; s < BTE_COUNT(statuses); s++)
        status = BTE_MIN(status, statuses[s]);
    return status;
}

static void check_mesh(const struct bte_mesh *mesh)
{
    for (int32_t cell = 0; cell < mesh->n_cells; cell++)
        assert(mesh->volume[cell] > 0);
    for (int32_t side = 0; side < bte_n_sides(mesh); side++)
        assert(mesh->neighbour[side] == BTE_NO_CELL ||
               mesh->neighbour[bte_side_across(mesh, side)] == bte_side_cell(mesh, side));
    bool *is_exempt = calloc(bte_n_sides(mesh), sizeof *is_exempt);
    struct bte_crack crack;
    if (is_exempt && bte_find_crack(mesh, is_exempt, &crack, &(struct bte_error){0}) == BTE_OK)
        assert(crack.cell == BTE_NO_CELL || bte_side_is_exterior(mesh, crack.side));
    free(is_exempt);
}

static int read_mesh(const char *folder, struct bte_error *err)
{
    BTE_SCOPED_RAW_MESH raw = {0};
    struct bte_mesh *mesh = NULL;
    BTE_TRY(bte_mesh_read(in(folder, "mesh"), BTE_NOWHERE, &raw, err));
    const int status = bte_mesh_create(&raw, (double[]){1e-9, 1e-9, 1e-9}, &mesh, err);
    if (status == BTE_OK)
        check_mesh(mesh);
    bte_mesh_destroy(mesh);
    return status;
}

/* No fuzzer would find the checksum. */
static int append_checksum(const char *path, struct bte_error *err)
{
    BTE_SCOPED_TEXT text = {0};
    BTE_TRY(bte_text_open(&text, path, BTE_DATA_FILE, BTE_NOWHERE, err));
    const uint32_t checksum = crc32_z(0, (const Bytef *)text.bytes, text.end - text.bytes);
    FILE *file = fopen(path, "ab");
    assert(file);
    fwrite(&checksum, sizeof checksum, 1, file);
    fclose(file);
    return BTE_OK;
}

/* Compares the header with the JSON in the file "present", as a run does with its own case. */
static int read_checkpoint(const char *folder, struct bte_error *err)
{
    BTE_SCOPED_CHECKPOINT file = {0};
    BTE_TRY(append_checksum(in(folder, BTE_CHECKPOINT_NAME), err));
    const struct bte_field_sizes sizes = {
        .n_dofs = 2, .n_bdofs = 2, .n_diffuse_bdofs = 1, .n_bands = 1, .dimension = 1};
    BTE_TRY(bte_checkpoint_open(&file, ranks, folder, sizes, err));
    json_t *present = json_load_file(in(folder, "present"), 0, NULL);
    const struct bte_comparison comparison = bte_compare(file.header, present);
    json_decref(present);
    assert((comparison.compatibility == BTE_SAME_CASE) == (comparison.difference[0] == '\0'));

    for (int e = 0; e < file.directory.count; e++) {
        const char *name = file.directory.extents[e].name;
        const size_t count = bte_checkpoint_count(&file, name, 0);
        BTE_SCOPED double *values = NULL;
        BTE_ALLOCATE(values, count, err);
        BTE_TRY(bte_checkpoint_array(&file, name, values, count, err));
    }
    return bte_checkpoint_finish(&file, err);
}

static int read_giftbte(const char *folder, struct bte_error *err)
{
    struct bte_bundle bundle = {0};
    const int status = bte_import_giftbte(folder, &(struct bte_listener){0}, &bundle, err);
    for (struct bte_bundle_file *file = bundle.files; status == BTE_OK && file; file = file->next)
        if (strcmp(file->name, "case.yaml") == 0 && fflush(file->stream) == 0) {
            struct bte_document document;
            const int parsed = bte_document_parse(&document, file->name, file->bytes, file->size, err);
            assert(parsed == BTE_OK);
            bte_document_free(&document);
        }
    bte_bundle_free(&bundle);
    return status;
}

static void check_bands(const struct bte_series *series)
{
    for (int t = 0; t < series->count; t++) {
        const struct bte_spectrum *spectrum = &series->isotherms[t].spectrum;
        assert(spectrum->n_bands > 0 && !isnan(bte_spectrum_bulk(spectrum, 3).conductivity));
    }
}

static int read_phonons(const char *path, struct bte_error *err)
{
    for (int dimension = 3; dimension >= 2; dimension--) {
        BTE_SCOPED_PHONONS phonons = {0};
        BTE_SCOPED_SERIES bins = {0};
        BTE_SCOPED_CHOICE choice = {0};
        BTE_TRY(bte_phonons_read_range(&(struct bte_phonon_request){path, .dimension = dimension}, &phonons,
                                       err));
        BTE_TRY(bte_bin_modes(&phonons.modes, dimension == 2 ? BTE_FREQUENCY_BINS : BTE_FREE_PATH_BINS, 4,
                              &bins, err));
        check_bands(&bins);
        BTE_TRY(bte_choose_bands(
            &phonons.modes, &(struct bte_band_request){0.1, dimension == 2, .most_bands = 2}, &choice, err));
        check_bands(&choice.series);
    }
    return BTE_OK;
}

static int read_alamode(const char *folder, struct bte_error *err)
{
    return read_phonons(in(folder, "tau.dat"), err);
}

const struct parser parsers[] = {
    {"case", read_case, {"case.yaml", "settings", "bands.csv", "transmission.csv", "heat.csv"}},
    {"table", read_table, {"table"}},
    {"gmsh", read_mesh, {"mesh"}},
    {"comsol", read_mesh, {"mesh"}},
    {"checkpoint", read_checkpoint, {BTE_CHECKPOINT_NAME, "present"}},
    {"giftbte",
     read_giftbte,
     {"input/CONTROL", "input/GEOMETRY", "input/PHONON", "input/layers.dat", "input/mesh", "input/walls.dat",
      "input/bands.dat", "input/heat.dat", "input/start.dat", "input/interface.dat", "input/tau.dat"}},
    {"alamode", read_alamode, {"tau.dat", "tau.kl", "tau.self_isotope", "crystal.result"}},
    {"shengbte",
     read_phonons,
     {"BTE.omega", "CONTROL", "BTE.v", "BTE.qpoints_full", "BTE.w_final", "T300K/BTE.w_final",
      "T400K/BTE.w_final", "BTE.ReciprocalLatticeVectors", "T300K/BTE.w", "T300K/BTE.kappa_tensor"}},
    {0},
};
