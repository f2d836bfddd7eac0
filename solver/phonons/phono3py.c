/* phono3py's kappa-*.hdf5. It holds the irreducible modes, in THz (not angular), angstroms and eV. */
#include "solver/phonons/readers.h"

#ifndef BTE_WITH_HDF5

int bte_read_phono3py(const struct bte_phonon_request *request, struct bte_phonons *phonons,
                      struct bte_error *err)
{
    (void)phonons;
    return BTE_REJECT(err, ((struct bte_place){request->path, 0}),
                      "this StarBTE was built without HDF5, which phono3py's files need; install it "
                      "(libhdf5-dev on Debian) and build again");
}

#else

#include <limits.h>
#include <math.h>

#include <hdf5.h>
#include <hdf5_hl.h>

#include "base/memory.h"
#include "mesh/vector3.h"

enum dataset {
    TEMPERATURE,
    WEIGHT,
    FREQUENCY,
    VELOCITY,
    VELOCITY_PRODUCTS, /* summed over the star */
    HEAT_CAPACITY,
    GAMMA,
    KAPPA_UNIT,
    GAMMA_ISOTOPE,
    BOUNDARY, /* a free path in micrometres */
    KAPPA,
    N_DATASETS,
    FIRST_OPTIONAL = GAMMA_ISOTOPE
};

/* A shape has a letter for temperatures, q points and branches, and a digit for a fixed extent. */
static const struct {
    const char *name, *shape;
} datasets[N_DATASETS] = {
    [TEMPERATURE] = {"temperature", "t"},
    [WEIGHT] = {"weight", "q"},
    [FREQUENCY] = {"frequency", "qb"},
    [VELOCITY] = {"group_velocity", "qb3"},
    [VELOCITY_PRODUCTS] = {"gv_by_gv", "qb6"},
    [HEAT_CAPACITY] = {"heat_capacity", "tqb"},
    [GAMMA] = {"gamma", "tqb"},
    [KAPPA_UNIT] = {"kappa_unit_conversion", ""},
    [GAMMA_ISOTOPE] = {"gamma_isotope", "qb"},
    [BOUNDARY] = {"boundary_mfp", ""},
    [KAPPA] = {"kappa", "t6"},
};

enum { MOST_COMPRESSION = 1032 }; /* that gzip can reach */

static const int voigt[3][3] = {{0, 5, 4}, {5, 1, 3}, {4, 3, 2}};

struct file {
    hid_t id;
    struct bte_place place;
    hsize_t extent[CHAR_MAX + 1]; /* [letter of a shape]; 0 until a dataset shows it */
    double *values[N_DATASETS];   /* NULL for an optional one that is missing */
    struct bte_error *err;
};

static int read_dataset(struct file *file, enum dataset d)
{
    const char *name = datasets[d].name, *shape = datasets[d].shape;
    if (H5Lexists(file->id, name, H5P_DEFAULT) <= 0)
        return d >= FIRST_OPTIONAL
                   ? BTE_OK
                   : BTE_REJECT(file->err, file->place,
                                "there is no dataset '%s'; expected phono3py's kappa-*.hdf5 for a whole mesh",
                                name);
    int rank = -1, axis = 0;
    hsize_t extents[H5S_MAX_RANK];
    double count = 1;
    if (H5LTget_dataset_ndims(file->id, name, &rank) < 0 ||
        H5LTget_dataset_info(file->id, name, extents, NULL, NULL) < 0)
        return BTE_REJECT(file->err, file->place, "dataset '%s' is damaged", name);
    for (; axis < rank && shape[axis]; axis++) {
        hsize_t *expected = &file->extent[(int)shape[axis]];
        if (*expected == 0)
            *expected = extents[axis];
        if (extents[axis] != *expected)
            break;
        count *= (double)extents[axis];
    }
    if (axis < rank || shape[axis] || count < 1 || count > INT_MAX)
        return BTE_REJECT(file->err, file->place, "the shape of dataset '%s' does not fit the others", name);
    hsize_t file_size = 0;
    H5Fget_filesize(file->id, &file_size);
    if (count > MOST_COMPRESSION * (double)file_size || count * sizeof(double) > bte_memory_limit() / 2)
        return BTE_REJECT(file->err, file->place,
                          "dataset '%s' claims %.0f values, which the file or the memory cannot hold", name,
                          count);
    BTE_ALLOCATE(file->values[d], (size_t)count, file->err);
    if (H5LTread_dataset_double(file->id, name, file->values[d]) < 0)
        return BTE_REJECT(file->err, file->place,
                          "dataset '%s' is damaged, or compressed in another way than gzip", name);
    return BTE_OK;
}

