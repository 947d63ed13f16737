/* The filters that skip missing points. Each appends stages, and gives nodes of the last, which are
 * NaN at a missing point. Borders pad the array first, holes and all. */
#ifndef OPS_FILTERS_MISSING_H
#define OPS_FILTERS_MISSING_H

#include "ops/filters/partials.h"

/* The weighted mean of the valid points. */
stencl_status add_blur_of_valid(stencil *st, const settings *chosen, const axis_rows *rows,
                                node_id *mean);

/* For each axis, the mean difference over the valid pairs of adjacent points, with the weights that
 * the rows give those pairs. It is per sample, not per unit of spacing. With `is_written` the
 * weights, of a radius up to 3, are part of the program. */
stencl_status add_slopes_of_valid(stencil *st, const settings *chosen, const axis_rows *rows,
                                  bool is_written, node_id *slopes);

/* The same for the plain differences of the options' scheme. */
stencl_status add_differences_of_valid(stencil *st, const settings *chosen, node_id *slopes);

/* The Laplacian, to which a missing neighbour adds nothing. */
stencl_status add_laplacian_of_valid(stencil *st, const settings *chosen, node_id *sum);

#endif
