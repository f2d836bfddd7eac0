/* Heat sources: by region, at points, or uniform. */
#include <limits.h>

#include "base/memory.h"
#include "base/words.h"
#include "solver/convert/giftbte/importer.h"

/* Ends a source's entry. One that GiftBTE would ignore stays in the case, switched off. */
static void end_source(const struct bte_importer *im)
{
    if (im->is_transient)
        fprintf(im->yaml, ", modulation: %s", im->modulation ? im->modulation : "0");
    fputs("}\n", im->yaml);
}

/* A count, and then rows "region power". */
static int import_regions(struct bte_importer *im, const struct bte_listing *listing)
{
    const struct bte_groups *regions = &im->mesh->regions;
    const char *heading = "\nsources:\n";
    BTE_SCOPED struct bte_line *rows = NULL;
    BTE_SCOPED bool *listed = NULL;
    int n_rows;
    BTE_ALLOCATE(listed, regions->count, im->err);
    BTE_TRY(bte_import_counted_rows(im, listing, (int)bte_row_from(listing, 0)->place.line, &rows, &n_rows));
    for (int n = 0; n < n_rows; n++) {
        int region;
        double power;
        BTE_TRY(bte_word_integer(&rows[n], 0, "the region", 1, INT_MAX, &region, im->err));
        BTE_TRY(bte_word_number(&rows[n], 1, "the power density", &power, im->err));
        if (power == 0)
            continue;
        const int r = bte_find_numbered(regions, region);
        if (r < 0)
            return BTE_REJECT(im->err, rows[n].place, "the mesh has no region %d", region);
        if (listed[r])
            return BTE_REJECT(im->err, rows[n].place, "region %d has a source already", region);
        listed[r] = true;
        if (region != n + 1)
            bte_notify(&im->listener, rows[n].place,
                       "the row is for region %d, as it says; GiftBTE took it for region %d", region, n + 1);
        fprintf(im->yaml, "%s  - {region: %d, power_density: %.15g", heading, region, power);
        end_source(im);
        heading = "";
    }
    return BTE_OK;
}

static int import_points(struct bte_importer *im, const struct bte_listing *listing)
{
    fputs("\nsources:\n  - {power_density: ", im->yaml);
    BTE_TRY(bte_import_points(im, listing, BTE_IMPORTED_HEAT));
    end_source(im);
    return BTE_OK;
}

int bte_import_sources(struct bte_importer *im)
{
    enum { REGION, COORDINATE };
    const struct bte_line *name = bte_key_value(&im->geometry, "HeatFile"), *type_line;
    const struct bte_line *uniform_line = bte_key_value(&im->geometry, "UniformHeat");
    double uniform = 0;
    BTE_TRY(bte_word_number(uniform_line, 0, "UniformHeat", &uniform, im->err));
    if (!name && uniform == 0)
        return BTE_OK;
    if (im->is_transient && !im->modulation)
        bte_notify(&im->listener, (name ? name : uniform_line)->place,
                   "GiftBTE heats a transient case only if IsTDTR is 1, so the sources are switched off by "
                   "'modulation: 0'");
    if (!name) {
        fprintf(im->yaml, "\nsources:\n  - {power_density: %.15g", uniform);
        end_source(im);
        return BTE_OK;
    }
    if (uniform != 0)
        bte_notify(&im->listener, uniform_line->place,
                   "UniformHeat is ignored, as in GiftBTE, since there is a HeatFile");

    BTE_SCOPED_LISTING listing = {0};
    int type;
    BTE_TRY(bte_import_listing(im, name, 0, &listing));
    BTE_TRY(bte_require_value(&im->geometry, "HeatType", &type_line, im->err));
    BTE_TRY(bte_word_choice(type_line, 0, "HeatType", BTE_NAMES("REGION", "COORDINATE"), &type, im->err));
    return type == REGION ? import_regions(im, &listing) : import_points(im, &listing);
}
