/* A problem: a solver's grid and options once checked, with their defaults filled in. */
#ifndef SOLVE_PROBLEM_H
#define SOLVE_PROBLEM_H

#include "solve/lattice.h"

#include <stencl/poisson.h>

enum { MAX_RESTART = 1000 };

/* The arrays that describe a domain. */
enum { GIVEN_CONDUCTIVITY, GIVEN_FIXED, GIVEN_VALUES, GIVEN_ABSORPTION, GIVEN_COUNT };

extern const char *const given_names[GIVEN_COUNT];

typedef struct problem {
    stencl_solver_options options; /* with no lists or arrays */
    double scalars[MAX_SCALARS];   /* of the caller's operator */
    /* With no dtype where there is none. They last only until the solver has been opened. */
    stencl_array given[GIVEN_COUNT];
    bool is_laplacian; /* in a box or on a domain, and not the caller's operator */
    bool is_domain;
    bool has_multigrid;
    bool accepts_rounding; /* the tolerance grows to what rounding u can leave */

    stencl_dtype dtype;      /* of u and of the method's vectors */
    stencl_dtype wide_dtype; /* of f, and the arithmetic of a true residual */

    int ndim; /* of the caller's arrays, with the batch axes */
    int64_t shape[STENCL_MAX_DIMS];
    int64_t batch_count;
    int64_t points; /* of one batch */
    lattice mesh;
    int axes[STENCIL_AXES]; /* the caller's, for each of the mesh's */

    /* The rest is from problem_settle(). The methods work on the operator times 2^unit_exponent,
     * whose largest weight is near 1. So no choice of units takes their numbers out of range. */
    int unit_exponent;
    lattice unit_mesh;
    double conductivity_scale; /* the part of that factor that is not in `unit_mesh` */
    double gain;               /* the most that this operator magnifies a vector */
    int64_t patience;          /* iterations with no new least residual that mean stagnation */
    stencl_dtype cycle_dtype;  /* of the multigrid cycle, and of CG's directions */
} problem;

/* Whether the device can solve for a u of this type. */
stencl_status problem_check_type(const stencl_context *context, stencl_dtype dtype);

stencl_status problem_read(const stencl_context *context, stencl_dtype dtype, int ndim,
                           const int64_t *shape, const stencl_solver_options *options,
                           problem *posed);

/* Of a coefficient's positive values. Both ends are 0 if it has none. */
typedef struct extremes {
    double least;
    double most;
} extremes;

stencl_status problem_settle(problem *posed, extremes conductivity, extremes absorption);

bool problem_solves_along(const problem *posed, int axis);

/* The distance from 1 to the next number of a floating-point type. */
double dtype_epsilon(stencl_dtype dtype);

/* The relative size below which a method's numbers are only rounding. */
double dtype_noise(stencl_dtype dtype);

#endif
