/* What ALAMODE's "analyze_phonons.py --calc tau" prints: a row for each irreducible mode. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "solver/phonons/columns.h"
#include "solver/phonons/readers.h"

/* In 1/cm, ps, m/s and nm. The tensor, in W/m/K, is the mean over the mode's equals. */
enum { POINT, BRANCH, WAVENUMBER, LIFETIME, SPEED, FREE_PATH, MULTIPLICITY, TENSOR, N_COLUMNS = TENSOR + 9 };

struct header {
    double temperature;
    double points[2], branches[2]; /* the first and the last */
};

/* Reads the numbers that follow `label`, if the comment has it. */
static void read_after(const char *comment, const char *label, int count, double *values)
{
    char *at = strstr(comment, label);
    if (!at)
        return;
    at += strcspn(at, "0123456789");
    for (int i = 0; i < count; i++)
        values[i] = strtod(at, &at);
}

static int read_header(struct bte_text *text, struct header *header, struct bte_error *err)
{
    while (!bte_text_at_end(text) && *text->cursor == '#') {
        const char *comment = bte_text_line(text);
        if (strstr(comment, "Input file"))
            continue; /* its name may be anything */
        read_after(comment, "Phonon lifetime at temperature", 1, &header->temperature);
        read_after(comment, "kpoint range", 2, header->points);
        if (strstr(comment, "mode "))
            read_after(comment, "range", 2, header->branches);
    }
    if (header->temperature > 0 && header->points[1] > 0 && header->branches[1] > 0)
        return BTE_OK;
    return BTE_REJECT(
        err, text->place,
        "expected comments with the temperature, k points and modes, as ALAMODE's "
        "'analyze_phonons.py --calc tau --temp T' prints them. The other sources are the folder in "
        "which ShengBTE ran, and phono3py's kappa-*.hdf5");
}

static int add_row(const double *row, struct bte_place place, struct bte_phonons *phonons,
                   struct bte_error *err)
{
    const double hertz_per_wavenumber = 2.99792458e10, *tensor = &row[TENSOR];
    const double in_plane = tensor[0] + tensor[4], trace = in_plane + tensor[8];
    if (row[LIFETIME] < 0 || row[SPEED] < 0 || row[MULTIPLICITY] < 1 || trace < 0)
        return BTE_REJECT(err, place, "the lifetime, speed, multiplicity and conductivity must be positive");

    /* The file has neither the heat capacity nor the direction, but the tensor C v v tau gives both. */
    const double speed = row[SPEED], lifetime = 1e-12 * row[LIFETIME];
    const struct bte_mode mode = {
        .frequency = hertz_per_wavenumber * row[WAVENUMBER],
        .velocity = {speed * sqrt(in_plane / trace), 0, speed * sqrt(tensor[8] / trace)},
        .lifetime = lifetime,
        .heat_capacity = row[MULTIPLICITY] * trace / (speed * speed * lifetime)};
    if (!bte_mode_is_valid(&mode))
        return trace == 0 || row[WAVENUMBER] <= 0
                   ? BTE_OK
                   : BTE_REJECT(err, place,
                                "the mode's conductivity does not follow from its speed and lifetime");
    for (int i = 0; i < 9; i++)
        phonons->conductivity[i / 3][i % 3] += row[MULTIPLICITY] * tensor[i];
    return bte_phonons_add(phonons, &mode, err);
}

int bte_read_alamode(const struct bte_phonon_request *request, struct bte_phonons *phonons,
                     struct bte_error *err)
{
    BTE_SCOPED_TEXT text = {0};
    BTE_SCOPED_COLUMNS rows = {0};
    struct header header = {0};
    int unused;
    BTE_TRY(bte_text_open(&text, request->path, BTE_DATA_FILE, request->named_at, err));
    BTE_TRY(read_header(&text, &header, err));
    BTE_TRY(bte_pick_temperature(request, &header.temperature, 1, &unused, err));
    BTE_TRY(bte_columns_read(&text, N_COLUMNS, &rows, err));
    const double n_modes =
        (header.points[1] - header.points[0] + 1) * (header.branches[1] - header.branches[0] + 1);
    if (rows.n_rows != n_modes)
        return BTE_REJECT(err, text.place, "the file has %d modes, but its header promises %.0f", rows.n_rows,
                          n_modes);
    if (header.points[0] > 1 || header.branches[0] > 1 || fmod(header.branches[1], 3) != 0)
        bte_notify(&request->listener, (struct bte_place){request->path, 0},
                   "the file holds only k points %g to %g and modes %g to %g", header.points[0],
                   header.points[1], header.branches[0], header.branches[1]);

    phonons->program = "ALAMODE";
    phonons->temperature = header.temperature;
    for (int row = 0; row < rows.n_rows; row++)
        BTE_TRY(add_row(bte_columns_row(&rows, row), (struct bte_place){request->path, rows.lines[row]},
                        phonons, err));
    return BTE_OK;
}
