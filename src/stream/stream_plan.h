/* How a stream is cut into slabs, and where its arrays lie in the memory for one. */
#ifndef STREAM_STREAM_PLAN_H
#define STREAM_STREAM_PLAN_H

#include "ops/operator.h"
#include "stencil/footprint.h"
#include "stencil/run.h"

/* One of the caller's arrays. A plane is one step along the axis that is cut. */
typedef struct track {
    int layers; /* its planar components, or 1 */
    bool has_halo;
    int64_t point_bytes; /* in one layer */
    int64_t plane_bytes;
    int64_t offset; /* of its room in a slot */
} track;

typedef struct stream_plan {
    job work; /* the whole stream, with no memory */
    footprint reads;
    int track_count;
    track tracks[MAX_ARRAYS]; /* inputs, then outputs */
    int axis;                 /* slower axes are stepped singly, and faster ones are whole */
    int64_t box[STENCL_MAX_DIMS];
    int slot_count; /* with two, the callbacks work on one while the device works on the other */
    int64_t slot_bytes;
    const device *target;
    /* After the slots. Layers that are read as one dense slab wait here to join their halos. */
    int64_t spare_bytes;
    temporary_needs temporaries; /* where they are host memory */
} stream_plan;

/* Fills a plan that is zeroed but for `work`, which is not empty. Needs the context entered. */
stencl_status stream_plan_make(stream_plan *plan, const stencl_context *context,
                               stencl_operator *op, uint64_t max_memory);

#endif
