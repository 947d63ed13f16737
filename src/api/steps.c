/* Running an operator many times. Each pass is as many steps as one launch can take. Passes go back
 * and forth between the outputs and spare arrays, so that the last ends in the outputs. */
#include "base/error.h"
#include "base/integers.h"
#include "base/sized.h"
#include "ops/pipeline/repeat.h"
#include "ops/totals.h"
#include "runtime/overlap.h"
#include "runtime/watcher.h"
#include "stencil/groups.h"
#include "stencil/lower.h"
#include "stream/pieces.h"

#include <stencl/filter.h>
#include <stencl/pipeline.h>

/* Of a device's memory, for the arrays of a run from host memory to stay on it. */
enum { RESIDENT_SHARE = 2 };

enum { MOST_KEPT_HOST_BYTES = 1 << 30 };

/* A watcher cannot stop what is already queued, so it is never left with more than about this. */
enum { QUEUED_GPU_PIECES = 64, QUEUED_PASSES = 1024 };

typedef struct stepper {
    stencl_operator *op;
    const double *scalars;
    int64_t steps;
    int depth;                    /* of a pass */
    int64_t single_steps;         /* that come first, since they have other types */
    int64_t passes_between_waits; /* for a watcher */
    bool is_in_place;
    bool is_crossed; /* some output is the input of another */
    bool takes_buffers;
    stencl_array inputs[MAX_ARRAYS];
    stencl_array outputs[MAX_ARRAYS];
    /* What passes write: the first where an even number follow. */
    stencl_array turns[2][MAX_ARRAYS];
    int spare_count;
    spare_memory spares[MAX_ARRAYS];
} stepper;

static size_t dense_size(const stencl_array *array)
{
    size_t size = stencl_dtype_size(array->dtype);
    for (int axis = 0; axis < array->ndim; axis++)
        size *= (size_t)array->shape[axis];
    return size;
}

/* Fresh memory costs as much as dozens of steps, so the operator keeps what it last had. */
static stencl_status swap_kept(const stepper *s, int place, spare_memory *spare)
{
    TRY(context_lock(s->op->context));
    const spare_memory kept = s->op->spares[place];
    s->op->spares[place] = *spare;
    *spare = kept;
    context_unlock(s->op->context);
    return STENCL_OK;
}

static stencl_status take_spare(stepper *s, const stencl_array *like, stencl_array *spare)
{
    spare_memory *taken = &s->spares[s->spare_count];
    const size_t size = dense_size(like);
    TRY(swap_kept(s, s->spare_count++, taken));
    if (taken->size != size || (taken->buffer != NULL) != s->takes_buffers) {
        spare_release(taken);
        if (s->takes_buffers)
            TRY(stencl_buffer_create(s->op->context, size, &taken->buffer));
        else if (!(taken->data = os_allocate_aligned(size)))
            return FAIL_MEMORY("the arrays between steps");
        taken->size = size;
    }
    *spare = stencl_host_array(taken->data, like->dtype, like->ndim, like->shape);
    spare->buffer = taken->buffer;
    return STENCL_OK;
}

static void release_spares(stepper *s)
{
    for (int place = 0; place < s->spare_count; place++) {
        spare_memory *spare = &s->spares[place];
        if (spare->buffer || spare->size <= MOST_KEPT_HOST_BYTES / (size_t)s->spare_count)
            (void)swap_kept(s, place, spare);
        spare_release(spare);
    }
}

/* An integrated GPU shares it too, but has to pin it again for each pass. */
static bool borrows_freely(const device *target)
{
    return target->shares_host_memory && !target->borrows_pages;
}

/* Whether an array had better be copied to the device once, than at each pass. */
static bool travels(const stepper *s, const stencl_array *array)
{
    return array->data && s->takes_buffers && !borrows_freely(&s->op->context->device);
}

static void choose_memory(stepper *s)
{
    const stencl_operator *op = s->op;
    const device *target = &op->context->device;
    bool has_buffers = false;
    bool fits = true;
    size_t total = 0;
    for (int index = 0; index < op->input_count + op->output_count; index++) {
        const stencl_array *array =
            index < op->input_count ? &s->inputs[index] : &s->outputs[index - op->input_count];
        has_buffers |= array->buffer != NULL;
        fits &= dense_size(array) <= target->info.largest_buffer;
        total += dense_size(array);
    }
    fits &= total <= target->info.memory / RESIDENT_SHARE;
    const bool may_stand_in = op->context->stand_in != NULL;
    s->takes_buffers = has_buffers || (fits && !borrows_freely(target) && !may_stand_in);
}

