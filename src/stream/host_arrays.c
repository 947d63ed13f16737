/* Host arrays are lent to the device if it can use them where they lie, and go in slabs if not. */
#include "stream/host_arrays.h"

#include "base/error.h"
#include "base/integers.h"
#include "stream/loan.h"
#include "stream/slabs.h"

/* A part under this share of the largest buffer is too wide for its gaps, or for a border that
 * wraps. Smaller parts would be no better. */
enum { SMALLEST_LENT_SHARE = 32 };

/* Work that was queued before a failure may still be using the caller's memory. */
static stencl_status drain_if_failed(stencl_context *context, stencl_status status)
{
    if (status != STENCL_OK) {
        error_mute();
        context_wait(context);
        error_unmute();
    }
    return status;
}

/* The axis on which to halve a job that is too large to lend, or -1 if that would not help. */
static int axis_to_halve(const stencl_context *context, const reach *reads, const job *work)
{
    const grid *points = &work->points;
    if (!context->device.shares_host_memory ||
        (uint64_t)grid_count(points) < context->device.info.largest_buffer / SMALLEST_LENT_SHARE)
        return -1;
    int widest = -1;
    int64_t width = 0;
    for (int k = 0; k < work->input_count + work->output_count; k++) {
        const view *array = &work->arrays[k];
        if (!array->host)
            continue;
        const grid own = reach_grid(reads, points, k);
        if (!view_is_aligned(array, &own))
            return -1;
        for (int axis = 0; axis < points->ndim; axis++) {
            const int64_t bytes = abs64(array->strides[axis] * (points->shape[axis] - 1));
            if (bytes > width) {
                width = bytes;
                widest = axis;
            }
        }
    }
    return widest;
}

/* NOLINTNEXTLINE(misc-no-recursion): each level halves the job */
stencl_status run_with_host_arrays(stencl_context *context, stencil *st, const job *work)
{
    const reach reads = reach_of(st, work);
    loan lent;
    if (loan_plan(&lent, context, &reads, work)) {
        TRY(drain_if_failed(context, loan_queue(context, st, &lent)));
        return context_wait(context);
    }

    const int axis = axis_to_halve(context, &reads, work);
    if (axis < 0)
        return drain_if_failed(context, slabs_run(context, st, &reads, work));
    const int64_t length = work->points.shape[axis];
    job half = *work;
    job_narrow(&half, axis, 0, length / 2);
    TRY(run_with_host_arrays(context, st, &half));
    half = *work;
    job_narrow(&half, axis, length / 2, length - length / 2);
    return run_with_host_arrays(context, st, &half);
}
