/* `stencl poisson`: the whole problem in memory. */
#include "domain_files.h"
#include "grid.h"
#include "input.h"
#include "json.h"
#include "sink.h"

#include <stencl/poisson.h>

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { SLAB_PIXELS = 3 << 16 };

/* Only the default tolerance of float32 can grow to pass this. */
static const double COARSE_RESIDUAL = 0.1;

typedef struct problem {
    const task *job;
    input_file input;
    grid axes;
    stencl_array values; /* f, and then u */
    stencl_solver *solver;
    int64_t batches_begun;
    int64_t batch_count;
    stencl_solver_result worst;
} problem;

/* The residual falls by about the same factor in each iteration. */
static int show_progress(void *user, int64_t iterations, double residual)
{
    problem *solve = user;
    solve->batches_begun += iterations == 1;
    double tolerance = option_number(solve->job->args, OPTION_TOLERANCE);
    double fraction = fmin(1, log(residual) / log(tolerance > 0 ? tolerance : 1e-8));
    progress_show(solve->job->input,
                  ((double)solve->batches_begun - 1 + fraction) / (double)solve->batch_count);
    return 0;
}

/* What --max-memory leaves for the solver beside the values, or 0 for no limit. The preset is for
 * slabs, and would refuse ordinary problems. A GPU's own memory does not count. */
static outcome solver_allowance(const problem *solve, sink *output, uint64_t domain_bytes,
                                uint64_t *allowance)
{
    const task *job = solve->job;
    *allowance = 0;
    if (option_is_preset(job->args, OPTION_MAX_MEMORY))
        return DONE;
    const image_info *info = &solve->input.info;
    uint64_t values = (uint64_t)image_elements(info) * image_type_size(info->type) + domain_bytes;
    uint64_t spare = 0;
    if (sink_spare_memory(output, input_memory(&solve->input), &spare) != DONE)
        return FAILED;
    if (values >= spare)
        return FAIL("%s: poisson holds the whole problem, which is over --max-memory %s",
                    job->input, option_text(job->args, OPTION_MAX_MEMORY));
    stencl_device_info device = {.struct_size = sizeof device};
    outcome result = library_outcome(stencl_context_device(job->context, &device), NULL);
    if (device.type != STENCL_DEVICE_GPU ||
        (solve->values.dtype == STENCL_FLOAT64 && !device.has_float64))
        *allowance = spare - values;
    return result;
}

static outcome create_solver(problem *solve, sink *output)
{
    const arguments *args = solve->job->args;
    const stencl_array *whole = &solve->values;
    solve->batch_count = 1;
    for (int axis = 0; axis < solve->values.ndim; axis++)
        if (!(solve->axes.mask & STENCL_AXIS(axis)))
            solve->batch_count *= solve->values.shape[axis];
    stencl_solver_options options = {
        .struct_size = sizeof options,
        .method = (stencl_method)option_integer(args, OPTION_METHOD),
        .preconditioner = (stencl_preconditioner)option_integer(args, OPTION_PRECONDITIONER),
        .borders = option_given(args, OPTION_BORDER) ? solve->axes.borders : NULL,
        .border_value = option_number(args, OPTION_BORDER_VALUE),
        .spacing = solve->axes.spacing,
        .tolerance = option_number(args, OPTION_TOLERANCE),
        .max_iterations = option_integer(args, OPTION_MAX_ITERATIONS),
        .progress = show_progress,
        .user = solve,
        .axes = solve->axes.mask,
    };
    domain_files domain = {0};
    outcome result = domain_files_read(solve->job, whole, &domain, &options);
    if (result == DONE)
        result = solver_allowance(solve, output, domain.bytes, &options.max_memory);
    if (result == DONE)
        result =
            library_outcome(stencl_solver_create(solve->job->context, whole->dtype, whole->ndim,
                                                 whole->shape, &options, &solve->solver),
                            solve->job->input);
    domain_files_free(&domain);
    return result;
}

