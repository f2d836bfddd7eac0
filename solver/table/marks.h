/* Whether the points and commas in a table's numbers are decimal marks, or may set off thousands. */
#ifndef BTE_SOLVER_TABLE_MARKS_H
#define BTE_SOLVER_TABLE_MARKS_H

#include "base/error.h"

/* What the numbers so far have shown. It starts as zero. */
struct bte_marks {
    char last;
    bool differ, may_group;
    bool are_decimal; /* one of them cannot set off thousands */
    char first[16];   /* the first number that has one */
    struct bte_place first_place;
};

/* Takes a valid number of the column `name`, in a table with this separator. */
int bte_marks_add(struct bte_marks *marks, const char *name, const char *number, char separator,
                  struct bte_place place, struct bte_error *err);

/* After the last number. */
int bte_marks_check(const struct bte_marks *marks, struct bte_error *err);

/* True for the fields 1 and 500, which may be one number that was split at its thousands. */
bool bte_may_be_split_number(const char *first, const char *second);

#endif
