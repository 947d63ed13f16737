/* True residuals, and the corrections that they lead to. Here the caller's units meet the methods',
 * by powers of two, so that an f of 1e-300 or 1e300 is solved as well as an f of 1. */
#ifndef SOLVE_RESIDUAL_H
#define SOLVE_RESIDUAL_H

#include "solve/equation.h"

/* The arrays of f - mean - A(u) = r. */
typedef struct balance {
    equation *eq;
    const vector *f;
    vector *u;
    vector *r;
    double mean[2]; /* of f, and of what rounding leaves when that is taken away */
} balance;

/* Of the residual times 2^exponent, which is what r holds. */
typedef struct measure {
    int exponent;
    double norm; /* NaN if an element is not finite */
    double mean;
    double mean_magnitude;
} measure;

/* Fills r, at some scale that its sums can bear. */
stencl_status residual_measure(const balance *b, measure *found);

/* Fills r again if its elements are not near 1, or have a mean that no correction could remove. */
stencl_status residual_normalise(const balance *b, measure *found);

/* Sets the mean that makes a singular problem solvable, and measures with it. u is 0. */
stencl_status residual_remove_mean(balance *b, measure *found);

/* The first norm over the second. */
double residual_ratio(const measure *of, const measure *to);

/* Adds to u an `e` that answers r at the scale `answered`, or nothing if `e` is NULL, and gives a
 * singular problem's u a mean of 0. `u_ratio` is |u|, in the methods' units, over the norm of
 * `reference`. */
stencl_status residual_correct(const balance *b, const vector *e, const measure *answered,
                               const measure *reference, double *u_ratio);

#endif