static stencl_status take_memory(stepper *s, int64_t passes)
{
    const stencl_operator *op = s->op;
    choose_memory(s);
    for (int index = 0; index < op->output_count; index++) {
        s->turns[0][index] = s->outputs[index];
        if (passes > 2 && travels(s, &s->outputs[index]))
            TRY(take_spare(s, &s->outputs[index], &s->turns[0][index]));
        if (passes > 1 || s->is_in_place)
            TRY(take_spare(s, &s->outputs[index], &s->turns[1][index]));
    }
    for (int index = op->output_count; passes > 1 && index < op->input_count; index++) {
        const stencl_array given = s->inputs[index];
        if (!travels(s, &given))
            continue;
        TRY(take_spare(s, &given, &s->inputs[index]));
        TRY(stencl_copy(op->context, &given, &s->inputs[index]));
    }
    return STENCL_OK;
}

static stencl_status copy_all(const stepper *s, const stencl_array *from, const stencl_array *to)
{
    for (int index = 0; index < s->op->output_count; index++)
        if (memcmp(&from[index], &to[index], sizeof *to) != 0)
            TRY(stencl_copy(s->op->context, &from[index], &to[index]));
    return STENCL_OK;
}

static stencl_status run_no_steps(stepper *s)
{
    if (!s->is_crossed)
        return copy_all(s, s->inputs, s->outputs);
    TRY(take_memory(s, 1));
    TRY(copy_all(s, s->inputs, s->turns[1]));
    return copy_all(s, s->turns[1], s->outputs);
}

static stencl_status run_passes(stepper *s)
{
    stencl_operator *op = s->op;
    const int64_t passes = s->single_steps + divide_up(s->steps - s->single_steps, s->depth);
    TRY(take_memory(s, passes));
    /* In place, the first pass may not write the outputs. Then the last does not either. */
    const bool ends_in_spares = s->is_in_place && passes % 2 == 1;
    for (int64_t pass = 0, done = 0; pass < passes; pass++) {
        const bool is_last = pass == passes - 1;
        const int count = pass < s->single_steps ? 1 : (int)min64(s->depth, s->steps - done);
        stencl_array written[MAX_ARRAYS];
        memcpy(written, s->outputs, sizeof written);
        if (!is_last || ends_in_spares)
            memcpy(written, s->turns[(passes - 1 - pass + ends_in_spares) % 2],
                   (size_t)op->output_count * sizeof *written);
        stencl_operator *repeated;
        if (pass > 0 && pass % s->passes_between_waits == 0 && watcher_is_set())
            TRY(stencl_wait(op->context));
        TRY(pass > 0 ? watcher_announce(STENCL_ACTIVITY_PIECE) : STENCL_OK);
        TRY(operator_repeated(op, count, s->outputs[0].dtype, is_last, &repeated));
        TRY(stencl_run(repeated, s->inputs, written, s->scalars));
        memcpy(s->inputs, written, (size_t)op->output_count * sizeof *written);
        done += count;
    }
    return copy_all(s, s->inputs, s->outputs);
}

static stencl_status is_one_launch(stepper *s, int count, const job *work, bool *is)
{
    stencl_operator *repeated;
    TRY(operator_repeated(s->op, count, s->outputs[0].dtype, false, &repeated));
    stencil *st;
    TRY(context_lock(s->op->context));
    const stencl_status lowered =
        stencil_lower(&s->op->context->device, &repeated->stencil, work, &st);
    context_unlock(s->op->context);
    TRY(lowered);
    grouping planned;
    plan_groups(&planned, &s->op->context->device, st, work);
    *is = planned.count == 1;
    return STENCL_OK;
}

