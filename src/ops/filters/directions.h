/* Turning a gradient from the array's axes to the world's. */
#ifndef OPS_FILTERS_DIRECTIONS_H
#define OPS_FILTERS_DIRECTIONS_H

#include "ops/operator.h"

/* `directions` has a row for each of `count` axes. `derivatives` are those along the rows, and
 * become those along the columns' axes. */
stencl_status turn_to_world(spec *s, int count, const double *directions, node_id *derivatives);

#endif
