/* What follows from a symmetric tensor's eigenvalues, which come from Jacobi's rotations. */
#ifndef REFERENCE_SPECTRUM_H
#define REFERENCE_SPECTRUM_H

#include "estimate.h"

typedef struct spectrum {
    int rank;
    double values[MAX_FILTERED_AXES]; /* largest first */
    double vectors[MAX_FILTERED_AXES][MAX_FILTERED_AXES];
    double error;    /* of each value */
    double rounding; /* the relative error that the arithmetic alone is allowed */
} spectrum;

/* `entries` is the upper triangle, by rows. */
spectrum spectrum_of(const estimate *entries, int rank, stencl_dtype arithmetic);

estimate estimate_eigenvalue(const spectrum *of, int index);
estimate estimate_eigenvector(const spectrum *of, int index, int component);

/* One of Frangi's results, from the Hessian at each of the options' scales. They must have gamma.
 */
estimate estimate_frangi(const spectrum *hessians, const stencl_options *options, uint32_t result);

#endif
