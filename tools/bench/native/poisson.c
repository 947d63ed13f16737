/* Poisson solves in float64 by the default method, on device arrays. A box's solver is made once.
 * A domain's is made for each solve, so its time includes the set-up. */
#include "scene.h"
#include "timing.h"

#include <stencl/poisson.h>

static const double TOLERANCE = 1e-8;

enum { ARRAY_F, ARRAY_U, ARRAY_CONDUCTIVITY, ARRAY_FIXED, ARRAY_VALUES, ARRAY_COUNT };

typedef struct solve {
    stencl_context *context;
    scene posed;
    stencl_array arrays[ARRAY_COUNT];
    stencl_solver_options options;
    stencl_solver *solver;
    stencl_solver_result result;
} solve;

static bool run_solve(void *user, outcome *result)
{
    solve *task = user;
    const stencl_array *f = &task->arrays[ARRAY_F];
    const stencl_array *u = &task->arrays[ARRAY_U];
    return outcome_accept(
        result, task->solver
                    ? stencl_solve(task->solver, f, NULL, u, &task->result)
                    : stencl_poisson(task->context, f, NULL, u, &task->options, &task->result));
}

static bool prepare(solve *task, outcome *result)
{
    const scene *posed = &task->posed;
    const workload *work = posed->work;
    const bool is_domain = work->scene == SCENE_BALL || work->scene == SCENE_PORES;
    const void *const contents[] = {posed->f, posed->f, posed->conductivity, posed->fixed,
                                    posed->values};
    for (int index = 0; index < (is_domain ? ARRAY_COUNT : ARRAY_CONDUCTIVITY); index++) {
        const stencl_dtype dtype = index <= ARRAY_U ? STENCL_FLOAT64 : STENCL_UINT8;
        const size_t size = posed->count * stencl_dtype_size(dtype);
        stencl_array *array = &task->arrays[index];
        *array = stencl_device_array(NULL, dtype, work->rank, work->shape);
        if (!outcome_accept(result, stencl_buffer_create(task->context, size, &array->buffer)) ||
            !outcome_accept(result, stencl_buffer_write(array->buffer, 0, contents[index], size)))
            return false;
    }
    task->options = *STENCL_SOLVER_OPTIONS(.tolerance = TOLERANCE, .border = posed->border);
    if (!is_domain)
        return outcome_accept(result,
                              stencl_solver_create(task->context, STENCL_FLOAT64, work->rank,
                                                   work->shape, &task->options, &task->solver));
    task->options.conductivity = &task->arrays[ARRAY_CONDUCTIVITY];
    task->options.fixed = &task->arrays[ARRAY_FIXED];
    task->options.values = &task->arrays[ARRAY_VALUES];
    return true;
}

static bool time_solves(rig *bench, solve *task, outcome *result)
{
    const double cells = (double)task->posed.count;
    const size_t size = task->posed.count * sizeof(double);
    if (!rig_prepare_host_output(bench, size, result) ||
        !time_median(bench, TIME_THROUGHPUT, run_solve, task, &result->seconds, result) ||
        !bytes_read(&task->arrays[ARRAY_U], 0, bench->output.host, size, result))
        return false;
    const double residual = scene_residual(&task->posed, (void *)bench->output.host);
    if (!(residual <= 1.1 * TOLERANCE)) /* the two sums round differently */
        return outcome_stop(result, VERDICT_FAILED, "the residual is %g", residual);
    outcome_add(result, "iterations", (double)task->result.iterations);
    outcome_add(result, "residual", residual);
    outcome_add(result, "solver_mib", (double)task->result.device_bytes / (1 << 20));
    outcome_add(result, "arrays_mib", 2.0 * (double)size / (1 << 20));
    outcome_add(result, "cell_bytes", (double)task->result.device_bytes / cells);
    outcome_add(result, "cell_ns", result->seconds * 1e9 / cells);
    return true;
}

bool measure_poisson(rig *bench, const workload *work, outcome *result)
{
    solve task = {.context = bench->context, .result.struct_size = sizeof task.result};
    const bool done = scene_create(work, &task.posed)
                          ? prepare(&task, result) && time_solves(bench, &task, result)
                          : outcome_stop(result, VERDICT_SKIPPED, "out of host memory");
    stencl_solver_release(task.solver);
    for (int index = 0; index < ARRAY_COUNT; index++)
        stencl_buffer_release(task.arrays[index].buffer);
    scene_free(&task.posed);
    return done;
}
