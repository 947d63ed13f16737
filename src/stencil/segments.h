/* Cuts a list of taps into the segments and panels that GPU kernels loop over. The taps keep their
 * order, so how they are cut changes only the speed. */
#ifndef STENCIL_SEGMENTS_H
#define STENCIL_SEGMENTS_H

#include "stencil/variant.h"

typedef struct tap_counts {
    int segments;
    int panels; /* 0 unless the variant has tiles with room for some */
} tap_counts;

/* Only counts, where the lists are NULL. */
tap_counts cut_taps(const spec_loop *loop, const input_form *input, const variant *chosen,
                    segment *segments, panel *panels);

#endif
