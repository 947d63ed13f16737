/* The schedule for GPUs: a small block of points for each thread. */
#include "base/integers.h"
#include "stencil/schedule.h"

enum {
    GROUP_SIZE = 128,
    /* In threads. Packed rows gain from a group that spans several; loose ones share memory sectors
     * with their neighbours along the row. */
    PACKED_STRIP = 32,
    LOOSE_STRIP = 256,
    PACKET_BYTES = 16,
    MAX_PACKET = 8,
    /* Bounds on a thread's unrolled code, which decide compile time and register use. */
    MAX_WINDOW = 1600,
    MAX_BLOCK_NODES = 6000,
    MAX_THREADS = 1 << 30, /* and the longest axis, so that kernels can index in 32 bits */
};

static int packet_length(const kernel_form *form)
{
    int length = form->channels == 1 ? MAX_PACKET : 0;
    for (int array = 0; array < form->input_count + form->output_count; array++) {
        const array_form *described = &form->arrays[array];
        const int output = array - form->input_count;
        const bool is_mixed = output >= 0 && output < form->interleaved;
        if (described->summed)
            continue;
        if (described->step != 1 && !is_mixed)
            return 0;
        length = (int)min64(length,
                            PACKET_BYTES / (int)stencl_dtype_size((stencl_dtype)described->type));
    }
    return length;
}

static bool fits_a_thread(const spec *pass, const kernel_form *form, const block_shape *shape)
{
    int64_t window = form->input_count;
    int64_t nodes = pass->node_count;
    for (int axis = 0; axis < STENCIL_AXES; axis++) {
        window *= shape->on[axis] + 2 * form->radius[axis];
        nodes *= shape->on[axis];
    }
    return window <= MAX_WINDOW && nodes <= MAX_BLOCK_NODES;
}

/* The block, cut down until it fits; or none. */
static block_shape fit_block(const spec *pass, const kernel_form *form, int z, int y, int x)
{
    block_shape shape = {{form->radius[AXIS_Z] > 0 ? z : 1, form->radius[AXIS_Y] > 0 ? y : 1, x}};
    while (!fits_a_thread(pass, form, &shape)) {
        int *longer = &shape.on[shape.on[AXIS_Y] > shape.on[AXIS_Z] ? AXIS_Y : AXIS_Z];
        if (*longer == 1)
            return (block_shape){{0}};
        *longer /= 2;
    }
    return shape;
}

/* Whether a point may be computed twice: not in a sum, nor where an input may be an output too. */
static bool may_repeat_points(const kernel_form *form)
{
    bool may = !form->has_sums;
    for (int input = 0; input < form->input_count; input++) {
        const int *radius = form->arrays[input].radius;
        may &= radius[AXIS_Z] + radius[AXIS_Y] + radius[AXIS_X] > 0;
    }
    return may;
}

static void choose(const device *target, const spec *pass, variant *chosen)
{
    (void)target;
    const kernel_form *form = &chosen->form;
    for (int input = 0; input < form->input_count; input++)
        if (form->arrays[input].tap_count > 0)
            return;
    /* These are the best shapes on an H100 and an H200. A larger block shares more loads and sums,
     * but takes registers, so fewer threads run. Where stores outnumber loads there is nothing to
     * share. */
    const bool is_3d = form->radius[AXIS_Y] > 0;
    const bool mostly_stores = is_3d && form->output_count > 1 && !pass->reads_corners;
    const bool holds_wide_planes = is_3d && pass->reads_corners && chosen->float64;
    const int depth = mostly_stores ? 1 : form->radius[AXIS_Z] > 3 && !is_3d ? 8 : 4;
    const int packet = packet_length(form) / (form->interleaved ? 2 : 1);
    if (packet > 1)
        chosen->packed = holds_wide_planes ? fit_block(pass, form, 2, 2, packet)
                                           : fit_block(pass, form, depth, 1, packet);
    const int loose_depth = !is_3d && pass->reads_corners ? 8 : depth;
    const int loose_width = may_repeat_points(form) ? 2 : 1;
    chosen->loose = fit_block(pass, form, loose_depth, mostly_stores ? 1 : 2, loose_width);
}

