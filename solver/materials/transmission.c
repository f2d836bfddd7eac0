#include "solver/materials/transmission.h"

#include <math.h>

#include "base/memory.h"
#include "base/text.h"
#include "solver/table/table.h"

enum { FORWARD, REVERSE, N_WAYS };

static const char *const column_names[N_WAYS] = {"transmission", "reverse_transmission"};

struct crossing {
    const struct bte_material *from[N_WAYS];
    double *exchange;
};

static double conductance(const struct bte_material *material, int band)
{
    const struct bte_spectrum *spectrum = &material->spectrum;
    return band < spectrum->n_bands ? spectrum->bands[band].heat_capacity * spectrum->bands[band].velocity
                                    : 0;
}

/* Half a unit in a value's last decimal, taking it to have two at least. */
static double rounding(double value)
{
    double unit = 1e-2;
    while (unit > 1e-9 && fabs(remainder(value, unit)) > 1e-13)
        unit /= 10;
    return unit / 2;
}

/* To the rounding of the transmission and of the band tables, for these C v. */
static bool can_return(double transmission, double near, double far)
{
    return (0.999 * transmission - rounding(transmission)) * near <= far;
}

/* In equilibrium, transmission x C v is the same both ways. The reverse transmission may be NAN. */
static int balance_band(const struct crossing *c, int band, const double transmission[N_WAYS],
                        struct bte_place place, struct bte_error *err)
{
    for (int way = 0; way < N_WAYS; way++)
        if (transmission[way] < 0 || transmission[way] > 1)
            return BTE_REJECT(err, place, "%s must be between 0 and 1, not %g", column_names[way],
                              transmission[way]);
    const char *first = c->from[FORWARD]->name.text, *second = c->from[REVERSE]->name.text;
    const double near = conductance(c->from[FORWARD], band), far = conductance(c->from[REVERSE], band);
    const double forward = transmission[FORWARD] * near, reverse = transmission[REVERSE] * far;
    const double slack = rounding(transmission[FORWARD]) * near + rounding(transmission[REVERSE]) * far +
                         1e-3 * forward; /* the band tables are rounded too */
    if (fabs(forward - reverse) > slack)
        return BTE_REJECT(err, place,
                          "band %d breaks detailed balance, so heat would flow at one temperature: "
                          "transmission x C v is %.6g W/m^2/K from %s, but %.6g from %s",
                          band + 1, forward, first, reverse, second);
    if (!can_return(transmission[FORWARD], near, far))
        return BTE_REJECT(err, place,
                          "band %d breaks detailed balance: %s cannot send back as much as it receives, so "
                          "the transmission from %s can be at most %.6g",
                          band + 1, second, first, far / near);
    if (near == 0 || far == 0)
        return BTE_OK;

    /* The least change to the two transmissions that makes them agree. */
    const double agreed =
        isnan(reverse) ? forward : (forward * far * far + reverse * near * near) / (near * near + far * far);
    c->exchange[band * c->from[REVERSE]->spectrum.n_bands + band] = fmin(agreed, fmin(near, far));
    return BTE_OK;
}

/* Without a header there may be one column or two, and a first row of "0,0" may be either. */
static int read_rows(const char *path, struct bte_place named_at, struct bte_table *table,
                     struct bte_error *err)
{
    struct bte_column columns[N_WAYS] = {{column_names[FORWARD], "1|-", false},
                                         {column_names[REVERSE], "1|-", true}};
    const int status = bte_table_read(path, named_at, columns, N_WAYS, table, err);
    if (table->has_header || table->n_rows == 0 || (status == BTE_OK && table->rows[0].n_fields < N_WAYS))
        return status;
    free(table->rows);
    columns[REVERSE].optional = false;
    if (status == BTE_OK)
        return bte_table_read(path, named_at, columns, N_WAYS, table, err);
    struct bte_error unused; /* the first attempt's says more */
    return bte_table_read(path, named_at, columns, N_WAYS, table, &unused) == BTE_OK ? BTE_OK : status;
}

