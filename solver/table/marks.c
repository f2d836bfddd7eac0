#include "solver/table/marks.h"

#include <stdio.h>
#include <string.h>

static const char digits[] = "0123456789";

/* What follows the one to three digits that may stand before thousands; NULL if there are none such. */
static const char *after_leading_group(const char *number)
{
    number += *number == '-' || *number == '+';
    const size_t length = strspn(number, digits);
    return *number != '0' && length >= 1 && length <= 3 ? number + length : NULL;
}

bool bte_may_be_split_number(const char *first, const char *second)
{
    const char *rest = after_leading_group(first);
    return rest && *rest == '\0' && strspn(second, digits) == 3;
}

int bte_marks_add(struct bte_marks *marks, const char *name, const char *number, char separator,
                  struct bte_place place, struct bte_error *err)
{
    const char *mark = strpbrk(number, ".,");
    if (!mark)
        return BTE_OK;
    if (!marks->last) {
        marks->first_place = place;
        snprintf(marks->first, sizeof marks->first, "%s", number);
    }
    const bool may_group = mark == after_leading_group(number) && strspn(mark + 1, digits) == 3 && !mark[4];
    marks->differ |= marks->last && *mark != marks->last;
    marks->may_group |= may_group;
    marks->last = *mark;
    if (marks->differ && marks->may_group)
        return BTE_REJECT(err, place,
                          "%s '%s' is ambiguous: the table has both commas and points in its numbers. Use "
                          "one for decimals, and leave out separators of thousands",
                          name, number);
    /* Points set off thousands only where commas are decimal, and spreadsheets then write semicolons. */
    marks->are_decimal |= !may_group || (*mark == '.' && separator != ';');
    return BTE_OK;
}

int bte_marks_check(const struct bte_marks *marks, struct bte_error *err)
{
    if (!marks->last || marks->are_decimal)
        return BTE_OK;
    const char *number = marks->first;
    const int n_leading = (int)strcspn(number, ".,");
    return BTE_REJECT(err, marks->first_place,
                      "'%s' is ambiguous. If the mark sets off thousands, leave out all such marks, as in "
                      "%.*s%s; if it is decimal, write %s0",
                      number, n_leading, number, number + n_leading + 1, number);
}
