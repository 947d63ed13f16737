#include "stencil/footprint.h"

#include "base/integers.h"

offsets find_margins(const stencil *st, int first, int count, measure by, offsets *margins)
{
    offsets radius = CENTRE;
    memset(margins, 0, (size_t)count * sizeof *margins);
    for (int index = count - 1; index >= 0; index--) {
        const spec *s = &st->stages[first + index]->spec;
        for (const spec_input *input = s->inputs; input < s->inputs + s->input_count; input++) {
            const int maker = field_stage(input->source) - first;
            widen(maker >= 0 ? &margins[maker] : &radius,
                  offsets_sum(margins[index], by == BY_REACH ? input->reach : input->extent));
        }
    }
    return radius;
}

footprint footprint_within(const stencil *st, offsets radius)
{
    footprint reads = {0};
    for (int own = 0; own < st->axis_count; own++) {
        reads.radius[st->axes[own]] = radius.on[own];
        reads.wraps[st->axes[own]] = st->wraps[own];
    }
    return reads;
}

footprint footprint_of(const stencil *st, const job *work)
{
    footprint reads = footprint_within(st, st->radius);
    for (int own = 0; own < st->axis_count; own++) {
        if (!stencil_needs_whole(st, own))
            continue;
        reads.radius[st->axes[own]] = (int64_t)1 << 56;
        reads.wraps[st->axes[own]] = false;
    }
    for (int array = 0, field = 0; array < work->input_count; array++)
        for (int component = 0; component < work->arrays[array].components; component++)
            reads.has_halo[array] |= st->has_halo[field++];
    return reads;
}

void footprint_trim(const footprint *reads, grid *points)
{
    for (int axis = 0; axis < points->ndim; axis++) {
        const int64_t radius = reads->radius[axis];
        if (reads->wraps[axis] && min64(points->before[axis], points->after[axis]) < radius)
            continue; /* the border reads the far end */
        points->before[axis] = min64(points->before[axis], radius);
        points->after[axis] = min64(points->after[axis], radius);
    }
}

void footprint_unroll(const footprint *reads, grid *points)
{
    for (int axis = 0; axis < points->ndim; axis++)
        if (reads->wraps[axis] && grid_extent(points, axis) > points->shape[axis])
            points->before[axis] = points->after[axis] = reads->radius[axis];
    footprint_trim(reads, points);
}

grid footprint_grid(const footprint *reads, const grid *points, int array)
{
    grid own = *points;
    if (!reads->has_halo[array]) {
        memset(own.before, 0, sizeof own.before);
        memset(own.after, 0, sizeof own.after);
    }
    return own;
}

int64_t footprint_extent(const footprint *reads, const grid *points, int axis, int64_t count)
{
    const int64_t length = grid_extent(points, axis);
    const int64_t halo = 2 * reads->radius[axis];
    return count + (reads->wraps[axis] && count < length ? halo : min64(halo, length - count));
}
