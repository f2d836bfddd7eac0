/* Which field of a table's rows holds which column, by a header or for want of one. */
#ifndef BTE_SOLVER_TABLE_HEADER_H
#define BTE_SOLVER_TABLE_HEADER_H

#include "solver/table/fields.h"
#include "solver/table/table.h"

enum { BTE_ABSENT = -1 };

/* What is asked for. The required columns come first. */
struct bte_schema {
    const struct bte_column *columns;
    int n_columns, n_required;
    int value; /* the last column of a table of samples; BTE_ABSENT in any other table */
};

struct bte_table_layout {
    int n_fields;                        /* of the header, or else of the first row */
    int field_of[BTE_MAX_TABLE_COLUMNS]; /* [column]; may be BTE_ABSENT */
    bool has_gaps;                       /* a heading is empty */
    bool skips_headings;                 /* one that is not asked for stands before one that is */
    struct bte_length_unit units[BTE_MAX_TABLE_COLUMNS]; /* [column] */
};

/* Ignores case, punctuation and a unit. BTE_ABSENT if no column has this name. */
int bte_find_column(const struct bte_schema *schema, const char *heading);
int bte_count_names(const struct bte_schema *schema, const struct bte_fields *fields);

/* Where spaces have split "heat capacity", makes it one heading again. */
void bte_join_names(const struct bte_schema *schema, struct bte_fields *fields);

/* Whether every heading but the first is a column's, and none that is required or the value is missing. */
bool bte_names_are_complete(const struct bte_schema *schema, const struct bte_fields *fields);

/* Whether the headings put a column elsewhere than a table without a header has it. */
bool bte_names_are_shuffled(const struct bte_schema *schema, const struct bte_fields *fields);

int bte_read_header(const struct bte_schema *schema, struct bte_fields *fields, struct bte_place place,
                    struct bte_table_layout *layout, struct bte_error *err);
int bte_assume_header(const struct bte_schema *schema, int n_fields, struct bte_place place,
                      struct bte_table_layout *layout, struct bte_error *err);

/* For a row of words that gives the columns' units, bare or in brackets. */
int bte_read_units(const struct bte_schema *schema, const struct bte_fields *fields, struct bte_place place,
                   struct bte_table_layout *layout, struct bte_error *err);

/* Whether a comment is such a row: it has a unit for each coordinate, or for each required column. */
bool bte_fields_are_units(const struct bte_schema *schema, const struct bte_table_layout *layout,
                          const struct bte_fields *fields);

#endif
