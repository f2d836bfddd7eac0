/* The known values are from tests/reference, which shares no code with the solver, and
 * tests/runtime/test_acceptance.py derives them again. The steady cases have 128 beams or more to
 * divide among the ranks, and the transient one has as many bands. */
#include "solver/accept/cases.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"

const struct bte_known_case bte_known_cases[BTE_N_KNOWN_CASES] = {
    {.name = "film",
     .features = "tetrahedra, diffuse walls, mirrors, a period",
     .figure = "conductivity.effective",
     .known = 172.4418,
     .n_bands = 4,
     .spread = 4,
     .text = "mesh: {box: {size: [1e-6, 1e-6, 1e-6], cells: [2, 8, 2], simplices: true}}\n"
             "boundaries:\n"
             "  xmin: {type: periodic, partner: xmax, temperature_jump: 1}\n"
             "  ymin: {type: diffuse}\n"
             "  ymax: {type: diffuse}\n"
             "default_boundary: {type: specular}\n"
             "angles: {polar: 4, azimuthal: 8}\n"},
    {.name = "cavity",
     .features = "triangles, black walls",
     .figure = "probes.inside.temperature",
     .known = 0.4945724,
     .n_bands = 4,
     .spread = 1,
     .text = "mesh: {box: {size: [1e-6, 1e-6], cells: [16, 16], simplices: true}}\n"
             "boundaries: {ymin: {type: isothermal, temperature: 1}}\n"
             "default_boundary: {type: isothermal, temperature: 0}\n"
             "probes: {inside: [0.5e-6, 0.25e-6]}\n"
             "angles: {polar: 4, azimuthal: 32}\n"},
    {.name = "stack",
     .features = "interfaces, a Fourier region, a source",
     .figure = "probes.heated.temperature",
     .known = 2.397935,
     .n_bands = 16,
     .spread = 4,
     .is_layered = true,
     .text = "  twin: {table: *bands, regions: second}\n"
             "  metal: {conductivity: 100, regions: third}\n"
             "interfaces:\n"
             "  - {between: [solid, twin], matching: band}\n"
             "  - {between: [twin, metal], resistance: 5e-9}\n"
             "boundaries: {left: {type: diffuse}, right: {type: isothermal, temperature: 0}}\n"
             "default_boundary: {type: specular}\n"
             "sources: [{region: domain, power_density: 1e14}]\n"
             "probes: {heated: [0.5e-6, 0.5e-6]}\n"
             "angles: {polar: 4, azimuthal: 32}\n"},
    {.name = "grating",
     .features = "time steps, 128 bands",
     .figure = "temperature.max",
     .known = 0.8611664,
     .n_bands = 128,
     .spread = 4,
     .text = "mesh: {box: {size: [0.5e-6, 1e-6], cells: [16, 1]}}\n"
             "boundaries: {ymin: {type: periodic, partner: ymax}}\n"
             "default_boundary: {type: specular}\n"
             "time: {end: 6e-11, step: 2e-11, tolerance: off, initial_temperature: cos(2 * pi * x / 1e-6)}\n"
             "angles: {polar: 4, azimuthal: 4}\n"},
};

/* No two bands are alike, so that none can be taken for another. The shortest free path is 100 nm. */
static void write_bands(const struct bte_known_case *known, FILE *text)
{
    for (int band = 0; band < known->n_bands; band++) {
        const double u = band / (known->n_bands - 1.0), velocity = 2000 * (1 + u);
        fprintf(text, "      - {velocity: %.17g, relaxation_time: %.17g, heat_capacity: %.17g}\n", velocity,
                1e-7 * pow(known->spread, u) / velocity, 1e6 * (1.5 - u) / known->n_bands);
    }
}

static int write_case(const struct bte_known_case *known, char **text, struct bte_error *err)
{
    size_t size;
    FILE *stream = open_memstream(text, &size);
    if (!stream)
        return BTE_FAIL(err, "out of memory for a case");
    fputs("solver: {tolerance: 1e-11}\nmaterials:\n  solid:\n    regions: domain\n    table: &bands\n",
          stream);
    write_bands(known, stream);
    fputs(known->text, stream);
    return fclose(stream) == 0 ? BTE_OK : BTE_FAIL(err, "out of memory for a case");
}

/* Three squares of 1 um in a row, each of ACROSS x ALONG rectangles. A box has only one region. */
static int create_layered(struct starbte_context *context, const char *text, struct starbte_model **model)
{
    enum { ALONG = 16, ACROSS = 2, N_COLUMNS = 3 * ALONG, STRIDE = ACROSS + 1 };
    enum { N_VERTICES = (N_COLUMNS + 1) * STRIDE, PER_LAYER = ALONG * ACROSS };
    double coordinates[N_VERTICES][3] = {{0}};
    int cells[3 * PER_LAYER][4], ends[2][ACROSS][2], sides[N_COLUMNS][2][2];
    for (int column = 0; column <= N_COLUMNS; column++)
        for (int row = 0; row <= ACROSS; row++) {
            const int v = column * STRIDE + row;
            coordinates[v][0] = 1e-6 * column / ALONG;
            coordinates[v][1] = 1e-6 * row / ACROSS;
            if (column < N_COLUMNS && row < ACROSS)
                memcpy(cells[column * ACROSS + row], (int[]){v, v + STRIDE, v + STRIDE + 1, v + 1},
                       sizeof *cells);
            if (column % N_COLUMNS == 0 && row < ACROSS)
                memcpy(ends[column > 0][row], (int[]){v, v + 1}, sizeof **ends);
            if (column < N_COLUMNS && row % ACROSS == 0)
                memcpy(sides[column][row > 0], (int[]){v, v + STRIDE}, sizeof **sides);
        }
    const struct starbte_group groups[] = {
        {"domain", STARBTE_QUADRILATERAL, PER_LAYER, cells[0]},
        {"second", STARBTE_QUADRILATERAL, PER_LAYER, cells[PER_LAYER]},
        {"third", STARBTE_QUADRILATERAL, PER_LAYER, cells[PER_LAYER + PER_LAYER]},
        {"left", STARBTE_SEGMENT, ACROSS, ends[0][0]},
        {"right", STARBTE_SEGMENT, ACROSS, ends[1][0]},
        {"sides", STARBTE_SEGMENT, 2 * N_COLUMNS, sides[0][0]},
    };
    const struct starbte_mesh mesh = {N_VERTICES, coordinates[0], BTE_COUNT(groups), .groups = groups};
    return starbte_model_create(context, text, &mesh, model, NULL);
}

int bte_pose_known_case(const struct bte_known_case *known, struct starbte_context *context,
                        struct starbte_model **model)
{
    BTE_SCOPED char *text = NULL;
    BTE_TRY(bte_agree(context, write_case(known, &text, &context->err)));
    if (known->is_layered)
        return create_layered(context, text, model);
    return starbte_model_create(context, text, NULL, model, NULL);
}
