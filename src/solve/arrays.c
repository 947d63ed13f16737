#include "solve/arrays.h"

#include "base/error.h"
#include "runtime/overlap.h"

static stencl_status check_shape(const problem *posed, const grid *points, const char *name,
                                 bool may_be_shared)
{
    const bool is_shared = may_be_shared && points->ndim == posed->mesh.ndim;
    if (points->ndim != posed->ndim && !is_shared)
        return FAIL_ARGUMENT("%s has %d axes, but the solver's grid has %d", name, points->ndim,
                             posed->ndim);
    for (int axis = 0, own = 0; axis < posed->ndim; axis++) {
        if (is_shared && !problem_solves_along(posed, axis))
            continue;
        if (points->shape[own] != posed->shape[axis])
            return FAIL_ARGUMENT("the shape of %s has %lld on axis %d, but the solver's has %lld",
                                 name, (long long)points->shape[own], own,
                                 (long long)posed->shape[axis]);
        own++;
    }
    return STENCL_OK;
}

stencl_status array_check(const stencl_context *context, const problem *posed,
                          const stencl_array *given, const char *name, bool may_be_shared,
                          bool is_output, stencl_array *checked)
{
    view elements;
    grid points;
    TRY(view_from_array(given, name, checked, &elements, &points));
    TRY(check_shape(posed, &points, name, may_be_shared));
    TRY(view_check_memory(context, checked, name, is_output, &elements, &points));
    if (is_output && view_overlaps_itself(&elements, &points))
        return FAIL_ARGUMENT("the strides of %s make its elements overlap", name);
    for (int axis = 0; axis < points.ndim; axis++) {
        checked->strides[axis] = elements.strides[axis];
        checked->before[axis] = checked->after[axis] = 0;
    }
    return STENCL_OK;
}

stencl_array array_batch(const problem *posed, const stencl_array *whole, int64_t batch)
{
    stencl_array one = *whole;
    for (int axis = posed->ndim - 1; axis >= 0; axis--) {
        if (problem_solves_along(posed, axis))
            continue;
        one.offset += batch % posed->shape[axis] * one.strides[axis];
        one.shape[axis] = 1;
        batch /= posed->shape[axis];
    }
    return one;
}

stencl_array vector_array(vector *v, const problem *posed, const layout *cells, batch_axes kept)
{
    int64_t strides[STENCL_MAX_DIMS] = {0};
    int64_t stride = (int64_t)stencl_dtype_size(v->dtype);
    for (int own = posed->mesh.ndim - 1; own >= 0; own--) {
        strides[posed->axes[own]] = stride;
        stride *= own == posed->mesh.ndim - 1 ? cells->pitch : posed->mesh.axes[own].size;
    }
    for (int axis = posed->ndim - 1; axis >= 0; axis--) {
        if (problem_solves_along(posed, axis))
            continue;
        strides[axis] = stride;
        stride *= kept == ALL_BATCHES ? posed->shape[axis] : 1;
    }

    stencl_array array = stencl_device_array(&v->buffer, v->dtype, 0, NULL);
    array.offset = vector_offset(v);
    for (int axis = 0; axis < posed->ndim; axis++) {
        const bool is_batch = !problem_solves_along(posed, axis);
        if (is_batch && kept == NO_BATCH_AXES)
            continue;
        array.shape[array.ndim] = is_batch && kept == ONE_BATCH ? 1 : posed->shape[axis];
        array.strides[array.ndim++] = strides[axis];
    }
    return array;
}
