/* The schedule for GPUs, where all reads are written out: a small block of points for each thread.
 */
#include "base/integers.h"
#include "stencil/footprint.h"
#include "stencil/schedule.h"

#include <string.h>

enum {
    GROUP_SIZE = 128,
    /* In threads. Packed rows gain from a group that spans several; loose ones share memory sectors
     * with their neighbours along the row. */
    PACKED_STRIP = 32,
    LOOSE_STRIP = 256,
    MAX_PACKET = 8,
    REDUCING_GROUPS_PER_UNIT = 16,
    /* Bounds on a thread's unrolled code, which decide compile time and register use. */
    MAX_WINDOW = 1600,
    MAX_BLOCK_NODES = 6000,
    MAX_WHOLE_NODES = MAX_BLOCK_NODES / 2,
};

/* A reduction's port is one element, which no block stores to. */
static int stored_port_count(const kernel_form *form)
{
    return form->port_count - form->reduction_count;
}

static bool is_mixed_output(const kernel_form *form, int port)
{
    return form->ports[port].interleaved && port >= form->outputs[0].port;
}

static int packet_length(const kernel_form *form)
{
    int length = form->channels == 1 ? MAX_PACKET : 0;
    bool mixes = false;
    for (int port = 0; port < stored_port_count(form); port++) {
        mixes |= is_mixed_output(form, port);
        if (form->ports[port].step != 1 && !is_mixed_output(form, port))
            return 0;
        while (length * type_size(form->ports[port].type) > PACKET_BYTES)
            length /= 2;
    }
    return mixes ? length / 2 : length;
}

static bool fits_a_thread(const spec *s, offsets radius, const block_shape *shape)
{
    int64_t window = s->input_count;
    int64_t nodes = s->node_count;
    for (int axis = 0; axis < STENCIL_AXES; axis++) {
        window *= shape->on[axis] + 2 * radius.on[axis];
        nodes *= shape->on[axis];
    }
    return window <= MAX_WINDOW && nodes <= MAX_BLOCK_NODES;
}

/* That a block reads and gives. Without corners, its window is a cross. */
static int64_t count_numbers(const spec *s, offsets radius, const block_shape *shape)
{
    const int64_t points = (int64_t)shape->on[AXIS_Z] * shape->on[AXIS_Y] * shape->on[AXIS_X];
    int64_t window = points;
    for (int axis = 0; axis < STENCIL_AXES; axis++)
        window += (s->reads_corners ? window : points) / shape->on[axis] * 2 * radius.on[axis];
    return s->input_count * window + s->output_count * points;
}

/* The block, cut down until it fits; or none. One row that spills still beats single points. */
static block_shape fit_block(const spec *s, offsets radius, int room, int z, int y, int x)
{
    block_shape shape = {{radius.on[AXIS_Z] > 0 ? z : 1, radius.on[AXIS_Y] > 0 ? y : 1, x}};
    while (!fits_a_thread(s, radius, &shape) || count_numbers(s, radius, &shape) > room) {
        int *longer = &shape.on[shape.on[AXIS_Y] > shape.on[AXIS_Z] ? AXIS_Y : AXIS_Z];
        if (*longer == 1)
            return fits_a_thread(s, radius, &shape) ? shape : (block_shape){{0}};
        *longer /= 2;
    }
    return shape;
}

/* Whether a point may be computed twice: not in a reduction, nor where an input may be an output
 * too. */
static bool may_repeat_points(const spec *s, measure by)
{
    bool may = s->reduction_count == 0;
    for (const spec_input *input = s->inputs; input < s->inputs + s->input_count; input++)
        may &= !is_centre(by == BY_REACH ? input->reach : input->extent);
    return may;
}

static bool takes(const device *target, const group *g, const grouping *planned)
{
    (void)target, (void)planned;
    return g->count == 1 && !g->has_loops;
}

static void choose(const device *target, const group *g, const frame *arranged, variant *chosen)
{
    (void)arranged;
    const spec *s = group_spec(g, 0);
    chosen->root = ROOT_BLOCKS;
    chosen->in_parts = s->node_count > MAX_WHOLE_NODES;
    if (chosen->in_parts)
        return;
    /* These are the best shapes on an H100 and an H200. A larger block shares more loads and sums,
     * but takes registers, so fewer threads run. Where stores outnumber loads there is nothing to
     * share. */
    const offsets radius = variant_offsets(chosen, s->extent);
    const bool is_3d = radius.on[AXIS_Y] > 0;
    const bool mostly_stores = is_3d && s->output_count > 1 && !s->reads_corners;
    const bool holds_wide_planes = is_3d && s->reads_corners && chosen->float64;
    /* Only CUDA's compiler gains from so large a window, and is slow to extrapolate it. */
    const bool shares_sums = is_3d && group_stage(g, 0)->shares_columns &&
                             !variant_extrapolates(chosen) &&
                             strcmp(target->info.backend, "cuda") == 0;
    const int depth = mostly_stores ? 1 : radius.on[AXIS_Z] > 3 && !is_3d ? 8 : 4;
    const int room = vendors[target->vendor].block_words / (chosen->float64 ? 2 : 1);
    const int packet = packet_length(&chosen->form);
    if (packet > 1)
        chosen->packed = holds_wide_planes ? fit_block(s, radius, room, 2, 2, packet)
                         : shares_sums     ? fit_block(s, radius, room, 3, 2, packet)
                                           : fit_block(s, radius, room, depth, 1, packet);
    const int loose_depth = !is_3d && s->reads_corners ? 8 : depth;
    const int loose_width = may_repeat_points(s, BY_EXTENT) ? 2 : 1;
    chosen->loose = fit_block(s, radius, room, loose_depth, mostly_stores ? 1 : 2, loose_width);
}

