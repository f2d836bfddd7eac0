/* Fields at points: text up to a line such as "% Nodes: 500", and then rows of coordinates in mesh units and
 * a value. */
#include <string.h>

#include "base/memory.h"
#include "solver/convert/giftbte/importer.h"

struct cloud {
    struct bte_bounds bounds; /* m */
    long n_points;
    double values_at[3][2]; /* of a point at the lower and the upper end of each axis */
};

static void add_point(struct cloud *cloud, const double scale[3], const double point[3], double value)
{
    const double position[3] = {scale[0] * point[0], scale[1] * point[1], scale[2] * point[2]};
    bte_bounds_include(&cloud->bounds, position);
    for (int k = 0; k < 3; k++)
        for (int end = 0; end < 2; end++)
            if (position[k] == (end ? cloud->bounds.upper : cloud->bounds.lower)[k])
                cloud->values_at[k][end] = value;
    cloud->n_points++;
}

/* Points on a part of the mesh heat that part. A start goes on from their edge, which a case does by itself
 * unless the mesh reaches several times as far. */
static void print_outside(struct bte_importer *im, const struct cloud *cloud, enum bte_imported_field field,
                          struct bte_place place)
{
    const struct bte_bounds *bounds = &cloud->bounds;
    double diagonal = 0, shortfall = 0, edge_value = 0;
    int n_axes = 0;
    for (int k = 0; k < im->mesh->dimension; k++) {
        if (bounds->upper[k] == bounds->lower[k]) /* the field is uniform along it */
            continue;
        n_axes++;
        diagonal = hypot(diagonal, bounds->upper[k] - bounds->lower[k]);
        for (int end = 0; end < 2; end++) {
            const double gap =
                end ? im->mesh->upper[k] - bounds->upper[k] : bounds->lower[k] - im->mesh->lower[k];
            edge_value = gap > shortfall ? cloud->values_at[k][end] : edge_value;
            shortfall = fmax(shortfall, gap);
        }
    }
    const bool heats = field == BTE_IMPORTED_HEAT;
    const double spacing = diagonal * pow((double)cloud->n_points, -1.0 / BTE_MAX(n_axes, 1));
    if (shortfall <= (heats ? spacing : diagonal))
        return;
    const double outside = heats ? 0 : edge_value;
    fprintf(im->yaml, ", outside: %.15g", outside);
    bte_notify(
        &im->listener, place,
        "the points stop %.3g m short of the mesh's end, so the rest gets 'outside: %.15g'; GiftBTE gave "
        "it a mean of the nearest points",
        shortfall, outside);
}

int bte_import_points(struct bte_importer *im, const struct bte_listing *listing,
                      enum bte_imported_field field)
{
    const char *what = field == BTE_IMPORTED_HEAT ? "the power density" : "the initial temperature";
    const char *name = field == BTE_IMPORTED_HEAT ? "heat.csv" : "initial.csv";
    const struct bte_line *head = bte_row_from(listing, 0);
    while (head && !strstr(head->text, "Nodes:"))
        head = bte_row_after(listing, head);
    const long count = head ? strtol(strstr(head->text, "Nodes:") + strlen("Nodes:"), NULL, 10) : 0;
    if (count < 1)
        return BTE_REJECT(im->err, ((struct bte_place){listing->path, head ? head->place.line : 0}),
                          "%s needs a line such as '%% Nodes: 500' above the points", what);
    struct bte_bundle_file *table;
    BTE_TRY(bte_bundle_add(im->bundle, name, &table, im->err));
    fputs("x,y,z,value\n", table->stream);
    struct cloud cloud = {.bounds = BTE_EMPTY_BOUNDS};
    for (const struct bte_line *row = head; cloud.n_points < count && (row = bte_row_after(listing, row));) {
        if (*row->text == '%')
            continue; /* the rest of a header from COMSOL */
        double point[3] = {0}, value;
        for (int k = 0; k < im->mesh->dimension; k++)
            BTE_TRY(bte_word_number(row, k, "a coordinate", &point[k], im->err));
        BTE_TRY(bte_word_number(row, im->mesh->dimension, what, &value, im->err));
        fprintf(table->stream, "%.15g,%.15g,%.15g,%.15g\n", point[0], point[1], point[2], value);
        add_point(&cloud, im->scale, point, value);
        if (field == BTE_IMPORTED_START)
            bte_note_temperature(im, value);
    }
    if (cloud.n_points < count)
        return BTE_REJECT(im->err, head->place, "%ld points should follow, but there are %ld", count,
                          cloud.n_points);
    fprintf(im->yaml, "{points: %s, scale: ", name);
    bte_print_scale(im);
    print_outside(im, &cloud, field, head->place);
    fputc('}', im->yaml);
    return BTE_OK;
}
