#include "runtime/overlap.h"

#include "base/integers.h"

enum { MAX_TERMS = 2 * STENCL_MAX_DIMS, MAX_SEARCH_STEPS = 1 << 22 };

/* A sum of multiples of strides, the largest first: from 0 to `most` times each. */
typedef struct stride_sum {
    int count;
    int64_t stride[MAX_TERMS];
    int64_t most[MAX_TERMS];
    int64_t steps_left;
} stride_sum;

static void add_term(stride_sum *sum, int64_t stride, int64_t most)
{
    if (stride == 0 || most == 0)
        return;
    int at = 0;
    while (at < sum->count && sum->stride[at] > stride)
        at++;
    if (at < sum->count && sum->stride[at] == stride) {
        sum->most[at] += most;
        return;
    }
    for (int moved = sum->count++; moved > at; moved--) {
        sum->stride[moved] = sum->stride[moved - 1];
        sum->most[moved] = sum->most[moved - 1];
    }
    sum->stride[at] = stride;
    sum->most[at] = most;
}

static void add_axes(stride_sum *sum, const view *elements, const grid *points)
{
    for (int axis = 0; axis < points->ndim; axis++)
        add_term(sum, abs64(elements->strides[axis]),
                 points->before[axis] + points->shape[axis] + points->after[axis] - 1);
}

/* Whether the terms from `first` on can add up to something from `low` to `high`. */
/* NOLINTNEXTLINE(misc-no-recursion): one level for each term */
static bool can_reach(stride_sum *sum, int first, int64_t low, int64_t high)
{
    if (first == sum->count || high < 0)
        return low <= 0 && high >= 0;
    int64_t rest = 0;
    for (int term = first + 1; term < sum->count; term++)
        rest += sum->stride[term] * sum->most[term];
    const int64_t stride = sum->stride[first];
    const int64_t last = min64(sum->most[first], high / stride);
    for (int64_t times = divide_up(max64(low - rest, 0), stride); times <= last; times++)
        if (sum->steps_left-- <= 0 ||
            can_reach(sum, first + 1, low - times * stride, high - times * stride))
            return true;
    return false;
}

static bool share_space(const view *a, const view *b)
{
    return (a->block ? a->block->space : NULL) == (b->block ? b->block->space : NULL);
}

static int64_t element_size(const view *elements)
{
    return (int64_t)stencl_dtype_size(elements->dtype);
}

bool views_overlap(const view *a, const grid *a_points, const view *b, const grid *b_points)
{
    if (!share_space(a, b))
        return false;
    const span a_span = view_span(a, a_points);
    const span b_span = view_span(b, b_points);
    const uint64_t a_first = view_address(a) + (uint64_t)(a_span.first - a->offset);
    const uint64_t b_end = view_address(b) + (uint64_t)(b_span.end - b->offset);
    const uint64_t lengths = (uint64_t)(a_span.end - a_span.first + b_span.end - b_span.first);
    if (b_end <= a_first || b_end - a_first >= lengths)
        return false;

    /* Counting up from a's first byte and down from b's last, the two meet if the steps add up to
     * the distance between those, less what the elements' own bytes cover. */
    stride_sum sum = {.steps_left = MAX_SEARCH_STEPS};
    add_axes(&sum, a, a_points);
    add_axes(&sum, b, b_points);
    const int64_t distance = (int64_t)(b_end - 1 - a_first);
    return can_reach(&sum, 0, distance - (element_size(a) - 1) - (element_size(b) - 1), distance);
}

bool view_overlaps_itself(const view *elements, const grid *points)
{
    /* It does not if each axis steps over all that the faster ones cover. */
    for (int axis = 0; axis < points->ndim; axis++) {
        const int64_t stride = abs64(elements->strides[axis]);
        int64_t covered = element_size(elements);
        for (int other = 0; other < points->ndim; other++)
            if (other != axis && abs64(elements->strides[other]) <= stride)
                covered += abs64(elements->strides[other]) * (points->shape[other] - 1);
        if (points->shape[axis] > 1 && stride < covered)
            return true;
    }
    return false;
}

bool views_coincide(const view *a, const view *b, const grid *points)
{
    bool same = share_space(a, b) && view_address(a) == view_address(b) && a->dtype == b->dtype;
    for (int axis = 0; axis < points->ndim; axis++)
        same &= points->shape[axis] == 1 || a->strides[axis] == b->strides[axis];
    return same;
}
