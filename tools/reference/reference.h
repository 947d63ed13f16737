/* A plain float64 version of every filter: pad, then sum. It shares no code with the library. */
#ifndef REFERENCE_REFERENCE_H
#define REFERENCE_REFERENCE_H

#include "filter.h"

typedef struct complaint {
    char text[256];
} complaint;

/* Whether every element of `outputs` is what the filter gives for `input`, as nearly as rounding
 * allows. If not, `why` describes the first that is not. The arrays are in host memory and not
 * empty. The cost follows the size of the views, so regions can sample a large result. */
bool reference_check(const filter *f, const stencl_array *input, const stencl_array *outputs,
                     complaint *why);

/* |output - filter(input)| / |output| in the 2-norm, for a filter with one linear result. */
double reference_residual(const filter *f, const stencl_array *input, const stencl_array *output);

#endif
