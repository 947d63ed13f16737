#include "floor.h"

#include "timing.h"

/* As large as the input of a core workload, and far larger than any cache. */
enum { COPY_SIZE = 1 << 29, QUICK_COPY_SIZE = 1 << 18 };

typedef struct copy_job {
    rig *bench;
    size_t size;
    const cpu_copy *way;
} copy_job;

static bool copy_on_cpu(void *user, outcome *result)
{
    const copy_job *job = user;
    const rig *bench = job->bench;
    return cpu_copy_run(job->way, bench->output.host, bench->input.host, job->size, result);
}

static bool copy_by_driver(void *user, outcome *result)
{
    const copy_job *job = user;
    const rig *bench = job->bench;
    return bench->native->driver_copy(bench->native, bench->input.buffer, bench->output.buffer,
                                      job->size, result);
}

static bool copy_by_kernel(void *user, outcome *result)
{
    const copy_job *job = user;
    const rig *bench = job->bench;
    return bench->native->kernel_copy(bench->native, bench->input.buffer, bench->output.buffer,
                                      job->size, result);
}

static bool measure_copy(copy_job *job, const char *name, timed_work copy, copy_rates *rates,
                         outcome *result)
{
    const store *output = &job->bench->output;
    const stencl_array copied = {.data = output->host, .buffer = output->buffer};
    uint64_t tail = 0;
    const size_t at = job->size - sizeof tail;
    double seconds = 0;
    if (!bytes_write(&copied, at, &tail, sizeof tail, result) ||
        !time_median(job->bench, TIME_THROUGHPUT, copy, job, &seconds, result) ||
        !bytes_read(&copied, at, &tail, sizeof tail, result))
        return false;
    if (memcmp(&tail, job->bench->input.host + at, sizeof tail) != 0)
        return outcome_stop(result, VERDICT_FAILED, "the copy by %s is wrong", name);
    const double rate = 2.0 * (double)job->size / seconds;
    rates->ways[rates->count++] = (figure){name, rate};
    if (rate > rates->best)
        rates->best = rate;
    return true;
}

static size_t copy_size(const rig *bench)
{
    size_t size = bench->quick ? QUICK_COPY_SIZE : COPY_SIZE;
    while (!bench->is_cpu && size > QUICK_COPY_SIZE &&
           (size > bench->device.largest_buffer || size > bench->device.memory / 4))
        size /= 2;
    return size;
}

bool measure_copies(rig *bench, copy_rates *rates, outcome *result)
{
    *rates = (copy_rates){0};
    copy_job job = {bench, copy_size(bench), NULL};
    if (!rig_prepare(bench, STENCL_FLOAT32, job.size, job.size, result))
        return false;
    if (!bench->is_cpu)
        return measure_copy(&job, "driver", copy_by_driver, rates, result) &&
               measure_copy(&job, "kernel", copy_by_kernel, rates, result);

    cpu_copy ways[MAX_CPU_COPIES];
    const int count = cpu_copies(ways);
    for (job.way = ways; job.way < ways + count; job.way++)
        if (!measure_copy(&job, job.way->name, copy_on_cpu, rates, result))
            return false;
    return true;
}
