/* A pass is one launch of one of the solver's kernels, which are in kernels-cl/solve. */
#ifndef SOLVE_PASSES_H
#define SOLVE_PASSES_H

#include "solve/problem.h"
#include "solve/vectors.h"

/* In the order of SOLVER_KERNELS. */
typedef enum solver_kernel {
    KERNEL_COMBINE,
    KERNEL_RESIDUAL,
    KERNEL_PRODUCT,
    KERNEL_ADVANCE,
    KERNEL_JOIN,
    KERNEL_CYCLE,
    KERNEL_SMOOTH,
    KERNEL_DIRECTION,
    KERNEL_COARSEN,
    KERNEL_SURVEY,
    KERNEL_CONNECT,
    KERNEL_POSE,
    KERNEL_IMPOSE,
    KERNEL_SUM_BUNDLES,
    KERNEL_SUBTRACT_MEANS,
    SOLVER_KERNEL_COUNT
} solver_kernel;

/* A domain's operator in one precision. A grid with no depth has no faces on z. */
typedef struct conductances {
    vector faces[STENCIL_AXES];
    vector leak;
} conductances;

/* What every pass of a solver has to do with. */
typedef struct workspace {
    problem posed;
    vector_store store;
    layout cells;
    vector table; /* of the wide type */
    vector partials;
    conductances operators[2]; /* in float32 and in float64 */
    bool goes_backwards;       /* the next pass, so that it starts with what the cache has */
} workspace;

typedef struct pass {
    solver_kernel kernel;
    stencl_dtype arithmetic;
    const vector *slots[SLOT_COUNT]; /* from SLOT_OWN on, and any that are not the usual ones */
    double numbers[MAX_NUMBERS];
    int entries[MAX_SUMS]; /* of the table, that it reads */
    int sums[MAX_SUMS];    /* and that it writes */
    int flags;
    const layout *cells; /* the problem's by default */
    /* For a kernel that goes through a list, and not the tiles of `cells`. */
    int64_t first, end;
    int64_t groups;
    int64_t batch_start;
    unsigned batched_slots;
} pass;

/* Starts zeroed but for `posed`. Plans a table of that many entries. */
void workspace_plan(workspace *w, stencl_context *context, int entries);

conductances *workspace_operator(workspace *w, stencl_dtype arithmetic);

/* Compiles the programs of these passes side by side, where the device can. */
void passes_rehearse(workspace *w, const pass *passes, int count);

/* The size of the groups that it will have, as will the other kernels of its program. */
stencl_status pass_members(workspace *w, const pass *p, int *members);

/* Queues it, and the joining of its sums. */
stencl_status pass_run(workspace *w, const pass *p);

/* A number as the kernels of that precision take it. */
uint64_t number_bits(double number, stencl_dtype arithmetic);

#endif
