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

/* Arrays here have their strides spelled out. */

/* The array with `radius` more elements on each side: real neighbours, then the filter's border. */
field field_pad(const filter *f, const stencl_array *array, const position *radius);

/* The sum over the taps at each position that is at least `radius` from the edges. */
field field_correlate(const field *padded, const taps *t, const position *radius);

/* The array times the transpose of the matrix that pads and then applies `row` along the filter's
 * axis number `k`. The border is clamp, wrap or constant 0. */
field field_transposed(const filter *f, const stencl_array *array, const taps *row, int k);

/* Frees `term`. */
void field_add(field *sum, field term);

#endif
