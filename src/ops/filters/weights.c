/* Operators whose weights the caller gives. */
#include "base/error.h"
#include "base/integers.h"
#include "base/text.h"
#include "ops/filters/partials.h"
#include "ops/filters/taps.h"

#include <stencl/custom.h>

#include <math.h>
#include <stdlib.h>

/* A list of taps, of which `read` gives each in turn. */
typedef struct tap_list {
    int64_t count;
    tap (*read)(const void *data, int axis_count, int64_t index);
    const void *data;
} tap_list;

static stencl_status check_tap(tap checked, int64_t index)
{
    if (!isfinite(checked.weight))
        return FAIL_ARGUMENT("weight %d is %s, and weights must be finite", (int)index,
                             number_text(checked.weight).text);
    for (int axis = 0; axis < STENCIL_AXES; axis++)
        if (abs64(checked.offset.on[axis]) > MAX_TAP_OFFSET)
            return FAIL_ARGUMENT("tap %d has the offset %d, and the limit is %d", (int)index,
                                 checked.offset.on[axis], MAX_TAP_OFFSET);
    return STENCL_OK;
}

typedef node_id (*tap_summer)(spec *s, int input, const tap *taps, int count);

/* Appends the stage that sums the list over a field, and makes `summed` the result. */
static stencl_status add_stage(stencil *st, const tap_list *list, tap_summer sum, bordered *summed)
{
    spec *s;
    TRY(stencil_add_stage(st, &s));
    const int input = spec_add_input(s, summed->field, spec_add_scalar(s, summed->border));
    if (list->count < 1 || list->count > MAX_TAPS)
        return FAIL_ARGUMENT("a stencil must have 1 to %d weights, and this has %s", MAX_TAPS,
                             number_text((double)list->count).text);
    tap *taps = malloc((size_t)list->count * sizeof *taps);
    if (!taps)
        return FAIL_MEMORY("a stencil's weights");
    stencl_status status = STENCL_OK;
    double beyond = 0;
    for (int64_t index = 0; index < list->count && status == STENCL_OK; index++) {
        taps[index] = list->read(list->data, st->axis_count, index);
        beyond += taps[index].weight == 0 ? 0 : taps[index].weight * summed->border;
        status = check_tap(taps[index], index);
    }
    if (status == STENCL_OK)
        *summed = (bordered){stencil_keep(st, sum(s, input, taps, (int)list->count)), beyond};
    free(taps);
    return status;
}

static stencl_status build_one_stage(stencl_operator *op, const settings *chosen, const void *list)
{
    bordered summed = main_field(chosen);
    return add_stage(&op->stencil, list, tap_sum, &summed);
}

typedef struct given_taps {
    const int32_t *offsets;
    const double *weights;
} given_taps;

static tap read_given(const void *data, int axis_count, int64_t index)
{
    const given_taps *given = data;
    tap read = {.weight = given->weights[index]};
    for (int axis = 0; axis < axis_count; axis++)
        read.offset.on[axis] = given->offsets[index * axis_count + axis];
    return read;
}

stencl_status stencl_taps_create(stencl_context *context, int ndim, size_t tap_count,
                                 const int32_t *tap_offsets, const double *weights,
                                 const stencl_options *options, stencl_operator **op)
{
    static const operator_kind taps = {"a stencil of taps", 0, build_one_stage};
    CLEAR_RESULT(op);
    REQUIRE(tap_offsets);
    REQUIRE(weights);
    const given_taps given = {tap_offsets, weights};
    const tap_list list = {tap_count > INT64_MAX ? INT64_MAX : (int64_t)tap_count, read_given,
                           &given};
    return operator_create(&taps, &list, context, ndim, options, op);
}

typedef struct kernel_array {
    view elements;
    grid points;
} kernel_array;

static tap read_kernel(const void *data, int axis_count, int64_t index)
{
    const kernel_array *kernel = data;
    tap read = {0};
    int64_t offset = kernel->elements.offset;
    for (int axis = axis_count - 1; axis >= 0; axis--) {
        const int64_t length = kernel->points.shape[axis];
        read.offset.on[axis] = (int)(index % length - length / 2);
        offset += index % length * kernel->elements.strides[axis];
        index /= length;
    }
    read.weight = element_value(kernel->elements.dtype, kernel->elements.host + offset);
    return read;
}

static stencl_status build_correlate(stencl_operator *op, const settings *chosen, const void *given)
{
    stencl_array array;
    kernel_array kernel;
    TRY(view_from_array(given, "kernel", &array, &kernel.elements, &kernel.points));
    if (array.ndim != chosen->axis_count)
        return FAIL_ARGUMENT("kernel has %d axes, and %d are filtered", array.ndim,
                             chosen->axis_count);
    if (!array.data && grid_count(&kernel.points) > 0)
        return FAIL_ARGUMENT("kernel must be in host memory, and its data is NULL");
    return build_one_stage(op, chosen,
                           &(tap_list){grid_count(&kernel.points), read_kernel, &kernel});
}

stencl_status stencl_correlate_create(stencl_context *context, int ndim, const stencl_array *kernel,
                                      const stencl_options *options, stencl_operator **op)
{
    static const operator_kind correlate = {"correlate", 0, build_correlate};
    CLEAR_RESULT(op);
    REQUIRE(kernel);
    return operator_create(&correlate, kernel, context, ndim, options, op);
}

typedef struct given_rows {
    const double *const *rows;
    const int32_t *lengths;
    int axis; /* being read */
} given_rows;

static tap read_row(const void *data, int axis_count, int64_t index)
{
    (void)axis_count;
    const given_rows *given = data;
    return (tap){along(CENTRE, given->axis, (int)index - given->lengths[given->axis] / 2),
                 given->rows[given->axis][index]};
}

static stencl_status build_separable(stencl_operator *op, const settings *chosen, const void *data)
{
    given_rows given = *(const given_rows *)data;
    bordered summed = main_field(chosen);
    for (given.axis = 0; given.axis < chosen->axis_count; given.axis++) {
        if (!given.rows[given.axis])
            return FAIL_ARGUMENT("rows[%d] is NULL", given.axis);
        const tap_list list = {given.lengths[given.axis], read_row, &given};
        /* Stages with loops can share a launch. */
        const bool loops = chosen->axis_count > 1 && list.count > 1;
        TRY(add_stage(&op->stencil, &list, loops ? spec_sum_taps : tap_sum, &summed));
    }
    return STENCL_OK;
}

stencl_status stencl_separable_create(stencl_context *context, int ndim, const double *const *rows,
                                      const int32_t *lengths, const stencl_options *options,
                                      stencl_operator **op)
{
    static const operator_kind separable = {"a separable stencil", 0, build_separable};
    CLEAR_RESULT(op);
    REQUIRE(rows);
    REQUIRE(lengths);
    return operator_create(&separable, &(given_rows){rows, lengths, 0}, context, ndim, options, op);
}
