#include "stencil/pass.h"

#include "base/error.h"
#include "base/integers.h"
#include "stencil/ranges.h"
#include "stencil/schedule.h"

#include <stdlib.h>
#include <string.h>

typedef struct launcher {
    stencl_context *context;
    const schedule *schedule;
    variant chosen;
    cached_program *built;
    const memory *table;
    kernel_arguments arguments;
} launcher;

static stencl_status upload(stencl_context *context, const memory *block, void *data, size_t size)
{
    const stencl_status status = context->device.backend->copy(
        context->session, LANE_COMPUTE, COPY_TO_DEVICE, block, 0, data, size);
    return status == STENCL_OK ? context_wait(context) : status;
}

static stencl_status upload_table(stencl_context *context, const spec *pass, bool float64,
                                  memory *table)
{
    const size_t count = (size_t)pass->table_count;
    float *narrow = float64 ? NULL : malloc(count * sizeof *narrow);
    if (!float64 && !narrow)
        return FAIL_MEMORY("a stencil's weights");
    for (size_t index = 0; narrow && index < count; index++)
        narrow[index] = (float)pass->table[index];
    *table = (memory){.kind = MEMORY_DEVICE, .size = count * (float64 ? 8 : 4)};
    stencl_status status = context_allocate(context, table);
    if (status == STENCL_OK)
        status = upload(context, table, narrow ? (void *)narrow : pass->table, table->size);
    if (status != STENCL_OK)
        context_free(context, table);
    free(narrow);
    return status;
}

/* The row kernel leaves its counter at 0, so only a new one needs clearing. */
static stencl_status find_ticket(stencl_context *context, const memory **ticket)
{
    static u32 zero;
    memory *slot = &context->scratch[SCRATCH_TICKET];
    const bool is_new = slot->size == 0;
    TRY(context_scratch(context, SCRATCH_TICKET, sizeof zero, ticket));
    if (!is_new)
        return STENCL_OK;
    const stencl_status status = context->device.backend->copy(
        context->session, LANE_COMPUTE, COPY_TO_DEVICE, slot, 0, &zero, sizeof zero);
    if (status != STENCL_OK)
        context_free(context, slot);
    return status;
}

static stencl_status launch_kernel(launcher *l, launch *work, kernel_role kernel, size_t group_size,
                                   size_t group_count)
{
    work->kernel = variant_kernel(&l->chosen, kernel);
    work->group_shape[0] = group_size;
    work->group_count[0] = group_count;
    return programs_launch(l->context, l->built, work);
}

static stencl_status launch_planned(launcher *l, const frame *arranged, const plan *planned)
{
    const kernel_form *form = &l->chosen.form;
    launch work = {
        .buffer_count = arranged->array_count + EXTRA_BUFFERS,
        .arguments = &l->arguments,
        .argument_size = offsetof(kernel_arguments, arrays) +
                         (size_t)arranged->array_count * sizeof(array_arguments),
        .group_shape = {1, 1, 1},
        .group_count = {1, 1, 1},
    };
    for (int array = 0; array < arranged->array_count; array++)
        work.buffers[array] = arranged->blocks[array];
    const memory **extra = &work.buffers[arranged->array_count];
    extra[BUFFER_TABLE] = l->table;
    if (planned->scratch_bytes > 0) {
        TRY(context_scratch(l->context, SCRATCH_ROWS, planned->scratch_bytes,
                            &extra[BUFFER_SCRATCH]));
        TRY(find_ticket(l->context, &extra[BUFFER_TICKET]));
    }
    if (!form->has_sums)
        return launch_kernel(l, &work, planned->kernel, planned->group_size, planned->group_count);

    l->arguments.partial_count = planned->partial_count;
    TRY(context_scratch(l->context, SCRATCH_PARTIALS,
                        (size_t)planned->partial_count * (size_t)form->output_count *
                            sizeof(double),
                        &extra[BUFFER_PARTIALS]));
    TRY(launch_kernel(l, &work, planned->kernel, planned->group_size, planned->group_count));
    const size_t adders = programs_group_size(&l->context->device, l->built,
                                              variant_kernel(&l->chosen, KERNEL_ADD_PARTIALS),
                                              l->chosen.lanes ? 1 : MAX_GROUP_SIZE);
    TRY(launch_kernel(l, &work, KERNEL_ADD_PARTIALS, adders, 1));
    l->arguments.accumulate = 1;
    return STENCL_OK;
}

