/* Weighted differences along one axis: the pieces that the built-in filters are made of. */
#ifndef OPS_FILTERS_DIFFERENCES_H
#define OPS_FILTERS_DIFFERENCES_H

#include "stencil/spec.h"

enum { MAX_ACCURACY = 8, NO_NODE = -1 };

/* weight * term + sum, where the weight, the sum or both may be NO_NODE, for 1 and 0. */
node_id add_weighted(spec *s, node_id weight, node_id term, node_id sum);

/* A weight that is part of the program. */
node_id fixed_weight(spec *s, double weight);

/* The second differences at each distance k up to `radius`, times `weights[k]`. It gives exactly 0
 * where the input is flat. */
node_id even_difference(spec *s, int input, int axis, int radius, const node_id *weights);

/* The weight at distance k of twice the central first derivative, for a spacing of 1. */
double central_weight(int accuracy, int k);

/* The first derivative, times difference_divisor(). */
node_id first_difference(spec *s, int input, int axis, stencl_scheme scheme, int accuracy);
double difference_divisor(stencl_scheme scheme, double spacing);

#endif
