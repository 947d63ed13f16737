/* What a call costs when there is little to compute. */
#include "check.h"

static bool launch_bare(void *user, outcome *result)
{
    native *driver = user;
    return driver->launch_empty(driver, result);
}

static bool launch_bare_and_wait(void *user, outcome *result)
{
    native *driver = user;
    return driver->launch_empty(driver, result) && driver->wait(driver, result);
}

static bool time_against_bare(job *task, timing_mode mode, timed_work ours, timed_work bare,
                              outcome *result)
{
    native *driver = task->bench->native;
    timed items[] = {{ours, task, 0}, {bare, driver, 0}};
    if (!spoil_samples(task, result) ||
        !time_in_turns(task->bench, mode, items, driver ? 2 : 1, result))
        return false;
    result->seconds = items[0].seconds;
    if (driver) {
        outcome_add(result, "bare_us", items[1].seconds * 1e6);
        outcome_add(result, "of_bare", items[0].seconds / items[1].seconds);
    }
    return check_samples(task, result);
}

static bool call_sobel(void *user, outcome *result)
{
    const job *task = user;
    return outcome_accept(result,
                          stencl_sobel(task->bench->context, &task->input, &task->output, NULL));
}

static bool time_small_call(job *task, outcome *result)
{
    return time_against_bare(task, TIME_CALL, call_sobel, launch_bare_and_wait, result);
}

bool measure_small_call(rig *bench, const workload *work, outcome *result)
{
    return with_job(bench, work, PLACE_IN_HOST, time_small_call, result);
}

/* Points an array at a new buffer with the same contents. */
static bool move_to_buffer(const rig *bench, stencl_array *array, size_t size, outcome *result)
{
    const void *data = array->data;
    array->data = NULL;
    return outcome_accept(result, stencl_buffer_create(bench->context, size, &array->buffer)) &&
           outcome_accept(result, stencl_buffer_write(array->buffer, 0, data, size));
}

/* Only runs on buffers are queued, so a CPU needs buffers too. */
static bool time_enqueue(job *task, outcome *result)
{
    const rig *bench = task->bench;
    const bool done = move_to_buffer(bench, &task->input, task->input_size, result) &&
                      move_to_buffer(bench, &task->output, task->output_size, result) &&
                      time_against_bare(task, TIME_ENQUEUE, job_run, launch_bare, result);
    stencl_buffer_release(task->input.buffer);
    stencl_buffer_release(task->output.buffer);
    return done;
}

bool measure_enqueue(rig *bench, const workload *work, outcome *result)
{
    return with_job(bench, work, PLACE_IN_HOST, time_enqueue, result);
}

static bool time_host_frame(job *task, outcome *result)
{
    return time_checked(task, TIME_CALL, job_run, &result->seconds, result);
}

static bool time_device_frame(job *task, outcome *result)
{
    double seconds = 0;
    if (!time_checked(task, TIME_CALL, job_run_and_wait, &seconds, result))
        return false;
    outcome_add(result, "on_device_us", seconds * 1e6);
    return true;
}

bool measure_frame(rig *bench, const workload *work, outcome *result)
{
    return with_job(bench, work, PLACE_IN_HOST, time_host_frame, result) &&
           (bench->is_cpu || with_job(bench, work, PLACE_AT_DEVICE, time_device_frame, result));
}
