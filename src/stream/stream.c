/* Callbacks fill and empty slabs in pinned memory, which the device reaches with no other copy. */
#include <stencl/stream.h>

#include "base/error.h"
#include "base/integers.h"
#include "base/sized.h"
#include "ops/totals.h"
#include "stream/host_arrays.h"
#include "stream/loan.h"
#include "stream/ring.h"
#include "stream/slabs.h"
#include "stream/stream_plan.h"

enum { DEFAULT_MAX_MEMORY = 256 << 20 };

/* Planes `first` to `end` - 1 on the axis that is cut. They pass its ends where it wraps. */
typedef struct planes {
    int64_t first;
    int64_t end;
} planes;

typedef struct stream {
    stencl_operator *op;
    stencl_context *context; /* the operator's, or its stand-in's */
    stencl_stream_options options;
    stream_plan plan;
    bound_totals totals;
    char *memory;
    unsigned failed_waits; /* the context's, at the start */
    slab latest;
    int64_t points_done;
} stream;

static planes planes_of(const stream *run, const slab *part, const track *array)
{
    const int axis = run->plan.axis;
    planes held = {part->start[axis], part->start[axis] + part->points.shape[axis]};
    if (array->has_halo) {
        held.first -= part->points.before[axis];
        held.end += part->points.after[axis];
    }
    return held;
}

/* In a slot, an array's layers follow each other with no gap. */
static char *plane_address(const stream *run, const slab *part, const track *array, int layer,
                           int64_t plane)
{
    const planes held = planes_of(run, part, array);
    return run->memory + part->slot * run->plan.slot_bytes + array->offset +
           (layer * (held.end - held.first) + plane - held.first) * array->plane_bytes;
}

static stencl_status check_callback(const char *name, int answer)
{
    if (answer == 0)
        return STENCL_OK;
    return FAIL(STENCL_ERROR_CANCELLED, "the %s callback stopped the stream, with %d", name,
                answer);
}

/* Reads or writes some planes of one array, which lie dense at `data`. */
static stencl_status call_back(const stream *run, const slab *part, int index, planes range,
                               const char *data)
{
    const stencl_operator *op = run->op;
    const int components = op->components[index];
    const int lead = components > 0 && op->layout == STENCL_LAYOUT_PLANAR;
    const stencl_dtype dtype = run->plan.work.arrays[index].dtype;
    stencl_array array = stencl_host_array(data, dtype, op->ndim + (components > 0), NULL);
    int64_t start[STENCL_MAX_DIMS] = {0};
    if (components > 0)
        array.shape[lead ? 0 : op->ndim] = components;
    for (int axis = 0; axis < op->ndim; axis++) {
        const bool is_cut = axis == run->plan.axis;
        start[lead + axis] = is_cut ? range.first : part->start[axis];
        array.shape[lead + axis] = is_cut ? range.end - range.first : part->points.shape[axis];
    }
    const stencl_stream_options *caller = &run->options;
    if (index < op->input_count)
        return check_callback("read", caller->read(caller->user, index, start, &array));
    return check_callback("write",
                          caller->write(caller->user, index - op->input_count, start, &array));
}

/* Copies the planes that the slab before also held, and returns the first that it did not. */
static int64_t carry_over(const stream *run, const slab *part, const track *array)
{
    const planes wanted = planes_of(run, part, array);
    if (part->start[run->plan.axis] == 0)
        return wanted.first;
    const planes held = planes_of(run, &run->latest, array);
    const size_t bytes = (size_t)((held.end - wanted.first) * array->plane_bytes);
    /* Layers may move either way within one slot, so they go by the spare memory. */
    char *spare = run->memory + run->plan.slot_count * run->plan.slot_bytes;
    const bool by_spare = array->layers > 1 && run->plan.slot_count == 1;
    for (int layer = 0; by_spare && layer < array->layers; layer++)
        memcpy(spare + (size_t)layer * bytes,
               plane_address(run, &run->latest, array, layer, wanted.first), bytes);
    for (int layer = 0; layer < array->layers; layer++)
        memmove(plane_address(run, part, array, layer, wanted.first),
                by_spare ? spare + (size_t)layer * bytes
                         : plane_address(run, &run->latest, array, layer, wanted.first),
                bytes);
    return held.end;
}

static stencl_status read_input(const stream *run, const slab *part, int index)
{
    const track *array = &run->plan.tracks[index];
    const int64_t length = run->plan.work.points.shape[run->plan.axis];
    const planes wanted = planes_of(run, part, array);
    char *spare = run->memory + run->plan.slot_count * run->plan.slot_bytes;
    for (int64_t next = carry_over(run, part, array); next < wanted.end;) {
        const int64_t first = wrapped(next, length);
        const int64_t count = min64(wanted.end - next, length - first);
        const bool is_dense = array->layers == 1 || count == wanted.end - wanted.first;
        TRY(call_back(run, part, index, (planes){first, first + count},
                      is_dense ? plane_address(run, part, array, 0, next) : spare));
        const int64_t bytes = count * array->plane_bytes;
        for (int layer = 0; !is_dense && layer < array->layers; layer++)
            memcpy(plane_address(run, part, array, layer, next), spare + layer * bytes,
                   (size_t)bytes);
        next += count;
    }
    return STENCL_OK;
}

static job job_in_slot(const stream *run, const slab *part)
{
    job work = run->plan.work;
    work.points = part->points;
    for (int index = 0; index < run->plan.track_count; index++) {
        const track *array = &run->plan.tracks[index];
        const int64_t first = part->start[run->plan.axis];
        view *elements = &work.arrays[index];
        elements->host = plane_address(run, part, array, 0, first);
        elements->offset = 0;
        if (elements->components > 1)
            elements->component_stride =
                array->layers > 1 ? plane_address(run, part, array, 1, first) - elements->host
                                  : array->point_bytes / elements->components;
        int64_t stride = array->point_bytes;
        for (int axis = work.points.ndim - 1; axis >= 0; axis--) {
            elements->strides[axis] = stride;
            stride *= work.points.shape[axis];
        }
    }
    return work;
}

