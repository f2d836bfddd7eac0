"""The solver, as a thin layer on starbte.h."""
