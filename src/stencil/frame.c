#include "stencil/frame.h"

#include "base/integers.h"

/* Axes that have no place in the frame yet, slowest first. */
typedef struct axis_list {
    int count;
    frame_axis *axes[STENCL_MAX_DIMS];
    frame_axis storage[STENCL_MAX_DIMS];
} axis_list;

static bool can_merge(const frame_axis *slow, const frame_axis *fast, int array_count)
{
    bool can = slow->operator_axis < 0 && fast->operator_axis < 0;
    for (int array = 0; can && array < array_count; array++)
        can = slow->strides[array] == fast->strides[array] * fast->size;
    return can;
}

/* Adds one axis of the job. Batches of one are left out, and batches that run on are merged. */
static void list_axis(axis_list *list, const group *g, int own, const job *work, int axis)
{
    const int array_count = job_array_count(work);
    const grid *points = &work->points;
    frame_axis *added = &list->storage[list->count];
    added->size = added->length = points->shape[axis];
    added->before = 0;
    added->filtered = own != NONE;
    added->operator_axis = added->filtered && g->extent.on[own] > 0 ? own : NONE;
    if (added->operator_axis != NONE) {
        added->before = points->before[axis];
        added->length += points->before[axis] + points->after[axis];
    }
    if (added->size == 1 && !added->filtered)
        return;
    for (int array = 0; array < array_count; array++)
        added->strides[array] = work->arrays[array].strides[axis];

    frame_axis *slower = list->count > 0 ? list->axes[list->count - 1] : NULL;
    if (slower && can_merge(slower, added, array_count)) {
        added->size = added->length = slower->size * added->size;
        added->filtered |= slower->filtered;
        *slower = *added;
    } else {
        list->axes[list->count++] = added;
    }
}

/* Takes an axis out of the list, or makes up an axis of one point if `index` is negative. */
static void take(axis_list *list, int index, frame_axis *slot)
{
    if (index < 0) {
        *slot = (frame_axis){.size = 1, .length = 1, .operator_axis = NONE};
        return;
    }
    *slot = *list->axes[index];
    for (list->count--; index < list->count; index++)
        list->axes[index] = list->axes[index + 1];
}

/* The index of the nth axis that the group looks along, or -1. */
static int find_reaching(const axis_list *list, int nth)
{
    for (int index = 0; index < list->count; index++)
        if (list->axes[index]->operator_axis >= 0 && nth-- == 0)
            return index;
    return -1;
}

static int find_largest(const axis_list *list)
{
    int largest = list->count - 1;
    for (int index = 0; index < list->count; index++)
        if (list->axes[index]->size > list->axes[largest]->size)
            largest = index;
    return largest;
}

static int either(int index, int otherwise)
{
    return index >= 0 ? index : otherwise;
}

static void place_axes(frame *arranged, axis_list *list, bool has_channels)
{
    frame_axis *axes = arranged->axes;
    take(list, has_channels ? list->count - 1 : -1, &axes[AXIS_CHANNEL]);
    take(list, either(find_reaching(list, STENCIL_AXES - 1), list->count - 1), &axes[AXIS_X]);
    take(list, find_reaching(list, 1), &axes[AXIS_Y]);
    take(list, either(find_reaching(list, 0), list->count - 1), &axes[AXIS_Z]);
    take(list, find_largest(list), &axes[AXIS_BATCH]);
    if (axes[AXIS_Y].operator_axis < 0)
        take(list, find_largest(list), &axes[AXIS_Y]);
    for (arranged->axis_count = FRAME_AXES; list->count > 0; arranged->axis_count++)
        take(list, list->count - 1, &axes[arranged->axis_count]);
}

void frame_arrange(frame *arranged, const group *g, const axis_order *order, const job *work,
                   bool rows_in_y)
{
    arranged->port_count = job_array_count(work);
    arranged->ports = work->arrays;
    for (int port = 0; port < arranged->port_count; port++)
        arranged->offsets[port] = work->arrays[port].offset;

    axis_list list;
    list.count = 0;
    for (int rank = 0; rank < work->points.ndim; rank++)
        list_axis(&list, g, order->filtered_as[order->axes[rank]], work, order->axes[rank]);
    const frame_axis *fastest = list.count > 1 ? list.axes[list.count - 1] : NULL;
    place_axes(arranged, &list,
               fastest && g->st->axis_count > 0 && !fastest->filtered &&
                   fastest->size <= MAX_CHANNELS);

    if (rows_in_y && arranged->axes[AXIS_Y].operator_axis == NONE) {
        const frame_axis batch = arranged->axes[AXIS_Y];
        arranged->axes[AXIS_Y] = arranged->axes[AXIS_Z];
        arranged->axes[AXIS_Z] = batch;
    }
}

int64_t frame_points(const frame *arranged)
{
    int64_t points = 1;
    for (int axis = 0; axis < FRAME_AXES; axis++)
        points *= arranged->axes[axis].size;
    return points;
}

void frame_narrow(frame *arranged, int axis, int64_t start, int64_t count)
{
    frame_axis *narrowed = &arranged->axes[axis];
    narrowed->size = count;
    if (narrowed->operator_axis >= 0)
        narrowed->before += start;
    else
        narrowed->length = count;
    for (int port = 0; port < arranged->port_count; port++)
        arranged->offsets[port] += start * narrowed->strides[port];
}
