/* Exact results, and how far from them a right answer may be. */
#ifndef REFERENCE_ESTIMATE_H
#define REFERENCE_ESTIMATE_H

#include "field.h"

/* A value that is not finite has no error: it must be met exactly. */
typedef struct estimate {
    double value;
    double error;
} estimate;

/* `arithmetic` is the type that the library computes in. */
estimate estimate_sample(const field *of, int64_t index, stencl_dtype arithmetic);
estimate estimate_magnitude(const estimate *components, int count, stencl_norm norm,
                            stencl_dtype arithmetic);
estimate estimate_angle(estimate y, estimate x, stencl_dtype arithmetic);

/* Turns derivatives along `directions`, as stencl_options has them, into those along the world's
 * axes. */
void estimate_in_world(estimate *components, int count, const double *directions,
                       stencl_dtype arithmetic);

/* The same angle, on the other side of the cut at pi if its error reaches that far. */
estimate estimate_across_cut(estimate angle);

/* After the options' scale and offset. */
estimate estimate_scaled(estimate e, const stencl_options *options, stencl_dtype arithmetic);

/* Whether some value within the error, put through the options' max and threshold and stored as
 * `output`, gives `actual`. */
bool estimate_allows(estimate e, const stencl_options *options, stencl_dtype arithmetic,
                     stencl_dtype output, double actual);

#endif
