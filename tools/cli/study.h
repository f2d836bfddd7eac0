/* The two kinds of study. Each run's results go into a folder within the study's. Collective. */
#ifndef BTE_CLI_STUDY_H
#define BTE_CLI_STUDY_H

#include "tools/cli/arguments.h"

/* Solves for each of a list of values, into study.csv and its picture. */
enum starbte_status vary(struct starbte_context *context, const struct arguments *arguments,
                         struct starbte_error *error);

/* Solves as given, with finer angles and on a finer mesh, into errors.csv. */
enum starbte_status estimate_errors(struct starbte_context *context, const struct arguments *arguments,
                                    struct starbte_error *error);

#endif
