/* StarBTE: steady and transient, non-gray phonon transport on CPUs and GPUs. Units are SI.
 *
 * A context holds the workers, a model a case with its mesh, and a result one solution. Destroy a model
 * before its context. A result needs no model, and its context only to be described or written. Each destroy
 * accepts NULL. Make one call at a time.
 *
 * Under mpirun, every rank must make every call that can fail, and all get the same status and message.
 * Only the first rank prints, writes files and receives notices. */
#ifndef STARBTE_H
#define STARBTE_H

#include <stdbool.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

#define STARBTE_VERSION "0.2.0"

/* Also the command's exit status. */
enum starbte_status { STARBTE_OK, STARBTE_FAILED, STARBTE_BAD_INPUT, STARBTE_NOT_CONVERGED };

/* Filled by a call that does not return STARBTE_OK. For bad input: "file:line: cause". */
struct starbte_error {
    char message[1024];
    bool this_rank_only; /* the others are still running: destroy the context and exit, which ends the job */
    bool leaves_range; /* the solution, that of a material's data; the model may be solved with other loads */
};

struct starbte_progress {
    int sweeps;
    double residual; /* relative to the first */
    double seconds;
    double time, end; /* that a transient solve has reached, and will; otherwise 0 */
    double tolerance; /* that the residual must reach */
};

struct starbte_mesh;

/* Start from starbte_default_options(), since later versions may add members. */
struct starbte_options {
    int cpus, gpus;                  /* workers of each rank; -1 for all that it was given */
    const char *scheduler;           /* a scheduling policy; NULL for the default */
    int tile_bands, tile_directions; /* the most in one solve task; both 0 to choose them */

    /* For several ranks; NULL to choose the best. */
    const char *exchange;   /* "mpi", "cuda-mpi" or "nccl" */
    const char *collective; /* "allgather", "allreduce" or "reduce-scatter" */
    const char *split;      /* "directions", "bands" or "both" */

    /* Either may be NULL. Progress comes after each sweep, or each time step; returning true ends the solve
     * early. */
    void (*on_notice)(void *user, const char *message);
    bool (*on_progress)(void *user, const struct starbte_progress *progress);
    void *user;

    bool trace; /* record every task of a solve, for starbte_result_write */

    /* A solve keeps a checkpoint in the folder that was prepared last, and a transient one its frames. */
    double checkpoint_interval;           /* seconds; one is also written at the end. 0 for none at all. */
    bool (*wants_checkpoint)(void *user); /* may be NULL; asked with each report of progress */
    bool resume; /* from that checkpoint; a model that is made once the folder is prepared takes its bands */

    /* May be NULL. It is called when a solve is set up, before it touches a file; returning true fails it. */
    bool (*on_start)(void *user);

    int parts; /* of the mesh, for each rank's work between sweeps; 0 to choose them */

    int imitated_ranks; /* of a rehearsal to come; a model then need only fit as one rank of so many */

    /* May be NULL. On every rank, it reads a case's mesh file that the library cannot, or else fills the
     * error and returns false. The arrays must last until the call that it serves has returned. */
    bool (*read_mesh)(void *user, const char *path, struct starbte_mesh *mesh, struct starbte_error *error);
};

struct starbte_context;
struct starbte_model;
struct starbte_result;

struct starbte_options starbte_default_options(void);

/* Starts MPI unless the caller has. The workers start when they are first needed, and only one context of a
 * process can have them. The strings in `options` must outlive the context. */
enum starbte_status starbte_context_create(const struct starbte_options *options,
                                           struct starbte_context **context, struct starbte_error *error);

/* On the caller's communicator, by its Fortran handle; starbte_mpi.h takes an MPI_Comm. */
enum starbte_status starbte_context_create_on_handle(const struct starbte_options *options, int communicator,
                                                     struct starbte_context **context,
                                                     struct starbte_error *error);

/* For the calls to come; a failure leaves the options as they were. Other workers, tiles, parts or exchanges
 * cost the set-up that the context keeps. */
enum starbte_status starbte_context_set_options(struct starbte_context *context,
                                                const struct starbte_options *options,
                                                struct starbte_error *error);

/* Gives back their threads, the GPUs' memory and the set-up, so that another context can have workers. They
 * start again when they are needed. */
void starbte_context_stop_workers(struct starbte_context *context);

/* For a rank that cannot go on, while the others may be waiting for it. It must then destroy the context and
 * exit, which ends the job. */
void starbte_context_abandon(struct starbte_context *context);

void starbte_context_destroy(struct starbte_context *context);
int starbte_context_rank(const struct starbte_context *context);
int starbte_context_n_ranks(const struct starbte_context *context);

/* Prints versions, workers, exchanges, policies and where each rank runs. */
enum starbte_status starbte_context_describe(struct starbte_context *context, FILE *stream,
                                             struct starbte_error *error);

/* Creates a folder for results, checks that it can be written, and locks it against other runs until another
 * is prepared or the context is destroyed. With NULL, or after a failure, solves write nothing.
 *
 * A folder holds one run: each solve that does not resume replaces all the files of the one before.
 * A StarPU with FxT writes its own trace to the folder that was prepared before the workers started. */
