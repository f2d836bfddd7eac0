/* The units that a table states. Those of lengths are noted, and any other is only checked. */
#ifndef BTE_SOLVER_TABLE_UNITS_H
#define BTE_SOLVER_TABLE_UNITS_H

#include "solver/table/table.h"

enum { BTE_MAX_HEADING = 64 };

/* The lower-case letters, digits and '/' of `text`, up to any character in `stop`. */
void bte_simplify(const char *text, const char *stop, char simple[BTE_MAX_HEADING]);

/* Whether the text, or what it has in brackets, is a unit of length. */
bool bte_is_length_unit(const char *text);

/* Takes a unit, bare or in brackets after a name, for a column. `length` is what is known of its unit. */
int bte_take_unit(const struct bte_column *column, const char *text, struct bte_place place,
                  struct bte_length_unit *length, struct bte_error *err);

/* The same for a heading, which may have no unit, or have it as in "x_um" and "Q W/cm^3". */
int bte_take_heading_unit(const struct bte_column *column, const char *heading, struct bte_place place,
                          struct bte_length_unit *length, struct bte_error *err);

/* Finds the unit in a line such as COMSOL's "Length unit: nm", or "Coordinates in um". */
bool bte_find_declared_unit(const char *line, char unit[BTE_MAX_HEADING]);

#endif
