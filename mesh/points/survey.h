/* What the field between scattered points can do within a box. */
#ifndef BTE_MESH_POINTS_SURVEY_H
#define BTE_MESH_POINTS_SURVEY_H

#include "mesh/points/tree.h"

/* Of the data in the box and just around it, whose weighted means the field is. */
struct bte_survey {
    double low, high;
    double bend;        /* the range of their misfits to a linear function */
    double spacings[3]; /* the box's widths, over the distance between the data along each axis */
};

/* The box must lie within the data's bounds. */
struct bte_survey bte_survey_box(const struct bte_tree *tree, const double lower[3], const double upper[3]);

#endif
