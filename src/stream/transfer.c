#include "stream/transfer.h"

#include "base/integers.h"

/* Enough to repay waking a thread. */
enum { TASK_BYTES = 256 * 1024 };

void transfer_repeat(transfer *box, transfer_axis axis)
{
    if (axis.count == 1)
        return;
    if (box->axis_count == 0 && axis.host_stride == box->run_bytes &&
        axis.slab_stride == box->run_bytes)
        box->run_bytes *= axis.count;
    else
        box->axes[box->axis_count++] = axis;
}

int64_t transfer_run_count(const transfer *box)
{
    int64_t count = 1;
    for (int k = 0; k < box->axis_count; k++)
        count *= box->axes[k].count;
    return count;
}

transfer_place transfer_locate(const transfer *box, int64_t run)
{
    transfer_place place = box->first;
    for (int k = 0; k < box->axis_count; k++) {
        const transfer_axis *axis = &box->axes[k];
        place.host += run % axis->count * axis->host_stride;
        place.slab += run % axis->count * axis->slab_stride;
        run /= axis->count;
    }
    return place;
}

typedef struct strided {
    char *first;
    int64_t stride;
} strided;

static inline void copy_each(strided to, strided from, int64_t count, size_t bytes)
{
    for (int64_t k = 0; k < count; k++)
        memcpy(to.first + k * to.stride, from.first + k * from.stride, bytes);
}

/* A constant size turns memcpy into one move. */
static void copy_runs(strided to, strided from, int64_t count, size_t bytes)
{
    switch (bytes) {
    case 1: copy_each(to, from, count, 1); break;
    case 2: copy_each(to, from, count, 2); break;
    case 4: copy_each(to, from, count, 4); break;
    case 8: copy_each(to, from, count, 8); break;
    default: copy_each(to, from, count, bytes); break;
    }
}

/* A task is several short runs, or a part of a long one. */
typedef struct shared_copy {
    const transfer *box;
    copy_direction direction;
    char *slab;
    int64_t run_count;
    int64_t runs_per_task;
    int64_t tasks_per_run;
} shared_copy;

static void copy_task(void *data, size_t index)
{
    const shared_copy *copy = data;
    const transfer *box = copy->box;
    const transfer_axis row = box->axis_count > 0 ? box->axes[0] : (transfer_axis){.count = 1};
    const int64_t skipped = (int64_t)index % copy->tasks_per_run * TASK_BYTES;
    const size_t bytes = (size_t)min64(TASK_BYTES, box->run_bytes - skipped);
    int64_t run = (int64_t)index / copy->tasks_per_run * copy->runs_per_task;
    const int64_t end = min64(run + copy->runs_per_task, copy->run_count);
    while (run < end) {
        const transfer_place place = transfer_locate(box, run);
        const strided host = {place.host + skipped, row.host_stride};
        const strided slab = {copy->slab + place.slab + skipped, row.slab_stride};
        const int64_t count = min64(end - run, row.count - run % row.count);
        if (copy->direction == COPY_TO_DEVICE)
            copy_runs(slab, host, count, bytes);
        else
            copy_runs(host, slab, count, bytes);
        run += count;
    }
}

void transfer_copy(const transfer *box, copy_direction direction, char *slab, workers *pool)
{
    shared_copy copy = {
        .box = box,
        .direction = direction,
        .run_count = transfer_run_count(box),
        .runs_per_task = max64(1, TASK_BYTES / box->run_bytes),
        .tasks_per_run = divide_up(box->run_bytes, TASK_BYTES),
    };
    copy.slab = slab;
    const int64_t tasks = divide_up(copy.run_count, copy.runs_per_task) * copy.tasks_per_run;
    workers_run(pool, (size_t)tasks, copy_task, &copy);
}
