/* Two films at once, each on a half of the job's ranks: mpirun -np 4 groups */
#include <starbte_mpi.h>

static enum starbte_status solve_film(struct starbte_context *context, double thickness, double *conductivity,
                                      struct starbte_error *error)
{
    char film[400];
    snprintf(film, sizeof film,
             "mesh: {box: {size: [%g], cells: [100]}}\n"
             "materials: {si: {builtin: silicon}}\n"
             "boundaries:\n"
             "  xmin: {type: isothermal, temperature: 301}\n"
             "  xmax: {type: isothermal, temperature: 300}\n",
             thickness);
    struct starbte_model *model = NULL;
    struct starbte_result *result = NULL;
    enum starbte_status status = starbte_model_create(context, film, NULL, &model, error);
    if (status == STARBTE_OK)
        status = starbte_solve(model, &result, error);
    if (status == STARBTE_OK)
        *conductivity = starbte_result_number(result, "conductivity.effective");
    starbte_result_destroy(result);
    starbte_model_destroy(model);
    return status;
}

int main(int argc, char **argv)
{
    int threading, rank, group_size;
    MPI_Comm group;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &group);
    MPI_Comm_size(group, &group_size);

    struct starbte_options options = starbte_default_options();
    options.cpus = 1; /* the groups may share a node */
    options.gpus = 0;
    const double thickness = rank % 2 ? 1e-6 : 1e-7;
    double conductivity = 0;
    struct starbte_context *context = NULL;
    struct starbte_error error;
    enum starbte_status status = starbte_context_create_on(&options, group, &context, &error);
    if (status == STARBTE_OK)
        status = solve_film(context, thickness, &conductivity, &error);
    if (status != STARBTE_OK)
        fprintf(stderr, "%s\n", error.message);
    else if (starbte_context_rank(context) == 0)
        printf("%g m on %d ranks: %.6g W/m/K\n", thickness, group_size, conductivity);
    starbte_context_destroy(context);
    if (status != STARBTE_OK)
        MPI_Abort(MPI_COMM_WORLD, (int)status);

    MPI_Comm_free(&group);
    MPI_Finalize();
    return 0;
}
