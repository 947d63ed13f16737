#include "stencil/separable.h"

#include "base/error.h"
#include "base/integers.h"
#include "stencil/pass.h"

enum { CPU_SCRATCH_BYTES = 24 << 20, GPU_SCRATCH_BYTES = INT32_MAX, TEMPORARY_ALIGNMENT = 256 };

typedef struct box_runner {
    stencl_context *context;
    stencil *st;
    view temporary; /* the first; the others follow it */
    int64_t temporary_bytes;
} box_runner;

/* The real neighbours on one axis that an earlier pass must compute for a later one. */
typedef struct margins {
    int64_t before;
    int64_t after;
} margins;

size_t stencil_scratch_limit(const stencl_context *context, const stencil *st)
{
    const stencl_device_info *info = &context->device.info;
    const int64_t wanted = info->type == STENCL_DEVICE_CPU ? CPU_SCRATCH_BYTES : GPU_SCRATCH_BYTES;
    const int64_t allowed =
        (int64_t)(info->memory / 16 < info->largest_buffer ? info->memory / 16
                                                           : info->largest_buffer);
    return st->pass_count > 1 ? (size_t)min64(wanted, allowed) : 0;
}

static margins margins_of(const stencil *st, const grid *points, int own)
{
    const int64_t radius = st->radius.on[own];
    const margins all = {points->before[st->axes[own]], points->after[st->axes[own]]};
    const bool reaches_far_end =
        st->borders[own] == STENCL_BORDER_WRAP && (all.before < radius || all.after < radius);
    return reaches_far_end ? all : (margins){min64(all.before, radius), min64(all.after, radius)};
}

/* Puts a pass's temporaries, which start at number `first`, among a job's arrays. */
static void bind_temporaries(const box_runner *runner, int first, int count, view *arrays)
{
    for (int index = 0; index < count; index++) {
        arrays[index] = runner->temporary;
        arrays[index].offset += (first + index) * runner->temporary_bytes;
    }
}

static stencl_status run_box(void *data, const job *box, const int64_t *start)
{
    (void)start;
    box_runner runner = *(box_runner *)data;
    stencil *st = runner.st;
    margins kept[STENCIL_AXES] = {{0}};
    for (int own = 1; own < st->axis_count; own++) {
        kept[own] = margins_of(st, &box->points, own);
        runner.temporary.offset += kept[own].before * runner.temporary.strides[st->axes[own]];
    }

    for (int pass = 0, made = 0; pass < st->pass_count; pass++) {
        job work = *box;
        if (pass > 0) {
            work.input_count = st->passes[pass - 1].output_count;
            bind_temporaries(&runner, made - work.input_count, work.input_count, work.arrays);
            work.points.before[st->axes[pass]] = kept[pass].before;
            work.points.after[st->axes[pass]] = kept[pass].after;
        }
        work.output_count = st->passes[pass].output_count;
        if (pass < st->pass_count - 1)
            bind_temporaries(&runner, made, work.output_count, &work.arrays[work.input_count]);
        else
            for (int output = 0; output < work.output_count; output++)
                work.arrays[work.input_count + output] = box->arrays[box->input_count + output];
        made += work.output_count;
        for (int own = pass + 1; own < st->axis_count; own++)
            job_narrow(&work, st->axes[own], -kept[own].before,
                       box->points.shape[st->axes[own]] + kept[own].before + kept[own].after);
        TRY(pass_run(runner.context, st, pass, &work));
    }
    return STENCL_OK;
}

/* Gives the shape of the temporaries for boxes of shape `box`, and their number of points. */
static int64_t temporary_shape(const stencil *st, const grid *points, const int64_t *box,
                               int64_t *shape)
{
    int64_t count = 1;
    for (int axis = 0; axis < points->ndim; axis++) {
        shape[axis] = box[axis];
        for (int own = 1; own < st->axis_count; own++) {
            if (st->axes[own] != axis)
                continue;
            const margins kept = margins_of(st, points, own);
            shape[axis] += box[axis] < points->shape[axis] ? 2 * (int64_t)st->radius.on[own]
                                                           : kept.before + kept.after;
        }
        count *= shape[axis];
    }
    return count;
}

/* How much a box gains from being halved on an axis, against what it costs; 0 for never. */
static int64_t wish_to_halve(const stencil *st, int axis, int64_t extent)
{
    if (extent == 1)
        return 0;
    if (axis < st->axes[0])
        return INT64_MAX - axis; /* a leading batch costs nothing */
    for (int own = 1; own < st->axis_count; own++)
        if (st->axes[own] == axis &&
            (st->borders[own] == STENCL_BORDER_WRAP || extent <= 2 * (int64_t)st->radius.on[own]))
            return 0;
    return axis < st->axes[st->axis_count - 1] ? extent : extent / 32; /* rows stay long */
}

stencl_status separable_run(stencl_context *context, stencil *st, const job *work)
{
    const grid *points = &work->points;
    const stencl_dtype dtype = job_is_float64(work) ? STENCL_FLOAT64 : STENCL_FLOAT32;
    const int64_t size = (int64_t)stencl_dtype_size(dtype);
    int count = st->passes[0].output_count;
    for (int pass = 1; pass < st->pass_count - 1; pass++)
        count += st->passes[pass].output_count;
    const int64_t most_points =
        ((int64_t)stencil_scratch_limit(context, st) / count - TEMPORARY_ALIGNMENT) / size;

    int64_t box[STENCL_MAX_DIMS];
    int64_t shape[STENCL_MAX_DIMS];
    memcpy(box, points->shape, sizeof box);
    while (temporary_shape(st, points, box, shape) > most_points) {
        int best = 0;
        for (int axis = 1; axis < points->ndim; axis++)
            if (wish_to_halve(st, axis, box[axis]) > wish_to_halve(st, best, box[best]))
                best = axis;
        if (wish_to_halve(st, best, box[best]) == 0)
            break;
        box[best] = divide_up(box[best], 2);
    }

    const int64_t bytes = temporary_shape(st, points, box, shape) * size;
    box_runner runner = {context, st, view_dense(dtype, points->ndim, shape),
                         round_up(bytes, TEMPORARY_ALIGNMENT)};
    TRY(context_scratch(context, SCRATCH_PASSES, (size_t)(count * runner.temporary_bytes),
                        &runner.temporary.block));
    return job_for_each_box(work, box, run_box, &runner);
}
