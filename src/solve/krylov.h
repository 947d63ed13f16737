/* Krylov methods. Each runs in rounds, and a round solves A(e) = r roughly, from e = 0. */
#ifndef SOLVE_KRYLOV_H
#define SOLVE_KRYLOV_H

#include "solve/multigrid.h"

enum { METHOD_VECTORS = 4 };

/* Of the table, beside one for each iteration between restarts. */
enum { METHOD_ENTRIES = 8 };

/* What the methods work in. Starts zeroed. */
typedef struct krylov {
    equation eq;
    multigrid mg;
    vector *r;    /* a round's right-hand side, which it may overwrite; its elements are near 1 */
    vector own_r; /* unless that is the cycle's b */
    vector e;
    vector own[METHOD_VECTORS];
    void *state; /* the method's, from malloc */
} krylov;

/* The course of one round. Residuals here are relative to the problem's. */
typedef struct course {
    double start;
    double aim;
    double per_norm;    /* the residual for a norm of 1 in `r` */
    int64_t iterations; /* of the whole solve */
    double gain; /* the most that the solve has seen the operator magnify a vector, if noted */

    double estimate; /* the method's own, of the residual now */
    double least;
    int64_t least_at;
    /* STENCL_STOP_CONVERGED if the estimate reached the aim, and 0 if the method only paused. */
    stencl_stop stop;
    const vector *correction; /* holds e at the end */
} course;

typedef struct method {
    stencl_status (*plan)(krylov *k);
    stencl_status (*run_round)(krylov *k, course *round);
} method;

extern const method cg_method;
extern const method bicgstab_method;
extern const method gmres_method;

/* Notes an iteration that left the residual with this norm, and says whether to take another.
 * `is_stuck` means that the method cannot. */
bool course_continues(course *round, const problem *posed, double norm, bool is_stuck);

#endif
