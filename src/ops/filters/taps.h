/* Weighted sums whose weights are data, so that new weights need no new program. */
#ifndef OPS_FILTERS_TAPS_H
#define OPS_FILTERS_TAPS_H

#include "stencil/spec.h"

enum {
    MAX_WRITTEN_TAPS = 128, /* more are summed by a loop */
    MAX_TAP_OFFSET = 1 << 20,
    MAX_TAPS = 1 << 24,
};

typedef struct tap {
    offsets offset;
    double weight;
} tap;

node_id table_weight(spec *s, double weight);

/* The weighted sum over a new input, leaving out taps of weight 0. A few near taps are written out,
 * and others are summed by a loop. */
node_id tap_sum(spec *s, int source, int border_scalar, const tap *taps, int count);

/* The same, always by a loop. Where `base` is not NULL, the input there is taken from each tap
 * first, so weights that add up to 0 give exactly 0 on a flat input. */
node_id tap_loop(spec *s, int source, int border_scalar, const tap *taps, int count,
                 const offsets *base);

#endif
