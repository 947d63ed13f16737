/* Finds the integer outputs that need neither rounding nor saturation, such as an unnormalized
 * Sobel of 8-bit pixels in 16 bits. Leaving those steps out changes no result. */
#ifndef STENCIL_RANGES_H
#define STENCIL_RANGES_H

#include "stencil/spec.h"

/* Whether every output of a group of one stage fits `type` as it is. */
bool always_fits(const spec *s, const kernel_form *form, int type);

/* Whether 16-bit integers hold every value of such a group. */
bool fits_int16(const spec *s, const kernel_form *form);

/* Sets the spec's `integer_gain`: how many times the largest input an output can be, where all are
 * sums of inputs with whole weights, and otherwise infinity. */
void find_integer_gain(spec *s);

#endif
