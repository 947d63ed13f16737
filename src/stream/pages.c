#include "stream/pages.h"

#include "base/integers.h"

static int slowest_axis(const view *array, const grid *points)
{
    int order[STENCL_MAX_DIMS];
    view_sort_axes(array, points, order);
    int rank = 0;
    while (rank < points->ndim - 1 && points->shape[order[rank]] == 1)
        rank++;
    return order[rank];
}

/* Gives up the slices in which an output shares a page, or all of them if it has gaps. */
static void leave_shared_pages(const view *array, const grid *points, paged_part *part)
{
    const span bytes = view_span(array, points);
    const int64_t plane_bytes = grid_count(points) * (int64_t)stencl_dtype_size(array->dtype);
    const int64_t length = points->shape[part->axis];
    const int64_t slice_bytes =
        plane_bytes / length * (view_is_interleaved(array) ? array->components : 1);
    if (bytes.end - bytes.first != plane_bytes * array->components ||
        array->strides[part->axis] != slice_bytes) {
        part->end = 0;
        return;
    }
    const int64_t head = (int64_t)(-(uintptr_t)(array->host + bytes.first) % PAGE_BYTES);
    const int64_t tail = (int64_t)((uintptr_t)(array->host + bytes.end) % PAGE_BYTES);
    part->first = max64(part->first, divide_up(head, slice_bytes));
    part->end = min64(part->end, length - divide_up(tail, slice_bytes));
}

bool find_paged_part(const job *work, paged_part *found)
{
    grid points = {.ndim = work->points.ndim};
    memcpy(points.shape, work->points.shape, sizeof points.shape);
    const int axis = slowest_axis(&work->arrays[job_array_count(work) - 1], &points);
    *found = (paged_part){axis, 0, points.shape[axis]};
    for (int k = work->input_count; k < job_array_count(work); k++)
        if (work->arrays[k].host)
            leave_shared_pages(&work->arrays[k], &points, found);
    return found->first < found->end;
}
