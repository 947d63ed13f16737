#include "runtime/view.h"

#include "base/error.h"
#include "base/integers.h"
#include "base/sized.h"

#include <inttypes.h>

/* No size or stride comes near this, so sums of a few of them cannot overflow. */
#define MAX_EXTENT ((int64_t)1 << 56)

static const struct {
    const char *name;
    size_t size;
} dtypes[] = {
    [STENCL_UINT8] = {"uint8", 1},     [STENCL_INT8] = {"int8", 1},
    [STENCL_UINT16] = {"uint16", 2},   [STENCL_INT16] = {"int16", 2},
    [STENCL_UINT32] = {"uint32", 4},   [STENCL_INT32] = {"int32", 4},
    [STENCL_FLOAT32] = {"float32", 4}, [STENCL_FLOAT64] = {"float64", 8},
};

size_t stencl_dtype_size(stencl_dtype dtype)
{
    return (unsigned)dtype < COUNT_OF(dtypes) ? dtypes[dtype].size : 0;
}

const char *stencl_dtype_name(stencl_dtype dtype)
{
    return (unsigned)dtype < COUNT_OF(dtypes) ? dtypes[dtype].name : NULL;
}

double element_value(stencl_dtype dtype, const void *element)
{
    union {
        uint8_t uint8;
        int8_t int8;
        uint16_t uint16;
        int16_t int16;
        uint32_t uint32;
        int32_t int32;
        float float32;
        double float64;
    } as = {.float64 = 0};
    memcpy(&as, element, stencl_dtype_size(dtype));
    switch (dtype) {
    case STENCL_UINT8: return as.uint8;
    case STENCL_INT8: return as.int8;
    case STENCL_UINT16: return as.uint16;
    case STENCL_INT16: return as.int16;
    case STENCL_UINT32: return as.uint32;
    case STENCL_INT32: return as.int32;
    case STENCL_FLOAT32: return as.float32;
    default: return as.float64;
    }
}

view view_dense(stencl_dtype dtype, int ndim, const int64_t *shape)
{
    view dense = {.dtype = dtype};
    int64_t stride = (int64_t)stencl_dtype_size(dtype);
    for (int axis = ndim - 1; axis >= 0; axis--) {
        dense.strides[axis] = stride;
        stride *= max64(shape[axis], 1);
    }
    return dense;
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
    uint64_t bits = view_address(elements);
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
