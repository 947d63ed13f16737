/* From host memory to host memory through a GPU, against the driver's own copies. */
#include "check.h"

#include <math.h>
#include <stdlib.h>

static bool upload(void *user, outcome *result)
{
    const job *task = user;
    const rig *bench = task->bench;
    return bench->native->upload(bench->native, task->input.data, bench->input.buffer,
                                 task->input_size, result);
}

static bool download(void *user, outcome *result)
{
    const job *task = user;
    const rig *bench = task->bench;
    return bench->native->download(bench->native, bench->output.buffer, task->output.data,
                                   task->output_size, result);
}

static bool upload_run_download(void *user, outcome *result)
{
    job on_device = *(const job *)user;
    on_device.input.data = NULL;
    on_device.output.data = NULL;
    on_device.input.buffer = on_device.bench->input.buffer;
    on_device.output.buffer = on_device.bench->output.buffer;
    return upload(user, result) && job_run(&on_device, result) && download(user, result);
}

static bool time_from_pinned(job *task, outcome *result)
{
    double up = 0;
    double down = 0;
    if (!time_checked(task, TIME_CALL, job_run, &result->seconds, result) ||
        !time_median(task->bench, TIME_CALL, upload, task, &up, result) ||
        !time_median(task->bench, TIME_CALL, download, task, &down, result))
        return false;
    outcome_add(result, "upload_ms", up * 1e3);
    outcome_add(result, "download_ms", down * 1e3);
    outcome_add(result, "of_slower_copy", result->seconds / fmax(up, down));
    return true;
}

bool measure_pinned_transfer(rig *bench, const workload *work, outcome *result)
{
    return with_job(bench, work, PLACE_IN_HOST, time_from_pinned, result);
}

static bool time_from_ordinary(job *task, outcome *result)
{
    unsigned char *memory = malloc(task->input_size + task->output_size);
    if (!memory)
        return outcome_stop(result, VERDICT_SKIPPED, "out of host memory");
    task->input.data = memcpy(memory, task->input.data, task->input_size);
    task->output.data = memory + task->input_size;
    double plain = 0;
    const bool done = time_checked(task, TIME_CALL, job_run, &result->seconds, result) &&
                      time_checked(task, TIME_CALL, upload_run_download, &plain, result);
    free(memory);
    if (done) {
        outcome_add(result, "plain_ms", plain * 1e3);
        outcome_add(result, "speedup", plain / result->seconds);
    }
    return done;
}

bool measure_ordinary_transfer(rig *bench, const workload *work, outcome *result)
{
    return with_job(bench, work, PLACE_IN_HOST, time_from_ordinary, result);
}
