/* The weights of each filter, as lists of taps. */
#ifndef REFERENCE_TAPS_H
#define REFERENCE_TAPS_H

#include "elements.h"
#include "filter.h"

typedef struct tap {
    position offset;
    double weight; /* never 0 */
} tap;

/* The caller frees `list`. */
typedef struct taps {
    int count;
    tap *list;
} taps;

/* The row that a separable filter applies along its filtered axis number `k`: its derivative, or
 * else what goes with a derivative along another axis. A caller's own rows are both, and so
 * are those of FILTER_GAUSSIAN. */
taps taps_of_row(const filter *f, int k, bool derivative);

/* All the taps of FILTER_TAPS or FILTER_CORRELATE. */
taps taps_of_kernel(const filter *f);

/* Raises `radius`, on each axis, to the farthest tap. */
void taps_reach(const taps *t, position *radius);

#endif
