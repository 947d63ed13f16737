/* The preconditioner: one symmetric V-cycle of geometric multigrid for the Laplacian. */
#ifndef SOLVE_MULTIGRID_H
#define SOLVE_MULTIGRID_H

#include "solve/equation.h"

typedef struct level {
    lattice mesh;
    double steps[2]; /* of the smoother: x += step * (b - laplacian(x)) */
    vector b;        /* the finest level's is the caller's */
    vector x;
    vector spare;
} level;

/* Starts zeroed. */
typedef struct multigrid {
    int level_count;
    level *levels; /* finest first */
} multigrid;

/* Plans nothing if the problem has no multigrid. */
stencl_status multigrid_plan(multigrid *mg, equation *eq);
void multigrid_free(multigrid *mg);

/* Queues a rough solve for `b`, which has the cycle's type, and gives the vector that holds it
 * until the next cycle. That is `b` itself if there is no multigrid. */
stencl_status multigrid_cycle(multigrid *mg, equation *eq, vector *b, vector **x);

/* The same where there is a multigrid, with b . x into element `sum` of the table. */
stencl_status multigrid_cycle_and_dot(multigrid *mg, equation *eq, const vector *b, vector **x,
                                      const vector *table, int sum);

#endif
