/* The preconditioner: one symmetric cycle of multigrid. */
#ifndef SOLVE_MULTIGRID_H
#define SOLVE_MULTIGRID_H

#include "solve/equation.h"

typedef struct level {
    lattice mesh;
    layout cells;
    int64_t start; /* in the vectors that hold all the levels */
} level;

/* Starts zeroed. */
typedef struct multigrid {
    int level_count;
    level *levels;  /* finest first */
    int64_t length; /* of them all */
    vector b;       /* its finest level, like x's, is a vector like the method's */
    vector x;
    vector spare;
    /* Those that build a domain's coarse levels, and then the cycle's. */
    cycle_step *steps;
    int build_count, step_count;
    vector device_steps;
} multigrid;

/* These two do nothing if the problem has no multigrid. The second follows the allocation. */
stencl_status multigrid_plan(multigrid *mg, equation *eq);
stencl_status multigrid_write_steps(multigrid *mg, equation *eq);

void multigrid_free(multigrid *mg);

/* Queues building a domain's coarse levels, from the finest's conductances and its grounds. */
stencl_status multigrid_coarsen(multigrid *mg, equation *eq);

/* Queues a rough solve for `b`, and gives the vector that holds it until the next cycle. That is
 * `b` itself if there is no multigrid; if there is, b . x goes into the table's `entry`. */
stencl_status multigrid_cycle(multigrid *mg, equation *eq, vector *b, vector **x, int entry);

#endif
