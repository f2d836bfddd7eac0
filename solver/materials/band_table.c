#include "solver/materials/band_table.h"

#include <math.h>

#include "base/memory.h"

enum {
    VELOCITY,
    RELAXATION_TIME,
    HEAT_CAPACITY,
    FREQUENCY,
    FREQUENCY_WIDTH,
    DIMENSION,
    TEMPERATURE,
    SOURCE_SHARE,
    ANISOTROPY,
    OFF_DIAGONAL = ANISOTROPY + 3,
    SPREADS = OFF_DIAGONAL + 3,
    N_COLUMNS = SPREADS + BTE_N_SPREADS
};

#define RATIO(name)                                                                                          \
    {                                                                                                        \
        name, "1|-", true                                                                                    \
    }
#define SPREAD(number) RATIO("spread_" #number)

static const struct bte_column columns[N_COLUMNS] = {
    [VELOCITY] = {"velocity", "m/s|m s-1", false},
    [RELAXATION_TIME] = {"relaxation_time", "s", false},
    [HEAT_CAPACITY] = {"heat_capacity", "J/m^3/K|J/m3K|J/K/m3|J m-3 K-1|J/m³/K|J/m³K", false},
    [FREQUENCY] = {"frequency", "Hz", true},
    [FREQUENCY_WIDTH] = {"frequency_width", "Hz", true},
    [DIMENSION] = RATIO("dimension"),
    [TEMPERATURE] = {"temperature", "K", true},
    [SOURCE_SHARE] = RATIO("source_share"),
    [ANISOTROPY] = RATIO("anisotropy_x"),
    RATIO("anisotropy_y"),
    RATIO("anisotropy_z"),
    [OFF_DIAGONAL] = RATIO("anisotropy_yz"),
    RATIO("anisotropy_zx"),
    RATIO("anisotropy_xy"),
    [SPREADS] = SPREAD(1),
    SPREAD(2),
    SPREAD(3),
    SPREAD(4),
    SPREAD(5),
    SPREAD(6),
    SPREAD(7),
    SPREAD(8),
    SPREAD(9),
    SPREAD(10),
    SPREAD(11),
    SPREAD(12),
    SPREAD(13),
    SPREAD(14),
    SPREAD(15),
    SPREAD(16),
    SPREAD(17),
    SPREAD(18),
    SPREAD(19),
    SPREAD(20),
    SPREAD(21),
    SPREAD(22),
    SPREAD(23),
    SPREAD(24),
};

#define REJECT_ROW(row, ...) BTE_REJECT(err, ((struct bte_place){path, (row)->line}), __VA_ARGS__)

/* GiftBTE pads a table with the row "1 1 1 0 0". */
static bool is_padding(const struct bte_row *row)
{
    return row->values[VELOCITY] == 1 && row->values[RELAXATION_TIME] == 1 &&
           row->values[HEAT_CAPACITY] == 1 && row->n_fields == 5 && row->ends_in_zero;
}

static double capacity(const struct bte_row *row)
{
    return is_padding(row) ? 0 : row->values[HEAT_CAPACITY];
}

static bool has_column(const struct bte_row *row, int column)
{
    return !isnan(row->values[column]);
}

/* The columns from `first` to before `end` come together, and need another. */
static int check_group(const char *path, const struct bte_row *row, int first, int end, int needed,
                       struct bte_error *err)
{
    for (int c = first; c < end; c++) {
        const int other = !has_column(row, needed) ? needed : c + 1 < end ? c + 1 : first;
        if (has_column(row, c) && !has_column(row, other))
            return REJECT_ROW(row, "a table with the column '%s' also needs '%s'", columns[c].name,
                              columns[other].name);
    }
    return BTE_OK;
}

static int check_columns(const char *path, const struct bte_row *row, struct bte_error *err)
{
    BTE_TRY(check_group(path, row, ANISOTROPY, OFF_DIAGONAL, VELOCITY, err));
    BTE_TRY(check_group(path, row, OFF_DIAGONAL, SPREADS, ANISOTROPY, err));
    BTE_TRY(check_group(path, row, SPREADS, N_COLUMNS, FREQUENCY, err));
    return check_group(path, row, SPREADS, N_COLUMNS, FREQUENCY_WIDTH, err);
}

