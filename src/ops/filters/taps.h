/* Weighted sums whose weights are data, so that new weights need no new program. */
#ifndef OPS_FILTERS_TAPS_H
#define OPS_FILTERS_TAPS_H

#include "stencil/spec.h"

enum {
    MAX_TAP_OFFSET = 1 << 20,
    MAX_TAPS = 1 << 24,
};

/* The weighted sum of an input. A few near taps are written out, and others are summed by a loop.
 * Both add them in the same order, and leave out those of weight 0. */
node_id tap_sum(spec *s, int input, const tap *taps, int count);

#endif
