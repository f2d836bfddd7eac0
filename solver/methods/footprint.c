#include "solver/methods/footprint.h"

#include <math.h>

#include "base/memory.h"

struct counts {
    struct bte_scheme scheme;
    double n_cells, n_dofs, n_bdofs, n_diffuse_bdofs, n_mirror_bdofs;
    double band_share, beam_share;
    int n_workers;
    double n_long_records;
};

static struct bte_footprint estimate(const struct bte_case *spec, const struct counts *c)
{
    const int dimension = c->scheme.dimension, n_faces = bte_scheme_faces(c->scheme);
    const struct bte_angles angles = bte_count_angles(dimension, spec->quadrature);
    const double n_bands = bte_case_n_bands(spec), n_beams = c->beam_share * angles.n_beams;
    const double n = c->n_dofs / c->n_cells, lanes = c->band_share * n_bands * angles.n_polar;
    const double entry = sizeof(double) + sizeof(int32_t);

    const double mesh = c->n_cells * (50 + 40.0 * n_faces) + 3 * c->n_dofs * sizeof(double);
    const double geometry =
        sizeof(double) * (c->n_cells * bte_short_record_size(c->scheme) +
                          c->n_long_records * bte_long_record_size(dimension, 1 << dimension, n_faces));
    const double schedules =
        n_beams * (c->n_cells * (BTE_ENTRY_LINKS + n_faces) * sizeof(int32_t) +
                   c->n_bdofs * sizeof(struct bte_inlet) + c->n_mirror_bdofs * sizeof(struct bte_feed));
    const double diffusion = c->n_dofs * (entry * (n * (n_faces + 3) + 20 / n) + 64);
    const double lagged = c->n_mirror_bdofs / 2 * n_beams * lanes * sizeof(double);
    const double vector = (c->n_dofs + c->n_diffuse_bdofs * n_bands) * sizeof(double) + lagged;
    const double moments =
        vector - lagged + c->n_cells * (dimension + spec->band_temperatures * n_bands) * sizeof(double);
    const double scratch = 2 * c->n_bdofs * fmin(lanes, 64) * sizeof(double);
    const double matrix = c->n_cells * (n_faces - 1) * entry, field = c->n_cells * lanes * sizeof(double);
    const double bicgstab = spec->settings.linear == BTE_BICGSTAB ? n_beams * (matrix + field) : 0;
    const double histories = bte_n_histories(spec) * n_beams * n * field;
    const double stepping =
        bte_is_transient(spec) ? histories + 3 * vector + c->n_dofs * (n_bands + 8) * sizeof(double) : 0;
    return (struct bte_footprint){bicgstab + stepping + mesh + geometry + schedules + diffusion + lagged +
                                      2 * vector + 4 * moments + c->n_workers * (moments + scratch),
                                  vector};
}

struct bte_footprint bte_model_footprint(const struct bte_model *model, double band_share, double beam_share,
                                         int n_workers)
{
    const struct bte_boundary *boundary = &model->boundary;
    struct counts counts = {model->space.scheme,
                            model->mesh->n_cells,
                            model->space.n_dofs,
                            boundary->n_bdofs,
                            boundary->n_diffuse_bdofs,
                            0,
                            band_share,
                            beam_share,
                            n_workers,
                            0};
    for (int32_t cell = 0; bte_is_general(counts.scheme) && cell < model->mesh->n_cells; cell++)
        counts.n_long_records +=
            !model->mesh->is_brick[cell] && !bte_is_simplex(bte_cell_shape(model->mesh, cell));
    for (int32_t p = 0; p < boundary->n_bdofs; p++)
        counts.n_mirror_bdofs += boundary->bdofs[p].specularity > 0;
    return estimate(&model->spec, &counts);
}

int bte_fit_basis(const struct bte_case *spec, struct bte_footprint footprint, double available, int *restart,
                  struct bte_error *err)
{
    const int wanted = spec->settings.iteration == BTE_GMRES ? spec->settings.restart : 0,
              useful = BTE_MIN(wanted, 5);
    const double least = footprint.fixed + useful * footprint.vector;
    if (least > available)
        return BTE_REJECT(
            err, spec->mesh_node->place,
            "the case is too large: it needs about %.3g GB of memory, and %.3g GB are available. "
            "Use fewer cells, directions or bands",
            1e-9 * least, 1e-9 * available);
    *restart = (int)fmin(wanted, fmax(useful, (0.9 * available - footprint.fixed) / footprint.vector));
    return BTE_OK;
}

static int check_cells_fit(const struct bte_case *spec, struct bte_scheme scheme, double n_cells, int n_ranks,
                           struct bte_error *err)
{
    const double dofs_per_cell = scheme.order == 1 ? 1 : scheme.dimension + 1;
    const struct counts counts = {.scheme = scheme,
                                  .n_cells = n_cells,
                                  .n_dofs = dofs_per_cell * n_cells,
                                  .band_share = 1,
                                  .beam_share = 1.0 / n_ranks};
    int unused;
    return bte_fit_basis(spec, estimate(spec, &counts), bte_memory_limit(), &unused, err);
}

int bte_check_box_fits(const struct bte_case *spec, int n_ranks, struct bte_error *err)
{
    const struct bte_box *box = &spec->box;
    const bool simplices = box->simplices || box->dimension == 1;
    const struct bte_scheme scheme = {spec->settings.order, box->dimension, simplices, !simplices};
    BTE_TRY(check_cells_fit(spec, scheme, bte_box_n_cells(box), n_ranks, err));
    if (bte_box_n_cells(box) > BTE_MAX_CELLS / 4.0)
        return BTE_REJECT(err, spec->mesh_node->place, "a box may have at most %d cells", BTE_MAX_CELLS / 4);
    return BTE_OK;
}

int bte_check_refinement_fits(const struct bte_case *spec, const struct bte_raw_mesh *raw, int n_ranks,
                              struct bte_error *err)
{
    const int dimension = bte_raw_dimension(raw);
    double n_cells = 0;
    for (int32_t e = 0; e < raw->n_elements; e++)
        n_cells += bte_shapes[raw->elements[e].kind].dimension == dimension;
    return check_cells_fit(spec, (struct bte_scheme){spec->settings.order, dimension, true, false},
                           ldexp(n_cells, dimension * spec->n_refinements), n_ranks, err);
}

int bte_check_mesh_fits(const struct bte_case *spec, const struct bte_mesh *mesh, int n_ranks,
                        struct bte_error *err)
{
    const struct bte_scheme scheme = {spec->settings.order, mesh->dimension, mesh->all_simplices,
                                      mesh->all_bricks};
    return check_cells_fit(spec, scheme, mesh->n_cells, n_ranks, err);
}
