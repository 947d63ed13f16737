#include "reference.h"

#include "estimate.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* A filter's sums: one for each component of a gradient, and otherwise one alone. */
typedef struct sums {
    const filter *filter;
    stencl_dtype arithmetic;
    int count;
    field fields[MAX_FILTERED_AXES];
} sums;

/* Pads, then applies a row along each filtered axis: the derivative along number `derived`. */
static field apply_rows(const filter *f, const stencl_array *input, int rank, int derived)
{
    taps rows[MAX_FILTERED_AXES];
    position radius = {0};
    for (int k = 0; k < rank; k++) {
        rows[k] = taps_of_row(f, k, k == derived);
        taps_reach(&rows[k], &radius);
    }
    field result = field_pad(f, input, &radius);
    for (int k = 0; k < rank; k++) {
        position reach = {0};
        taps_reach(&rows[k], &reach);
        const field filtered = field_correlate(&result, &rows[k], &reach);
        free(result.samples);
        free(rows[k].list);
        result = filtered;
    }
    return result;
}

static field apply_kernel(const filter *f, const stencl_array *input)
{
    const taps kernel = taps_of_kernel(f);
    position radius = {0};
    taps_reach(&kernel, &radius);
    const field padded = field_pad(f, input, &radius);
    const field result = field_correlate(&padded, &kernel, &radius);
    free(padded.samples);
    free(kernel.list);
    return result;
}

static field apply_negative_transpose(const filter *f, const stencl_array *input, int k)
{
    const stencl_array component = array_component(input, f->options.layout, k);
    const taps derivative = taps_of_row(f, k, true);
    for (int i = 0; i < derivative.count; i++)
        derivative.list[i].weight *= -1;
    const field result = field_transposed(f, &component, &derivative, k);
    free(derivative.list);
    return result;
}

/* A derivative's term for filtered axis number `k`, or the whole of any other filter. */
static field apply(const filter *f, const stencl_array *input, int rank, int k)
{
    switch (f->kind) {
    case FILTER_DIVERGENCE: return apply_negative_transpose(f, input, k);
    case FILTER_TAPS:
    case FILTER_CORRELATE: return apply_kernel(f, input);
    case FILTER_COPY: return field_pad(f, input, &(position){0});
    default: return apply_rows(f, input, rank, k);
    }
}

static sums compute(const filter *f, const stencl_array *given, stencl_dtype arithmetic)
{
    const stencl_array input = array_with_strides(*given);
    int axes[MAX_FILTERED_AXES];
    const int rank = filter_axes(f, axes);
    sums s = {.filter = f, .arithmetic = arithmetic, .count = 1};
    s.fields[0] = apply(f, &input, rank, 0);
    for (int k = 1; k < rank; k++) {
        if (f->kind == FILTER_GRADIENT || f->kind == FILTER_SOBEL)
            s.fields[s.count++] = apply(f, &input, rank, k);
        else if (f->kind == FILTER_LAPLACIAN || f->kind == FILTER_DIVERGENCE)
            field_add(&s.fields[0], apply(f, &input, rank, k));
    }
    return s;
}

static estimate estimate_result(const sums *s, uint32_t result, int64_t index)
{
    estimate parts[MAX_FILTERED_AXES] = {0};
    for (int k = 0; k < s->count; k++)
        parts[k] = estimate_sample(&s->fields[k], index, s->arithmetic);
    switch (result) {
    case STENCL_RESULT_MAGNITUDE:
        return estimate_magnitude(parts, s->count, s->filter->options.norm, s->arithmetic);
    case STENCL_RESULT_ANGLE: return estimate_angle(parts[0], parts[1], s->arithmetic);
    case STENCL_RESULT_COMPONENT_1: return parts[1];
    case STENCL_RESULT_COMPONENT_2: return parts[2];
    default: return parts[0];
    }
}

static bool allows(const sums *s, estimate e, stencl_dtype output, double actual)
{
    const stencl_options *options = &s->filter->options;
    return estimate_allows(estimate_scaled(e, options, s->arithmetic), options, s->arithmetic,
                           output, actual);
}

/* `output` has no axis of components. */
static bool check_result(const sums *s, uint32_t result, stencl_array output, complaint *why)
{
    output = array_with_strides(output);
    int64_t index = 0;
    position p = {0};
    do {
        const double actual = element_read(&output, &p);
        estimate e = estimate_result(s, result, index++);
        if (allows(s, e, output.dtype, actual) ||
            (result == STENCL_RESULT_ANGLE &&
             allows(s, estimate_across_cut(e), output.dtype, actual)))
            continue;
        e = estimate_scaled(e, &s->filter->options, s->arithmetic);
        int used =
            snprintf(why->text, sizeof why->text, "result %#x is %.17g, not %.17g +- %.2g, at",
                     (unsigned)result, actual, e.value, e.error);
        for (int axis = 0; axis < output.ndim && used < (int)sizeof why->text; axis++)
            used += snprintf(why->text + used, sizeof why->text - (size_t)used, " %lld",
                             (long long)p.at[axis]);
        return false;
    } while (position_next(&p, output.ndim, output.shape));
    return true;
}

bool reference_check(const filter *f, const stencl_array *input, const stencl_array *outputs,
                     complaint *why)
{
    const bool float64 = filter_uses_float64(f, input, outputs);
    const sums s = compute(f, input, float64 ? STENCL_FLOAT64 : STENCL_FLOAT32);
    uint32_t results[MAX_RESULTS];
    const int result_count = filter_results(f, results);
    bool right = true;
    for (int i = 0; i < result_count && right; i++) {
        if (results[i] != STENCL_RESULT_COMPONENTS)
            right = check_result(&s, results[i], outputs[i], why);
        else
            for (int k = 0; k < s.count && right; k++)
                right = check_result(&s, (uint32_t)STENCL_RESULT_COMPONENT_0 << k,
                                     array_component(&outputs[i], f->options.layout, k), why);
    }
    for (int k = 0; k < s.count; k++)
        free(s.fields[k].samples);
    return right;
}

double reference_residual(const filter *f, const stencl_array *input, const stencl_array *output)
{
    const sums s = compute(f, input, STENCL_FLOAT64);
    const stencl_array wanted = array_with_strides(*output);
    const sample *next = s.fields[0].samples;
    double difference = 0;
    double size = 0;
    position p = {0};
    do {
        const double value = element_read(&wanted, &p);
        difference = hypot(difference, value - next++->value);
        size = hypot(size, value);
    } while (position_next(&p, wanted.ndim, wanted.shape));
    free(s.fields[0].samples);
    return difference / size;
}
