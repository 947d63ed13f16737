#include "stencil/frame.h"

#include "base/integers.h"

#include <string.h>

enum { MAX_CHANNELS = 8, MAX_BAKED_STEP = 4 };

/* Axes that have no place in the frame yet, slowest first. */
typedef struct axis_list {
    int count;
    frame_axis *axes[STENCL_MAX_DIMS];
    frame_axis storage[STENCL_MAX_DIMS];
} axis_list;

/* Extrapolating along two axes rounds a corner differently in each order. */
static bool order_affects_bits(const stencil *st, const spec *pass)
{
    int extrapolated = 0;
    for (int axis = 0; axis < st->axis_count; axis++)
        extrapolated += st->borders[axis] == STENCL_BORDER_EXTRAPOLATE;
    return pass->reads_corners && extrapolated > 1;
}

static void sort_by_stride(const grid *points, const view *lead, int *order)
{
    int64_t keys[STENCL_MAX_DIMS + 1];
    keys[points->ndim] = 0;
    /* An axis of one point has a stride of no meaning, and stays beside its neighbour. */
    for (int axis = points->ndim - 1; axis >= 0; axis--)
        keys[axis] = points->shape[axis] > 1 ? abs64(lead->strides[axis]) : keys[axis + 1];
    for (int axis = 1; axis < points->ndim; axis++)
        for (int at = axis; at > 0 && keys[order[at - 1]] < keys[axis]; at--) {
            order[at] = order[at - 1];
            order[at - 1] = axis;
        }
}

static bool can_merge(const frame_axis *slow, const frame_axis *fast, int array_count)
{
    bool can = slow->operator_axis < 0 && fast->operator_axis < 0;
    for (int array = 0; can && array < array_count; array++)
        can = slow->strides[array] == fast->strides[array] * fast->size;
    return can;
}

/* Adds one axis of the job. Batches of one are left out, and batches that run on are merged. */
static void list_axis(axis_list *list, const stencil *st, const spec *pass, const grid *points,
                      const view *const *views, int axis)
{
    const int array_count = pass->input_count + pass->output_count;
    frame_axis *added = &list->storage[list->count];
    added->size = added->length = points->shape[axis];
    added->before = 0;
    added->operator_axis = -1;
    added->filtered = false;
    for (int own = 0; own < st->axis_count; own++) {
        added->filtered |= st->axes[own] == axis;
        if (st->axes[own] == axis && pass->radius.on[own] > 0) {
            added->operator_axis = own;
            added->before = points->before[axis];
            added->length += points->before[axis] + points->after[axis];
        }
    }
    if (added->operator_axis < 0 && added->size == 1 && !added->filtered)
        return;
    for (int array = 0; array < array_count; array++)
        added->strides[array] = views[array]->strides[axis];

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
        *slot = (frame_axis){.size = 1, .length = 1, .operator_axis = -1};
        return;
    }
    *slot = *list->axes[index];
    for (list->count--; index < list->count; index++)
        list->axes[index] = list->axes[index + 1];
}

/* The index of the nth axis that the pass reads along, or -1. */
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

void frame_arrange(frame *arranged, const stencil *st, const spec *pass, const job *work)
{
    const view *views[MAX_ARRAYS];
    const view *lead = NULL;
    arranged->array_count = pass->input_count + pass->output_count;
    for (int array = 0; array < arranged->array_count; array++) {
        const int output = array - pass->input_count;
        views[array] =
            &work->arrays[output < 0 ? pass->inputs[array].source : work->input_count + output];
        arranged->blocks[array] = views[array]->block;
        arranged->offsets[array] = views[array]->offset;
        arranged->dtypes[array] = views[array]->dtype;
        /* Scattered loads cost less than scattered stores, so an output sets the order. */
        if (!lead && output >= 0 && !pass->outputs[output].summed)
            lead = views[array];
    }

    int order[STENCL_MAX_DIMS] = {0, 1, 2, 3, 4, 5, 6, 7};
    if (!order_affects_bits(st, pass))
        sort_by_stride(&work->points, lead ? lead : &work->arrays[0], order);
    axis_list list;
    list.count = 0;
    for (int index = 0; index < work->points.ndim; index++)
        list_axis(&list, st, pass, &work->points, views, order[index]);

    const frame_axis *fastest = list.count > 1 ? list.axes[list.count - 1] : NULL;
    place_axes(arranged, &list,
               fastest && st->axis_count > 0 && !fastest->filtered &&
                   fastest->size <= MAX_CHANNELS);
}

