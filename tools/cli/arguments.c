#include "tools/cli/arguments.h"

#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name, *operand, *purpose;
} commands[N_COMMANDS] = {
    [RUN] = {"run", "CASE.yaml", "Solve a case, and write its results to a folder"},
    [CHECK] = {"check", "CASE.yaml", "Validate a case; list its regions, boundaries, size and memory"},
    [PLOT] = {"plot", "RESULT_DIR", "Draw pictures of a run or a study"},
    [STUDY] = {"study", "CASE.yaml", "Solve a case for a list of values, or estimate its errors"},
    [INFO] = {"info", "", "List the versions, workers, exchanges and policies that are available"},
    [ACCEPT] = {"accept", "", "Test a cluster against known answers, and measure its speed-up"},
    [BENCH] = {"bench", "CASE.yaml", "Time a fixed number of sweeps, and print the figures as JSON"},
    [REHEARSE] = {"rehearse", "CASE.yaml", "Time whole solves of a fixed number of sweeps, and print JSON"},
    [MATERIAL] = {"material", "SOURCE",
                  "Describe a built-in material or computed phonons; make a band table"},
    [IMPORT] = {"import", "CASE_DIR", "Turn a GiftBTE case into one of StarBTE's"},
    [CONVERT] = {"convert", "MESH", "Turn another program's mesh into a .msh file, with its named sets"},
};

enum option {
    OUTPUT,
    TABLE,
    BANDS,
    ACCURACY,
    STEADY,
    BY,
    TEMPERATURE,
    DIMENSION,
    CASE_FOLDER,
    MESH_FILE,
    FORCE,
    PICTURE_FOLDER,
    SLICE,
    LINE,
    ZOOM,
    MEASURED,
    FORMAT,
    STUDY_FOLDER,
    VARY,
    REFINE,
    FOURIER,
    SET,
    SWEEPS,
    SINGLE,
    AS_RANK,
    CPUS,
    GPUS,
    SCHED,
    TILE,
    PARTS,
    EXCHANGE,
    COLLECTIVE,
    SPLIT,
    BANDWIDTH,
    QUICK,
    TRACE,
    CHECKPOINT,
    RESUME,
    GRACE,
    QUIET,
    HELP,
    N_OPTIONS
};
enum {
    SOLVING = 1 << RUN | 1 << STUDY | 1 << BENCH | 1 << REHEARSE,
    WITH_WORKERS = SOLVING | 1 << CHECK | 1 << INFO | 1 << ACCEPT,
    ALL_COMMANDS = (1 << N_COMMANDS) - 1
};

