#include "reference.h"

#include "holes.h"
#include "spectrum.h"
#include "tensors.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_SCALES = 32 };

/* A filter's sums: one for each component of a gradient or a tensor, or of the Hessian at each of
 * Frangi's scales, and otherwise one alone. */
typedef struct sums {
    const filter *filter;
    stencl_dtype arithmetic;
    int rank;
    int count;
    field fields[MAX_SCALES * MAX_ENTRIES];
} sums;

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
static field apply(const filter *f, const stencl_array *input, int k)
{
    if (filter_skips(f))
        return field_of_valid(f, input, k);
    switch (f->kind) {
    case FILTER_DIVERGENCE: return apply_negative_transpose(f, input, k);
    case FILTER_TAPS:
    case FILTER_CORRELATE: return apply_kernel(f, input);
    case FILTER_COPY: return field_pad(f, input, &(position){0});
    default: return field_by_rows(f, input, k);
    }
}

static sums compute(const filter *f, const stencl_array *given, stencl_dtype arithmetic)
{
    const stencl_array input = array_with_strides(*given);
    int axes[MAX_FILTERED_AXES];
    const int rank = filter_axes(f, axes);
    sums s = {.filter = f, .arithmetic = arithmetic, .rank = rank};
    if (filter_has_tensor(f))
        s.count = (f->kind == FILTER_HESSIAN ? fields_of_hessian
                                             : fields_of_structure_tensor)(f, &input, s.fields);
    for (int i = 0; i < f->options.scale_count && i < MAX_SCALES; i++) {
        filter hessian = *f;
        hessian.options.sigma = f->options.scales[i];
        s.count += fields_of_hessian(&hessian, &input, s.fields + s.count);
    }
    if (s.count > 0)
        return s;
    s.fields[s.count++] = apply(f, &input, 0);
    for (int k = 1; k < rank; k++) {
        if (f->kind == FILTER_GRADIENT || f->kind == FILTER_SOBEL)
            s.fields[s.count++] = apply(f, &input, k);
        else if (f->kind == FILTER_LAPLACIAN || f->kind == FILTER_DIVERGENCE)
            field_add(&s.fields[0], apply(f, &input, k));
    }
    return s;
}

/* Of the tensor whose entries start at field number `first`. */
static spectrum spectrum_at(const sums *s, int first, int64_t index)
{
    estimate entries[MAX_ENTRIES];
    for (int k = 0; k < s->rank * (s->rank + 1) / 2; k++)
        entries[k] = estimate_sample(&s->fields[first + k], index, s->arithmetic);
    return spectrum_of(entries, s->rank, s->arithmetic);
}

static estimate estimate_from_spectra(const sums *s, uint32_t result, int component, int64_t index)
{
    const stencl_options *options = &s->filter->options;
    spectrum spectra[MAX_SCALES];
    spectra[0] = spectrum_at(s, 0, index);
    for (int i = 1; i < options->scale_count; i++)
        spectra[i] = spectrum_at(s, i * s->count / (int)options->scale_count, index);
    switch (result) {
    case STENCL_RESULT_EIGENVALUES: return estimate_eigenvalue(spectra, component);
    case STENCL_RESULT_EIGENVECTOR_0: return estimate_eigenvector(spectra, 0, component);
    case STENCL_RESULT_EIGENVECTOR_1: return estimate_eigenvector(spectra, 1, component);
    case STENCL_RESULT_EIGENVECTOR_2: return estimate_eigenvector(spectra, 2, component);
    default: return estimate_frangi(spectra, options, result);
    }
}

static estimate estimate_result(const sums *s, uint32_t result, int component, int64_t index)
{
    if (result >= STENCL_RESULT_EIGENVALUES)
        return estimate_from_spectra(s, result, component, index);
    estimate parts[MAX_ENTRIES] = {0};
    for (int k = 0; k < s->count; k++)
        parts[k] = estimate_sample(&s->fields[k], index, s->arithmetic);
    if (s->filter->options.directions)
        estimate_in_world(parts, s->count, s->filter->options.directions, s->arithmetic);
    switch (result) {
    case STENCL_RESULT_MAGNITUDE:
        return estimate_magnitude(parts, s->count, s->filter->options.norm, s->arithmetic);
    case STENCL_RESULT_ANGLE: return estimate_angle(parts[0], parts[1], s->arithmetic);
    case STENCL_RESULT_COMPONENT_1: return parts[1];
    case STENCL_RESULT_COMPONENT_2: return parts[2];
    default: return parts[component];
    }
}

static bool allows(const sums *s, estimate e, stencl_dtype output, double actual)
{
    const stencl_options *options = &s->filter->options;
    return estimate_allows(estimate_scaled(e, options, s->arithmetic), options, s->arithmetic,
                           output, actual);
}

/* `output` has no axis of components. */
static bool check_result(const sums *s, uint32_t result, int component, stencl_array output,
                         complaint *why)
{
    output = array_with_strides(output);
    int64_t index = 0;
    position p = {0};
    do {
        const double actual = element_read(&output, &p);
        estimate e = estimate_result(s, result, component, index++);
        if (allows(s, e, output.dtype, actual) ||
            (result == STENCL_RESULT_ANGLE &&
             allows(s, estimate_across_cut(e), output.dtype, actual)))
            continue;
        e = estimate_scaled(e, &s->filter->options, s->arithmetic);
        int used =
            snprintf(why->text, sizeof why->text, "result %#x[%d] is %.17g, not %.17g +- %.2g, at",
                     (unsigned)result, component, actual, e.value, e.error);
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
        const int components = filter_components(f, results[i]);
        if (components == 0)
            right = check_result(&s, results[i], 0, outputs[i], why);
        for (int k = 0; k < components && right; k++)
            right = check_result(&s, results[i], k,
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
