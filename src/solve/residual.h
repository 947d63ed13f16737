/* True residuals, and the corrections that they lead to. Here the caller's units meet the methods',
 * by powers of two, so that an f of 1e-300 or 1e300 is solved as well as an f of 1. */
#ifndef SOLVE_RESIDUAL_H
#define SOLVE_RESIDUAL_H

#include "solve/equation.h"

/* The arrays of f - A(u) = r. */
typedef struct balance {
    equation *eq;
    const vector *f;
    vector *u;
    vector *r;
} balance;

/* Of the residual times 2^exponent, which is what r holds. */
typedef struct measure {
    int exponent;
    double norm; /* NaN if an element is not finite */
    double mean_magnitude;
} measure;

/* Fills r, at some scale that its sums can bear. */
stencl_status residual_measure(const balance *b, measure *found);

/* Fills r again if its elements are not near 1. If `may_have_means`, it takes out those of the
 * floating regions, which no correction could. */
stencl_status residual_normalise(const balance *b, bool may_have_means, measure *found);

/* Takes the floating regions' means out of f, and measures again. u is 0. */
stencl_status residual_remove_means(const balance *b, measure *found, double *largest_mean);

/* The first norm over the second. */
double residual_ratio(const measure *of, const measure *to);

/* Adds to u an `e` that answers r at the scale `answered`, or nothing if `e` is NULL, and gives u a
 * mean of 0 on each floating region. */
stencl_status residual_correct(const balance *b, const vector *e, const measure *answered,
                               const measure *reference);

/* |u|, in the methods' units, over the norm of `reference`. */
stencl_status residual_solution_ratio(const balance *b, const measure *reference, double *ratio);

#endif