static outcome read_values(problem *solve)
{
    int64_t count = image_elements(&solve->input.info);
    solve->values.data = calloc((size_t)count, stencl_dtype_size(solve->values.dtype));
    return solve->values.data ? input_read(&solve->input, 0, count, solve->values.data)
                              : FAIL_FOR_MEMORY();
}

static outcome solve_batches(problem *solve)
{
    solve->worst.struct_size = sizeof solve->worst;
    const stencl_status status =
        stencl_solve(solve->solver, &solve->values, NULL, &solve->values, &solve->worst);
    if (status == STENCL_OK && solve->worst.residual > COARSE_RESIDUAL &&
        !option_given(solve->job->args, OPTION_TOLERANCE))
        note("%s: rounding u to float32 leaves a residual of %.2g; for a small one, use float64",
             solve->job->input, solve->worst.residual);
    if (status != STENCL_ERROR_NOT_CONVERGED)
        return library_outcome(status, solve->job->input);
    note("%s: %s", solve->job->input, stencl_error_message());
    return DONE;
}

static void print_result(const problem *solve)
{
    const stencl_solver_result *result = &solve->worst;
    if (option_given(solve->job->args, OPTION_JSON)) {
        progress_erase();
        json_open(NULL, '{');
        json_text("input", solve->job->input);
        json_boolean("converged", result->converged);
        json_text("stop", stencl_stop_name(result->stop));
        json_number("iterations", (double)result->iterations);
        json_number("residual", result->residual);
        json_number("tolerance", result->tolerance);
        json_number("removed_mean", result->removed_mean);
        json_number("floating_regions", (double)result->floating_regions);
        json_number("batches", (double)solve->batch_count);
        json_close('}');
    } else if (result->converged) {
        note("%s: converged in %" PRId64 " iterations, to a residual of %.3g", solve->job->input,
             result->iterations, result->residual);
        if (option_given(solve->job->args, OPTION_CONDUCTIVITY) && result->floating_regions > 0)
            note("%s: %" PRId64 " floating region%s, where u has mean 0", solve->job->input,
                 result->floating_regions, result->floating_regions > 1 ? "s" : "");
        if (result->removed_mean != 0)
            note("%s: removed a mean of %.9g", solve->job->input, result->removed_mean);
    }
}

static outcome write_values(void *state, sink *output)
{
    const problem *solve = state;
    const image_info *info = &solve->input.info;
    int64_t total = image_elements(info);
    int64_t step = SLAB_PIXELS * info->channels;
    outcome result = DONE;
    for (int64_t first = 0; first < total && result == DONE; first += step)
        result =
            sink_write(output, first, total - first < step ? total - first : step,
                       (char *)solve->values.data + (size_t)first * image_type_size(info->type));
    return result;
}

/* Runs once the output has been started, so that a bad path shows before a long solve. */
static outcome solve_and_write(void *state, sink *output)
{
    problem *solve = state;
    if (!solve->values.data) {
        outcome result = create_solver(solve, output);
        if (result == DONE)
            result = read_values(solve);
        if (result == DONE)
            result = solve_batches(solve);
        if (result != DONE)
            return result;
        print_result(solve);
    }
    return isfinite(solve->worst.residual) ? write_values(solve, output) : FAILED;
}

outcome run_poisson(const task *job)
{
    int dtype = option_integer(job->args, OPTION_DTYPE);
    if (dtype && dtype != STENCL_FLOAT32 && dtype != STENCL_FLOAT64)
        return MISUSE("poisson's --dtype is float32 or float64");

    problem solve = {.job = job};
    outcome result = input_open(job, &solve.input);
    if (result == DONE)
        result = grid_settle(job, &solve.input.info, &solve.axes);
    if (result == DONE)
        result = grid_array(job, &solve.input.info, &solve.values);
    if (result == DONE)
        result = sink_deliver(
            job, &(product){.info = solve.input.info, .produce = solve_and_write, .state = &solve});
    if (result == DONE && !solve.worst.converged)
        result = FAIL("%s holds the last iterate, which did not converge", job->output);
    free(solve.values.data);
    stencl_solver_release(solve.solver);
    input_close(&solve.input);
    return result;
}