static const struct {
    const char *name, *short_name, *value;
    unsigned commands;
    const char *purpose;
} options[N_OPTIONS] = {
    [OUTPUT] = {"--output", "-o", "DIR", 1 << RUN, "folder for the results; default: CASE-results"},
    [TABLE] = {"--output", "-o", "TABLE.csv", 1 << MATERIAL, "the table to write; default: none"},
    [BANDS] = {"--bands", NULL, "N", 1 << MATERIAL, "the most bands; default: enough for the accuracy"},
    [ACCURACY] = {"--accuracy", NULL, "ERROR", 1 << MATERIAL,
                  "the relative error that the bands may leave; default: 0.01"},
    [STEADY] = {"--steady", NULL, NULL, 1 << MATERIAL, "fewer bands, which serve only steady cases"},
    [BY] = {"--by", NULL, "KIND", 1 << MATERIAL, "mfp (mean free path) or frequency; bins in place of a fit"},
    [TEMPERATURE] = {"--temperature", NULL, "K", 1 << MATERIAL,
                     "this one alone; default: all, and print the nearest to 300"},
    [DIMENSION] = {"--dimension", NULL, "N", 1 << MATERIAL, "2 for a sheet; default: 3"},
    [CASE_FOLDER] = {"--output", "-o", "DIR", 1 << IMPORT, "folder for case.yaml and its files"},
    [MESH_FILE] = {"--output", "-o", "MESH.msh", 1 << CONVERT, "the Gmsh mesh to write"},
    [FORCE] = {"--force", NULL, NULL, 1 << IMPORT | 1 << CONVERT,
               "replace files that are there with other contents"},
    [PICTURE_FOLDER] = {"--output", "-o", "DIR", 1 << PLOT,
                        "folder for the pictures; default: RESULT_DIR/pictures"},
    [SLICE] = {"--slice", NULL, "AXIS=POSITION", 1 << PLOT,
               "where to cut a 3D mesh, in metres; default: at the hottest cell"},
    [LINE] = {"--line", NULL, "X,Y,Z:X,Y,Z", 1 << PLOT, "the ends of a profile, in metres; repeat for more"},
    [ZOOM] = {"--zoom", NULL, "WINDOW", 1 << PLOT, "auto, none or X0,X1,Y0,Y1 in metres; default: auto"},
    [MEASURED] = {"--measured", NULL, "FILE", 1 << PLOT,
                  "a CSV file of points to add to a study or to probes' histories"},
    [FORMAT] = {"--format", NULL, "KIND", 1 << PLOT, "png, pdf or svg; default: png"},
    [STUDY_FOLDER] = {"--output", "-o", "DIR", 1 << STUDY,
                      "folder for the table and the runs; default: CASE-study"},
    [VARY] = {"--vary", NULL, "key.path=A,B,...", 1 << STUDY,
              "the values of a key; repeat for keys that go in step"},
    [REFINE] = {"--refine", NULL, NULL, 1 << STUDY,
                "estimate the errors, from finer angles and a finer mesh"},
    [FOURIER] = {"--fourier", NULL, NULL, 1 << RUN | 1 << STUDY,
                 "also solve by Fourier's law, for comparison"},
    [SET] = {"--set", NULL, "key.path=value", SOLVING | 1 << CHECK,
             "override a key of the case; repeat for more"},
    [SWEEPS] = {"--sweeps", NULL, "N", 1 << BENCH | 1 << REHEARSE, "sweeps to time; default: 10"},
    [AS_RANK] = {"--as-rank", NULL, "R/N", 1 << REHEARSE, "alone, do the work of rank R of N, from 0"},
    [CPUS] = {"--cpus", NULL, "N", WITH_WORKERS, "CPU workers of each rank; default: its cores"},
    [GPUS] = {"--gpus", NULL, "N", WITH_WORKERS, "GPU workers of each rank; default: its GPUs"},
    [SCHED] = {"--sched", NULL, "NAME", WITH_WORKERS, "the scheduling policy; default: resident"},
    [TILE] = {"--tile", NULL, "BxD", SOLVING | 1 << CHECK,
              "most bands x directions in one solve task; default: auto"},
    [PARTS] = {"--parts", NULL, "N", SOLVING | 1 << CHECK,
               "parts of the mesh on each rank; default: one for each worker, if that pays"},
    [SINGLE] = {"--single", NULL, "N", 1 << REHEARSE,
                "so many of the sweeps are in single precision; default: 0"},
    [EXCHANGE] = {"--exchange", NULL, "KIND", WITH_WORKERS,
                  "mpi, cuda-mpi or nccl; default: the best that all ranks have"},
    [COLLECTIVE] = {"--collective", NULL, "KIND", SOLVING | 1 << CHECK,
                    "allgather, allreduce or reduce-scatter; default: by its size"},
    [SPLIT] = {"--split", NULL, "KIND", SOLVING | 1 << CHECK,
               "directions, bands or both; default: the best balanced"},
    [BANDWIDTH] = {"--bandwidth", NULL, NULL, 1 << INFO, "also measure the memory bandwidth of the workers"},
    [QUICK] = {"--quick", NULL, NULL, 1 << ACCEPT, "measure the speed-up on a small case, as for CPUs"},
    [TRACE] = {"--trace", NULL, NULL, 1 << RUN | 1 << REHEARSE,
               "also write every task's worker and times, and the task graph"},
    [CHECKPOINT] = {"--checkpoint", NULL, "SECONDS", 1 << RUN | 1 << STUDY,
                    "time between checkpoints, or off; default: 600"},
    [RESUME] = {"--resume", NULL, NULL, 1 << RUN,
                "continue from the checkpoint in the folder for the results"},
    [GRACE] = {"--grace", NULL, "SECONDS", 1 << RUN | 1 << STUDY,
               "time to stop and save after SIGINT or SIGTERM; default: 20"},
    [QUIET] = {"--quiet", "-q", NULL, SOLVING | 1 << CHECK, "print no progress"},
    [HELP] = {"--help", "-h", NULL, ALL_COMMANDS, "print this help"},
};

static bool takes(enum command command, enum option option)
{
    return options[option].commands >> command & 1;
}

static bool is_required(enum option option)
{
    return option == CASE_FOLDER || option == MESH_FILE;
}

