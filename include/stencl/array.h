/* Arrays: plain views of the caller's host memory or of a device buffer. */
#ifndef STENCL_ARRAY_H
#define STENCL_ARRAY_H

#include <stencl/context.h>

#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

#define STENCL_MAX_DIMS 8

typedef enum stencl_dtype {
    STENCL_UINT8 = 1,
    STENCL_INT8 = 2,
    STENCL_UINT16 = 3,
    STENCL_INT16 = 4,
    STENCL_UINT32 = 5,
    STENCL_INT32 = 6,
    STENCL_FLOAT32 = 7,
    STENCL_FLOAT64 = 8,
} stencl_dtype;

/* Axes are listed slowest first, as in NumPy. A view owns nothing. */
typedef struct stencl_array {
    size_t struct_size;
    void *data;            /* host memory, or NULL */
    stencl_buffer *buffer; /* device memory, or NULL */
    int64_t offset;        /* bytes from the start of either to element [0, 0, ...] */
    stencl_dtype dtype;
    int32_t ndim;
    int64_t shape[STENCL_MAX_DIMS];
    int64_t strides[STENCL_MAX_DIMS]; /* in bytes, of either sign; all 0 means dense, in C order */
    /* How many elements of a larger array lie before and after this view on each axis. An operator
     * reads those as real neighbours, and applies its border only beyond them. */
    int64_t before[STENCL_MAX_DIMS];
    int64_t after[STENCL_MAX_DIMS];
} stencl_array;

/* The bytes in one element, or 0 if `dtype` is not a type. */
STENCL_API size_t stencl_dtype_size(stencl_dtype dtype);

/* "uint8" to "float64", or NULL if `dtype` is not a type. */
STENCL_API const char *stencl_dtype_name(stencl_dtype dtype);

/* Narrows `array` to the region of `shape` elements from `start` (`ndim` values each). The rest
 * stays readable as real neighbours; zero `before` and `after` to cut the region off from them. */
STENCL_API stencl_status stencl_array_region(stencl_array *array, const int64_t *start,
                                             const int64_t *shape);

/* A dense view of host memory. It is written to only where it is passed as an output. */
static inline stencl_array stencl_host_array(const void *data, stencl_dtype dtype, int ndim,
                                             const int64_t *shape)
{
    stencl_array array;
    memset(&array, 0, sizeof array);
    array.struct_size = sizeof array;
    memcpy(&array.data, &data, sizeof data); /* drops const without a warning in any language */
    array.dtype = dtype;
    array.ndim = ndim;
    for (int axis = 0; shape && axis < ndim && axis < STENCL_MAX_DIMS; axis++)
        array.shape[axis] = shape[axis];
    return array;
}

/* A dense view of a device buffer. */
static inline stencl_array stencl_device_array(stencl_buffer *buffer, stencl_dtype dtype, int ndim,
                                               const int64_t *shape)
{
    stencl_array array = stencl_host_array(NULL, dtype, ndim, shape);
    array.buffer = buffer;
    return array;
}

/* Stands for the last two arguments of those, in C: STENCL_SHAPE(height, width). */
#define STENCL_SHAPE(...)                                                                          \
    (int)(sizeof((const int64_t[]){__VA_ARGS__}) / sizeof(int64_t)),                               \
        ((const int64_t[]){__VA_ARGS__})

#ifdef __cplusplus
}
#endif

#endif
