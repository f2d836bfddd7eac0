/* Any cell or face as the image of a unit cube, some of whose corners may coincide. A part of it is then a
 * box in the cube, whatever its shape. */
#ifndef BTE_MESH_CUBE_H
#define BTE_MESH_CUBE_H

#include "mesh/element.h"

/* Coordinates beyond the element's dimension are not read. */
void bte_cube_position(const struct bte_element *element, const double point[3], double position[3]);

/* The position and the basis; the measure is the Jacobian, also of a face in space. */
void bte_cube_sample(const struct bte_element *element, const double point[3], struct bte_sample *sample);

#endif
