/* A sum of squares, beside the time that it takes only to read the array. */
#include "elements.h"
#include "floor.h"
#include "workloads.h"

#include <math.h>

typedef struct sum_job {
    stencl_operator *op;
    stencl_array input;
    stencl_array total; /* where the device works, so that no run waits */
} sum_job;

static bool run_sum(void *user, outcome *result)
{
    const sum_job *task = user;
    return outcome_accept(result, stencl_run(task->op, &task->input, &task->total, NULL));
}

static bool check_sum(const rig *bench, sum_job *task, size_t count, outcome *result)
{
    const float *noise = (const float *)(const void *)bench->input.host;
    double expected = 0;
    for (size_t k = 0; k < count; k++)
        expected += (double)noise[k] * noise[k];
    union {
        double wide;
        float narrow;
    } total = {0};
    if (!bytes_write(&task->total, 0, &total, sizeof total, result) || !run_sum(task, result) ||
        !bytes_read(&task->total, 0, &total, sizeof total, result))
        return false;
    const double found = task->total.dtype == STENCL_FLOAT64 ? total.wide : total.narrow;
    return fabs(found - expected) <= 1e-6 * expected ||
           outcome_stop(result, VERDICT_FAILED, "the sum is %.9g, not %.9g", found, expected);
}

static bool time_sum(rig *bench, const workload *work, sum_job *task, outcome *result)
{
    const size_t count = (size_t)shape_count(work->rank, work->shape);
    const size_t size = count * sizeof(float);
    if (!rig_prepare(bench, STENCL_FLOAT32, size, size, result) ||
        !outcome_accept(result, stencl_operator_output(task->op, &task->input, 0, &task->total)))
        return false;
    if (bench->is_cpu) {
        task->input.data = bench->input.host;
        task->total.data = bench->output.host;
    } else {
        task->input.buffer = bench->input.buffer;
        task->total.buffer = bench->output.buffer;
    }
    timed item = {run_sum, task, 0};
    double read_seconds = 0;
    if (!time_beside_read(bench, size, &item, &read_seconds, result))
        return false;
    result->seconds = item.seconds;
    outcome_add(result, "read_ms", read_seconds * 1e3);
    outcome_add(result, "of_read", read_seconds / item.seconds);
    return check_sum(bench, task, count, result);
}

bool measure_sum(rig *bench, const workload *work, outcome *result)
{
    sum_job task = {.input = stencl_host_array(NULL, STENCL_FLOAT32, work->rank, work->shape),
                    .total.struct_size = sizeof task.total};
    const stencl_point_function *squares =
        STENCL_POINT_FUNCTION(.inputs = "u", .sums = "energy", .source = "energy = u * u;");
    const bool done =
        outcome_accept(result, stencl_point_function_create(bench->context, work->rank, squares,
                                                            NULL, &task.op)) &&
        time_sum(bench, work, &task, result);
    stencl_operator_release(task.op);
    return done;
}
