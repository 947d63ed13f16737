#include "elements.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const struct {
    double low, high;
} ranges[] = {
    [STENCL_UINT8] = {0, UINT8_MAX},          [STENCL_INT8] = {INT8_MIN, INT8_MAX},
    [STENCL_UINT16] = {0, UINT16_MAX},        [STENCL_INT16] = {INT16_MIN, INT16_MAX},
    [STENCL_UINT32] = {0, UINT32_MAX},        [STENCL_INT32] = {INT32_MIN, INT32_MAX},
    [STENCL_FLOAT32] = {-HUGE_VAL, HUGE_VAL}, [STENCL_FLOAT64] = {-HUGE_VAL, HUGE_VAL},
};

/* Copied with memcpy, since an array may lie at any address. */
typedef union element {
    uint8_t uint8;
    int8_t int8;
    uint16_t uint16;
    int16_t int16;
    uint32_t uint32;
    int32_t int32;
    float float32;
    double float64;
} element;

void *allocate(int64_t count, size_t size)
{
    void *memory = calloc(count > 0 ? (size_t)count : 1, size);
    if (!memory) {
        (void)fputs("stencl: out of memory for the reference\n", stderr);
        exit(EXIT_FAILURE);
    }
    return memory;
}

int64_t shape_count(int ndim, const int64_t *shape)
{
    int64_t count = 1;
    for (int axis = 0; axis < ndim; axis++)
        count *= shape[axis];
    return count;
}

bool position_next(position *p, int ndim, const int64_t *shape)
{
    for (int axis = ndim - 1; axis >= 0; axis--) {
        if (++p->at[axis] < shape[axis])
            return true;
        p->at[axis] = 0;
    }
    return false;
}

bool dtype_is_float(stencl_dtype dtype)
{
    return dtype == STENCL_FLOAT32 || dtype == STENCL_FLOAT64;
}

double dtype_round(stencl_dtype dtype, double value)
{
    if (dtype_is_float(dtype))
        return dtype == STENCL_FLOAT32 ? (float)value : value;
    if (isnan(value))
        return 0;
    return fmin(fmax(rint(value), ranges[dtype].low), ranges[dtype].high);
}

stencl_array array_with_strides(stencl_array array)
{
    for (int axis = 0; axis < array.ndim; axis++)
        if (array.strides[axis] != 0)
            return array;
    int64_t stride = (int64_t)stencl_dtype_size(array.dtype);
    for (int axis = array.ndim - 1; axis >= 0; axis--) {
        array.strides[axis] = stride;
        stride *= array.shape[axis];
    }
    return array;
}

void *element_address(const stencl_array *array, const position *p)
{
    int64_t offset = array->offset;
    for (int axis = 0; axis < array->ndim; axis++)
        offset += p->at[axis] * array->strides[axis];
    return (char *)array->data + offset;
}

double element_read(const stencl_array *array, const position *p)
{
    const void *from = element_address(array, p);
    element e;
#define READ(member) (memcpy(&e.member, from, sizeof e.member), e.member)
    switch (array->dtype) {
    case STENCL_UINT8: return READ(uint8);
    case STENCL_INT8: return READ(int8);
    case STENCL_UINT16: return READ(uint16);
    case STENCL_INT16: return READ(int16);
    case STENCL_UINT32: return READ(uint32);
    case STENCL_INT32: return READ(int32);
    case STENCL_FLOAT32: return READ(float32);
    default: return READ(float64);
    }
#undef READ
}

void element_write(const stencl_array *array, const position *p, double value)
{
    element e;
    value = dtype_round(array->dtype, value);
    switch (array->dtype) {
    case STENCL_UINT8: e.uint8 = (uint8_t)value; break;
    case STENCL_INT8: e.int8 = (int8_t)value; break;
    case STENCL_UINT16: e.uint16 = (uint16_t)value; break;
    case STENCL_INT16: e.int16 = (int16_t)value; break;
    case STENCL_UINT32: e.uint32 = (uint32_t)value; break;
    case STENCL_INT32: e.int32 = (int32_t)value; break;
    case STENCL_FLOAT32: e.float32 = (float)value; break;
    default: e.float64 = value;
    }
    memcpy(element_address(array, p), &e, stencl_dtype_size(array->dtype));
}

stencl_array array_component(const stencl_array *array, stencl_layout layout, int component)
{
    stencl_array view = array_with_strides(*array);
    const int extra = layout == STENCL_LAYOUT_PLANAR ? 0 : view.ndim - 1;
    view.offset += component * view.strides[extra];
    view.ndim--;
    for (int axis = extra; axis < view.ndim; axis++) {
        view.shape[axis] = view.shape[axis + 1];
        view.strides[axis] = view.strides[axis + 1];
        view.before[axis] = view.before[axis + 1];
        view.after[axis] = view.after[axis + 1];
    }
    return view;
}

/* The top 53 bits of a linear congruential generator with Knuth's constants. */
static double random_fraction(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (double)(*state >> 11) * 0x1p-53;
}

int64_t random_below(uint64_t *state, int64_t limit)
{
    return (int64_t)(random_fraction(state) * (double)limit);
}

double random_between(uint64_t *state, double low, double high)
{
    return low + random_fraction(state) * (high - low);
}

void array_randomize(const stencl_array *array, double limit, uint64_t *state)
{
    stencl_array whole = array_with_strides(*array);
    for (int axis = 0; axis < whole.ndim; axis++) {
        whole.offset -= whole.before[axis] * whole.strides[axis];
        whole.shape[axis] += whole.before[axis] + whole.after[axis];
    }
    const double low = fmax(-limit, ranges[whole.dtype].low);
    const double high = fmin(limit, ranges[whole.dtype].high);
    position p = {0};
    do
        element_write(&whole, &p, random_between(state, low, high));
    while (position_next(&p, whole.ndim, whole.shape));
}
