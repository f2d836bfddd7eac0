/* A material that is given by its bands. */
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "solver/case/readers.h"
#include "solver/materials/band_table.h"

static int require_positive(const struct bte_yaml_node *map, const char *key, double *value,
                            struct bte_error *err)
{
    const struct bte_yaml_node *node;
    BTE_TRY(bte_require(map, key, &node, err));
    return bte_read_number(node, BTE_POSITIVE, value, err);
}

static int read_band(const struct bte_yaml_node *node, struct bte_spectrum *spectrum, struct bte_error *err)
{
    struct bte_band band = {.frequency = NAN, .frequency_width = NAN};
    BTE_TRY(bte_expect_map(
        node, BTE_NAMES("velocity", "relaxation_time", "heat_capacity", "frequency", "frequency_width"),
        err));
    BTE_TRY(require_positive(node, "velocity", &band.velocity, err));
    BTE_TRY(require_positive(node, "relaxation_time", &band.relaxation_time, err));
    BTE_TRY(require_positive(node, "heat_capacity", &band.heat_capacity, err));
    BTE_TRY(bte_read_number(bte_yaml_get(node, "frequency"), BTE_POSITIVE, &band.frequency, err));
    BTE_TRY(bte_read_number(bte_yaml_get(node, "frequency_width"), BTE_POSITIVE, &band.frequency_width, err));
    BTE_APPEND(spectrum->bands, spectrum->n_bands, band, err);
    return BTE_OK;
}

/* Its keys are the columns of a band table. */
static int read_row(const struct bte_yaml_node *item, double *values, struct bte_error *err)
{
    int n_columns;
    const struct bte_column *columns = bte_band_columns(&n_columns);
    const char *keys[BTE_MAX_TABLE_COLUMNS + 1] = {0};
    for (int c = 0; c < n_columns; c++)
        keys[c] = columns[c].name;
    BTE_TRY(bte_expect_map(item, keys, err));
    for (int c = 0; c < n_columns; c++) {
        const struct bte_yaml_node *node = bte_yaml_get(item, keys[c]);
        if (!columns[c].optional)
            BTE_TRY(bte_require(item, keys[c], &node, err));
        values[c] = NAN;
        BTE_TRY(bte_read_number(node, BTE_ANY, &values[c], err));
    }
    return BTE_OK;
}

static bool have_same_keys(const struct bte_yaml_node *a, const struct bte_yaml_node *b)
{
    bool same = a->n_children == b->n_children;
    for (int c = 0; same && c < a->n_children; c++)
        same = bte_yaml_get(b, a->children[c].key);
    return same;
}

static int read_listed_bands(const struct bte_yaml_node *list, struct bte_series *series,
                             struct bte_error *err)
{
    if (list->n_children == 0)
        return BTE_REJECT(err, list->place, "the table has no bands");
    int n_columns;
    bte_band_columns(&n_columns);
    BTE_SCOPED_TABLE table = {.n_rows = list->n_children};
    BTE_ALLOCATE(table.rows, table.n_rows, err);
    BTE_ALLOCATE(table.values, (size_t)table.n_rows * n_columns, err);
    for (int r = 0; r < table.n_rows; r++) {
        const struct bte_yaml_node *item = &list->children[r];
        double *values = table.values + (size_t)r * n_columns;
        table.rows[r] = (struct bte_row){.line = item->place.line, .values = values};
        BTE_TRY(read_row(item, values, err));
        if (!have_same_keys(item, list->children))
            return BTE_REJECT(err, item->place, "all bands of a table must have the same keys");
    }
    return bte_bands_from_table(list->place.file, &table, series, err);
}

static int read_series(const struct bte_case *spec, const struct bte_yaml_node *material,
                       const struct bte_yaml_node *source, struct bte_series *series, struct bte_error *err)
{
    const struct bte_yaml_node *bands = bte_yaml_get(material, "bands");
    struct bte_isotherm *isotherm;
    if (bands)
        return BTE_REJECT(err, bands->place,
                          "only a material with 'builtin' or 'phonons' takes 'bands'; a table has its own");
    if (strcmp(source->key, "gray") == 0) {
        BTE_TRY(bte_series_add(series, NAN, 0, &isotherm, err));
        return read_band(source, &isotherm->spectrum, err);
    }
    if (source->kind == BTE_LIST)
        return read_listed_bands(source, series, err);
    BTE_SCOPED char *path = NULL;
    BTE_TRY(bte_read_path(source, spec->file, &path, err));
    return bte_band_table_read(path, source->place, series, err);
}

static int read_dimension(const struct bte_yaml_node *node, int recorded, int *dimension,
                          struct bte_error *err)
{
    const struct bte_yaml_node *given = bte_yaml_get(node, "dimension");
    *dimension = recorded ? recorded : 3;
    BTE_TRY(bte_read_integer(given, 2, 3, dimension, err));
    if (recorded && *dimension != recorded) {
        const char *file = bte_yaml_get(node, "table")->text;
        return BTE_REJECT(err, given->place,
                          "%s was made for dimension %d, not %d; remove this key, or make the table again "
                          "with --dimension %d",
                          file ? file : "the table", recorded, *dimension, *dimension);
    }
    return BTE_OK;
}

static int complete_isotherm(const struct bte_substance *substance, struct bte_isotherm *isotherm,
                             struct bte_error *err)
{
    const struct bte_bulk bulk = bte_spectrum_bulk(&isotherm->spectrum, substance->dimension);
    if (!isnormal(bulk.conductivity) || !isnormal(bulk.relaxation))
        return BTE_REJECT(err, substance->name.place,
                          "%s has a conductivity of %g W/m/K, which cannot be solved for",
                          substance->name.text, bulk.conductivity);
    isotherm->spectrum.dimension = substance->dimension;
    bte_spectrum_normalise(&isotherm->spectrum);
    return BTE_OK;
}

int bte_read_bands(const struct bte_case *spec, const struct bte_yaml_node *node,
                   const struct bte_yaml_node *source, struct bte_substance *substance, struct bte_error *err)
{
    struct bte_series *series = &substance->series;
    BTE_TRY(read_series(spec, node, source, series, err));
    BTE_TRY(read_dimension(node, series->isotherms[0].spectrum.dimension, &substance->dimension, err));
    for (int t = 0; t < series->count; t++)
        BTE_TRY(complete_isotherm(substance, &series->isotherms[t], err));
    return BTE_OK;
}