/* The block kernels fold a position into its axis just once, and address a plane in 32 bits. */
static bool suits_blocks(const spec *s, const variant *chosen, const frame *arranged)
{
    const frame_axis *y = &arranged->axes[AXIS_Y];
    const frame_axis *x = &arranged->axes[AXIS_X];
    const int width = chosen->loose.on[AXIS_X];
    if (width == 0 || x->size < width || (x->size % width != 0 && !may_repeat_points(s, BY_REACH)))
        return false;
    const offsets radius = variant_offsets(chosen, s->extent);
    for (int axis = 0; axis < STENCIL_AXES; axis++) {
        const int border = chosen->form.border[axis];
        const bool folds = border != BORDER_CLAMP && border != BORDER_CONSTANT;
        const int64_t length = arranged->axes[axis].length;
        const int64_t before = arranged->axes[axis].before;
        const bool overhangs = before < 0 || before + arranged->axes[axis].size > length;
        if (overhangs || length > MAX_THREADS || (folds && length <= radius.on[axis]))
            return false;
    }
    for (int port = 0; port < arranged->port_count; port++)
        if (y->length * abs64(y->strides[port]) + x->length * abs64(x->strides[port]) > INT32_MAX)
            return false;
    return true;
}

bool suits_packets(const variant *chosen, const frame *arranged, int length)
{
    for (int port = 0; port < stored_port_count(&chosen->form); port++) {
        const view *array = &arranged->ports[port];
        uint64_t bits = array->block->address + (uint64_t)arranged->offsets[port];
        if (array->components > 1 && !chosen->form.ports[port].interleaved)
            bits |= (uint64_t)array->component_stride;
        for (int axis = 0; axis < FRAME_AXES; axis++)
            bits |= axis == AXIS_X ? 0 : (uint64_t)arranged->axes[axis].strides[port];
        if (bits & ((uint64_t)length * stencl_dtype_size(array->dtype) - 1))
            return false;
    }
    return true;
}

static fast_divisor divide_by(int64_t value)
{
    u32 shift = 31;
    while (((int64_t)1 << (shift - 31)) < value)
        shift++;
    return (fast_divisor){(u32)value, (u32)divide_up((int64_t)1 << shift, value), shift};
}

int64_t number_blocks(block_shape shape, int64_t strip, kernel_arguments *arguments)
{
    const int64_t *size = arguments->size;
    const int64_t columns = divide_up(size[AXIS_X], shape.on[AXIS_X]) * size[AXIS_CHANNEL];
    const int64_t y_blocks = divide_up(size[AXIS_Y], shape.on[AXIS_Y]);
    const int64_t z_blocks = divide_up(size[AXIS_Z], shape.on[AXIS_Z]);
    const int64_t strip_width = y_blocks == 1 ? columns : min64(columns, strip);
    const int64_t strips = divide_up(columns, strip_width);
    const int64_t count = strip_width * y_blocks * strips * z_blocks * size[AXIS_BATCH];
    if (max64(max64(count, size[AXIS_Z]), max64(size[AXIS_Y], size[AXIS_X])) > MAX_THREADS)
        return 0;
    arguments->strip_width = divide_by(strip_width);
    arguments->y_blocks = divide_by(y_blocks);
    arguments->strips = divide_by(strips);
    arguments->z_blocks = divide_by(z_blocks);
    return count;
}

static plan plan_blocks(const device *target, const group *g, const variant *chosen,
                        const cached_program *built, const frame *arranged,
                        kernel_arguments *arguments)
{
    plan planned = {.kernel = KERNEL_GENERAL};
    block_shape shape = {{1, 1, 1}};
    if (suits_blocks(group_spec(g, 0), chosen, arranged)) {
        const int length = chosen->packed.on[AXIS_X];
        const bool packed = length > 0 && arranged->axes[AXIS_X].size % length == 0 &&
                            suits_packets(chosen, arranged, length);
        planned.kernel = packed ? KERNEL_PACKED : KERNEL_LOOSE;
        shape = packed ? chosen->packed : chosen->loose;
    }
    planned.group_size =
        programs_group_size(target, built, variant_kernel(chosen, planned.kernel), GROUP_SIZE);
    const int64_t threads = number_blocks(
        shape, planned.kernel == KERNEL_PACKED ? PACKED_STRIP : LOOSE_STRIP, arguments);
    size_t groups = (size_t)divide_up(threads, (int64_t)planned.group_size);
    arguments->task_count = (int)threads;
    if (chosen->form.reduction_count > 0)
        groups = (size_t)min64((int64_t)groups,
                               max64(target->info.compute_units, 1) * REDUCING_GROUPS_PER_UNIT);
    planned.group_count = groups <= target->max_group_count[0] ? groups : 0;
    planned.partial_count = (int)planned.group_count;
    return planned;
}

const schedule block_schedule = {false, takes, choose, plan_blocks};
