/* Running an operator, and the calls that make one, run it and release it. */
#include "stencil/run.h"
#include "base/error.h"
#include "base/sized.h"
#include "ops/filters/copy.h"
#include "ops/filters/frangi.h"
#include "ops/totals.h"
#include "runtime/watcher.h"
#include "stream/host_arrays.h"
#include "stream/pieces.h"

#include <stencl/filter.h>

#include <float.h>
#include <math.h>

static int count_host_arrays(const job *work)
{
    int count = 0;
    for (int array = 0; array < job_array_count(work); array++)
        count += !work->arrays[array].block;
    return count;
}

static stencl_status run_entered(stencl_context *runner, stencl_operator *op, const job *work,
                                 bound_totals *totals)
{
    const memory *spare = NULL;
    if (totals->has_host_arrays)
        TRY(context_scratch(runner, SCRATCH_TOTALS, TOTALS_BYTES, &spare));
    totals_open(totals, spare);
    if (grid_count(&work->points) > 0)
        TRY(count_host_arrays(work) > 0 ? run_with_host_arrays(runner, &op->stencil, work)
                                        : stencil_run(runner, &op->stencil, work));
    return totals_close(runner, op, totals);
}

stencl_status stencl_run(stencl_operator *op, const stencl_array *inputs,
                         const stencl_array *outputs, const double *scalars)
{
    job work;
    bound_totals totals;
    TRY(operator_bind(op, inputs, outputs, scalars, true, &work));
    TRY(totals_bind(op, outputs, &work, &totals));
    if (grid_count(&work.points) == 0 && !work.totals)
        return STENCL_OK;
    const int host_arrays = count_host_arrays(&work);
    int64_t box[STENCL_MAX_DIMS];
    const bool in_pieces = host_arrays > 0 && pieces_plan(op, &work, box);
    /* A run that is stopped here has not been counted. */
    TRY(in_pieces ? watcher_announce(STENCL_ACTIVITY_PIECE) : STENCL_OK);
    stencl_context *runner = op->context;
    if (host_arrays == job_array_count(&work) && !totals.has_buffers)
        TRY(workload_assign(op, &work, &runner));
    if (in_pieces)
        return pieces_run(runner, op, &work, box);
    TRY(context_enter(runner));
    const stencl_status status = run_entered(runner, op, &work, &totals);
    context_leave(runner);
    return status;
}

typedef stencl_status (*creator)(stencl_context *context, int ndim, const stencl_options *options,
                                 stencl_operator **op);

/* `extra_axes` is 1 where the input is an array of components. */
static stencl_status run_once(creator create, int extra_axes, stencl_context *context,
                              const stencl_array *input, const stencl_array *outputs,
                              const stencl_options *options)
{
    REQUIRE(input);
    stencl_array array;
    TRY(sized_read(&array, sizeof array, input, "the input"));
    if (array.ndim <= extra_axes || array.ndim > STENCL_MAX_DIMS)
        return FAIL_ARGUMENT("the input has ndim %d, and must have %d to %d axes", array.ndim,
                             1 + extra_axes, STENCL_MAX_DIMS);
    stencl_operator *op;
    TRY(create(context, array.ndim - extra_axes, options, &op));
    const stencl_status status = stencl_run(op, input, outputs, NULL);
    stencl_operator_release(op);
    return status;
}

stencl_status stencl_gaussian(stencl_context *context, const stencl_array *input,
                              const stencl_array *output, const stencl_options *options)
{
    return run_once(stencl_gaussian_create, 0, context, input, output, options);
}

stencl_status stencl_gradient(stencl_context *context, const stencl_array *input,
                              const stencl_array *outputs, const stencl_options *options)
{
    return run_once(stencl_gradient_create, 0, context, input, outputs, options);
}

stencl_status stencl_sobel(stencl_context *context, const stencl_array *input,
                           const stencl_array *outputs, const stencl_options *options)
{
    return run_once(stencl_sobel_create, 0, context, input, outputs, options);
}

stencl_status stencl_laplacian(stencl_context *context, const stencl_array *input,
                               const stencl_array *output, const stencl_options *options)
{
    return run_once(stencl_laplacian_create, 0, context, input, output, options);
}

stencl_status stencl_divergence(stencl_context *context, const stencl_array *input,
                                const stencl_array *output, const stencl_options *options)
{
    return run_once(stencl_divergence_create, 1, context, input, output, options);
}

stencl_status stencl_hessian(stencl_context *context, const stencl_array *input,
                             const stencl_array *outputs, const stencl_options *options)
{
    return run_once(stencl_hessian_create, 0, context, input, outputs, options);
}

stencl_status stencl_structure_tensor(stencl_context *context, const stencl_array *input,
                                      const stencl_array *outputs, const stencl_options *options)
{
    return run_once(stencl_structure_tensor_create, 0, context, input, outputs, options);
}

stencl_status stencl_frangi_gamma(stencl_context *context, const stencl_array *input,
                                  const stencl_options *options, double *gamma)
{
    REQUIRE(gamma);
    double peak = 0;
    const stencl_array output = stencl_host_array(&peak, STENCL_FLOAT64, 0, NULL);
    TRY(run_once(frangi_peak_create, 0, context, input, &output, options));
    *gamma = fmax(peak / 2, DBL_MIN);
    return STENCL_OK;
}

stencl_status stencl_frangi(stencl_context *context, const stencl_array *input,
                            const stencl_array *outputs, const stencl_options *options)
{
    stencl_options settled;
    TRY(sized_read(&settled, sizeof settled, options, "options"));
    if (settled.gamma == 0 && settled.result != STENCL_RESULT_STRENGTH)
        TRY(stencl_frangi_gamma(context, input, &settled, &settled.gamma));
    return run_once(stencl_frangi_create, 0, context, input, outputs, &settled);
}

stencl_status stencl_copy(stencl_context *context, const stencl_array *input,
                          const stencl_array *output)
{
    return run_once(copy_create, 0, context, input, output, NULL);
}
