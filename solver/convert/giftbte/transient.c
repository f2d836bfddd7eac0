/* What a transient case adds: its times, its start, the pulses of TDTR, and probes for GiftBTE's curves. */
#include <math.h>

#include "base/memory.h"
#include "solver/convert/giftbte/importer.h"

static int require_positive(struct bte_importer *im, const char *key, double *value)
{
    const struct bte_line *line;
    BTE_TRY(bte_require_value(&im->control, key, &line, im->err));
    BTE_TRY(bte_word_number(line, 0, key, value, im->err));
    return *value > 0 ? BTE_OK : BTE_REJECT(im->err, line->place, "%s must be positive", key);
}

static struct bte_place place_of(const struct bte_importer *im, const char *key)
{
    return bte_key_value(&im->control, key)->place;
}

static int import_start(struct bte_importer *im)
{
    const struct bte_line *start = bte_key_value(&im->control, "InitialTemperatureFile");
    fputs("  initial_temperature: ", im->yaml);
    if (start) {
        BTE_SCOPED_LISTING listing = {0};
        BTE_TRY(bte_import_listing(im, start, 0, &listing));
        BTE_TRY(bte_import_points(im, &listing, BTE_IMPORTED_START));
    } else {
        double uniform = 300;
        BTE_TRY(bte_word_number(bte_key_value(&im->control, "Tref"), 0, "Tref", &uniform, im->err));
        fprintf(im->yaml, "%.15g", uniform);
        bte_note_temperature(im, uniform);
    }
    fputc('\n', im->yaml);
    return BTE_OK;
}

/* GiftBTE's steps must be short to be stable, and its users set a far end, since it stops once nothing
 * changes. So many steps would never finish here, where they can grow instead. */
static int import_time(struct bte_importer *im, bool has_pulses, double *step)
{
    const double most_steps = 1e6;
    double end;
    BTE_TRY(require_positive(im, "TimeStep", step));
    BTE_TRY(require_positive(im, "TotalTime", &end));
    fprintf(im->yaml, "\ntime:\n  end: %.15g\n", end);
    BTE_TRY(import_start(im));
    const double n_steps = end / *step, exponent = floor(log10(n_steps)), span = im->hottest - im->coldest;
    if (n_steps <= most_steps || has_pulses)
        fprintf(im->yaml, "  step: %.15g\n", fmax(*step, end / most_steps));
    else
        fprintf(im->yaml, "  tolerance: %.2g  # K\n", 1e-4 * (span > 0 ? span : 1));
    if (n_steps > most_steps)
        bte_notify(&im->listener, place_of(im, "TotalTime"), "the case asks for %.2ge%.0f steps, so %s",
                   n_steps / pow(10, exponent), exponent,
                   has_pulses ? "time.step is raised to leave a million; lower time.end, or raise it further"
                              : "TimeStep gives way to time.tolerance, under which the steps grow");
    return BTE_OK;
}

/* GiftBTE counts in ticks of PulseTime, and heats in the first two of each period. Its rounding is kept. */
static int import_pulses(struct bte_importer *im, double step)
{
    double pulse, repetition, modulation = 0; /* s, MHz and MHz */
    BTE_TRY(require_positive(im, "PulseTime", &pulse));
    BTE_TRY(require_positive(im, "RepetitionFrequency", &repetition));
    BTE_TRY(bte_word_number(bte_key_value(&im->control, "ModulationFrequency"), 0, "ModulationFrequency",
                            &modulation, im->err));
    const double tick = floor(pulse / step) * step, period = floor(1 / repetition * 1e-6 / step);
    if (tick == 0)
        return BTE_REJECT(im->err, place_of(im, "PulseTime"), "PulseTime must be at least TimeStep");
    if (period == 0)
        return BTE_REJECT(im->err, place_of(im, "RepetitionFrequency"),
                          "RepetitionFrequency is in MHz, and this one repeats within a TimeStep");
    if (tick > step)
        bte_notify(&im->listener, place_of(im, "PulseTime"),
                   "as in GiftBTE, a PulseTime of %.0f steps divides both frequencies by that number",
                   tick / step);
    /* Formulas have no floor(a), but rint(a - 0.5) is that. */
    return bte_format(
        &im->modulation, im->err,
        "\"t / %.15g - %.0f * rint(t / %.15g - 0.5) < 2 ? 1 + sin(2 * pi * %.15g * rint(t / %.15g + "
        "0.5)) : 0\"",
        tick, period, tick * period, modulation / (period * repetition), tick);
}

static void write_first_cell(const struct bte_importer *im)
{
    int32_t cell = 0;
    while (im->mesh->input_order[cell] != 0)
        cell++;
    double centre[3];
    bte_cell_centre(im->mesh, cell, centre);
    fputs("\nprobes:\n  TTG: [", im->yaml);
    for (int k = 0; k < im->mesh->dimension; k++)
        fprintf(im->yaml, "%s%.15g", k > 0 ? ", " : "", centre[k]);
    fputs("]  # the first cell, as in TTG.dat\n", im->yaml);
}

static bool lies_at_zero_height(const struct bte_mesh *mesh, const struct bte_group *boundary)
{
    for (int32_t m = 0; m < boundary->n_members; m++) {
        double centre[3];
        bte_side_centre(mesh, boundary->members[m], centre);
        if (fabs(centre[2]) > 1e-9 * (mesh->upper[2] - mesh->lower[2]))
            return false;
    }
    return mesh->dimension == 3 && boundary->n_members > 0;
}

static int import_laser_probe(struct bte_importer *im)
{
    const struct bte_groups *boundaries = &im->mesh->boundaries;
    double radius = 0;
    int n_found = 0;
    BTE_TRY(bte_word_number(bte_key_value(&im->control, "RadiusProbe"), 0, "RadiusProbe", &radius, im->err));
    for (int b = 0; b < boundaries->count && radius > 0; b++)
        if (lies_at_zero_height(im->mesh, &boundaries->items[b]))
            fprintf(im->yaml, "%s%d", n_found++ > 0 ? ", " : "  TDTR:  # as in TDTR.dat\n    boundary: [",
                    boundaries->items[b].number);
    if (n_found > 0)
        fprintf(im->yaml, "]\n    weight: \"x^2 + y^2 < %.15g^2 ? exp(-2 * (x^2 + y^2) / %.15g^2) : 0\"\n",
                2 * radius, 2 * radius);
    else
        bte_notify(&im->listener, place_of(im, "IsTDTR"),
                   "no probe stands for TDTR.dat, which needs a RadiusProbe and a 3D mesh with a boundary at "
                   "z = 0");
    return BTE_OK;
}

int bte_import_transient(struct bte_importer *im)
{
    double step;
    int is_tdtr = 0;
    BTE_TRY(bte_word_integer(bte_key_value(&im->control, "IsTDTR"), 0, "IsTDTR", 0, 1, &is_tdtr, im->err));
    BTE_TRY(import_time(im, is_tdtr, &step));
    write_first_cell(im);
    if (!is_tdtr)
        return BTE_OK;
    BTE_TRY(import_laser_probe(im));
    return import_pulses(im, step);
}
