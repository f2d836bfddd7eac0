/* Our parsers, as fuzzers call them. Each aborts if what it accepts breaks a promise to the solver. */
#ifndef BTE_TESTS_FUZZ_PARSERS_H
#define BTE_TESTS_FUZZ_PARSERS_H

#include "base/error.h"

enum { MAX_FILES = 12 };

struct parser {
    const char *name;
    int (*read)(const char *folder, struct bte_error *err);
    const char *files[MAX_FILES + 1]; /* that it may find in the folder, up to a NULL */
};

/* Up to one with no name. */
extern const struct parser parsers[];

/* Starts MPI, which checkpoints need. */
void prepare_parsers(void);
void release_parsers(void);

#endif