/* The block kernels fold a position into its axis just once, and address a plane in 32 bits. */
static bool suits_blocks(const kernel_form *form, const frame *arranged)
{
    for (int axis = 0; axis < STENCIL_AXES; axis++) {
        const bool folds =
            form->border[axis] != BORDER_CLAMP && form->border[axis] != BORDER_CONSTANT;
        const int64_t length = arranged->axes[axis].length;
        if (length > MAX_THREADS || (folds && length <= form->radius[axis]))
            return false;
    }
    const frame_axis *y = &arranged->axes[AXIS_Y];
    const frame_axis *x = &arranged->axes[AXIS_X];
    for (int array = 0; array < arranged->array_count; array++)
        if (y->length * abs64(y->strides[array]) + x->length * abs64(x->strides[array]) > INT32_MAX)
            return false;
    return true;
}

static bool suits_packets(const variant *chosen, const frame *arranged)
{
    const kernel_form *form = &chosen->form;
    const int length = chosen->packed.on[AXIS_X];
    if (arranged->axes[AXIS_X].size % length != 0)
        return false;
    for (int array = 0; array < arranged->array_count; array++) {
        const int output = array - form->input_count;
        if (form->arrays[array].summed || (output > 0 && output < form->interleaved))
            continue;
        uint64_t bits = arranged->blocks[array]->address + (uint64_t)arranged->offsets[array];
        for (int axis = 0; axis < FRAME_AXES; axis++)
            bits |= axis == AXIS_X ? 0 : (uint64_t)arranged->axes[axis].strides[array];
        if (bits & ((uint64_t)length * stencl_dtype_size(arranged->dtypes[array]) - 1))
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

static plan plan_threads(const device *target, const variant *chosen, const cached_program *built,
                         const frame *arranged, kernel_arguments *arguments)
{
    plan planned = {.kernel = KERNEL_GENERAL};
    block_shape shape = {{1, 1, 1}};
    if (variant_has(chosen, KERNEL_LOOSE) && suits_blocks(&chosen->form, arranged) &&
        arranged->axes[AXIS_X].size >= chosen->loose.on[AXIS_X]) {
        const bool packed = variant_has(chosen, KERNEL_PACKED) && suits_packets(chosen, arranged);
        planned.kernel = packed ? KERNEL_PACKED : KERNEL_LOOSE;
        shape = packed ? chosen->packed : chosen->loose;
    }
    planned.group_size =
        programs_group_size(target, built, variant_kernel(chosen, planned.kernel), GROUP_SIZE);

    const int64_t *size = arguments->size;
    const int64_t columns = divide_up(size[AXIS_X], shape.on[AXIS_X]) * size[AXIS_CHANNEL];
    const int64_t y_blocks = divide_up(size[AXIS_Y], shape.on[AXIS_Y]);
    const int64_t z_blocks = divide_up(size[AXIS_Z], shape.on[AXIS_Z]);
    const int64_t strip_width =
        y_blocks == 1
            ? columns
            : min64(columns, planned.kernel == KERNEL_PACKED ? PACKED_STRIP : LOOSE_STRIP);
    const int64_t strips = divide_up(columns, strip_width);
    const int64_t threads = strip_width * y_blocks * strips * z_blocks * size[AXIS_BATCH];
    const size_t groups = (size_t)divide_up(threads, (int64_t)planned.group_size);
    if (threads > MAX_THREADS || groups > target->max_group_count[0])
        return planned;

    arguments->strip_width = divide_by(strip_width);
    arguments->y_blocks = divide_by(y_blocks);
    arguments->strips = divide_by(strips);
    arguments->z_blocks = divide_by(z_blocks);
    planned.group_count = groups;
    planned.partial_count = (int)groups;
    return planned;
}

const schedule thread_schedule = {choose, plan_threads};
