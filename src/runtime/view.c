#include "runtime/view.h"

#include "base/error.h"
#include "base/integers.h"
#include "base/sized.h"
#include "runtime/types.h"

#include <inttypes.h>

/* No size or stride comes near this, so sums of a few of them cannot overflow. */
#define MAX_EXTENT ((int64_t)1 << 56)

size_t stencl_dtype_size(stencl_dtype dtype)
{
    return (size_t)type_size((int)dtype);
}

const char *stencl_dtype_name(stencl_dtype dtype)
{
#define WORD(name, word, lane, element, size, kind) [name] = (word),
    static const char *const words[] = {ALL_TYPES(WORD)};
    return (unsigned)dtype < COUNT_OF(words) ? words[dtype] : NULL;
}

double element_value(stencl_dtype dtype, const void *address)
{
#define READ_AS(name, word, lane, element, size, kind)                                             \
    case name: {                                                                                   \
        element number;                                                                            \
        memcpy(&number, address, sizeof number);                                                   \
        return number;                                                                             \
    }
    switch ((int)dtype) {
        ALL_TYPES(READ_AS)
    default: return 0;
    }
}

/* A dense view in C order, with no memory yet. */
static view view_dense(stencl_dtype dtype, int ndim, const int64_t *shape)
{
    view dense = {.dtype = dtype, .components = 1};
    int64_t stride = (int64_t)stencl_dtype_size(dtype);
    for (int axis = ndim - 1; axis >= 0; axis--) {
        dense.strides[axis] = stride;
        stride *= max64(shape[axis], 1);
    }
    return dense;
}

view view_component(const view *elements, int component)
{
    view one = *elements;
    one.offset += component * elements->component_stride;
    one.components = 1;
    one.component_stride = 0;
    return one;
}

bool view_is_interleaved(const view *elements)
{
    return elements->components > 1 &&
           elements->component_stride == (int64_t)stencl_dtype_size(elements->dtype);
}

void view_sort_axes(const view *elements, const grid *points, int *order)
{
    uint64_t keys[STENCL_MAX_DIMS + 1];
    keys[points->ndim] = 0;
    /* An axis that is broadcast counts as the slowest. */
    for (int axis = points->ndim - 1; axis >= 0; axis--)
        keys[axis] =
            points->shape[axis] > 1 ? (uint64_t)abs64(elements->strides[axis]) - 1 : keys[axis + 1];
    for (int axis = 0; axis < points->ndim; axis++) {
        int at = axis;
        for (; at > 0 && keys[order[at - 1]] < keys[axis]; at--)
            order[at] = order[at - 1];
        order[at] = axis;
    }
}

int64_t grid_count(const grid *points)
{
    int64_t count = 1;
    for (int axis = 0; axis < points->ndim; axis++)
        count *= points->shape[axis];
    return count;
}

static bool within_extent(int64_t a, int64_t b)
{
    int64_t product;
    return checked_multiply(a, b, &product) && product >= -MAX_EXTENT && product <= MAX_EXTENT;
}

static stencl_status read_grid(const stencl_array *array, const char *name, grid *points)
{
    if (array->ndim < 1 || array->ndim > STENCL_MAX_DIMS)
        return FAIL_ARGUMENT("%s has ndim %d, and must have 1 to %d axes", name, array->ndim,
                             STENCL_MAX_DIMS);
    *points = (grid){.ndim = array->ndim};
    int64_t bytes = (int64_t)stencl_dtype_size(array->dtype);
    for (int axis = 0; axis < array->ndim; axis++) {
        const int64_t size = points->shape[axis] = array->shape[axis];
        const int64_t before = points->before[axis] = array->before[axis];
        const int64_t after = points->after[axis] = array->after[axis];
        if (size < 0)
            return FAIL_ARGUMENT("%s has the negative shape %" PRId64 " on axis %d", name, size,
                                 axis);
        if (before < 0 || after < 0)
            return FAIL_ARGUMENT("%s has a negative count of neighbours before or after axis %d",
                                 name, axis);
        if (before > MAX_EXTENT || after > MAX_EXTENT || !within_extent(bytes, size))
            return FAIL_ARGUMENT("%s is too large: its size overflows at axis %d", name, axis);
        bytes *= max64(size, 1);
    }
    return STENCL_OK;
}