/* Whether a spare column has a few values that could be kelvins, the first of them in an even share of the
 * rows. */
static bool may_be_temperature(const struct bte_table *table, int spare)
{
    int n_first = 0;
    for (const struct bte_row *row = table->rows; row < table->rows + table->n_rows; row++) {
        if (row->spares[spare] < 20 || row->spares[spare] > 5000)
            return false;
        n_first += row->spares[spare] == table->rows->spares[spare];
    }
    return 1 < n_first && n_first < table->n_rows && table->n_rows % n_first == 0;
}

/* Or the bands of all temperatures would be added up. */
static int check_spares(const char *path, const struct bte_table *table, struct bte_error *err)
{
    for (int spare = 0; !has_column(table->rows, TEMPERATURE) && spare < BTE_N_SPARES; spare++)
        if (may_be_temperature(table, spare))
            return REJECT_ROW(table->rows,
                              "the column with %g may be a temperature; head it 'temperature' if it is, and "
                              "otherwise remove it",
                              table->rows->spares[spare]);
    return BTE_OK;
}

static int check_row(const char *path, const struct bte_row *row, const struct bte_row *first,
                     struct bte_error *err)
{
    const double *values = row->values, dimension = first->values[DIMENSION];
    if (has_column(row, DIMENSION) && (values[DIMENSION] != dimension || (dimension != 2 && dimension != 3)))
        return REJECT_ROW(row, "dimension must be 3 in every row, or 2 in every row of a sheet, not %g",
                          values[DIMENSION]);
    for (int c = 0; c < N_COLUMNS; c++) {
        const bool may_be_negative = OFF_DIAGONAL <= c && c < SPREADS,
                   may_be_zero = c != TEMPERATURE && !(c == RELAXATION_TIME && values[HEAT_CAPACITY] > 0) &&
                                 !(c == FREQUENCY_WIDTH && has_column(row, SPREADS));
        if ((values[c] < 0 && !may_be_negative) || (values[c] == 0 && !may_be_zero))
            return REJECT_ROW(row, "%s must be positive, not %g", columns[c].name, values[c]);
    }
    if (values[SOURCE_SHARE] > 0 && capacity(row) == 0)
        return REJECT_ROW(row, "a band with no heat capacity can have no source_share");
    return BTE_OK;
}

static int compare_rows(const void *left, const void *right)
{
    const struct bte_row *a = left, *b = right;
    const double warmer = a->values[TEMPERATURE] - b->values[TEMPERATURE];
    return fabs(warmer) > 0 ? (warmer > 0) - (warmer < 0) : (a->values > b->values) - (a->values < b->values);
}

static int count_same_temperature(const struct bte_row *first, const struct bte_row *end)
{
    const struct bte_row *row = first;
    while (row < end && !(row->values[TEMPERATURE] > first->values[TEMPERATURE]))
        row++;
    return (int)(row - first);
}

static int count_velocity(const struct bte_row *rows, int n_bands, double velocity)
{
    int count = 0;
    for (int b = 0; b < n_bands; b++)
        count += rows[b].values[VELOCITY] == velocity;
    return count;
}

/* Sorting a table by another column shuffles its bands, which shows if they keep their velocities. */
static int check_order(const char *path, const struct bte_row *rows, const struct bte_row *coldest,
                       int n_bands, struct bte_error *err)
{
    const struct bte_row *moved = NULL;
    for (int b = n_bands - 1; b >= 0; b--) {
        const double velocity = rows[b].values[VELOCITY];
        if (velocity == coldest[b].values[VELOCITY])
            continue;
        if (count_velocity(rows, n_bands, velocity) != count_velocity(coldest, n_bands, velocity))
            return BTE_OK;
        moved = &rows[b];
    }
    return moved ? REJECT_ROW(moved, "the bands at %g K are not in the order of those at %g K",
                              rows->values[TEMPERATURE], coldest->values[TEMPERATURE])
                 : BTE_OK;
}

