/* A case laid on its mesh: everything that can be checked without solving. Every rank holds all of it. */
#ifndef BTE_SOLVER_MODEL_H
#define BTE_SOLVER_MODEL_H

#include "solver/case/case.h"
#include "solver/model/loads/domain.h"
#include "solver/transport/reflection.h"

/* An exterior face, or one side of a cut between materials. A cut's wall has no node. */
struct bte_wall_face {
    int32_t side;
    int32_t partner_side; /* across a period or a cut; otherwise BTE_NONE */
    const struct bte_wall *wall;
    int32_t first_bdof, end_bdof; /* it has one for each of its dofs */
    double specularity;           /* as in struct bte_boundary_dof */
    double jump;                  /* K by which it is hotter than its partner */
    int reflection;               /* BTE_NONE if it reflects nothing specularly */
    int interface;                /* of the case; BTE_NONE unless its partner is of another material */
};

/* A pair of periodic boundaries. */
struct bte_period {
    const struct bte_wall *wall;
    double translation[3]; /* m, to the wall's partner */
    double jump;           /* K by which the wall is hotter */
};

struct bte_boundary {
    int32_t n_faces, n_bdofs, n_diffuse_bdofs;
    int n_reflections, n_periods;
    struct bte_wall_face *faces;
    int32_t *face_of_side; /* [side] BTE_NONE if it is not a wall */
    struct bte_boundary_dof *bdofs;
    double *bdof_area; /* [bdof] int p dA */
    struct bte_reflection *reflections;
    struct bte_period *periods;
    int32_t *n_interface_faces; /* [interface] each counted from one side */
    double gradient[3];         /* K/m, that the periods' jumps impose */
};

/* A source, or a wall that has a value. */
struct bte_load {
    enum { BTE_HEAT_SOURCE, BTE_WALL_FLUX, BTE_WALL_TEMPERATURE } kind;
    const struct bte_yaml_node *node;
    const struct bte_formula *formula;
    const struct bte_formula *modulation; /* NULL unless the formula is constant in time, and has one */
    bool is_nil;                          /* its formula is constant in time, and 0 on all of its patches */
    bool varies;                          /* in a transient case */
    struct bte_domain domain;             /* empty unless it varies */
    double *shape;                        /* the formula's values there, if it has a modulation; or NULL */
    double power;                         /* W at time 0, unless it is a temperature */
};

struct bte_loads {
    int count;
    struct bte_load *items; /* the sources come first */
    double *constant;       /* the model's sources, less the loads that vary; NULL if none does */
};

/* A probe's temperature is the sum of weight x temperature over its terms. */
struct bte_probe_term {
    int32_t dof;
    double weight;
};

struct bte_model {
    struct bte_case spec;
    struct bte_mesh *mesh; /* cells of different materials are not neighbours in it */
    int32_t n_bodies;      /* sets of cells between which no heat passes */
    int32_t anchor_cell;   /* holds the temperature's level if nothing else does; otherwise BTE_NO_CELL */
    bool is_insulated;     /* some body has no isothermal wall */
    uint8_t *material;     /* [cell] */
    int n_bands;           /* of the material with most */
    struct bte_angles angles;
    struct bte_space space;
    struct bte_boundary boundary;

    /* An orbit is a set of beams that the walls reflect only into each other. */
    int n_orbits, largest_orbit;
    int32_t *orbit; /* [beam] */

    struct bte_loads loads;
    double reference_temperature; /* K; the solver works in differences from it */
    double *sources;              /* as in struct bte_problem, at time 0 */
    double heating, cooling;      /* W that the sources put in and take out */
    double *initial;              /* [dof] K from the reference; NULL if steady, or started from a result */

    int n_probe_terms;
    struct bte_probe_term *probe_terms;
    int *probe_start; /* [probe + 1] its first term */
};

/* Completes a model that is zero but for its case. `mesh` is NULL unless the caller gives it, and `n_ranks`
 * is for refusing early what will not fit in memory. Free the model also after a failure. Not collective. */
int bte_model_build(struct bte_model *model, const struct bte_raw_mesh *mesh, int n_ranks,
                    struct bte_error *err);
void bte_model_free(struct bte_model *model);

/* Takes the drive of a case that differs in nothing else, in two steps, between which the ranks can agree.
 * The second must follow whatever the first returns; it frees `changed`, and `with_loads` is only for it. */
