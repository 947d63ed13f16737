#include "tensors.h"

#include <stdlib.h>

/* Pads, and takes the derivative of the filter's Gaussian that has these orders. */
static field derivative(const filter *f, const stencl_array *input, const int32_t *orders)
{
    filter gaussian = *f;
    gaussian.kind = FILTER_GAUSSIAN;
    gaussian.options.orders = orders;
    return field_by_rows(&gaussian, input, 0);
}

int fields_of_hessian(const filter *f, const stencl_array *input, field *entries)
{
    int axes[MAX_FILTERED_AXES];
    const int rank = filter_axes(f, axes);
    int count = 0;
    for (int row = 0; row < rank; row++)
        for (int column = row; column < rank; column++) {
            int32_t orders[MAX_FILTERED_AXES] = {0};
            orders[row]++;
            orders[column]++;
            entries[count++] = derivative(f, input, orders);
        }
    return count;
}

/* The input with as many of its real neighbours as the blur reads. */
static stencl_array widened(const filter *blur, stencl_array input)
{
    int axes[MAX_FILTERED_AXES];
    for (int k = filter_axes(blur, axes) - 1; k >= 0; k--) {
        const int axis = axes[k];
        const taps row = taps_of_row(blur, k, false);
        const int64_t radius =
            filter_border(blur, k) == STENCL_BORDER_WRAP ? INT64_MAX : row.count / 2;
        const int64_t before = input.before[axis] < radius ? input.before[axis] : radius;
        const int64_t after = input.after[axis] < radius ? input.after[axis] : radius;
        input.offset -= before * input.strides[axis];
        input.shape[axis] += before + after;
        input.before[axis] -= before;
        input.after[axis] -= after;
        free(row.list);
    }
    return input;
}

/* `a` and `b` lie on the points of `wide`, and the result on those of `input`. */
static field blurred_product(const filter *blur, const field *a, const field *b,
                             const stencl_array *wide, const stencl_array *input)
{
    const int64_t count = field_count(a);
    double *numbers = allocate(count, sizeof *numbers);
    stencl_array region =
        array_with_strides(stencl_host_array(numbers, STENCL_FLOAT64, a->ndim, a->shape));
    for (int axis = 0; axis < region.ndim; axis++) {
        region.before[axis] = input->before[axis] - wide->before[axis];
        region.after[axis] = input->after[axis] - wide->after[axis];
        region.shape[axis] = input->shape[axis];
        region.offset += region.before[axis] * region.strides[axis];
    }
    for (int64_t i = 0; i < count; i++)
        numbers[i] = a->samples[i].value * b->samples[i].value;
    field result = field_by_rows(blur, &region, 0);
    for (int64_t i = 0; i < count; i++)
        numbers[i] = a->samples[i].mass * b->samples[i].mass;
    const field masses = field_by_rows(blur, &region, 0);
    for (int64_t i = field_count(&result) - 1; i >= 0; i--)
        result.samples[i].mass = masses.samples[i].mass;
    result.roundings += a->roundings + b->roundings + 1;
    free(masses.samples);
    free(numbers);
    return result;
}

int fields_of_structure_tensor(const filter *f, const stencl_array *input, field *entries)
{
    filter blur = *f;
    blur.kind = FILTER_GAUSSIAN;
    blur.options.sigma = f->options.rho;
    blur.options.sigmas = f->options.rhos;
    blur.options.border_value = 0;
    const stencl_array wide = widened(&blur, *input);

    int axes[MAX_FILTERED_AXES];
    const int rank = filter_axes(f, axes);
    field slopes[MAX_FILTERED_AXES];
    for (int k = 0; k < rank; k++)
        slopes[k] = derivative(f, &wide, (const int32_t[]){k == 0, k == 1, k == 2});
    int count = 0;
    for (int row = 0; row < rank; row++) {
        for (int column = row; column < rank; column++)
            entries[count++] = blurred_product(&blur, &slopes[row], &slopes[column], &wide, input);
        free(slopes[row].samples);
    }
    return count;
}
