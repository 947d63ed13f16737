/* Views: callers' arrays once checked, and the library's own. */
#ifndef RUNTIME_VIEW_H
#define RUNTIME_VIEW_H

#include "runtime/context.h"

#include <stencl/array.h>

/* Where the elements are. The shape is kept beside it, since the arrays of a run share one. */
typedef struct view {
    const memory *block; /* device memory, or NULL */
    char *host;          /* host memory, or NULL */
    int64_t offset;      /* bytes from the start of either to the first element */
    stencl_dtype dtype;
    int64_t strides[STENCL_MAX_DIMS]; /* in bytes */
    int components;                   /* numbers at each point; at least 1 */
    int64_t component_stride;
} view;

/* The points to compute, and how many real neighbours lie around them. */
typedef struct grid {
    int ndim;
    int64_t shape[STENCL_MAX_DIMS];
    int64_t before[STENCL_MAX_DIMS];
    int64_t after[STENCL_MAX_DIMS];
} grid;

/* Bytes `first` to `end` - 1, from the start of a view's memory. */
typedef struct span {
    int64_t first;
    int64_t end;
} span;

/* Checks the type, shape and strides of a caller's array, which messages call `name`. `array` gets
 * a copy of it, as this release lays out the struct. */
stencl_status view_from_array(const stencl_array *given, const char *name, stencl_array *array,
                              view *elements, grid *points);

/* Checks that the view has memory of this context, and that the grid and its neighbours lie in it.
 */
stencl_status view_check_memory(const stencl_context *context, const stencl_array *array,
                                const char *name, bool is_output, const view *elements,
                                const grid *points);

view view_component(const view *elements, int component);

/* Whether it has several components, which follow each other in memory. */
bool view_is_interleaved(const view *elements);

/* The axes, slowest in memory first. One of a single point stays beside its neighbour. */
void view_sort_axes(const view *elements, const grid *points, int *order);

/* The bytes that the grid and its neighbours cover. The grid is not empty. */
span view_span(const view *elements, const grid *points);

/* Of the first element: in host memory, or in its block's space. */
uint64_t view_address(const view *elements);

/* Whether every element lies on a multiple of its size, as kernels need. */
bool view_is_aligned(const view *elements, const grid *points);

/* One element in host memory, aligned or not. */
double element_value(stencl_dtype dtype, const void *address);

/* The number of points, neighbours apart. */
int64_t grid_count(const grid *points);

#endif