enum starbte_status starbte_prepare_folder(struct starbte_context *context, const char *folder,
                                           struct starbte_error *error);

/* Sends solves to a folder within the prepared one: "fourier" for a comparison, or "1", "2", ... for a study.
 * They are neither resumed nor traced. If no solve has come before it, the first replaces all that the
 * prepared folder held. */
enum starbte_status starbte_prepare_subfolder(struct starbte_context *context, const char *name,
                                              struct starbte_error *error);

/* For a prepared folder whose name the user did not choose. The next solve records it as that of the model's
 * case file. Unless `replace` is set, a folder with the results of another is refused and given up. */
enum starbte_status starbte_reserve_folder(const struct starbte_model *model, bool replace,
                                           struct starbte_error *error);

/* Reads and checks a case file and all that it names. Each setting is "key.path=value". */
enum starbte_status starbte_model_load(struct starbte_context *context, const char *path,
                                       const char *const settings[], int n_settings,
                                       struct starbte_model **model, struct starbte_error *error);

enum starbte_shape {
    STARBTE_POINT,
    STARBTE_SEGMENT,
    STARBTE_TRIANGLE,
    STARBTE_QUADRILATERAL,
    STARBTE_TETRAHEDRON,
    STARBTE_HEXAHEDRON,
    STARBTE_PRISM,
    STARBTE_PYRAMID
};

/* Elements of the mesh's highest dimension make a region, and those of the next a boundary. Groups of
 * different shapes may share a name, and those with names are numbered from 1.
 *
 * The cells, and so the rows of results, are in the order of the groups, but that groups whose name is NULL
 * come first. Those put their elements into no region. A named group that repeats such an element, vertex for
 * vertex, takes it in and adds no cell, so regions can overlap, interleave, or leave cells out. */
struct starbte_group {
    const char *name;
    enum starbte_shape shape;
    int n_elements;
    const int *vertices; /* [element][vertex of the shape], from 0, in Gmsh's order or its mirror image */
};

struct starbte_mesh {
    int n_vertices;
    const double *coordinates; /* [vertex][3], in metres or mesh.scale, which a solid over 1 mm must give */
    int n_groups;
    const struct starbte_group *groups;
    const int *numbers; /* [group], by which a case may also name it; NULL to count the named ones from 1 */
};

struct starbte_case {
    const char *path; /* of its file, which the paths in it are relative to; with a text it may be NULL */
    const char *text; /* YAML or JSON that stands for that file's contents; or NULL */
    const char *const *settings;
    int n_settings;
    const struct starbte_mesh *mesh; /* in place of the case's file or box; or NULL */
};

/* Makes a model from those, and copies them. */
enum starbte_status starbte_model_open(struct starbte_context *context, const struct starbte_case *given,
                                       struct starbte_model **model, struct starbte_error *error);

/* The same from a text alone, whose paths are relative to the working folder, and a mesh or NULL. */
enum starbte_status starbte_model_create(struct starbte_context *context, const char *text,
                                         const struct starbte_mesh *mesh, struct starbte_model **model,
                                         struct starbte_error *error);

/* Applies settings to a model's case; a failure leaves it as it was. If only sources, or the temperatures and
 * fluxes of walls, have changed, the next solve repeats no set-up. Any other change builds the model anew, as
 * does a file of the case that has been written since. */
enum starbte_status starbte_model_change(struct starbte_model *model, const char *const settings[],
                                         int n_settings, struct starbte_error *error);

/* Returns the number of cells. It fills their centres [cell][3] and their volumes, as a result has them,
 * unless those are NULL. */
size_t starbte_model_cells(const struct starbte_model *model, double *centres, double *volumes);

/* These copy a value for each of those cells, which is uniform within it; NULL removes the array. Every rank
 * gives all. It is a change of loads. While a model has an array, its mesh cannot be changed.
 *
 * The densities are in W/m^3, constant in time, and add to the case's sources. The temperatures, in K, take
 * the place of the case's own start: they are a transient solve's initial field, and a steady one's first
 * guess. */
enum starbte_status starbte_model_set_power_density(struct starbte_model *model, const double *densities,
                                                    size_t n_cells, struct starbte_error *error);
enum starbte_status starbte_model_set_start(struct starbte_model *model, const double *temperatures,
                                            size_t n_cells, struct starbte_error *error);

void starbte_model_destroy(struct starbte_model *model);

/* Prints regions, boundaries, size and memory. */
void starbte_model_describe(const struct starbte_model *model, FILE *stream);

/* There is a result for STARBTE_OK and for STARBTE_NOT_CONVERGED; otherwise *result is NULL.
 * The context keeps the set-up until it solves another model, or this one is destroyed. */
enum starbte_status starbte_solve(struct starbte_model *model, struct starbte_result **result,
                                  struct starbte_error *error);

/* Times a fixed number of sweeps that read no result, and prints the figures as JSON. */
enum starbte_status starbte_time_sweeps(struct starbte_model *model, int n_sweeps, FILE *stream,
                                        struct starbte_error *error);

