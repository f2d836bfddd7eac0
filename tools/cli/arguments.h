/* The command line. */
#ifndef BTE_CLI_ARGUMENTS_H
#define BTE_CLI_ARGUMENTS_H

#include "solver/starbte.h"

enum command {
    RUN,
    CHECK,
    PLOT,
    STUDY,
    INFO,
    ACCEPT,
    BENCH,
    REHEARSE,
    MATERIAL,
    IMPORT,
    CONVERT,
    N_COMMANDS
};

struct words {
    int count;
    const char **items; /* the caller of parse_arguments gives them room for twice argc */
};

static inline void add_word(struct words *words, const char *word)
{
    words->items[words->count++] = word;
}

/* Strings point into argv. */
struct arguments {
    enum command command;
    bool help, version, quiet, force, bandwidth, quick, fourier, refine;
    int grace; /* seconds from a signal to stop until the command is ended */
    const char *operand, *output;
    struct words settings, variations;
    struct words drawing;            /* each option of a plot, as its name and then its value */
    struct starbte_rehearsal timing; /* a benchmark takes only its sweeps */
    struct starbte_options options;
    struct starbte_binning binning;
};

enum starbte_status parse_arguments(int argc, char **argv, struct arguments *arguments,
                                    struct starbte_error *error);

/* Fills the error, and returns STARBTE_BAD_INPUT. */
__attribute__((format(printf, 2, 3))) enum starbte_status refuse(struct starbte_error *error,
                                                                 const char *format, ...);

/* For one command or, with N_COMMANDS, for all. */
void print_help(enum command command, FILE *stream);

#endif
