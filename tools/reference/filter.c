#include "filter.h"

int filter_axes(const filter *f, int axes[MAX_FILTERED_AXES])
{
    int count = 0;
    for (int axis = 0; axis < f->ndim && count < MAX_FILTERED_AXES; axis++)
        if (!f->options.axes || f->options.axes & STENCL_AXIS(axis))
            axes[count++] = axis;
    return count;
}

int filter_results(const filter *f, uint32_t results[MAX_RESULTS])
{
    int count = 0;
    for (int bit = 0; bit < 32 && count < MAX_RESULTS; bit++)
        if (f->options.result & 1U << bit)
            results[count++] = 1U << bit;
    if (count > 0)
        return count;
    results[0] = f->kind == FILTER_GRADIENT || filter_has_tensor(f) ? STENCL_RESULT_COMPONENTS
                 : f->kind == FILTER_FRANGI                         ? STENCL_RESULT_RESPONSE
                 : f->kind == FILTER_SOBEL                          ? STENCL_RESULT_MAGNITUDE
                                                                    : 0;
    return 1;
}

int filter_components(const filter *f, uint32_t result)
{
    int axes[MAX_FILTERED_AXES];
    const int rank = filter_axes(f, axes);
    if (result == STENCL_RESULT_COMPONENTS)
        return filter_has_tensor(f) ? rank * (rank + 1) / 2 : rank;
    return filter_has_tensor(f) ? rank : 0;
}

stencl_border filter_border(const filter *f, int k)
{
    return f->options.borders ? f->options.borders[k] : f->options.border;
}

static stencl_array view(const filter *f, int components, stencl_dtype dtype, const int64_t *grid)
{
    if (!components)
        return stencl_host_array(NULL, dtype, f->ndim, grid);
    int64_t shape[STENCL_MAX_DIMS + 1];
    const bool planar = f->options.layout == STENCL_LAYOUT_PLANAR;
    memcpy(planar ? shape + 1 : shape, grid, (size_t)f->ndim * sizeof *grid);
    shape[planar ? 0 : f->ndim] = components;
    return stencl_host_array(NULL, dtype, f->ndim + 1, shape);
}

stencl_array filter_input(const filter *f, stencl_dtype dtype, const int64_t *grid)
{
    return view(f,
                f->kind == FILTER_DIVERGENCE ? filter_components(f, STENCL_RESULT_COMPONENTS) : 0,
                dtype, grid);
}

stencl_array filter_output(const filter *f, uint32_t result, stencl_dtype dtype,
                           const int64_t *grid)
{
    return view(f, filter_components(f, result), dtype, grid);
}

bool filter_uses_float64(const filter *f, const stencl_array *input, const stencl_array *outputs)
{
    uint32_t results[MAX_RESULTS];
    for (int k = filter_results(f, results) - 1; k >= 0; k--)
        if (outputs[k].dtype == STENCL_FLOAT64)
            return true;
    return input->dtype == STENCL_FLOAT64 || input->dtype == STENCL_INT32 ||
           input->dtype == STENCL_UINT32;
}

stencl_status filter_run(stencl_context *context, const filter *f, const stencl_array *input,
                         const stencl_array *outputs)
{
    stencl_options options = f->options;
    options.struct_size = sizeof options;
    stencl_operator *op = NULL;
    stencl_status status;
    switch (f->kind) {
    case FILTER_GRADIENT: return stencl_gradient(context, input, outputs, &options);
    case FILTER_SOBEL: return stencl_sobel(context, input, outputs, &options);
    case FILTER_LAPLACIAN: return stencl_laplacian(context, input, outputs, &options);
    case FILTER_DIVERGENCE: return stencl_divergence(context, input, outputs, &options);
    case FILTER_GAUSSIAN: return stencl_gaussian(context, input, outputs, &options);
    case FILTER_HESSIAN: return stencl_hessian(context, input, outputs, &options);
    case FILTER_STRUCTURE_TENSOR: return stencl_structure_tensor(context, input, outputs, &options);
    case FILTER_FRANGI: return stencl_frangi(context, input, outputs, &options);
    case FILTER_TAPS:
        status = stencl_taps_create(context, f->ndim, f->tap_count, f->offsets, f->weights,
                                    &options, &op);
        break;
    case FILTER_CORRELATE:
        status = stencl_correlate_create(context, f->ndim, f->kernel, &options, &op);
        break;
    case FILTER_SEPARABLE:
        status = stencl_separable_create(context, f->ndim, f->rows, f->lengths, &options, &op);
        break;
    default: return stencl_copy(context, input, outputs);
    }
    if (status == STENCL_OK)
        status = stencl_run(op, input, outputs, NULL);
    stencl_operator_release(op);
    return status;
}