static stencl_status choose_depth(stepper *s, job *work)
{
    const stencl_operator *op = s->op;
    bool has_one_type = true;
    for (int index = 0; index < op->output_count; index++) {
        has_one_type &= s->outputs[index].dtype == s->outputs[0].dtype;
        s->single_steps |= s->inputs[index].dtype != s->outputs[index].dtype;
        work->arrays[index].dtype = s->outputs[index].dtype;
    }
    s->depth = has_one_type ? (int)min64(operator_most_repeats(op), s->steps) : 1;
    for (bool fuses = false; s->depth > 1; s->depth--) {
        TRY(is_one_launch(s, s->depth, work, &fuses));
        if (fuses)
            break;
    }
    return STENCL_OK;
}

static void choose_waits(stepper *s, const job *work)
{
    const bool is_gpu = s->op->context->device.info.type == STENCL_DEVICE_GPU;
    const double pass_steps =
        (double)grid_count(&work->points) * s->depth * workload_point_steps(&s->op->load, work);
    const double passes = (double)piece_steps * (is_gpu ? QUEUED_GPU_PIECES : 1) / pass_steps;
    s->passes_between_waits = passes < QUEUED_PASSES ? (int64_t)passes + 1 : QUEUED_PASSES;
}

static bool arrays_overlap(const view *a, const view *b, const grid *points)
{
    for (int pair = 0; pair < a->components * b->components; pair++) {
        const view first = view_component(a, pair % a->components);
        const view second = view_component(b, pair / a->components);
        if (views_overlap(&first, points, &second, points))
            return true;
    }
    return false;
}

/* An output may be the very array that a stepped input is. It shares nothing with any other. */
static stencl_status check_arrays(stepper *s, const job *work)
{
    const grid *points = &work->points;
    for (int index = 0; index < work->input_count; index++)
        for (int axis = 0; axis < s->inputs[index].ndim; axis++)
            if (s->inputs[index].before[axis] != 0 || s->inputs[index].after[axis] != 0)
                return FAIL_ARGUMENT("steps cannot run on a region, since its neighbours would not "
                                     "move on, but input %d has some on axis %d",
                                     index, axis);
    for (int output = 0; output < work->output_count; output++) {
        const view *written = &work->arrays[work->input_count + output];
        for (int other = 0; other < output; other++)
            if (arrays_overlap(written, &work->arrays[work->input_count + other], points))
                return FAIL_ARGUMENT("output %d overlaps output %d", output, other);
        for (int input = 0; input < work->input_count; input++) {
            const view *read = &work->arrays[input];
            if (!arrays_overlap(written, read, points))
                continue;
            if (input >= work->output_count || !views_coincide(written, read, points) ||
                written->component_stride != read->component_stride)
                return FAIL_ARGUMENT("output %d overlaps input %d", output, input);
            s->is_in_place = true;
            s->is_crossed |= input != output;
        }
    }
    return STENCL_OK;
}

static stencl_status read_arrays(stencl_array *ours, const stencl_array *theirs, int count)
{
    for (size_t index = 0; index < (size_t)count; index++) {
        TRY(sized_read(&ours[index], sizeof *ours,
                       (const char *)theirs + index * theirs->struct_size, "an array"));
    }
    return STENCL_OK;
}

stencl_status stencl_run_steps(stencl_operator *op, const stencl_array *inputs,
                               const stencl_array *outputs, const double *scalars, int64_t steps)
{
    job work;
    bound_totals totals;
    TRY(operator_bind_overlapping(op, inputs, outputs, scalars, &work));
    TRY(totals_bind(op, outputs, &work, &totals));
    TRY(operator_check_steps(op));
    if (steps < 0 || (steps == 0 && op->total_count > 0))
        return FAIL_ARGUMENT("steps is %lld, and must be at least %s", (long long)steps,
                             op->total_count > 0 ? "1 for a sum, a minimum or a maximum" : "0");
    if (grid_count(&work.points) == 0)
        return stencl_run(op, inputs, outputs, scalars);

    stepper s = {.op = op, .scalars = scalars, .steps = steps};
    TRY(read_arrays(s.inputs, inputs, op->input_count));
    TRY(read_arrays(s.outputs, outputs, op->output_count + op->total_count));
    TRY(check_arrays(&s, &work));
    if (steps > 0) {
        TRY(choose_depth(&s, &work));
        choose_waits(&s, &work);
    }
    const stencl_status status = steps > 0 ? run_passes(&s) : run_no_steps(&s);
    release_spares(&s);
    return status;
}
