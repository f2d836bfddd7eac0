/* The readers of a case's sections. Each finds its own in the root, and fills its part of the case. */
#ifndef BTE_SOLVER_CASE_READERS_H
#define BTE_SOLVER_CASE_READERS_H

#include "solver/case/case.h"
#include "solver/case/yaml/document.h"
#include "solver/case/yaml/values.h"

typedef int bte_section_reader(struct bte_case *spec, const struct bte_yaml_node *root,
                               struct bte_error *err);

bte_section_reader bte_read_mesh_source, bte_read_materials, bte_read_walls, bte_read_interfaces,
    bte_read_sources, bte_read_probes, bte_read_settings, bte_read_timeline, bte_read_gradient;

/* A number, a formula or a file of points. A NULL node leaves *formula NULL. */
int bte_read_formula(const struct bte_yaml_node *node, const char *case_file, struct bte_formula **formula,
                     struct bte_error *err);

extern const char *const bte_equation_names[], *const bte_linear_solver_names[], *const bte_iteration_names[];

#endif
