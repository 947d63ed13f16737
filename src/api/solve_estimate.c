/* How much work a solve is, and so which context does it. */
#include "api/solve_estimate.h"

#include "base/error.h"
#include "base/sized.h"
#include "runtime/stand_in.h"

#include <math.h>

/* Steps are for a point in one iteration. */
enum {
    SOLVE_PROGRAMS = 4,
    MULTIGRID_STEPS = 400,
    MULTIGRID_ITERATIONS = 10,
    DOMAIN_ITERATIONS = 60, /* as dear as these */
    PLAIN_STEPS = 100,
    PLAIN_ITERATIONS_A_POINT = 3, /* of the longest axis */
};

static bool is_in_buffer(const stencl_array *array)
{
    return array && array->struct_size >= offsetof(stencl_array, offset) && array->buffer;
}

stencl_status solve_assign(stencl_context *context, stencl_dtype dtype, int ndim,
                           const int64_t *shape, const stencl_solver_options *options,
                           stencl_context **runner)
{
    *runner = context;
    stencl_solver_options given;
    TRY(sized_read(&given, sizeof given, options, "options"));
    /* The caller's own operator works on this context's buffers. And a solver for a device with no
     * float64 has narrower sums, which one made for the host would not fit. */
    if (given.op || given.apply || !shape || ndim > STENCL_MAX_DIMS ||
        (!context->device.info.has_float64 && dtype != STENCL_FLOAT64))
        return STENCL_OK;
    if (is_in_buffer(given.conductivity) || is_in_buffer(given.fixed) ||
        is_in_buffer(given.values) || is_in_buffer(given.absorption))
        return STENCL_OK;
    double points = 1;
    double longest = 1;
    for (int axis = 0; axis < ndim; axis++) {
        points *= (double)shape[axis];
        longest = fmax(longest, (double)shape[axis]);
    }
    const bool is_plain = given.preconditioner == STENCL_PRECONDITIONER_NONE;
    const bool is_domain =
        given.conductivity || given.fixed || given.absorption || given.uniform_absorption > 0;
    double iterations = is_plain    ? PLAIN_ITERATIONS_A_POINT * longest
                        : is_domain ? DOMAIN_ITERATIONS
                                    : MULTIGRID_ITERATIONS;
    if (given.max_iterations > 0)
        iterations = fmin(iterations, (double)given.max_iterations);
    const call_estimate call = {
        .steps = points * iterations * (is_plain ? PLAIN_STEPS : MULTIGRID_STEPS),
        .programs = SOLVE_PROGRAMS,
        .float64 = dtype == STENCL_FLOAT64,
    };
    return stand_in_choose(context, &call, runner);
}
