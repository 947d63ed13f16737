#include "stencil/launch.h"

#include "base/error.h"
#include "base/integers.h"
#include "runtime/rehearsal.h"
#include "stencil/cost.h"
#include "stencil/engine.h"
#include "stencil/schedule.h"
#include "stencil/tables.h"

enum {
    /* What each lane of a GPU with a watchdog may do in one launch. At 1 GHz, and a tenth of its
     * peak, that takes half a second. */
    LANE_STEPS = 50000000,
    FLOAT64_STEPS = 16,  /* most such GPUs are 16 to 64 times slower at it */
    SAMPLING_STEPS = 16, /* the kernel of single points folds and addresses each read afresh */
    LONG_SHARE = 8,      /* a launch of under this share of the limit may wait for others */
};

typedef struct launcher {
    stencl_context *context;
    const group *group;
    const schedule *schedule;
    variant chosen;
    cached_program *built;
    const memory *table;
    kernel_arguments arguments;
} launcher;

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

static stencl_status launch_planned(launcher *l, const frame *arranged, const plan *planned,
                                    bool is_long)
{
    const kernel_form *form = &l->chosen.form;
    launch work = {
        .buffer_count = arranged->port_count + EXTRA_BUFFERS,
        .arguments = &l->arguments,
        .argument_size =
            offsetof(kernel_arguments, words) + (size_t)l->chosen.word_count * sizeof(i64),
        .group_shape = {1, 1, 1},
        .group_count = {1, 1, 1},
        .is_long = is_long,
    };
    /* The first port stands in for the buffers that are not used. */
    for (int index = 0; index < work.buffer_count; index++)
        work.buffers[index] = arranged->ports[index < arranged->port_count ? index : 0].block;
    const memory **extra = &work.buffers[arranged->port_count];
    if (l->table)
        extra[BUFFER_TABLE] = l->table;
    if (planned->scratch_bytes > 0) {
        TRY(context_scratch(l->context, SCRATCH_ROWS, planned->scratch_bytes,
                            &extra[BUFFER_SCRATCH]));
        TRY(find_ticket(l->context, &extra[BUFFER_TICKET]));
    }
    bool *is_unused = &work.is_unused[arranged->port_count];
    is_unused[BUFFER_TABLE] = !l->table;
    is_unused[BUFFER_PARTIALS] = form->reduction_count == 0;
    is_unused[BUFFER_SCRATCH] = is_unused[BUFFER_TICKET] = planned->scratch_bytes == 0;
    if (form->reduction_count == 0)
        return launch_kernel(l, &work, planned->kernel, planned->group_size, planned->group_count);

    l->arguments.partial_count = planned->partial_count;
    TRY(context_scratch(l->context, SCRATCH_PARTIALS,
                        (size_t)planned->partial_count * (size_t)form->reduction_count *
                            sizeof(double),
                        &extra[BUFFER_PARTIALS]));
    TRY(launch_kernel(l, &work, planned->kernel, planned->group_size, planned->group_count));
    const size_t joiners = programs_group_size(&l->context->device, l->built,
                                               variant_kernel(&l->chosen, KERNEL_JOIN_PARTIALS),
                                               l->chosen.lanes ? 1 : MAX_GROUP_SIZE);
    TRY(launch_kernel(l, &work, KERNEL_JOIN_PARTIALS, joiners, 1));
    l->arguments.accumulate = 1;
    return STENCL_OK;
}

static void set_geometry(launcher *l, const frame *arranged)
{
    kernel_arguments *arguments = &l->arguments;
    for (int axis = 0; axis < FRAME_AXES; axis++)
        arguments->size[axis] = arranged->axes[axis].size;
    for (int axis = 0; axis < STENCIL_AXES; axis++) {
        arguments->before[axis] = arranged->axes[axis].before;
        arguments->length[axis] = arranged->axes[axis].length;
    }
    for (int port = 0; port < arranged->port_count; port++) {
        i64 *words = &arguments->words[l->chosen.form.ports[port].first_word];
        words[PORT_OFFSET] = arranged->offsets[port];
        for (int axis = 0; axis < FRAME_AXES; axis++)
            words[PORT_STRIDES + axis] = arranged->axes[axis].strides[port];
        if (arranged->ports[port].components > 1)
            words[PORT_COMPONENT_STRIDE] = arranged->ports[port].component_stride;
    }
}

