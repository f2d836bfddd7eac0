/* The folder in which ShengBTE ran. Its files hold the irreducible modes, in rad/ps, km/s and 1/ps. */
#include <dirent.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "mesh/vector3.h"
#include "solver/phonons/columns.h"
#include "solver/phonons/namelist.h"
#include "solver/phonons/readers.h"
#include "solver/phonons/symmetry.h"

struct file {
    char *path;
    struct bte_columns rows;
};

struct run {
    const struct bte_phonon_request *request;
    struct bte_zone zone;
    double volume;                 /* m^3, of the unit cell */
    double temperature;            /* K; 0 while it is not known */
    struct file points;            /* a row for each point of the grid */
    struct file omega;             /* a row for each irreducible point, and a column for each branch */
    struct file velocities, rates; /* a row for each irreducible mode; the point runs fastest */
    int *star_size;                /* [irreducible point] */
    struct bte_error *err;
};

static struct bte_place row_place(const struct file *file, int row)
{
    return (struct bte_place){file->path, file->rows.lines[row]};
}

static int read_control(struct run *run)
{
    enum { GRID, UNIT, LATTICE, TEMPERATURE, N_VARIABLES };
    double grid[3] = {0}, nanometres = 1, lattice[9], normal[3];
    for (int i = 0; i < 9; i++)
        lattice[i] = NAN;
    struct bte_namelist_variable variables[N_VARIABLES] = {
        [GRID] = {"allocations", "ngrid", 3, 1, grid, 0},
        [UNIT] = {"crystal", "lfactor", 1, 1, &nanometres, 0},
        [LATTICE] = {"crystal", "lattvec", 3, 3, lattice, 0},
        [TEMPERATURE] = {"parameters", "T", 1, 1, &run->temperature, 0}};
    BTE_SCOPED char *path = NULL;
    BTE_TRY(bte_format(&path, run->err, "%s/CONTROL", run->request->path));
    if (access(path, F_OK) != 0)
        return BTE_REJECT(run->err, run->request->named_at,
                          "%s has no CONTROL, so it is not a folder in which ShengBTE ran",
                          run->request->path);
    BTE_TRY(bte_namelist_read(path, run->request->named_at, variables, N_VARIABLES, run->err));

    for (int k = 0; k < 3; k++) {
        if (grid[k] < 1 || grid[k] > 1000 || grid[k] != floor(grid[k]))
            return BTE_REJECT(run->err, ((struct bte_place){path, variables[GRID].line}),
                              "&allocations needs ngrid: three whole numbers from 1 to 1000");
        run->zone.size[k] = (int)grid[k];
    }
    if (nanometres <= 0)
        return BTE_REJECT(run->err, ((struct bte_place){path, variables[UNIT].line}),
                          "lfactor must be positive");
    memcpy(run->zone.lattice, lattice, sizeof lattice);
    double(*a)[3] = run->zone.lattice;
    bte_cross(a[0], a[1], normal);
    const double determinant = fabs(bte_dot(normal, a[2]));
    if (!(determinant > 1e-6 * bte_length(a[0]) * bte_length(a[1]) * bte_length(a[2])))
        return BTE_REJECT(run->err, ((struct bte_place){path, variables[LATTICE].line}),
                          "&crystal needs lattvec: three whole vectors that do not lie in one plane");
    run->volume = determinant * pow(1e-9 * nanometres, 3);
    return BTE_OK;
}

/* With n_rows or n_columns 0, any number will do. */
static int read_file(struct run *run, const char *name, int n_rows, int n_columns, struct file *file)
{
    BTE_SCOPED_TEXT text = {0};
    BTE_TRY(bte_format(&file->path, run->err, "%s/%s", run->request->path, name));
    BTE_TRY(bte_text_open(&text, file->path, BTE_DATA_FILE, run->request->named_at, run->err));
    BTE_TRY(bte_columns_read(&text, n_columns, &file->rows, run->err));
    if (n_rows > 0 && file->rows.n_rows != n_rows)
        return BTE_REJECT(run->err, text.place,
                          "the file has %d rows instead of %d; is it cut off, or from another run?",
                          file->rows.n_rows, n_rows);
    return BTE_OK;
}

static int read_stars(struct run *run)
{
    const int *size = run->zone.size, n_points = size[0] * size[1] * size[2],
              n_stars = run->omega.rows.n_rows;
    BTE_TRY(read_file(run, "BTE.qpoints_full", n_points, 5, &run->points));
    BTE_ALLOCATE(run->zone.star, n_points, run->err);
    BTE_ALLOCATE(run->star_size, n_stars, run->err);
    for (int point = 0; point < n_points; point++) {
        const double star = bte_columns_row(&run->points.rows, point)[1];
        if (!(star >= 1 && star <= n_stars))
            return BTE_REJECT(run->err, row_place(&run->points, point),
                              "there is no irreducible point %g: BTE.omega has %d rows", star, n_stars);
        run->zone.star[point] = (int)star - 1;
        run->star_size[run->zone.star[point]]++;
    }
    for (int star = 0; star < n_stars; star++)
        if (run->star_size[star] == 0)
            return BTE_REJECT(run->err, row_place(&run->omega, star),
                              "BTE.qpoints_full does not use this point; is it from another run?");
    return BTE_OK;
}

/* Of a folder such as T300K; 0 for any other name. */
static double folder_temperature(const char *name)
{
    char *unit;
    const long kelvin = name[0] == 'T' ? strtol(name + 1, &unit, 10) : 0;
    return kelvin > 0 && strcmp(unit, "K") == 0 ? (double)kelvin : 0;
}