/* Any stream signals a fence in the same lane, so another's later mark serves as well as ours. */
static stencl_status filter_slab(const stream *run, const slab *part)
{
    stencl_context *context = run->context;
    const job work = job_in_slot(run, part);
    loan lent;
    TRY(context_enter(context));
    stencl_status status = loan_plan(&lent, context, &run->plan.reads, &work)
                               ? loan_queue(context, &run->op->stencil, &lent)
                               : run_with_host_arrays(context, &run->op->stencil, &work);
    if (status == STENCL_OK)
        status = context->device.backend->signal(context->session, LANE_COMPUTE,
                                                 FIRST_STREAM_FENCE + part->slot);
    context_leave(context);
    return status;
}

static stencl_status await_slab(const stream *run, const slab *part)
{
    stencl_context *context = run->context;
    TRY(context_enter(context));
    const stencl_status status = context_await(context, FIRST_STREAM_FENCE + part->slot);
    context_leave(context);
    return status == STENCL_OK ? context_check_since(context, run->failed_waits) : status;
}

static stencl_status end_slab(void *data, const slab *part, bool is_alone)
{
    (void)is_alone;
    stream *run = data;
    TRY(await_slab(run, part));
    for (int index = run->op->input_count; index < run->plan.track_count; index++) {
        const track *array = &run->plan.tracks[index];
        const planes held = planes_of(run, part, array);
        TRY(call_back(run, part, index, held, plane_address(run, part, array, 0, held.first)));
    }
    run->points_done += grid_count(&part->points);
    if (!run->options.progress)
        return STENCL_OK;
    return check_callback("progress", run->options.progress(run->options.user, run->points_done,
                                                            grid_count(&run->plan.work.points)));
}

static stencl_status begin_slab(void *data, const slab *part, const job *narrowed)
{
    (void)narrowed;
    stream *run = data;
    for (int index = 0; index < run->op->input_count; index++)
        TRY(read_input(run, part, index));
    run->latest = *part;
    return filter_slab(run, part);
}

/* Nothing may still use the slots when they are freed. */
static stencl_status drain(stencl_context *context, stencl_status status)
{
    if (status != STENCL_OK)
        error_mute();
    stencl_status drained = context_enter(context);
    if (drained == STENCL_OK) {
        drained = context_wait(context);
        context_leave(context);
    }
    if (status == STENCL_OK)
        return drained;
    error_unmute();
    return status;
}

static stencl_status run_slabs(stream *run)
{
    stencl_context *context = run->context;
    const stream_plan *plan = &run->plan;
    void *slots;
    TRY(stencl_pinned_create(
        context, (size_t)(plan->slot_count * plan->slot_bytes + plan->spare_bytes), &slots));
    run->memory = slots;
    const ring turns = {plan->slot_count, &plan->reads, false, begin_slab, end_slab, run};
    const stencl_status status = drain(context, ring_run(&turns, &plan->work, plan->box));
    stencl_pinned_release(context, slots);
    return status;
}

static stencl_status plan_and_run(stream *run)
{
    TRY(context_enter(run->context));
    const stencl_status planned =
        stream_plan_make(&run->plan, run->context, run->op, run->options.max_memory);
    run->failed_waits = run->context->failed_waits;
    context_leave(run->context);
    TRY(planned);
    return run_slabs(run);
}

/* Other calls may come between two slabs, so the reductions need a block of their own. */
static stencl_status run_with_totals(stream *run)
{
    stencl_buffer *spare;
    TRY(stencl_buffer_create(run->context, TOTALS_BYTES, &spare));
    totals_open(&run->totals, &spare->block);
    stencl_status status = grid_count(&run->plan.work.points) > 0 ? plan_and_run(run) : STENCL_OK;
    if (status == STENCL_OK)
        status = context_enter(run->context);
    if (status == STENCL_OK) {
        status = totals_close(run->context, run->op, &run->totals);
        context_leave(run->context);
    }
    stencl_buffer_release(spare);
    return status;
}

stencl_status stencl_stream(stencl_operator *op, const stencl_array *inputs,
                            const stencl_array *outputs, const double *scalars,
                            const stencl_stream_options *options)
{
    REQUIRE(op);
    REQUIRE(options);
    stream run = {.op = op};
    TRY(sized_read(&run.options, sizeof run.options, options, "options"));
    if (!run.options.read || !run.options.write)
        return FAIL_ARGUMENT("options.%s is NULL", run.options.read ? "write" : "read");
    if (run.options.max_memory == 0)
        run.options.max_memory = DEFAULT_MAX_MEMORY;

    grid *points = &run.plan.work.points;
    TRY(operator_bind(op, inputs, outputs, scalars, false, &run.plan.work));
    TRY(totals_bind(op, outputs, &run.plan.work, &run.totals));
    if (grid_count(points) == 0 && op->total_count == 0)
        return STENCL_OK;
    for (int axis = 0; axis < points->ndim; axis++)
        if (grid_extent(points, axis) > points->shape[axis])
            return FAIL_ARGUMENT("a stream cannot be a region, but axis %d has neighbours", axis);

    run.context = op->context;
    if (!run.totals.has_buffers)
        TRY(workload_assign(op, &run.plan.work, &run.context));
    return op->total_count > 0 ? run_with_totals(&run) : plan_and_run(&run);
}
