/* A case file, read and checked as far as it can be without its mesh. docs/case-file.md lists the keys. */
#ifndef BTE_SOLVER_CASE_H
#define BTE_SOLVER_CASE_H

#include "mesh/generate/box.h"
#include "solver/formula/formula.h"
#include "solver/materials/interface.h"
#include "solver/materials/spectrum.h"

enum { BTE_MAX_MATERIALS = 255 };

enum bte_wall_type { BTE_ISOTHERMAL, BTE_DIFFUSE, BTE_SPECULAR, BTE_FLUX, BTE_PERIODIC };
enum bte_equation { BTE_BOLTZMANN_EQUATION, BTE_FOURIERS_LAW };
enum bte_linear_solver { BTE_SWEEP, BTE_BICGSTAB };
enum bte_iteration_kind { BTE_GMRES, BTE_SOURCE_ITERATION };

extern const char *const bte_wall_type_names[], *const bte_equation_names[];
extern const char *const bte_linear_solver_names[], *const bte_iteration_names[];

/* Each part keeps its node, whose key is its name and whose place is for messages. */
struct bte_material {
    const struct bte_yaml_node *node;
    struct bte_spectrum spectrum;
    struct bte_bulk bulk;
};

struct bte_wall {
    const struct bte_yaml_node *node;
    enum bte_wall_type type;
    struct bte_formula *value; /* K if isothermal; W/m^2 into the solid if flux; otherwise NULL */
    double specularity;
    const struct bte_yaml_node *partner; /* its name, if periodic */
    double jump;                         /* K by which it is hotter than that */
};

struct bte_source {
    const struct bte_yaml_node *node;
    struct bte_formula *power_density; /* W/m^3 */
    struct bte_formula *modulation;    /* a factor of t alone, or NULL; a density of t already has it */
};

/* A point, or the mean over a boundary. */
struct bte_probe {
    const struct bte_yaml_node *node;
    int n_axes;
    double position[3];                   /* m */
    const struct bte_yaml_node *boundary; /* a name or a list of them, or NULL */
    struct bte_formula *weight;           /* may be NULL */
};

enum bte_step_control { BTE_FIXED_STEPS, BTE_RELATIVE_TOLERANCE, BTE_ABSOLUTE_TOLERANCE };

/* Seconds. `end` is 0 in a steady case. */
struct bte_timeline {
    const struct bte_yaml_node *node;
    double end, step; /* the longest step */
    bool has_step;    /* results are due at its multiples */
    enum bte_step_control control;
    double tolerance; /* K, if it is absolute */
    double frame_interval;
    struct bte_formula *initial_temperature; /* NULL for the default, or an earlier result */
};

/* Gauss points in an octant of the sphere or, for a sheet, in a quadrant of the circle. */
struct bte_quadrature {
    int n_polar, n_azimuthal;
    bool is_sheet; /* the materials are two-dimensional */
};

struct bte_settings {
    enum bte_equation equation;
    int order;
    enum bte_linear_solver linear;
    enum bte_iteration_kind iteration;
    double tolerance;
    int max_sweeps, restart;
};

struct bte_case {
    struct bte_document document;
    struct bte_document
        first_document; /* once the drive has changed: it holds the nodes of all other parts */
    const struct bte_yaml_node *mesh_node; /* "file" or "box"; the root, if the caller gives the mesh */
    char *mesh_path;                       /* NULL unless it is a file */
    struct bte_box box;
    int n_scale_axes;
    double scale[3];
    int n_refinements;

    int n_materials, n_walls, n_interfaces, n_sources, n_probes;
    struct bte_material *materials;
    struct bte_wall *walls; /* the default, if there is one, comes last */
    bool has_default_wall;
    struct bte_interface *interfaces; /* those listed, and then those that the mesh turns out to have */
    double mean_temperature;          /* K, if no wall is isothermal */
    struct bte_source *sources;
    struct bte_probe *probes;

    struct bte_quadrature quadrature;
    struct bte_settings settings;
    struct bte_timeline time;
    const struct bte_yaml_node *start_node; /* names an earlier result to start from; or NULL */
    char *start_folder;
    bool band_temperatures;
};

/* `settings` are "key.path=value" overrides. Free the case also after a failure. */
int bte_case_load(struct bte_case *spec, const char *path, const char *const settings[], int n_settings,
                  struct bte_error *err);
void bte_case_free(struct bte_case *spec);

/* The same for a case that is zero but for its document. */
int bte_case_read(struct bte_case *spec, bool is_mesh_given, struct bte_error *err);

/* A case's drive is its sources, and the temperatures and fluxes of its walls. No set-up depends on it. */
bool bte_differ_only_in_drive(const struct bte_case *spec, const struct bte_case *other);

/* For two such cases. `other` is then only fit to be swapped back, or to be retired, which frees it. */
void bte_swap_drives(struct bte_case *spec, struct bte_case *other);
void bte_retire_drive(struct bte_case *spec, struct bte_case *other);

/* Steps of bte_case_read. */
int bte_read_materials(struct bte_case *spec, const struct bte_yaml_node *node, struct bte_error *err);
int bte_read_timeline(struct bte_case *spec, const struct bte_yaml_node *root, struct bte_error *err);

static inline bool bte_is_transient(const struct bte_case *spec)
{
    return spec->time.end > 0;
}

/* As in struct bte_transport. */
static inline int bte_n_histories(const struct bte_case *spec)
{
    return bte_is_transient(spec) + (spec->time.control != BTE_FIXED_STEPS);
}

/* Where the case gives its boundaries, or would. */
struct bte_place bte_boundaries_place(const struct bte_case *spec);

/* Of the material with most. */
int bte_case_n_bands(const struct bte_case *spec);

#endif