/* Measures the memory bandwidth of this rank's GPU, or else of all its CPU workers, on 512 MiB. */
enum starbte_status starbte_time_memory(struct starbte_context *context, double *bytes_per_second,
                                        struct starbte_error *error);

struct starbte_rehearsal {
    int sweeps;
    int rank, n_ranks; /* for a lone process to take that rank's share of the work; both 0 for its own */
    int single_sweeps; /* of those before the last, so many are in single precision where that gains */
};

/* Times whole solves of a fixed number of sweeps, whatever their values, and prints the figures as JSON. */
enum starbte_status starbte_rehearse(struct starbte_model *model, const struct starbte_rehearsal *rehearsal,
                                     FILE *stream, struct starbte_error *error);

/* The acceptance test of a cluster. It solves built-in cases by each exchange, collective and split, and then
 * measures a speed-up, on a small case if `quick`. It prints tables, and fails if any answer is wrong. The
 * context must not have started its workers. If its options name an exchange, only that is tried. */
enum starbte_status starbte_accept(struct starbte_context *context, bool quick, FILE *stream,
                                   struct starbte_error *error);

void starbte_result_destroy(struct starbte_result *result);

/* The number at a path of summary.json, such as "conductivity.effective" or "interfaces.0.area"; NAN if there
 * is none. */
double starbte_result_number(const struct starbte_result *result, const char *path);

/* The names under a path such as "probes", from index 0; NULL after the last. The result owns them. */
const char *starbte_result_name(const struct starbte_result *result, const char *path, int index);

struct starbte_field {
    const double *values; /* [row][column], owned by the result; NULL if it has no such field */
    size_t n_rows, n_columns;
};

/* Every rank has these. The rows are the cells, in the order of the mesh's file or groups:
 *
 *   "temperature"         K, the cell's mean
 *   "energy_temperature"  K, if the case is transient
 *   "heat_flux"           3 columns, W/m^2
 *   "band_temperature"    K, a column for each band, if the case asks for them
 *   "centre"              3 columns, m: the mean of its vertices
 *   "volume"              m, m^2 or m^3
 *
 * "vertex_temperature" has a row for each vertex of the grid. "convergence" and, if the case is transient,
 * "probes" have the rows and columns of their CSV files. */
struct starbte_field starbte_result_field(const struct starbte_result *result, const char *name);

/* The mesh as fields.vtu has it. The result owns the arrays. */
struct starbte_grid {
    int n_vertices, n_cells;
    const double *coordinates;  /* [vertex][3], m */
    const int *connectivity;    /* the vertices of each cell in turn */
    const int *offsets;         /* [cell] where its own end among those */
    const unsigned char *types; /* [cell] VTK's number for its shape */
    const int *regions;         /* [cell] */
    const int *materials;       /* [cell]; NULL if the case has only one */
};

struct starbte_grid starbte_result_grid(const struct starbte_result *result);

/* Prints summary.json, on every rank. */
void starbte_result_print_summary(const struct starbte_result *result, FILE *stream);

/* Prints the main figures. */
void starbte_result_describe(const struct starbte_result *result, FILE *stream);

/* Writes fields.vtu, convergence.csv and summary.json, for a transient case probes.csv, and for a trace
 * tasks.csv and tasks.dot. They replace the files of any other run. A folder that another run is using is
 * refused, and a failure leaves the folder as it was. */
enum starbte_status starbte_result_write(const struct starbte_result *result, const char *folder,
                                         struct starbte_error *error);

/* The calls below convert other programs' files. They need no context, and are for one rank alone. */

/* Where a conversion says what it did. Any member may be NULL. */
struct starbte_report {
    FILE *stream; /* for the main figures */
    void (*on_notice)(void *user, const char *message);
    void *user;
};

struct starbte_binning {
    int bands;          /* the most; 0 for as many as the accuracy takes, or for 16 bins */
    const char *by;     /* NULL for fitted bands; "mfp" or "frequency" for bins */
    double temperature; /* K; 0 for all that the source has, or for bins its only one or else 300 K */
    int dimension;      /* 3, or 2 for a sheet */
    double accuracy;    /* of fitted bands, as solver.accuracy; 0 for its default */
    bool steady;        /* they need not serve transient cases, so they are fewer */
};

/* Reports on a material and, unless `table` is NULL, makes a band table of it. The source is the name of a
 * built-in one, ALAMODE's .result or lifetimes, the folder in which ShengBTE ran, or phono3py's kappa-*.hdf5.
 * A failure leaves an earlier table as it was. */
enum starbte_status starbte_write_band_table(const char *source, const struct starbte_binning *binning,
                                             const char *table, const struct starbte_report *report,
                                             struct starbte_error *error);

/* Writes folder/case.yaml, and the files that it names, from the folder in which GiftBTE would run. What
 * cannot be carried over is named in notices. Unless `replace` is set, it refuses to change a file that
 * exists. */
enum starbte_status starbte_import_giftbte(const char *source, const char *folder, bool replace,
                                           const struct starbte_report *report, struct starbte_error *error);

#ifdef __cplusplus
}
#endif

#endif
