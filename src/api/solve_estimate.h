#ifndef API_SOLVE_ESTIMATE_H
#define API_SOLVE_ESTIMATE_H

#include <stencl/poisson.h>

/* Gives the context on which to make a solver for host memory: this one, or its stand-in's. It goes
 * by the problem alone, and leaves what is wrong with that for the solver to refuse. */
stencl_status solve_assign(stencl_context *context, stencl_dtype dtype, int ndim,
                           const int64_t *shape, const stencl_solver_options *options,
                           stencl_context **runner);

#endif
