/* A domain: the solver's copies of the arrays that describe it, and the operator that they make. */
#ifndef SOLVE_DOMAIN_H
#define SOLVE_DOMAIN_H

#include "solve/multigrid.h"

/* Starts zeroed. These functions do nothing for a problem in a box. */
typedef struct domain {
    vector given[GIVEN_COUNT];
    bool is_batched[GIVEN_COUNT];
    vector kinds;
    uint8_t *host_kinds;
    int64_t surveyed; /* the batch that the kinds are of */
    bool is_built;    /* for that batch */
} domain;

/* Copies and checks the arrays, and settles the problem again by what they hold. */
stencl_status domain_open(domain *d, equation *eq);
void domain_close(domain *d);

/* Makes the problem's arrays the solver's own copies, which must be in host memory. */
void domain_lend(domain *d, const equation *eq, problem *posed);

/* Plans the operator in each precision that needs it. */
void domain_plan(equation *eq, const multigrid *mg);

/* Makes the operator and the floating regions those of this batch. */
stencl_status domain_build(domain *d, equation *eq, multigrid *mg, int64_t batch);

/* Queues making `f` the right-hand side for the free cells, and 0 elsewhere. */
stencl_status domain_pose(domain *d, equation *eq, const vector *f, int64_t batch);

/* Queues giving the cells of `u` that are not free their values, or else 0. */
stencl_status domain_impose(domain *d, equation *eq, const vector *u, int64_t batch,
                            bool with_values);

#endif
