/* Partial derivatives of a filter that is the product of one mirrored row for each axis. They take
 * a stage for each axis, and share what they have in common so far. */
#ifndef OPS_FILTERS_PARTIALS_H
#define OPS_FILTERS_PARTIALS_H

#include "ops/operator.h"

/* One axis's rows. The derivative of order k is the sum of kind k. */
typedef struct axis_rows {
    int radius;
    double *weights;    /* as spec_sum_rows() takes them */
    double gain;        /* of order 0, on a flat input */
    bool is_unsmoothed; /* order 0 leaves the input as it is */
} axis_rows;

/* A field, and what it is beyond a constant border. */
typedef struct bordered {
    field_id field;
    double border;
} bordered;

/* The operator's one input. */
static inline bordered main_field(const settings *chosen)
{
    return (bordered){0, chosen->given.border_value};
}

/* Filters a field along one axis, in the last stage. `border` becomes the result's. */
node_id filter_axis(stencil *st, const axis_rows *rows, int axis, int order, bordered *filtered);

/* Appends stages that compute `count` derivatives of a field, and gives them as nodes of the last.
 * `orders` has each one's order on each axis. */
stencl_status add_partials(stencil *st, const axis_rows *rows, bordered source, int count,
                           const offsets *orders, node_id *values);

/* The same where each is of its own field. It changes `fields`. */
stencl_status add_partials_of_each(stencil *st, const axis_rows *rows, bordered *fields, int count,
                                   const offsets *orders, node_id *values);

/* The same for the first derivative along each axis. */
stencl_status add_first_partials(stencil *st, const axis_rows *rows, bordered source,
                                 node_id *values);

#endif
