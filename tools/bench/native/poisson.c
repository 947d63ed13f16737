/* laplacian(u) = -1 with zero Dirichlet borders, in float64, by the default method. */
#include "elements.h"
#include "timing.h"
#include "workloads.h"

#include <stencl/poisson.h>

#include <math.h>

static const double TOLERANCE = 1e-8;

typedef struct solve {
    const workload *work;
    size_t count;
    stencl_solver *solver;
    stencl_array f;
    stencl_array u;
    stencl_solver_result result;
} solve;

static bool run_solve(void *user, outcome *result)
{
    solve *task = user;
    return outcome_accept(result,
                          stencl_solve(task->solver, &task->f, NULL, &task->u, &task->result));
}

/* Worked out here, so that the solver does not judge its own result. */
static double relative_residual(const workload *work, const double *u, size_t count)
{
    double squares = 0;
    position p = {0};
    for (const double *centre = u; centre < u + count; centre++) {
        double residual = 1;
        int64_t step = 1;
        for (int axis = work->rank - 1; axis >= 0; step *= work->shape[axis--]) {
            residual += (p.at[axis] > 0 ? centre[-step] : 0) - *centre;
            residual += (p.at[axis] < work->shape[axis] - 1 ? centre[step] : 0) - *centre;
        }
        squares += residual * residual;
        position_next(&p, work->rank, work->shape);
    }
    return sqrt(squares / (double)count);
}

/* `values` is host memory the size of the grid. */
static bool time_solves(const rig *bench, solve *task, double *values, outcome *result)
{
    const size_t size = task->count * sizeof *values;
    for (size_t index = 0; index < task->count; index++)
        values[index] = -1;
    if (!bytes_write(&task->f, 0, values, size, result) ||
        !bytes_write(&task->u, 0, values, size, result) ||
        !time_median(bench, TIME_THROUGHPUT, run_solve, task, &result->seconds, result) ||
        !bytes_read(&task->u, 0, values, size, result))
        return false;
    const double residual = relative_residual(task->work, values, task->count);
    if (!(residual <= 1.1 * TOLERANCE)) /* the two sums round differently */
        return outcome_stop(result, VERDICT_FAILED, "the residual is %g", residual);
    outcome_add(result, "iterations", (double)task->result.iterations);
    outcome_add(result, "residual", residual);
    outcome_add(result, "solver_mib", (double)task->result.device_bytes / (1 << 20));
    outcome_add(result, "arrays_mib", 2.0 * (double)size / (1 << 20));
    return true;
}

bool measure_poisson(rig *bench, const workload *work, outcome *result)
{
    stencl_context *context = bench->context;
    const stencl_array grid = stencl_device_array(NULL, STENCL_FLOAT64, work->rank, work->shape);
    solve task = {.work = work, .f = grid, .u = grid, .result.struct_size = sizeof task.result};
    task.count = (size_t)shape_count(work->rank, work->shape);
    const size_t size = task.count * sizeof(double);
    const bool done =
        outcome_accept(result, stencl_solver_create(context, grid.dtype, grid.ndim, grid.shape,
                                                    STENCL_SOLVER_OPTIONS(.tolerance = TOLERANCE),
                                                    &task.solver)) &&
        outcome_accept(result, stencl_buffer_create(context, size, &task.f.buffer)) &&
        outcome_accept(result, stencl_buffer_create(context, size, &task.u.buffer)) &&
        rig_prepare_host_output(bench, size, result) &&
        time_solves(bench, &task, (void *)bench->output.host, result);
    stencl_solver_release(task.solver);
    stencl_buffer_release(task.f.buffer);
    stencl_buffer_release(task.u.buffer);
    return done;
}