static int list_temperatures(struct run *run, DIR *folder, double **temperatures, int *count)
{
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (folder_temperature(entry->d_name) > 0)
            BTE_APPEND(*temperatures, *count, folder_temperature(entry->d_name), run->err);
    return BTE_OK;
}

/* ShengBTE writes the rates into a folder for each temperature. Users also move them up beside the rest. */
static int find_rates(struct run *run, char **name)
{
    struct bte_phonon_request request = *run->request;
    BTE_SCOPED double *temperatures = NULL;
    int count = 0, chosen;
    DIR *folder = opendir(request.path);
    if (folder) {
        const int status = list_temperatures(run, folder, &temperatures, &count);
        closedir(folder);
        BTE_TRY(status);
    }
    if (count == 0) {
        if (run->temperature <= 0)
            run->temperature = request.temperature;
        if (run->temperature <= 0)
            return BTE_REJECT(
                run->err, ((struct bte_place){request.path, 0}),
                "CONTROL sets no T and there is no folder such as T300K, so give the temperature");
        BTE_TRY(bte_pick_temperature(&request, &run->temperature, 1, &chosen, run->err));
        return bte_format(name, run->err, "BTE.w_final");
    }
    if (request.temperature == 0 && count > 1)
        request.temperature = run->temperature;
    BTE_TRY(bte_pick_temperature(&request, temperatures, count, &chosen, run->err));
    if (round(run->temperature) != temperatures[chosen]) /* the folder's name is rounded */
        run->temperature = temperatures[chosen];
    return bte_format(name, run->err, "T%.0fK/BTE.w_final", temperatures[chosen]);
}

/* The converged rates are effective ones, which are negative where a mode flows against the heat. */
static void warn_of_negative_rates(const struct run *run, const struct bte_bulk *negative,
                                   const struct bte_phonons *phonons)
{
    const struct bte_bulk kept = bte_spectrum_bulk(&phonons->modes, phonons->dimension);
    const double capacity_share = negative->heat_capacity / (negative->heat_capacity + kept.heat_capacity);
    if (capacity_share > 0.01 || -negative->conductivity > 0.001 * kept.conductivity)
        bte_notify(&run->request->listener, (struct bte_place){run->rates.path, 0},
                   "modes with negative rates are left out; they have %.2g%% of the heat capacity, and "
                   "conduct %.2g W/m/K",
                   100 * capacity_share, negative->conductivity);
}

static int add_modes(const struct run *run, struct bte_phonons *phonons)
{
    const int n_stars = run->omega.rows.n_rows;
    struct bte_bulk negative = {0};
    for (int m = 0; m < run->rates.rows.n_rows; m++) {
        const double *rate = bte_columns_row(&run->rates.rows, m),
                     *v = bte_columns_row(&run->velocities.rows, m);
        const double omega = bte_columns_row(&run->omega.rows, m % n_stars)[m / n_stars];
        if (fabs(rate[0] - omega) > 1e-3 * (1 + fabs(omega)))
            return BTE_REJECT(run->err, row_place(&run->rates, m),
                              "the mode has %g rad/ps, but %g in BTE.omega; are the files from one run?",
                              rate[0], omega);
        const double per_volume = run->star_size[m % n_stars] / (run->volume * run->points.rows.n_rows);
        const struct bte_mode mode = {
            .frequency = 1e12 * omega / (2 * M_PI),
            .velocity = {1e3 * v[0], 1e3 * v[1], 1e3 * v[2]},
            .lifetime = 1e-12 / rate[1],
            .heat_capacity = per_volume * bte_mode_heat_capacity(1e12 * omega, run->temperature)};
        const double weight = mode.heat_capacity * mode.lifetime;
        if (weight < 0) {
            negative.heat_capacity += mode.heat_capacity;
            negative.conductivity += weight * bte_dot(mode.velocity, mode.velocity) / phonons->dimension;
        }
        if (!bte_mode_is_valid(&mode))
            continue;
        for (int i = 0; i < 3; i++)
            bte_add_scaled(phonons->conductivity[i], weight * mode.velocity[i], mode.velocity);
        BTE_TRY(bte_phonons_add(phonons, &mode, run->err));
    }

    warn_of_negative_rates(run, &negative, phonons);
    return BTE_OK;
}

static int read_run(struct run *run, struct bte_phonons *phonons)
{
    BTE_SCOPED char *rates_name = NULL;
    BTE_TRY(read_control(run));
    BTE_TRY(find_rates(run, &rates_name));
    BTE_TRY(read_file(run, "BTE.omega", 0, 0, &run->omega));
    BTE_TRY(read_stars(run));
    const int n_modes = run->omega.rows.n_rows * run->omega.rows.n_columns;
    BTE_TRY(read_file(run, "BTE.v", n_modes, 3, &run->velocities));
    BTE_TRY(read_file(run, rates_name, n_modes, 2, &run->rates));

    phonons->program = "ShengBTE";
    phonons->temperature = run->temperature;
    BTE_TRY(add_modes(run, phonons));
    bte_symmetrise(&run->zone, phonons->conductivity);
    return BTE_OK;
}

int bte_read_shengbte(const struct bte_phonon_request *request, struct bte_phonons *phonons,
                      struct bte_error *err)
{
    struct run run = {.request = request, .err = err};
    const int status = read_run(&run, phonons);
    struct file *files[] = {&run.points, &run.omega, &run.velocities, &run.rates};
    for (int f = 0; f < BTE_COUNT(files); f++) {
        free(files[f]->path);
        bte_columns_free(&files[f]->rows);
    }
    free(run.zone.star);
    free(run.star_size);
    return status;
}
