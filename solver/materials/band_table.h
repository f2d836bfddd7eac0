/* Bands in a file: see docs/case-file.md. */
#ifndef BTE_SOLVER_MATERIALS_BAND_TABLE_H
#define BTE_SOLVER_MATERIALS_BAND_TABLE_H

#include <stdio.h>

#include "solver/materials/series.h"
#include "solver/table/table.h"

/* Fills an empty series. Its source shares are zero unless the table has them. */
int bte_band_table_read(const char *path, struct bte_place named_at, struct bte_series *series,
                        struct bte_error *err);

/* The same from a table with those columns and at least one row, which it sorts. `path` is for messages. */
const struct bte_column *bte_band_columns(int *count);
int bte_bands_from_table(const char *path, struct bte_table *table, struct bte_series *series,
                         struct bte_error *err);

/* With only the columns that say something. The dimension must be known. */
void bte_band_table_write(const struct bte_series *series, FILE *stream);

#endif
