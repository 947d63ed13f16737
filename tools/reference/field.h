/* Dense float64 arrays that keep account of how much rounding could have changed them. */
#ifndef REFERENCE_FIELD_H
#define REFERENCE_FIELD_H

#include "taps.h"

typedef struct sample {
    double value;
    double mass; /* the sum of the absolute values of its terms */
} sample;

/* However its sums are ordered, a sample is within `roundings` roundings of its mass. The caller
 * frees `samples`. */
typedef struct field {
    int ndim;
    int64_t shape[STENCL_MAX_DIMS];
    int roundings;
    sample *samples;
} field;

static inline int64_t field_count(const field *of)
{
    return shape_count(of->ndim, of->shape);
}

/* Arrays here have their strides spelled out. */

/* The array with `radius` more elements on each side: real neighbours, then the filter's border.
 * Its no-data value becomes NaN first. */
field field_pad(const filter *f, const stencl_array *array, const position *radius);

/* The sum over the taps at each position that is at least `radius` from the edges. */
field field_correlate(const field *padded, const taps *t, const position *radius);

/* The same for each of `count` rows in turn, each within its own reach. It frees `padded`. */
field field_through_rows(field padded, const taps *rows, int count);

/* Pads, then applies a row along each filtered axis: the derivative along number `derived`. */
field field_by_rows(const filter *f, const stencl_array *input, int derived);

/* The array times the transpose of the matrix that pads and then applies `row` along the filter's
 * axis number `k`. The border is clamp, wrap or constant 0. */
field field_transposed(const filter *f, const stencl_array *array, const taps *row, int k);

/* Frees `term`. */
void field_add(field *sum, field term);

#endif
