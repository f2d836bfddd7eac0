/* One line of a table: its comment, its fields and the numbers in them. */
#ifndef BTE_SOLVER_TABLE_FIELDS_H
#define BTE_SOLVER_TABLE_FIELDS_H

#include <stdbool.h>

enum { BTE_MAX_FIELDS = 256 };

struct bte_fields {
    int count; /* without the empty ones at the end, and those past the most */
    char *items[BTE_MAX_FIELDS];
};

/* A spreadsheet's #DIV/0!, #NAME? or #N/A is a spoilt number, not a comment. */
bool bte_starts_comment(const char *text);
void bte_cut_comment(char *line);

/* Splits in place. A space stands for any run of blanks, but not before or within a bracketed unit. */
void bte_split_fields(char *line, char separator, struct bte_fields *fields);

/* Also reads decimal commas, and Fortran's 1.0D-3 and 1.0-100. */
bool bte_parse_field(const char *field, double *value);
bool bte_field_is_nan(const char *field);

#endif