static void set_geometry(kernel_arguments *arguments, const frame *arranged)
{
    for (int axis = 0; axis < FRAME_AXES; axis++) {
        const frame_axis *from = &arranged->axes[axis];
        arguments->size[axis] = from->size;
        if (axis < STENCIL_AXES) {
            arguments->before[axis] = from->before;
            arguments->length[axis] = from->length;
        }
        for (int array = 0; array < arranged->array_count; array++)
            arguments->arrays[array].stride[axis] = from->strides[array];
    }
    for (int array = 0; array < arranged->array_count; array++)
        arguments->arrays[array].offset = arranged->offsets[array];
}

/* The axis to cut in two: a batch that kernels have no axis for, else the longest of theirs. */
static int axis_to_split(const frame *arranged, bool too_large)
{
    for (int axis = arranged->axis_count - 1; axis >= FRAME_AXES; axis--)
        if (arranged->axes[axis].size > 1)
            return axis;
    int longest = AXIS_BATCH;
    for (int axis = 0; axis < STENCIL_AXES; axis++)
        if (arranged->axes[axis].size > arranged->axes[longest].size)
            longest = axis;
    return too_large ? longest : -1;
}

/* NOLINTNEXTLINE(misc-no-recursion): each level halves the frame */
static stencl_status launch_frame(launcher *l, const frame *arranged)
{
    set_geometry(&l->arguments, arranged);
    const plan planned =
        l->schedule->plan(&l->context->device, &l->chosen, l->built, arranged, &l->arguments);
    const int axis = axis_to_split(arranged, planned.group_count == 0);
    if (axis < 0)
        return launch_planned(l, arranged, &planned);

    const int64_t size = arranged->axes[axis].size;
    if (size == 1)
        return FAIL(STENCL_ERROR_UNSUPPORTED, "%s cannot launch even one pixel's work-items",
                    l->context->device.info.name);
    int64_t first = 1; /* a power of two keeps the second part as aligned as the first */
    while (first < size - first)
        first *= 2;
    frame part = *arranged;
    frame_narrow(&part, axis, 0, first);
    TRY(launch_frame(l, &part));
    part = *arranged;
    frame_narrow(&part, axis, first, size - first);
    return launch_frame(l, &part);
}

stencl_status pass_run(stencl_context *context, stencil *st, int pass_index, const job *work)
{
    const spec *pass = &st->passes[pass_index];
    const bool float64 = job_is_float64(work);
    frame arranged;
    frame_arrange(&arranged, st, pass, work);

    launcher l = {
        .context = context,
        .schedule =
            context->device.info.type == STENCL_DEVICE_CPU ? &row_schedule : &thread_schedule,
        .chosen.float64 = float64,
        .table = work->table,
        .arguments.table_offset = work->table_offset,
    };
    frame_describe(&arranged, st, pass, &l.chosen.form);
    mark_fitting_outputs(pass, &l.chosen.form);
    l.schedule->choose(&context->device, pass, &l.chosen);
    TRY(variant_program(context, pass, &l.chosen, &l.built));

    if (!l.table && pass->table_count > 0) {
        memory *table = &st->tables[pass_index][float64];
        if (table->size == 0)
            TRY(upload_table(context, pass, float64, table));
        l.table = table;
    }
    for (int index = 0; index < pass->scalar_count; index++) {
        const bool from_job = pass_index == 0 && index < st->run_scalar_count;
        l.arguments.scalars[index] =
            real_bits(from_job ? work->scalars[index] : pass->scalars[index], float64);
    }
    return launch_frame(&l, &arranged);
}
