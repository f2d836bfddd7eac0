#include "solver/output/checkpoint/migration.h"

#include "base/words.h"

static void rename_key(json_t *object, const char *from, const char *to)
{
    json_object_set(object, to, json_object_get(object, from));
    json_object_del(object, from);
}

/* Its loads were sampled and not integrated, so the case alone can vouch for them. */
void bte_migrate_header(json_t *header)
{
    rename_key(header, "traits", "fingerprint");
    rename_key(json_object_get(header, "state"), "correction_rate", "preconditioner_rate");
    for (const char *const *key = BTE_NAMES("wall_values", "sources", "initial", "probes"); *key; key++)
        json_object_del(json_object_get(header, "fingerprint"), *key);
}

struct listing {
    struct bte_directory *directory;
    struct bte_array_region *region;
    struct bte_field_sizes sizes;
    bool fits; /* the model, so far */
    struct bte_error *err;
};

static int list(struct listing *l, const char *name, double count)
{
    l->fits = l->fits && bte_region_holds(l->region, count);
    return l->fits ? bte_add_extent(l->directory, l->region, name, count, l->err) : BTE_OK;
}

/* Each beam's lagged outflows follow their number. */
static int list_unknowns(struct listing *l, const char *lattice, const char *walls, const char *lagged)
{
    struct bte_array_region *region = l->region;
    BTE_TRY(list(l, lattice, l->sizes.n_dofs));
    BTE_TRY(list(l, walls, l->sizes.n_diffuse_bdofs * l->sizes.n_bands));
    for (int beam = 0; l->fits && beam < l->sizes.n_beams; beam++) {
        double n_lagged = 0;
        l->fits = fseek(region->stream, (long)region->offset, SEEK_SET) == 0 &&
                  fread(&n_lagged, sizeof n_lagged, 1, region->stream) == 1;
        region->offset += sizeof n_lagged;
        BTE_TRY(list(l, lagged, n_lagged * l->sizes.n_polar * l->sizes.n_bands));
    }
    return BTE_OK;
}

/* The header counts these, so a count that the whole file cannot hold is damage. */
static int list_counted(struct listing *l, const char *name, double count)
{
    if (count * sizeof(double) > (double)l->region->end)
        return bte_add_extent(l->directory, l->region, name, count, l->err);
    return list(l, name, count);
}

int bte_list_format_1(struct bte_directory *directory, struct bte_array_region *region, const json_t *header,
                      struct bte_field_sizes sizes, struct bte_error *err)
{
    const json_t *state = json_object_get(header, "state");
    struct listing l = {directory, region, sizes, state != NULL, err};
    BTE_TRY(list_unknowns(&l, "lattice", "walls", "lagged"));
    if (!json_object_get(json_object_get(header, "case"), "time")) {
        BTE_TRY(list(&l, "power_density", sizes.n_dofs));
        BTE_TRY(list(&l, "wall_emission", sizes.n_bdofs));
        return list_counted(&l, "convergence", 2 * json_number_value(json_object_get(state, "sweeps")));
    }
    BTE_TRY(list(&l, "angular_field", sizes.n_dofs * sizes.n_bands * sizes.n_beams * sizes.n_polar));
    BTE_TRY(list_unknowns(&l, "previous.lattice", "previous.walls", "previous.lagged"));
    BTE_TRY(list_counted(&l, "series", json_number_value(json_object_get(state, "journal_values"))));
    return list_counted(&l, "frames", json_number_value(json_object_get(state, "frames")));
}
