/* A solver: rounds of a Krylov method, each judged by the true residual that it leaves. */
#ifndef SOLVE_SOLVER_H
#define SOLVE_SOLVER_H

#include "solve/domain.h"
#include "solve/krylov.h"

/* f and u are in the caller's units. */
typedef struct solver_core {
    krylov k;
    const method *method;
    domain cells;
    vector f;
    vector u;
} solver_core;

/* `s` starts zeroed and stays where it is. It needs solver_close() even after a failure. */
stencl_status solver_open(solver_core *s, stencl_context *context, const problem *posed);
void solver_close(solver_core *s);

/* Sets u from the caller's guess. */
typedef stencl_status (*guess_loader)(void *data);

/* Solves one batch, whose f is in place. Any stop gives STENCL_OK, with a NaN residual if u is of
 * no use. `load_guess` may be NULL. */
stencl_status solver_run(solver_core *s, int64_t batch, guess_loader load_guess, void *data,
                         stencl_solver_result *result);

#endif
