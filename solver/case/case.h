/* A case, read and checked as far as it can be without its mesh. It is constant from then on.
 * docs/case-file.md lists the keys. */
#ifndef BTE_SOLVER_CASE_H
#define BTE_SOLVER_CASE_H

#include <jansson.h>

#include "mesh/generate/box.h"
#include "solver/formula/formula.h"
#include "solver/materials/interface.h"
#include "solver/materials/substance.h"

struct bte_mesh_source {
    enum { BTE_MESH_IN_FILE, BTE_MESH_OF_BOX, BTE_MESH_IN_MEMORY } kind;
    struct bte_place place;
    char *path;
    struct bte_box box;
    int n_scale_axes; /* 0 if it gives no scale */
    double scale[3];
    int n_refinements;
};

/* A wall is known by what it does. Only the reader knows the types. */
struct bte_wall {
    struct bte_word name;
    const char *type;
    bool is_sink;              /* it holds a temperature */
    double resistance;         /* m^2 K/W before that */
    struct bte_formula *value; /* K if it is a sink, and otherwise W/m^2 into the solid; may be NULL */
    struct bte_formula *power; /* as in struct bte_source */
    double specularity;
    struct bte_place specularity_place; /* if that is given */
    struct bte_word partner;            /* if it is periodic */
    bool has_jump;
    double jump; /* K by which it is hotter than that */
};

struct bte_source {
    struct bte_place place;
    struct bte_words regions;          /* none for the whole mesh */
    struct bte_formula *power_density; /* W/m^3 */
    struct bte_formula
        *modulation;           /* a factor of t alone, or NULL; a power or a density of t already has it */
    struct bte_formula *power; /* W, of t alone, for which the density is only the shape; or NULL */
};

/* A point, or the mean over some boundaries. */
struct bte_probe {
    struct bte_word name;
    int n_axes;         /* 0 for a mean */
    double position[3]; /* m */
    struct bte_words boundaries;
    struct bte_formula *weight; /* may be NULL */
};

enum bte_step_control { BTE_FIXED_STEPS, BTE_RELATIVE_TOLERANCE, BTE_ABSOLUTE_TOLERANCE };

/* Seconds. `end` is 0 in a steady case. */
struct bte_timeline {
    double end, step; /* the longest step */
    struct bte_place end_place;
    bool has_step; /* results are due at its multiples */
    enum bte_step_control control;
    double tolerance; /* K, if it is absolute */
    double frame_interval;
    struct bte_formula *initial_temperature; /* NULL for the default, or an earlier result */
};

/* An earlier result to start from. */
struct bte_start {
    struct bte_word name; /* as it was written */
    char *folder;         /* NULL if there is none */
};

/* What a program gives as an array, with a value for each cell in the order of the mesh's file. */
enum bte_array_kind {
    BTE_POWER_ARRAY, /* W/m^3, beside the sources */
    BTE_START_ARRAY, /* K, in place of any other start */
    BTE_N_ARRAY_KINDS
};
extern const char *const bte_array_names[BTE_N_ARRAY_KINDS];

struct bte_cell_array {
    size_t count;
    double *values; /* NULL if it is not given */
};

enum { BTE_MAX_GAUSS_POINTS = 1024 };

/* Gauss points in an octant of the sphere or, for a sheet, in a quadrant of the circle. */
struct bte_quadrature {
    int n_polar, n_azimuthal;
    bool is_sheet;     /* the materials are two-dimensional */
    bool is_two_sided; /* it tells directions up the case's gradient from those down it */
    bool is_upright; /* it keeps to the mesh's axes, even where it could be turned to those of the mirrors */
};

enum bte_equation { BTE_BOLTZMANN_EQUATION, BTE_FOURIERS_LAW };
enum bte_linear_solver { BTE_SWEEP, BTE_BICGSTAB };
enum bte_iteration_kind { BTE_GMRES, BTE_SOURCE_ITERATION };

struct bte_settings {
    enum bte_equation equation;
    int order;
    enum bte_linear_solver linear;
    enum bte_iteration_kind iteration;
    double tolerance, accuracy;
    double band_accuracy; /* the same, unless a run resumes with the bands that it had */
    int max_sweeps, restart;
};

struct bte_case {
    struct bte_document *document; /* private to the reader; it holds the strings of all words and places */
    const char *file;
    struct bte_mesh_source mesh;

    int n_materials, n_interfaces, n_walls, n_sources, n_probes;
    struct bte_substance *materials;
    struct bte_words *material_regions;    /* [material] none if it fills the mesh */
    struct bte_interface_rule *interfaces; /* those that are listed */
    struct bte_wall *walls;                /* the default, if there is one, comes last */
    bool has_default_wall;
    struct bte_source *sources;
    struct bte_probe *probes;
    double mean_temperature; /* K, if no wall is a sink */

    /* Where these are given. The boundaries have the file's place if they are not, and the mean has none. */
    struct bte_place materials_place, boundaries_place, mean_place;

    double gradient[3]; /* K/m, along axes that the mesh must lack */
    struct bte_place gradient_place;

    struct bte_quadrature quadrature; /* as given, or the first to try */
    bool chooses_angles;
    struct bte_settings settings;
    struct bte_timeline time;
    struct bte_start start;
    struct bte_cell_array arrays[BTE_N_ARRAY_KINDS];
    bool band_temperatures;
    bool may_guess_matchings; /* as the run that it resumes did, or else the fingerprint will refuse it */

    int n_notices; /* from the readers of its files */
    char **notices;
};

struct bte_case_source {
    const char *path;
    const char *text;            /* if not NULL, it stands for the contents of that file */
    const char *const *settings; /* "key.path=value" overrides */
    int n_settings;
    bool has_mesh_in_memory; /* in place of the case's file or box */
};

/* These make a case, which the caller destroys, also after a failure. */
int bte_case_load(const struct bte_case_source *source, struct bte_case **spec, struct bte_error *err);
int bte_case_amend(const struct bte_case *original, const char *const settings[], int n_settings,
                   struct bte_case **spec, struct bte_error *err);
int bte_case_with_array(const struct bte_case *original, enum bte_array_kind kind, const double *values,
                        size_t count, struct bte_case **spec, struct bte_error *err);
void bte_case_destroy(struct bte_case *spec);

bool bte_have_same_mesh(const struct bte_case *spec, const struct bte_case *other);

/* The loads are the sources, and the temperatures and fluxes of the walls. */
bool bte_differ_only_in_loads(const struct bte_case *spec, const struct bte_case *other);

/* As it was written and overridden, with the defaults filled in. The caller releases it. */
json_t *bte_case_json(const struct bte_case *spec, bool uses_mean_temperature);

static inline bool bte_is_transient(const struct bte_case *spec)
{
    return spec->time.end > 0;
}

static inline int bte_n_listed_walls(const struct bte_case *spec)
{
    return spec->n_walls - spec->has_default_wall;
}

/* Of the swept material with most, and at least 1. Those that are still to be chosen do not count. */
int bte_least_n_bands(const struct bte_case *spec);

/* The rule that is listed for two materials, in either order; or NULL. */
const struct bte_interface_rule *bte_find_rule(const struct bte_case *spec, int first, int second);

/* The number of materials that obey Fourier's law. */
int bte_count_fourier_materials(const struct bte_case *spec);

#endif