/* `coldest` has the rows of the first temperature. */
static int check_isotherm(const char *path, const struct bte_row *rows, const struct bte_row *coldest,
                          int n_bands, struct bte_error *err)
{
    double shares = 0;
    for (int b = 0; b < n_bands; b++) {
        shares += rows[b].values[SOURCE_SHARE];
        if ((capacity(&rows[b]) > 0) != (capacity(&coldest[b]) > 0))
            return REJECT_ROW(&rows[b], "band %d needs a heat capacity at both %g and %g K, or at neither",
                              b + 1, coldest->values[TEMPERATURE], rows->values[TEMPERATURE]);
        for (int c = ANISOTROPY; c < SPREADS; c++)
            if (fabs(rows[b].values[c] - rows->values[c]) > 0)
                return REJECT_ROW(&rows[b], "%s must be the same for all bands", columns[c].name);
    }
    if (has_column(rows, SOURCE_SHARE) && !isnormal(shares))
        return REJECT_ROW(rows, "the source shares add up to %g; some band must take the heat", shares);
    return BTE_OK;
}

static struct bte_band to_band(const struct bte_row *row)
{
    const double *values = row->values;
    struct bte_band band = {values[VELOCITY],        values[RELAXATION_TIME],
                            capacity(row),           values[FREQUENCY],
                            values[FREQUENCY_WIDTH], .source_share = fmax(values[SOURCE_SHARE], 0)};
    for (int i = 0; has_column(row, SPREADS) && i < BTE_N_SPREADS; i++)
        band.spread[i] = values[SPREADS + i];
    return band;
}

static int add_isotherm(struct bte_series *series, const struct bte_row *rows, int n_bands,
                        struct bte_error *err)
{
    struct bte_isotherm *isotherm;
    BTE_TRY(bte_series_add(series, rows->values[TEMPERATURE], n_bands, &isotherm, err));
    isotherm->spectrum.dimension = has_column(rows, DIMENSION) ? (int)rows->values[DIMENSION] : 0;
    for (int b = 0; b < n_bands; b++)
        isotherm->spectrum.bands[b] = to_band(&rows[b]);
    double(*tensor)[3] = isotherm->anisotropy.at;
    for (int k = 0; has_column(rows, ANISOTROPY) && k < 3; k++)
        tensor[k][k] = rows->values[ANISOTROPY + k];
    for (int k = 0; has_column(rows, OFF_DIAGONAL) && k < 3; k++)
        tensor[(k + 1) % 3][(k + 2) % 3] = tensor[(k + 2) % 3][(k + 1) % 3] = rows->values[OFF_DIAGONAL + k];
    return BTE_OK;
}

int bte_bands_from_table(const char *path, struct bte_table *table, struct bte_series *series,
                         struct bte_error *err)
{
    const struct bte_row *first = table->rows, *end = first + table->n_rows;
    BTE_TRY(check_columns(path, first, err));
    BTE_TRY(check_spares(path, table, err));
    for (const struct bte_row *row = first; row < end; row++)
        BTE_TRY(check_row(path, row, first, err));

    qsort(table->rows, table->n_rows, sizeof *table->rows, compare_rows);
    const int n_bands = count_same_temperature(first, end);
    for (const struct bte_row *rows = first; rows < end; rows += n_bands) {
        if (count_same_temperature(rows, end) != n_bands)
            return REJECT_ROW(rows,
                              "there are %d bands at %g K, but %d at %g K; each temperature needs the same",
                              count_same_temperature(rows, end), rows->values[TEMPERATURE], n_bands,
                              first->values[TEMPERATURE]);
        BTE_TRY(check_order(path, rows, first, n_bands, err));
        BTE_TRY(check_isotherm(path, rows, first, n_bands, err));
        BTE_TRY(add_isotherm(series, rows, n_bands, err));
    }
    return BTE_OK;
}

