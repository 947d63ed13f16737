#include "stencil/order.h"

enum { SHORT_ROW = 16, LONG_ROW = 256 };

/* Extrapolating along two axes rounds a corner differently in each order. */
static bool order_affects_bits(const stencil *st)
{
    for (int index = 0; index < st->stage_count; index++) {
        int extrapolated = 0;
        for (int own = 0; own < st->axis_count; own++)
            extrapolated += st->stages[index]->borders[own] == STENCL_BORDER_EXTRAPOLATE;
        if (st->stages[index]->spec.reads_corners && extrapolated > 1)
            return true;
    }
    return false;
}

/* Scattered loads cost less than scattered stores, so an output sets the order. */
static const view *leading_array(const stencil *st, const job *work)
{
    const spec *last = &stencil_last_stage(st)->spec;
    const bool stores = last->reduction_count < last->output_count;
    return &work->arrays[stores ? work->input_count : 0];
}

/* The rank of the fastest filtered axis, if only channels are faster; or NONE. */
static int rank_of_rows(const axis_order *order, const grid *points)
{
    int faster_axes = 0;
    for (int rank = points->ndim - 1; rank >= 0; rank--) {
        const int axis = order->axes[rank];
        if (order->filtered_as[axis] != NONE)
            return rank;
        faster_axes += points->shape[axis] > 1;
        if (faster_axes > 1 || points->shape[axis] > MAX_CHANNELS)
            break;
    }
    return NONE;
}

/* Vectors and work-groups need long rows more than they need adjacent elements. */
static void lengthen_rows(axis_order *order, const grid *points)
{
    const int rows = rank_of_rows(order, points);
    if (rows == NONE || points->shape[order->axes[rows]] >= SHORT_ROW ||
        grid_count(points) < LARGE_JOB_POINTS)
        return;
    int rank = rows - 1;
    while (rank >= 0 && points->shape[order->axes[rank]] < LONG_ROW)
        rank--;
    if (rank < 0)
        return;
    const int long_axis = order->axes[rank];
    for (; rank < rows; rank++)
        order->axes[rank] = order->axes[rank + 1];
    order->axes[rows] = long_axis;
}

axis_order axis_order_of(const stencil *st, const job *work)
{
    axis_order order;
    for (int axis = 0; axis < STENCL_MAX_DIMS; axis++) {
        order.axes[axis] = axis;
        order.filtered_as[axis] = NONE;
    }
    for (int own = 0; own < st->axis_count; own++)
        if (st->extent.on[own] > 0)
            order.filtered_as[st->axes[own]] = own;
    if (!order_affects_bits(st)) {
        view_sort_axes(leading_array(st, work), &work->points, order.axes);
        lengthen_rows(&order, &work->points);
    }
    const int rows = rank_of_rows(&order, &work->points);
    order.along_rows = rows == NONE ? NONE : order.filtered_as[order.axes[rows]];
    return order;
}
