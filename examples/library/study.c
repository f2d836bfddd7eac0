/* How hot a spot in a silicon film gets, for several sizes of the spot at one power. Only the source changes,
 * so the mesh, the routes and the correction are set up once. */
#include <math.h>
#include <starbte.h>

static const char film[] = "mesh: {box: {size: [400e-9, 100e-9], cells: [40, 10]}}\n"
                           "materials: {si: {builtin: silicon, bands: 8}}\n"
                           "boundaries:\n"
                           "  xmin: {type: specular}\n"
                           "  ymin: {type: isothermal, temperature: 300}\n"
                           "default_boundary: {type: diffuse}\n";

/* A quarter of a Gaussian, at the film's top left corner. */
static enum starbte_status heat_spot(struct starbte_model *model, double radius, struct starbte_error *error)
{
    const double power = 100, peak = 4 * power / (acos(-1) * radius * radius); /* W/m, and W/m^3 */
    char setting[160];
    snprintf(setting, sizeof setting, "sources=[{power_density: %g * exp(-(x^2 + (y - 100e-9)^2) / %g^2)}]",
             peak, radius);
    return starbte_model_change(model, (const char *[]){setting}, 1, error);
}

static double largest_flux(const struct starbte_result *result)
{
    const struct starbte_field flux = starbte_result_field(result, "heat_flux");
    double largest = 0;
    for (const double *q = flux.values; q < flux.values + flux.n_rows * flux.n_columns; q += flux.n_columns)
        largest = fmax(largest, hypot(q[0], q[1]));
    return largest;
}

static enum starbte_status study(struct starbte_model *model, struct starbte_error *error)
{
    puts("radius, nm   peak, K   largest flux, W/m^2   set-up, s");
    enum starbte_status status = STARBTE_OK;
    for (int nanometres = 10; status == STARBTE_OK && nanometres <= 50; nanometres += 10) {
        struct starbte_result *result = NULL;
        status = heat_spot(model, 1e-9 * nanometres, error);
        if (status == STARBTE_OK)
            status = starbte_solve(model, &result, error);
        if (status == STARBTE_OK)
            printf("%10d %9.3f %21.3g %11.4f\n", nanometres, starbte_result_number(result, "temperature.max"),
                   largest_flux(result), starbte_result_number(result, "seconds.setup"));
        starbte_result_destroy(result);
    }
    return status;
}

int main(void)
{
    const struct starbte_options options = starbte_default_options();
    struct starbte_context *context = NULL;
    struct starbte_model *model = NULL;
    struct starbte_error error;
    enum starbte_status status = starbte_context_create(&options, &context, &error);
    if (status == STARBTE_OK)
        status = starbte_model_create(context, film, NULL, &model, &error);
    if (status == STARBTE_OK)
        status = study(model, &error);
    if (status != STARBTE_OK)
        fprintf(stderr, "%s\n", error.message);
    starbte_model_destroy(model);
    starbte_context_destroy(context);
    return (int)status;
}