static int add_modes(const struct file *file, int temperature, struct bte_phonons *phonons)
{
    double *const *values = file->values;
    const size_t n_branches = file->extent['b'], n_modes = file->extent['q'] * n_branches;
    double n_points = 0;
    for (size_t q = 0; q < file->extent['q']; q++)
        n_points += values[WEIGHT][q];
    /* The file has no volume, but kappa = unit C v v / (2 gamma) shows what turns C into J/m^3/K. */
    const double metres_per_second = 100, hertz = 1e12;
    const double per_volume = *values[KAPPA_UNIT] * 2 * M_PI * hertz / pow(metres_per_second, 2) / n_points;

    for (size_t m = 0; m < n_modes; m++) {
        const double gamma = values[GAMMA][temperature * n_modes + m];
        const double heat_capacity = per_volume * values[HEAT_CAPACITY][temperature * n_modes + m];
        struct bte_mode mode = {.frequency = hertz * values[FREQUENCY][m],
                                .heat_capacity = values[WEIGHT][m / n_branches] * heat_capacity};
        bte_add_scaled(mode.velocity, metres_per_second, &values[VELOCITY][3 * m]);
        double rate = 4 * M_PI * hertz * (gamma + (values[GAMMA_ISOTOPE] ? values[GAMMA_ISOTOPE][m] : 0));
        if (values[BOUNDARY] && *values[BOUNDARY] > 0)
            rate += bte_length(mode.velocity) / (1e-6 * *values[BOUNDARY]);
        mode.lifetime = 1 / rate;
        if (!bte_mode_is_valid(&mode))
            continue;
        for (int i = 0; i < 3; i++)
            for (int j = 0; j < 3; j++)
                phonons->conductivity[i][j] += heat_capacity * mode.lifetime * pow(metres_per_second, 2) *
                                               values[VELOCITY_PRODUCTS][6 * m + voigt[i][j]];
        BTE_TRY(bte_phonons_add(phonons, &mode, file->err));
    }
    return BTE_OK;
}

/* The file's own conductivity differs if it is from the direct solution, which lifetimes cannot express. */
static void compare_with_kappa(const struct bte_phonon_request *request, const double *kappa,
                               const struct bte_phonons *phonons)
{
    const double ours = bte_spectrum_bulk(&phonons->modes, phonons->dimension).conductivity;
    double theirs = 0;
    for (int k = 0; k < phonons->dimension; k++)
        theirs += kappa[k] / phonons->dimension;
    if (fabs(ours - theirs) > 0.01 * theirs)
        bte_notify(
            &request->listener, (struct bte_place){request->path, 0},
            "the file's kappa is %.4g W/m/K, but its lifetimes give %.4g; the model has only lifetimes",
            theirs, ours);
}

static int read_file(struct file *file, const struct bte_phonon_request *request, struct bte_phonons *phonons)
{
    int chosen;
    for (enum dataset d = 0; d < N_DATASETS; d++)
        BTE_TRY(read_dataset(file, d));
    BTE_TRY(
        bte_pick_temperature(request, file->values[TEMPERATURE], (int)file->extent['t'], &chosen, file->err));
    phonons->program = "phono3py";
    phonons->temperature = file->values[TEMPERATURE][chosen];
    BTE_TRY(add_modes(file, chosen, phonons));
    if (file->values[KAPPA])
        compare_with_kappa(request, &file->values[KAPPA][6 * chosen], phonons);
    return BTE_OK;
}

int bte_read_phono3py(const struct bte_phonon_request *request, struct bte_phonons *phonons,
                      struct bte_error *err)
{
    struct file file = {.place = {request->path, 0}, .extent = {['3'] = 3, ['6'] = 6}, .err = err};
    int status;
    H5E_BEGIN_TRY /* keeps the library from printing its own errors */
    {
        file.id = H5Fopen(request->path, H5F_ACC_RDONLY, H5P_DEFAULT);
        status = file.id < 0
                     ? BTE_REJECT(err, file.place, "the HDF5 file is cut off, damaged or being written")
                     : read_file(&file, request, phonons);
        H5Fclose(file.id);
    }
    H5E_END_TRY
    for (enum dataset d = 0; d < N_DATASETS; d++)
        free(file.values[d]);
    return status;
}

#endif
