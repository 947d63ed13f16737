#include "floor.h"

#include <math.h>

/* As large as the input of a core workload, and far larger than any cache. */
enum { COPY_SIZE = 1 << 29, QUICK_COPY_SIZE = 1 << 18 };

typedef struct copy_job {
    rig *bench;
    size_t size;
    cpu_copy way; /* only a name, on any device but a CPU */
} copy_job;

static double bytes_moved(const copy_job *job)
{
    return 2.0 * (double)job->size * (job->bench->is_cpu ? cpu_copy_passes() : 1);
}

static bool copy_on_cpu(void *user, outcome *result)
{
    const copy_job *job = user;
    const rig *bench = job->bench;
    return cpu_copy_run(&job->way, bench->output.host, bench->input.host, job->size, result);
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

static bool read_by_kernel(void *user, outcome *result)
{
    const copy_job *job = user;
    const rig *bench = job->bench;
    return bench->native->kernel_read(bench->native, bench->input.buffer, bench->output.buffer,
                                      job->size, result);
}

static bool check_copy(const timed *copy, outcome *result)
{
    const copy_job *job = copy->user;
    const rig *bench = job->bench;
    const stencl_array copied = {.data = bench->output.host, .buffer = bench->output.buffer};
    uint64_t tail = 0;
    const size_t at = job->size - sizeof tail;
    return bytes_write(&copied, at, &tail, sizeof tail, result) && copy->work(copy->user, result) &&
           bytes_read(&copied, at, &tail, sizeof tail, result) &&
           (memcmp(&tail, bench->input.host + at, sizeof tail) == 0 ||
            outcome_stop(result, VERDICT_FAILED, "the copy by %s is wrong", job->way.name));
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
    const size_t size = copy_size(bench);
    if (!rig_prepare(bench, STENCL_FLOAT32, size, size, result))
        return false;
    cpu_copy ways[MAX_CPU_COPIES] = {{.name = "driver"}, {.name = "kernel"}};
    const timed_work on_device[] = {copy_by_driver, copy_by_kernel};
    const int count = bench->is_cpu ? cpu_copies(ways) : 2;
    copy_job jobs[MAX_CPU_COPIES];
    timed copies[MAX_CPU_COPIES];
    for (int way = 0; way < count; way++) {
        jobs[way] = (copy_job){bench, size, ways[way]};
        copies[way] = (timed){bench->is_cpu ? copy_on_cpu : on_device[way], &jobs[way], 0};
        if (!check_copy(&copies[way], result))
            return false;
    }
    if (!time_in_turns(bench, TIME_THROUGHPUT, copies, count, result))
        return false;

    *rates = (copy_rates){.count = count};
    for (int way = 0; way < count; way++) {
        rates->ways[way] = (figure){ways[way].name, bytes_moved(&jobs[way]) / copies[way].seconds};
        if (rates->ways[way].value > rates->best) {
            rates->best = rates->ways[way].value;
            bench->fastest_copy = ways[way];
        }
    }
    return true;
}

bool time_beside_copy(rig *bench, timed_work work, void *user, outcome *result)
{
    /* The rig's memory has held such a copy, and only shrinks after running out. */
    copy_job copy = {bench, copy_size(bench), bench->fastest_copy};
    while (copy.size > bench->input.host_size || copy.size > bench->output.host_size)
        copy.size /= 2;
    timed items[] = {{copy_on_cpu, &copy, 0}, {work, user, 0}};
    if (!time_in_turns(bench, TIME_THROUGHPUT, items, 2, result))
        return false;
    result->copy_rate = bytes_moved(&copy) / items[0].seconds;
    result->seconds = items[1].seconds;
    return true;
}

bool time_beside_read(rig *bench, size_t size, timed *work, double *read_seconds, outcome *result)
{
    copy_job jobs[] = {{bench, size, cpu_reads[0]}, {bench, size, cpu_reads[1]}};
    timed items[] = {{bench->is_cpu ? copy_on_cpu : read_by_kernel, &jobs[0], 0},
                     {bench->is_cpu ? copy_on_cpu : copy_by_kernel, &jobs[1], 0},
                     *work};
    if (!time_in_turns(bench, TIME_THROUGHPUT, items, 3, result))
        return false;
    /* A card that reads more slowly than it copies is held to half of the copy. */
    *read_seconds = bench->is_cpu ? fmin(items[0].seconds, items[1].seconds) / cpu_copy_passes()
                                  : fmin(items[0].seconds, items[1].seconds / 2);
    *work = items[2];
    return true;
}