int bte_model_try_drive(struct bte_model *model, struct bte_case *changed, struct bte_model *with_loads,
                        struct bte_error *err);
void bte_model_settle_drive(struct bte_model *model, struct bte_case *changed, struct bte_model *with_loads,
                            bool keep);

static inline const struct bte_material *bte_cell_material(const struct bte_model *model, int32_t cell)
{
    return &model->spec.materials[model->material[cell]];
}

static inline bool bte_is_floating(const struct bte_model *model)
{
    return model->anchor_cell != BTE_NO_CELL;
}

/* A floating model's power is evened out, and an earlier result may bring sources of its own. */
static inline bool bte_has_sources(const struct bte_model *model)
{
    return model->spec.n_sources > 0 || bte_is_floating(model) || model->spec.start_node;
}

/* What to take from a solved temperature [dof]: the solver holds one cell at zero, but the case the mean. */
static inline double bte_floating_level(const struct bte_model *model, const double *temperature)
{
    return bte_is_floating(model) ? bte_space_mean(&model->space, temperature) : 0;
}

/* In a floating model, the anchor cell loses this share of sum C / tau x its mean temperature. As the heat
 * balances without that, the cell ends at zero and loses nothing. */
double bte_anchor_strength(const struct bte_model *model);

/* NULL unless the side is a wall face. */
static inline struct bte_wall_face *bte_wall_at(const struct bte_model *model, int32_t side)
{
    const int32_t f = model->boundary.face_of_side[side];
    return f == BTE_NONE ? NULL : &model->boundary.faces[f];
}

/* Whether phonons go through a face unchanged, to its periodic partner. */
static inline bool bte_is_transparent(const struct bte_wall_face *face)
{
    return face->partner_side != BTE_NONE && face->interface == BTE_NONE;
}

/* The cell that heat reaches through a side, also across a period or an interface; or BTE_NO_CELL. */
static inline int32_t bte_cell_beyond(const struct bte_model *model, int32_t side)
{
    const struct bte_wall_face *face = bte_wall_at(model, side);
    return face && face->partner_side != BTE_NONE ? bte_side_cell(model->mesh, face->partner_side)
                                                  : model->mesh->neighbour[side];
}

/* The same, and across[i] is its dof that meets this cell's dof i, for those on the face. */
int32_t bte_meet_beyond(const struct bte_model *model, int32_t side, int across[BTE_MAX_DOFS]);

/* Of the cell that the periods repeat, pores and all; NAN if the mesh's axes do not complete one. */
double bte_period_volume(const struct bte_model *model);

/* The steps of loading, in their order. */
int bte_check_slits(const struct bte_case *spec, const struct bte_mesh *mesh, const char *file,
                    struct bte_error *err);
void bte_take_fourier_limit(struct bte_case *spec, const struct bte_mesh *mesh);
int bte_assign_materials(struct bte_model *model, struct bte_error *err);
int bte_build_boundary(struct bte_model *model, struct bte_error *err);
int bte_apply_loads(struct bte_model *model, struct bte_error *err);
int bte_place_probes(struct bte_model *model, struct bte_error *err);

/* In K, for a field [dof] that is measured from the reference. */
double bte_read_probe(const struct bte_model *model, int probe, const double *field);

/* Steps of bte_build_boundary. match[j] is the vertex of the partner's face that meets the face's vertex j.
 */
int bte_assign_walls(struct bte_model *model, struct bte_error *err);
int bte_add_wall_face(struct bte_boundary *boundary, int32_t side, const struct bte_wall *wall,
                      struct bte_error *err);
int bte_pair_faces(struct bte_model *model, const struct bte_group *own, const struct bte_group *partner,
                   struct bte_period *period, struct bte_error *err);
void bte_match_partner(const struct bte_mesh *mesh, const struct bte_wall_face *face,
                       int match[BTE_MAX_FACE_DOFS]);
int bte_find_gradient(struct bte_model *model, struct bte_error *err);
int bte_find_anchors(struct bte_model *model, struct bte_error *err);

/* The group that `name` names; `what` is "region" or "boundary". */
int bte_find_group(const struct bte_groups *groups, const char *what, const char *name,
                   struct bte_place place, const struct bte_group **group, struct bte_error *err);

#endif
