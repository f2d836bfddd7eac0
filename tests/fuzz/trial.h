/* Gives one input to a parser, as files in a scratch folder.
 *
 * An input is the parser's first file. A line "@@ NAME" in it starts the file of that name. */
#ifndef BTE_TESTS_FUZZ_TRIAL_H
#define BTE_TESTS_FUZZ_TRIAL_H

#include <stddef.h>

#include "tests/fuzz/parsers.h"

/* Aborts unless the input is accepted, or refused with a message that names its place. */
int run_trial(const struct parser *parser, const char *input, size_t size, struct bte_error *err);

#endif
