/* Any of the library's filters, as data that both the library and the reference can run. */
#ifndef REFERENCE_FILTER_H
#define REFERENCE_FILTER_H

#include <stencl/stencl.h>

#include <stdbool.h>

enum { MAX_FILTERED_AXES = 3, MAX_RESULTS = 6, MAX_ENTRIES = 6 };

typedef enum filter_kind {
    FILTER_GRADIENT,
    FILTER_SOBEL,
    FILTER_LAPLACIAN,
    FILTER_DIVERGENCE,
    FILTER_GAUSSIAN,
    FILTER_TAPS,
    FILTER_CORRELATE,
    FILTER_SEPARABLE,
    FILTER_COPY,
    FILTER_HESSIAN,
    FILTER_STRUCTURE_TENSOR,
    FILTER_FRANGI,
} filter_kind;

/* The fields are the arguments of the kind's own call. `options.struct_size` need not be set. */
typedef struct filter {
    filter_kind kind;
    int ndim;
    stencl_options options;
    size_t tap_count;
    const int32_t *offsets;
    const double *weights;
    const stencl_array *kernel;
    const double *const *rows;
    const int32_t *lengths;
} filter;

/* List the filtered axes, and what each output holds, and return how many there are. The one
 * output of a filter with no choice of results holds result 0. */
int filter_axes(const filter *f, int axes[MAX_FILTERED_AXES]);
int filter_results(const filter *f, uint32_t results[MAX_RESULTS]);

static inline bool filter_has_tensor(const filter *f)
{
    return f->kind == FILTER_HESSIAN || f->kind == FILTER_STRUCTURE_TENSOR;
}

/* The length of a result's axis of components, or 0 if it has none. */
int filter_components(const filter *f, uint32_t result);

/* On its filtered axis number `k`. */
stencl_border filter_border(const filter *f, int k);

/* A dense view with no memory yet, for a grid of `f->ndim` axes. */
stencl_array filter_input(const filter *f, stencl_dtype dtype, const int64_t *grid);
stencl_array filter_output(const filter *f, uint32_t result, stencl_dtype dtype,
                           const int64_t *grid);

bool filter_uses_float64(const filter *f, const stencl_array *input, const stencl_array *outputs);

/* Runs it once in the library. */
stencl_status filter_run(stencl_context *context, const filter *f, const stencl_array *input,
                         const stencl_array *outputs);

#endif
