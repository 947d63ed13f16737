/* A problem: a solver's grid and options once checked, with their defaults filled in. */
#ifndef SOLVE_PROBLEM_H
#define SOLVE_PROBLEM_H

#include "solve/lattice.h"

#include <stencl/poisson.h>

enum { MAX_RESTART = 1000 };

typedef struct problem {
    stencl_solver_options options; /* with no lists */
    double scalars[MAX_SCALARS];   /* of the caller's operator */
    bool is_laplacian;             /* and not the caller's operator */
    bool is_singular;              /* a Laplacian that maps constants to 0 */
    bool has_multigrid;
    bool accepts_rounding; /* the tolerance grows to what rounding u can leave */
    int64_t patience;      /* iterations with no new least residual that mean stagnation */

    stencl_dtype dtype;       /* of u and of the method's vectors */
    stencl_dtype wide_dtype;  /* of f, and the arithmetic of a true residual */
    stencl_dtype cycle_dtype; /* of the multigrid cycle */

    int64_t points;
    lattice mesh;
    /* The methods work on the Laplacian times 2^unit_exponent, whose largest weight is near 1. So
     * no choice of units takes their numbers out of range. */
    lattice unit_mesh;
    int unit_exponent;
} problem;

stencl_status problem_read(const stencl_context *context, stencl_dtype dtype, int ndim,
                           const int64_t *shape, const stencl_solver_options *options,
                           problem *posed);

/* The distance from 1 to the next number of a floating-point type. */
double dtype_epsilon(stencl_dtype dtype);

/* The relative size below which a method's numbers are only rounding. */
double dtype_noise(stencl_dtype dtype);

#endif
