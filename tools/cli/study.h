/* The two kinds of study. Each run's results go into a folder within the study's. Collective. */
#ifndef BTE_CLI_STUDY_H
#define BTE_CLI_STUDY_H

#include "tools/cli/run.h"

/* Solves for each of a list of values, into study.csv and its picture. */
enum starbte_status vary(struct job *job, struct starbte_error *error);

/* Solves as given, with finer angles and on a finer mesh, into errors.csv. */
enum starbte_status estimate_errors(struct job *job, struct starbte_error *error);

#endif