void print_help(enum command command, FILE *stream)
{
    if (command == N_COMMANDS) {
        fputs("StarBTE solves the phonon Boltzmann transport equation on CPUs and GPUs.\n\nUsage:\n", stream);
        for (int c = 0; c < N_COMMANDS; c++)
            fprintf(stream, "  starbte %-8s %-10s  %s\n", commands[c].name, commands[c].operand,
                    commands[c].purpose);
        fputs("\n'starbte COMMAND --help' lists a command's options, and 'starbte --version' the version.\n"
              "Exit status: 0 done, 1 failure while running, 2 bad input or usage, 3 not converged or "
              "interrupted.\n",
              stream);
        return;
    }
    fprintf(stream, "%s.\n\nUsage: starbte %s [options] %s\n\n", commands[command].purpose,
            commands[command].name, commands[command].operand);
    for (int o = 0; o < N_OPTIONS; o++) {
        char usage[64];
        snprintf(usage, sizeof usage, "%2s%c %s %s", options[o].short_name ? options[o].short_name : "",
                 options[o].short_name ? ',' : ' ', options[o].name,
                 options[o].value ? options[o].value : "");
        if (takes(command, o))
            fprintf(stream, "  %-28s %s%s\n", usage, options[o].purpose, is_required(o) ? "; required" : "");
    }
}

enum starbte_status refuse(struct starbte_error *error, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    vsnprintf(error->message, sizeof error->message, format, values);
    va_end(values);
    return STARBTE_BAD_INPUT;
}

/* Reads a whole number that ends at `stop`, and returns what follows; NULL if there is none. */
static const char *read_count(const char *text, char stop, int least, int *count)
{
    char *end;
    const long value = strtol(text, &end, 10);
    *count = (int)value;
    return end != text && *end == stop && value >= least && value <= INT_MAX ? end + 1 : NULL;
}

static bool read_tile(const char *text, struct starbte_options *chosen)
{
    chosen->tile_bands = chosen->tile_directions = 0;
    if (strcmp(text, "auto") == 0)
        return true;
    const char *directions = read_count(text, 'x', 1, &chosen->tile_bands);
    return directions && read_count(directions, '\0', 1, &chosen->tile_directions);
}

static bool read_role(const char *text, struct arguments *a)
{
    const char *n_ranks = read_count(text, '/', 0, &a->timing.rank);
    if (!n_ranks || !read_count(n_ranks, '\0', 1, &a->timing.n_ranks))
        return false;
    a->options.imitated_ranks = a->timing.n_ranks;
    return true;
}

static bool read_positive(const char *text, double *value)
{
    char *end;
    *value = strtod(text, &end);
    return *value > 0 && *end == '\0';
}

static bool read_temperature(const char *text, double *kelvin)
{
    char *unit;
    *kelvin = strtod(text, &unit);
    return *kelvin > 0 && (*unit == '\0' || strcmp(unit, "K") == 0);
}

/* False if the value is not of the option's form. */
static bool apply(enum option option, const char *value, struct arguments *a)
{
    switch (option) {
    case OUTPUT:
    case TABLE:
    case CASE_FOLDER:
    case MESH_FILE:
    case STUDY_FOLDER:
        a->output = value;
        return *value != '\0';
    case PICTURE_FOLDER:
    case SLICE:
    case LINE:
    case ZOOM:
    case MEASURED:
    case FORMAT:
        add_word(&a->drawing, options[option].name);
        add_word(&a->drawing, value);
        break;
    case VARY:
        add_word(&a->variations, value);
        return strchr(value, '=') && *value != '=';
    case REFINE:
        a->refine = true;
        break;
    case FOURIER:
        a->fourier = true;
        break;
    case BANDS:
        return read_count(value, '\0', 1, &a->binning.bands);
    case ACCURACY:
        return read_positive(value, &a->binning.accuracy);
    case STEADY:
        a->binning.steady = true;
        break;
    case BY:
        a->binning.by = value;
        break;
    case TEMPERATURE:
        return read_temperature(value, &a->binning.temperature);
    case DIMENSION:
        return read_count(value, '\0', 1, &a->binning.dimension);
    case SET:
        add_word(&a->settings, value);
        break;
    case SWEEPS:
        return read_count(value, '\0', 1, &a->timing.sweeps);
    case AS_RANK:
        return read_role(value, a);
    case CPUS:
        return read_count(value, '\0', 0, &a->options.cpus);
    case GPUS:
        return read_count(value, '\0', 0, &a->options.gpus);
    case SCHED:
        a->options.scheduler = value;
        break;
    case TILE:
        return read_tile(value, &a->options);
    case PARTS:
        return read_count(value, '\0', 1, &a->options.parts);
    case SINGLE:
        return read_count(value, '\0', 0, &a->timing.single_sweeps);
    case EXCHANGE:
        a->options.exchange = value;
        break;
    case COLLECTIVE:
        a->options.collective = value;
        break;
    case SPLIT:
        a->options.split = value;
        break;
    case FORCE:
        a->force = true;
        break;
    case BANDWIDTH:
        a->bandwidth = true;
        break;
    case QUICK:
        a->quick = true;
        break;
    case TRACE:
        a->options.trace = true;
        break;
    case CHECKPOINT:
        return read_positive(value, &a->options.checkpoint_interval) || strcmp(value, "off") == 0;
    case RESUME:
        a->options.resume = true;
        break;
    case GRACE:
        return read_count(value, '\0', 0, &a->grace);
    case QUIET:
        a->quiet = true;
        break;
    default:
        a->help = true;
    }
    return true;
}

