/* A piece of a patch and of a span of time: how well a formula is resolved on it, and its integral there. */
#ifndef BTE_SOLVER_MODEL_LOADS_PIECE_H
#define BTE_SOLVER_MODEL_LOADS_PIECE_H

#include "solver/formula/formula.h"
#include "solver/model/loads/domain.h"

/* Sizes and moments are of the formula less its background, and are means over the span. */
struct bte_integrand {
    const struct bte_formula *formula;
    const struct bte_domain *domain;
    struct bte_span span;
    double background;
    unsigned short random[3]; /* erand48's state */
    struct bte_error *err;
};

enum bte_texture {
    BTE_FLAT,
    BTE_GENTLE, /* a Gauss rule serves, and its errors may all have one sign */
    BTE_ROUGH,  /* it is sampled at random, so that its errors are independent and have no bias */
};

struct bte_piece {
    int32_t patch;
    enum bte_texture texture;
    int axis; /* to halve next; BTE_NONE if it is as thin as can be */
    bool switches;
    double lower[BTE_N_AXES], width[BTE_N_AXES]; /* in the patch's unit cube, and in the span */
    double base;                                 /* its value that is nearest to the background */
    double least, size;                          /* the integral of the magnitude: a bound, and an estimate */
    double error;                                /* if it is rough, a bound on the standard deviation */
    double unresolved;                           /* the size of what is rough however thin it is cut */
};

/* Assesses a whole patch for its own rule, and leaves its size at the least. An error is set to 0 if it is
 * negligible, or small beside that size. */
struct bte_piece bte_whole_piece(const struct bte_integrand *f, int32_t patch, double negligible);

/* The piece becomes its lower half. Both are assessed, and sized. */
int bte_halve_piece(struct bte_integrand *f, struct bte_piece *piece, struct bte_piece *upper);

/* From one sample, which also gives an error where the bounds are infinite however small the piece. */
int bte_size_piece(struct bte_integrand *f, struct bte_piece *piece);

/* The formula itself, at a random place of the piece, or a flat one's middle. It leaves the place in `at`. */
int bte_sample_piece(struct bte_integrand *f, const struct bte_piece *piece, double at[BTE_N_AXES],
                     double *value);

/* Adds to moments[vertex] the integral against each of the element's basis functions. */
int bte_integrate_piece(struct bte_integrand *f, const struct bte_piece *piece,
                        double moments[BTE_MAX_VERTICES]);

#endif
