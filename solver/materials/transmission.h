/* The two ways to find an interface's exchange. Both add to zeros: see struct bte_interface. */
#ifndef BTE_SOLVER_MATERIALS_TRANSMISSION_H
#define BTE_SOLVER_MATERIALS_TRANSMISSION_H

#include "solver/case/case.h"

/* Diffuse mismatch, among the bands that the interface's matching brings together. */
int bte_diffuse_mismatch(const struct bte_case *spec, struct bte_interface *interface, struct bte_error *err);

/* Band to band, by the number or the table that `node` gives. Rejects one that breaks detailed balance. */
int bte_read_transmission(const struct bte_case *spec, const struct bte_yaml_node *node,
                          struct bte_interface *interface, struct bte_error *err);

#endif