void frame_narrow(frame *arranged, int axis, int64_t start, int64_t count)
{
    frame_axis *narrowed = &arranged->axes[axis];
    narrowed->size = count;
    if (narrowed->operator_axis >= 0)
        narrowed->before += start;
    else
        narrowed->length = count;
    for (int array = 0; array < arranged->array_count; array++)
        arranged->offsets[array] += start * narrowed->strides[array];
}

static int baked_step(const frame *arranged, int array)
{
    const frame_axis *channel = &arranged->axes[AXIS_CHANNEL];
    int64_t stride = (int64_t)stencl_dtype_size(arranged->dtypes[array]);
    const int64_t size = stride;
    for (int step = 1; step <= MAX_BAKED_STEP; step++, stride += size)
        if (arranged->axes[AXIS_X].strides[array] == stride * channel->size &&
            (channel->size == 1 || channel->strides[array] == stride))
            return step;
    return 0;
}

static int count_interleaved(const frame *arranged, const kernel_form *form)
{
    const int first = form->input_count;
    const int count = form->arrays[first].step;
    if (count < 2 || count > STENCIL_AXES || count > form->output_count)
        return 0;
    const int64_t size = (int64_t)stencl_dtype_size(arranged->dtypes[first]);
    for (int array = first + 1; array < first + count; array++) {
        bool follows = arranged->blocks[array] == arranged->blocks[first] &&
                       arranged->dtypes[array] == arranged->dtypes[first] &&
                       arranged->offsets[array] == arranged->offsets[array - 1] + size;
        for (int axis = 0; axis < arranged->axis_count; axis++)
            follows &= arranged->axes[axis].strides[array] == arranged->axes[axis].strides[first];
        if (!follows)
            return 0;
    }
    return count;
}

static void describe_input(const spec_input *input, kernel_form *form, array_form *described)
{
    described->border_scalar = input->border_scalar;
    described->first_tap = input->first_tap;
    described->tap_count = input->tap_count;
    described->has_base = input->has_base;
    for (int axis = 0; axis < STENCIL_AXES; axis++) {
        const int own = form->operator_axis[axis];
        described->radius[axis] = own < 0 ? 0 : input->radius.on[own];
        form->radius[axis] = (int)max64(form->radius[axis], described->radius[axis]);
    }
}

void frame_describe(const frame *arranged, const stencil *st, const spec *pass, kernel_form *form)
{
    memset(form, 0, sizeof *form);
    form->input_count = pass->input_count;
    form->output_count = pass->output_count;
    form->channels = (int)arranged->axes[AXIS_CHANNEL].size;
    form->uses_place = pass->uses_place;
    for (int axis = 0; axis < STENCIL_AXES; axis++) {
        const int own = arranged->axes[axis].operator_axis;
        form->operator_axis[axis] = own;
        form->border[axis] = own < 0 ? BORDER_CLAMP : (int)st->borders[own];
    }
    for (int array = 0; array < arranged->array_count; array++) {
        array_form *described = &form->arrays[array];
        described->type = (int)arranged->dtypes[array];
        described->step = baked_step(arranged, array);
        if (array < pass->input_count)
            describe_input(&pass->inputs[array], form, described);
        else
            described->summed = pass->outputs[array - pass->input_count].summed;
        form->has_sums |= described->summed;
    }
    form->interleaved = count_interleaved(arranged, form);
}

int frame_axis_of(const kernel_form *form, int operator_axis)
{
    int axis = 0;
    while (axis < AXIS_X && form->operator_axis[axis] != operator_axis)
        axis++;
    return axis;
}

offsets frame_offsets(const kernel_form *form, offsets own)
{
    offsets moved;
    for (int axis = 0; axis < STENCIL_AXES; axis++)
        moved.on[axis] = form->operator_axis[axis] < 0 ? 0 : own.on[form->operator_axis[axis]];
    return moved;
}
