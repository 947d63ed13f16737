/* Borders: which element stands for a position beyond the end of an axis. */
#pragma once

#include "common/job.cl"

/* Moves `index` once toward an axis of `length` elements, and leaves one inside as it is. That is
 * enough while the axis is longer than the radius. A constant border gives the nearest element,
 * which is safe to load and is then ignored. A macro, to serve 32-bit and 64-bit indices. */
#define FOLD_ONCE(border, index, length)                                                           \
    ((index) < 0           ? FOLD_LOW(border, index, length)                                       \
     : (index) >= (length) ? FOLD_HIGH(border, index, length)                                      \
                           : (index))
#define FOLD_HIGH(border, index, length)                                                           \
    ((length)-1 - FOLD_LOW(border, (length)-1 - (index), length))
#define FOLD_LOW(border, index, length)                                                            \
    (IS_BORDER(border, WRAP)                                           ? (index) + (length)        \
     : IS_BORDER(border, SYMMETRIC)                                    ? -1 - (index)              \
     : IS_BORDER(border, REFLECT101) || IS_BORDER(border, EXTRAPOLATE) ? -(index)                  \
                                                                       : 0)

INLINE bool border_repeats(int border)
{
    return IS_BORDER(border, WRAP) || IS_BORDER(border, SYMMETRIC) ||
           IS_BORDER(border, REFLECT101) || IS_BORDER(border, EXTRAPOLATE);
}

/* How often such a border repeats the elements of an axis. One fold serves a whole period. */
INLINE int border_period(int border, int length)
{
    return IS_BORDER(border, WRAP)        ? length
           : IS_BORDER(border, SYMMETRIC) ? 2 * length
                                          : LARGER(2 * length - 2, 1);
}

INLINE int phase_in(int period, int index)
{
    const int rest = index % period;
    return rest < 0 ? rest + period : rest;
}

/* An extrapolated element is its mirror image, turned about the edge element. */
INLINE real turn_about(real edge, real mirrored)
{
    return FUSED_MULTIPLY_ADD((real)2, edge, -mirrored);
}

/* How far inside the edge the image lies of what is `distance` beyond it. Not for wrap. */
INLINE int image_depth(int border, int distance)
{
    return IS_BORDER(border, SYMMETRIC) ? distance - 1 : border_repeats(border) ? distance : 0;
}

INLINE real from_image(int border, real edge, real image)
{
    return IS_BORDER(border, EXTRAPOLATE) ? turn_about(edge, image) : image;
}

/* A position, brought inside an axis of any length. Positions count from the region's start. */
typedef struct folded {
    i64 position;
    int folds; /* 0 if it was inside */
    bool was_low;
} folded;

INLINE bool is_inside(const kernel_job *job, int axis, i64 position)
{
    return (u64)(job->arguments->before[axis] + position) < (u64)job->arguments->length[axis];
}

INLINE folded fold(const kernel_job *job, int axis, i64 position)
{
    const int border = FORM.border[axis];
    const i64 before = job->arguments->before[axis];
    const i64 length = job->arguments->length[axis];
    i64 index = before + position;
    folded result = {position, 0, index < 0};
    if (!RARELY(!is_inside(job, axis, position)))
        return result;
    result.folds = 1;
    const i64 beyond = index < 0 ? -index : index - (length - 1);
    if (border_repeats(border) && beyond >= length) {
        /* Only an axis that is shorter than the radius comes here, so ints will do. */
        const int period = border_period(border, (int)length);
        const int one_way = IS_BORDER(border, WRAP) ? period : LARGER(period / 2, 1);
        result.folds = ((int)beyond + one_way - 1) / one_way;
        index = phase_in(period, (int)index);
    }
    result.position = FOLD_ONCE(border, index, length) - before;
    return result;
}

INLINE bool is_constant(const kernel_job *job, int axis, folded at)
{
    (void)job;
    return IS_BORDER(FORM.border[axis], CONSTANT) && at.folds > 0;
}

/* How often an extrapolated element is turned: once for each fold, to be undone last to first. */
INLINE int turn_count(const kernel_job *job, int axis, folded at)
{
    const bool turns =
        IS_BORDER(FORM.border[axis], EXTRAPOLATE) && job->arguments->length[axis] > 1;
    return turns ? at.folds : 0;
}

/* Where to read after `done` of `turns` turns: the mirror image first, and then the edge of each
 * fold. Folds go from one end to the other. */
INLINE i64 turn_position(const kernel_job *job, int axis, folded at, int turns, int done)
{
    const bool is_low = at.was_low == ((turns - done) % 2 == 0);
    const i64 edge = (is_low ? 0 : job->arguments->length[axis] - 1) - job->arguments->before[axis];
    return done == 0 ? at.position : edge;
}
