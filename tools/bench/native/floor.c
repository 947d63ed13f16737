#include "floor.h"

#include <math.h>

/* As large as the input of a core workload, and far larger than any cache. */
enum { COPY_SIZE = 1 << 29, QUICK_COPY_SIZE = 1 << 18 };

typedef struct copy_job {
    rig *bench;
    size_t size;
    cpu_copy way; /* only a name, on any device but a CPU */
} copy_job;

static double bytes_moved(const copy_job *copy)
{
    return 2.0 * (double)copy->size * (copy->bench->is_cpu ? cpu_copy_passes() : 1);
}

static bool copy_on_cpu(void *user, outcome *result)
{
    const copy_job *copy = user;
    const rig *bench = copy->bench;
    return cpu_move_run(
        &(cpu_move){copy->way, bench->output.host, copy->size, bench->input.host, copy->size},
        result);
}

static bool move_on_cpu(void *move, outcome *result)
{
    return cpu_move_run(move, result);
}

static bool copy_by_driver(void *user, outcome *result)
{
    const copy_job *copy = user;
    const rig *bench = copy->bench;
    return bench->native->driver_copy(bench->native, bench->input.buffer, bench->output.buffer,
                                      copy->size, result);
}

static bool copy_by_kernel(void *user, outcome *result)
{
    const copy_job *copy = user;
    const rig *bench = copy->bench;
    return bench->native->kernel_copy(bench->native, bench->input.buffer, bench->output.buffer,
                                      copy->size, result);
}

static bool read_by_kernel(void *user, outcome *result)
{
    const copy_job *copy = user;
    const rig *bench = copy->bench;
    return bench->native->kernel_read(bench->native, bench->input.buffer, bench->output.buffer,
                                      copy->size, result);
}

static bool check_copy(const timed *item, outcome *result)
{
    const copy_job *copy = item->user;
    const rig *bench = copy->bench;
    const stencl_array copied = {.data = bench->output.host, .buffer = bench->output.buffer};
    uint64_t tail = 0;
    const size_t at = copy->size - sizeof tail;
    return bytes_write(&copied, at, &tail, sizeof tail, result) && item->work(item->user, result) &&
           bytes_read(&copied, at, &tail, sizeof tail, result) &&
           (memcmp(&tail, bench->input.host + at, sizeof tail) == 0 ||
            outcome_stop(result, VERDICT_FAILED, "the copy by %s is wrong", copy->way.name));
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

bool time_beside_copy(job *task, outcome *result)
{
    const rig *bench = task->bench;
    cpu_move move = {bench->fastest_copy, bench->output.host, task->output_size, bench->input.host,
                     task->input_size};
    timed items[] = {{move_on_cpu, &move, 0}, {job_run, task, 0}};
    if (!time_in_turns(bench, TIME_THROUGHPUT, items, 2, result))
        return false;
    result->copy_rate =
        (double)(move.to_size + move.from_size) * cpu_copy_passes() / items[0].seconds;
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
