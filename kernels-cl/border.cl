/* Borders: which element stands for a position beyond the end of an axis. */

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
    ((border) == BORDER_WRAP                                           ? (index) + (length)        \
     : (border) == BORDER_SYMMETRIC                                    ? -1 - (index)              \
     : (border) == BORDER_REFLECT101 || (border) == BORDER_EXTRAPOLATE ? -(index)                  \
                                                                       : 0)

/* An extrapolated element is its mirror image, turned about the edge element. */
INLINE real turn_about(real edge, real mirrored)
{
    return FUSED_MULTIPLY_ADD((real)2, edge, -mirrored);
}

/* A position, brought inside an axis of any length. Positions count from the region's start. */
typedef struct folded {
    i64 position;
    int folds; /* 0 if it was inside */
    bool was_low;
} folded;

INLINE folded fold(const kernel_job *job, int axis, i64 position)
{
    const i64 before = job->arguments->before[axis];
    const i64 length = job->arguments->length[axis];
    i64 index = before + position;
    folded result = {0, 0, index < 0};
    while (index < 0 || index >= length) {
        index = length == 1 ? 0 : FOLD_ONCE(FORM.border[axis], index, length);
        result.folds++;
    }
    result.position = index - before;
    return result;
}

INLINE bool is_constant(const kernel_job *job, int axis, folded at)
{
    (void)job;
    return FORM.border[axis] == BORDER_CONSTANT && at.folds > 0;
}

/* How often an extrapolated element is turned: once for each fold, to be undone last to first. */
INLINE int turn_count(const kernel_job *job, int axis, folded at)
{
    const bool turns = FORM.border[axis] == BORDER_EXTRAPOLATE && job->arguments->length[axis] > 1;
    return turns ? at.folds : 0;
}

/* The edge of fold number `turn`, from 1. Folds go from one end to the other. */
INLINE i64 turn_edge(const kernel_job *job, int axis, folded at, int turn)
{
    const bool is_low = at.was_low == (turn % 2 == 1);
    return (is_low ? 0 : job->arguments->length[axis] - 1) - job->arguments->before[axis];
}