static bool spells(const char *word, enum option o)
{
    const size_t length = strcspn(word, "=");
    return (strncmp(word, options[o].name, length) == 0 && options[o].name[length] == '\0') ||
           (options[o].short_name && strcmp(word, options[o].short_name) == 0);
}

static enum option find_option(enum command command, const char *word)
{
    enum option o = 0;
    while (o < N_OPTIONS && !(takes(command, o) && spells(word, o)))
        o++;
    return o;
}

/* Takes the option at *word, with its value, and leaves *word at the last word that it used. */
static enum starbte_status parse_option(char ***word, bool given[N_OPTIONS], struct arguments *a,
                                        struct starbte_error *error)
{
    const char *command = commands[a->command].name, *equals = strchr(**word, '='), *value = "";
    const enum option o = find_option(a->command, **word);
    if (o == N_OPTIONS || (equals && !options[o].value))
        return refuse(error, "%s has no option '%s'; see 'starbte %s --help'", command, **word, command);
    given[o] = true;
    if (options[o].value)
        value = equals ? equals + 1 : *++*word;
    if (!value)
        return refuse(error, "%s needs a value: %s %s", options[o].name, options[o].name, options[o].value);
    if (!apply(o, value, a))
        return refuse(error, "'%s' is not a valid %s for %s", value, options[o].value, options[o].name);
    return STARBTE_OK;
}

enum starbte_status parse_arguments(int argc, char **argv, struct arguments *a, struct starbte_error *error)
{
    a->options = starbte_default_options();
    a->grace = 20;
    a->timing.sweeps = 10;
    a->binning.dimension = 3;
    if (argc < 2)
        return refuse(error, "a command is needed; see 'starbte --help'");
    for (a->command = 0; a->command < N_COMMANDS && strcmp(argv[1], commands[a->command].name) != 0;)
        a->command++;
    if (a->command == N_COMMANDS) {
        a->help = spells(argv[1], HELP) || strcmp(argv[1], "help") == 0;
        a->version = strcmp(argv[1], "--version") == 0;
        return a->help || a->version ? STARBTE_OK
                                     : refuse(error, "unknown command '%s'; see 'starbte --help'", argv[1]);
    }

    const char *operand = commands[a->command].operand;
    bool given[N_OPTIONS] = {false};
    for (char **word = argv + 2; *word; word++) {
        if (**word != '-' && (a->operand || !*operand))
            return refuse(error, "unexpected argument '%s'; see 'starbte %s --help'", *word, argv[1]);
        if (**word != '-')
            a->operand = *word;
        else if (parse_option(&word, given, a, error) != STARBTE_OK)
            return STARBTE_BAD_INPUT;
    }
    if (*operand && !a->operand && !a->help)
        return refuse(error, "%s needs its %s; see 'starbte %s --help'", argv[1], operand, argv[1]);
    for (enum option o = 0; o < N_OPTIONS && !a->help; o++)
        if (takes(a->command, o) && is_required(o) && !given[o])
            return refuse(error, "%s needs %s %s", argv[1], options[o].name, options[o].value);
    if (a->command == STUDY && !a->help && given[VARY] == given[REFINE])
        return refuse(error, "study needs either --vary or --refine; see 'starbte study --help'");
    if (!given[TABLE] && !a->help && (given[BANDS] || given[BY] || given[ACCURACY] || given[STEADY]))
        return refuse(error, "to make bands, material needs --output TABLE.csv");
    if (given[REFINE] && given[FOURIER])
        return refuse(error, "to refine by Fourier's law, use --set solver.equation=fourier");
    return STARBTE_OK;
}
