/* The floating regions, on the device. On each, the operator maps a constant to 0. So f must have
 * a mean of 0 there, and u is given one. */
#ifndef SOLVE_REGIONS_H
#define SOLVE_REGIONS_H

#include "solve/passes.h"

/* Starts zeroed. */
typedef struct regions {
    int64_t count;
    int64_t bundle_count; /* of cells; one for each region follows, of those bundles' sums */
    int64_t largest;
    int64_t largest_cells;
    vector runs;
    vector bundles;
    vector sums; /* one for each bundle, of either sort */
} regions;

/* `kinds` is as for labels_find(). */
stencl_status regions_find(regions *found, workspace *w, const uint8_t *kinds);

/* Queues taking each region's mean out of `v`. `scale` is a power of two that keeps sums in range.
 * Unless `removed` is NULL, it then waits, and adds the largest region's mean to that. */
stencl_status regions_remove_means(regions *all, workspace *w, const vector *v, double scale,
                                   double *removed);

#endif