static int apply_table(const struct crossing *c, const char *path, const struct bte_table *table,
                       struct bte_error *err)
{
    const struct bte_material *first = c->from[FORWARD], *second = c->from[REVERSE];
    if (table->n_rows != BTE_MAX(first->spectrum.n_bands, second->spectrum.n_bands))
        return BTE_REJECT(err, ((struct bte_place){path, table->rows[table->n_rows - 1].line}),
                          "there are %d rows, but it takes one for each band: %s has %d and %s has %d",
                          table->n_rows, first->name.text, first->spectrum.n_bands, second->name.text,
                          second->spectrum.n_bands);
    for (int band = 0; band < table->n_rows; band++)
        BTE_TRY(balance_band(c, band, table->rows[band].values,
                             (struct bte_place){path, table->rows[band].line}, err));
    return BTE_OK;
}

/* Whether each band has one of its number beyond. */
static bool pair_off(const struct crossing *c)
{
    bool pairs = true;
    for (int band = 0; band < BTE_MAX(c->from[FORWARD]->spectrum.n_bands, c->from[REVERSE]->spectrum.n_bands);
         band++)
        pairs &= (conductance(c->from[FORWARD], band) > 0) == (conductance(c->from[REVERSE], band) > 0);
    return pairs;
}

/* The C v that goes straight to the band of the same number, which can send back no more than its own. */
static double passed_straight(const struct crossing *c, bool in_pairs, double transmission, int band)
{
    return in_pairs
               ? fmin(transmission * conductance(c->from[FORWARD], band), conductance(c->from[REVERSE], band))
               : 0;
}

/* Every band passes the same share. What does not go straight, the bands beyond take up by the room that they
 * have left. */
static int transmit_evenly(const struct crossing *c, bool in_pairs, double transmission,
                           struct bte_place place, struct bte_error *err)
{
    const struct bte_material *first = c->from[FORWARD], *second = c->from[REVERSE];
    const double near = first->bulk.conductance, far = second->bulk.conductance;
    if (transmission < 0 || transmission > 1)
        return BTE_REJECT(err, place, "transmission must be between 0 and 1, not %g", transmission);
    if (!can_return(transmission, near, far))
        return BTE_REJECT(err, place,
                          "this breaks detailed balance: %s cannot send back as much as it receives, so "
                          "the transmission from %s can be at most %.6g",
                          second->name.text, first->name.text, far / near);
    double straight = 0;
    for (int band = 0; band < first->spectrum.n_bands; band++)
        straight += passed_straight(c, in_pairs, transmission, band);
    const double room = fmax(far, transmission * near) - straight;
    for (int band = 0; band < first->spectrum.n_bands; band++) {
        const double own = passed_straight(c, in_pairs, transmission, band),
                     rest = transmission * conductance(first, band) - own;
        double *row = c->exchange + band * second->spectrum.n_bands;
        for (int other = 0; rest > 0 && room > 0 && other < second->spectrum.n_bands; other++)
            row[other] = rest *
                         (conductance(second, other) - passed_straight(c, in_pairs, transmission, other)) /
                         room;
        if (own > 0)
            row[band] += own;
    }
    return BTE_OK;
}

int bte_transmit(const struct bte_material *first, const struct bte_material *second,
                 struct bte_word transmission, double *exchange, enum bte_matching *matching,
                 struct bte_error *err)
{
    const struct crossing c = {{first, second}, exchange};
    double uniform;
    const bool is_number = bte_parse_number(transmission.text, &uniform);
    *matching = !is_number || pair_off(&c) ? BTE_BY_BAND : BTE_POOLED;
    if (is_number)
        return transmit_evenly(&c, *matching == BTE_BY_BAND, uniform, transmission.place, err);

    struct bte_table table;
    int status = read_rows(transmission.text, transmission.place, &table, err);
    if (status == BTE_OK)
        status = apply_table(&c, transmission.text, &table, err);
    free(table.rows);
    return status;
}