int bte_band_table_read(const char *path, struct bte_place named_at, struct bte_series *series,
                        struct bte_error *err)
{
    BTE_SCOPED_TABLE table = {0};
    BTE_TRY(bte_table_read(path, named_at, columns, N_COLUMNS, &table, err));
    return bte_bands_from_table(path, &table, series, err);
}

const struct bte_column *bte_band_columns(int *count)
{
    *count = N_COLUMNS;
    return columns;
}

static void to_row(const struct bte_isotherm *isotherm, const struct bte_band *band, double values[N_COLUMNS])
{
    values[VELOCITY] = band->velocity;
    values[RELAXATION_TIME] = band->relaxation_time;
    values[HEAT_CAPACITY] = band->heat_capacity;
    values[FREQUENCY] = band->frequency;
    values[FREQUENCY_WIDTH] = band->frequency_width;
    values[DIMENSION] = isotherm->spectrum.dimension;
    values[TEMPERATURE] = isotherm->temperature;
    values[SOURCE_SHARE] = band->source_share;
    for (int k = 0; k < 3; k++) {
        values[ANISOTROPY + k] = isotherm->anisotropy.at[k][k];
        values[OFF_DIAGONAL + k] = isotherm->anisotropy.at[(k + 1) % 3][(k + 2) % 3];
    }
    for (int i = 0; i < BTE_N_SPREADS; i++)
        values[SPREADS + i] = band->spread[i];
}

/* The first column of those that come together with this one. */
static int group_of(int column)
{
    return column >= SPREADS ? SPREADS : column >= OFF_DIAGONAL ? OFF_DIAGONAL : BTE_MIN(column, ANISOTROPY);
}

/* Or else a table without the column would give the same. */
static bool has_own_shares(const struct bte_spectrum *spectrum)
{
    const double capacity = bte_spectrum_bulk(spectrum, 3).heat_capacity;
    double total = 0, misfit = 0;
    for (const struct bte_band *band = spectrum->bands; band < spectrum->bands + spectrum->n_bands; band++) {
        total += band->source_share;
        misfit += fabs(band->source_share - band->heat_capacity / capacity);
    }
    return total > 0 && misfit > 1e-12;
}

/* Marks the groups in which some value is not what a table without them would give. */
static void find_groups(const struct bte_series *series, bool is_written[N_COLUMNS])
{
    double values[N_COLUMNS];
    for (const struct bte_isotherm *isotherm = series->isotherms;
         isotherm < series->isotherms + series->count; isotherm++)
        for (int b = 0; b < isotherm->spectrum.n_bands; b++) {
            to_row(isotherm, &isotherm->spectrum.bands[b], values);
            for (int c = 0; c < N_COLUMNS; c++)
                is_written[group_of(c)] |= c < FREQUENCY || fabs(values[c] - (group_of(c) == ANISOTROPY)) > 0;
        }
    is_written[ANISOTROPY] |= is_written[OFF_DIAGONAL];
    is_written[SOURCE_SHARE] = false;
    for (int t = 0; t < series->count; t++)
        is_written[SOURCE_SHARE] |= has_own_shares(&series->isotherms[t].spectrum);
}

void bte_band_table_write(const struct bte_series *series, FILE *stream)
{
    bool is_written[N_COLUMNS] = {0};
    double values[N_COLUMNS];
    find_groups(series, is_written);
    for (int c = 0; c < N_COLUMNS; c++)
        if (is_written[group_of(c)])
            fprintf(stream, "%s%s", c > 0 ? "," : "", columns[c].name);
    for (const struct bte_isotherm *isotherm = series->isotherms;
         isotherm < series->isotherms + series->count; isotherm++)
        for (int b = 0; b < isotherm->spectrum.n_bands; b++) {
            to_row(isotherm, &isotherm->spectrum.bands[b], values);
            for (int c = 0; c < N_COLUMNS; c++)
                if (is_written[group_of(c)])
                    fprintf(stream, "%c%.*g", c > 0 ? ',' : '\n', c < SPREADS ? 15 : 6, values[c]);
        }
    fputc('\n', stream);
}