/* A launch's work, as a share of what a watchdog safely allows. */
static double share_of_limit(const launcher *l, const frame *arranged, const plan *planned)
{
    const device *target = &l->context->device;
    if (!target->has_watchdog)
        return 0;
    double steps = 0;
    for (int index = 0; index < l->group->count; index++)
        steps += spec_steps(group_spec(l->group, index));
    steps *= l->chosen.float64 ? FLOAT64_STEPS : 1;
    steps *=
        l->chosen.root == ROOT_BLOCKS && planned->kernel == KERNEL_GENERAL ? SAMPLING_STEPS : 1;
    for (const view *port = arranged->ports; port < arranged->ports + arranged->port_count; port++)
        steps += port->components * (double)stencl_dtype_size(port->dtype);
    const int64_t lanes = max64(target->info.compute_units, 1) * vendors[target->vendor].unit_lanes;
    return steps * (double)frame_points(arranged) / ((double)lanes * LANE_STEPS);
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
    set_geometry(l, arranged);
    const plan planned = l->schedule->plan(&l->context->device, l->group, &l->chosen, l->built,
                                           arranged, &l->arguments);
    const double share = share_of_limit(l, arranged, &planned);
    const bool is_too_long =
        share > 1 && frame_points(arranged) > arranged->axes[AXIS_CHANNEL].size;
    const int axis = axis_to_split(arranged, planned.group_count == 0 || is_too_long);
    if (axis < 0)
        return launch_planned(l, arranged, &planned, share * LONG_SHARE > 1);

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

static void set_scalars(launcher *l, const double *given)
{
    i64 *word = l->arguments.words;
    for (int index = 0; index < l->group->count; index++) {
        const spec *s = group_spec(l->group, index);
        for (int scalar = 0; scalar < s->scalar_count; scalar++)
            *word++ = (i64)real_bits(s->run_scalars[scalar] == NONE ? s->scalars[scalar]
                                                                    : given[s->run_scalars[scalar]],
                                     l->chosen.float64);
    }
}

stencl_status launch_group(stencl_context *context, const grouping *planned, const group *g,
                           const group_job *bound)
{
    launcher l;
    l.context = context;
    l.group = g;
    l.schedule = g->schedule;
    l.arguments = (kernel_arguments){0};
    frame arranged;
    frame_arrange(&arranged, g, &planned->order, &bound->work, l.schedule->has_rows_in_y);
    variant_describe(&l.chosen, g, bound, &arranged);
    if (l.chosen.word_count > WORD_COUNT)
        return FAIL(STENCL_ERROR_UNSUPPORTED, "a stage has too many arrays for one launch");
    l.schedule->choose(&context->device, g, &arranged, &l.chosen);

    const hash key = variant_key(&l.chosen, g);
    TRY(engine_find_stages(context, key, g, &l.chosen, &l.built));
    if (is_rehearsing(context))
        return STENCL_OK;
    const size_t allowed = programs_group_limit(l.built, 0);
    if ((size_t)l.chosen.group_items > allowed) {
        context->device.baked_group_limit = (int)allowed;
        return FAIL(STENCL_ERROR_UNSUPPORTED, "%s allows a kernel only %zu work-items in a group",
                    context->device.info.name, allowed);
    }
    TRY(tables_find(context, key, g, &l.chosen, &l.table, &l.arguments));
    set_scalars(&l, bound->work.scalars);
    if (bound->work.totals) {
        l.arguments.accumulate = bound->work.totals->has_started;
        bound->work.totals->has_started = true;
    }
    return launch_frame(&l, &arranged);
}