stencl_status view_from_array(const stencl_array *given, const char *name, stencl_array *array,
                              view *elements, grid *points)
{
    TRY(sized_read(array, sizeof *array, given, name));
    if (stencl_dtype_size(array->dtype) == 0)
        return FAIL_ARGUMENT("%s has dtype %d, which is not a type", name, (int)array->dtype);
    TRY(read_grid(array, name, points));

    bool has_strides = false;
    bool has_neighbours = false;
    for (int axis = 0; axis < array->ndim; axis++) {
        has_strides |= array->strides[axis] != 0;
        has_neighbours |= array->before[axis] > 0 || array->after[axis] > 0;
    }
    if (has_neighbours && !has_strides)
        return FAIL_ARGUMENT("%s has neighbours before or after it, so it needs the strides of the "
                             "whole array: use stencl_array_region()",
                             name);
    *elements = view_dense(array->dtype, array->ndim, array->shape);
    for (int axis = 0; has_strides && axis < array->ndim; axis++) {
        const int64_t length = array->before[axis] + array->shape[axis] + array->after[axis];
        if (length > 1 && !within_extent(array->strides[axis], length))
            return FAIL_ARGUMENT("%s is too large: its stride on axis %d overflows", name, axis);
        /* The stride of an axis of one element has no meaning, and may be anything. */
        if (length > 1)
            elements->strides[axis] = array->strides[axis];
    }
    if (!within_extent(array->offset, 1))
        return FAIL_ARGUMENT("%s has the offset %" PRId64 ", which overflows", name, array->offset);
    elements->block = array->buffer ? &array->buffer->block : NULL;
    elements->host = array->data;
    elements->offset = array->offset;
    return STENCL_OK;
}

span view_span(const view *elements, const grid *points)
{
    span bytes = {elements->offset, elements->offset + (int64_t)stencl_dtype_size(elements->dtype)};
    const int64_t last_component = (elements->components - 1) * elements->component_stride;
    bytes.first += min64(last_component, 0);
    bytes.end += max64(last_component, 0);
    for (int axis = 0; axis < points->ndim; axis++) {
        const int64_t low = -points->before[axis] * elements->strides[axis];
        const int64_t high =
            (points->shape[axis] - 1 + points->after[axis]) * elements->strides[axis];
        bytes.first += min64(low, high);
        bytes.end += max64(low, high);
    }
    return bytes;
}

uint64_t view_address(const view *elements)
{
    const uint64_t start = elements->block ? elements->block->address : (uintptr_t)elements->host;
    return start + (uint64_t)elements->offset;
}

bool view_is_aligned(const view *elements, const grid *points)
{
    uint64_t bits = view_address(elements) | (uint64_t)elements->component_stride;
    for (int axis = 0; axis < points->ndim; axis++)
        bits |= (uint64_t)elements->strides[axis];
    return (bits & (stencl_dtype_size(elements->dtype) - 1)) == 0;
}

stencl_status view_check_memory(const stencl_context *context, const stencl_array *array,
                                const char *name, bool is_output, const view *elements,
                                const grid *points)
{
    if (array->data && array->buffer)
        return FAIL_ARGUMENT("%s has both host data and a buffer", name);
    if (array->buffer && array->buffer->context != context)
        return FAIL_ARGUMENT("the buffer of %s belongs to another context", name);
    if (grid_count(points) == 0 || array->data)
        return STENCL_OK;
    if (!array->buffer)
        return FAIL_ARGUMENT("%s has no memory: its data and its buffer are both NULL", name);
    if (is_output ? elements->block->read_only : elements->block->write_only)
        return FAIL_ARGUMENT("%s is in a buffer that kernels may only %s", name,
                             is_output ? "read" : "write");
    const span bytes = view_span(elements, points);
    if (bytes.first < 0 || (uint64_t)bytes.end > elements->block->size)
        return FAIL_ARGUMENT("%s covers bytes %" PRId64 " to %" PRId64
                             ", which reach past its buffer of %zu bytes",
                             name, bytes.first, bytes.end - 1, elements->block->size);
    if (!view_is_aligned(elements, points))
        return FAIL_ARGUMENT("%s is in a buffer, so its offset and strides must be aligned to the "
                             "%zu bytes of %s",
                             name, stencl_dtype_size(array->dtype),
                             stencl_dtype_name(array->dtype));
    return STENCL_OK;
}

stencl_status stencl_array_region(stencl_array *array, const int64_t *start, const int64_t *shape)
{
    REQUIRE(array);
    REQUIRE(start);
    REQUIRE(shape);
    stencl_array region;
    view whole;
    grid points;
    TRY(view_from_array(array, "array", &region, &whole, &points));
    for (int axis = 0; axis < points.ndim; axis++) {
        if (start[axis] < 0 || shape[axis] < 0 || shape[axis] > points.shape[axis] - start[axis])
            return FAIL_ARGUMENT("a region of %" PRId64 " elements from %" PRId64
                                 " reaches outside the %" PRId64 " of axis %d",
                                 shape[axis], start[axis], points.shape[axis], axis);
        region.strides[axis] = whole.strides[axis];
        region.offset += start[axis] * whole.strides[axis];
        region.before[axis] += start[axis];
        region.after[axis] += points.shape[axis] - start[axis] - shape[axis];
        region.shape[axis] = shape[axis];
    }
    return sized_write(array, &region, sizeof region, "array");
}
