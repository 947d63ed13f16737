/* How a job is cut into slabs, and where its host arrays lie in one. */
#ifndef STREAM_SLAB_PLAN_H
#define STREAM_SLAB_PLAN_H

#include "stream/ring.h"
#include "stream/transfer.h"

/* Components of a host array that travel together: all if they alternate in memory, as they then do
 * in a slab too, and otherwise one. */
typedef struct bundle {
    int array;
    int component; /* the first */
    int64_t point_bytes;
    int order[STENCL_MAX_DIMS]; /* its axes, slowest in memory first; a slab keeps that order */
    int64_t offset;             /* of its room in a slot */
    bool direct;                /* the device copies straight from or to the caller's memory */
} bundle;

typedef struct slab_plan {
    job work; /* with no neighbours that are never read */
    footprint reads;
    bool device_has_halo; /* so slabs must keep the true ends of an axis that wraps */
    int bundle_count;
    bundle bundles[2 * MAX_FIELDS];
    int64_t box[STENCL_MAX_DIMS]; /* the largest slab */
    int slot_count;               /* slabs in flight */
    int64_t slot_bytes;
} slab_plan;

/* One bundle in one slab: dense, and with its first point on a cache line. */
typedef struct slab_layout {
    grid points;
    int64_t strides[STENCL_MAX_DIMS];
    span bytes; /* in its slot */
    int64_t first_point;
} slab_layout;

void slab_plan_make(slab_plan *plan, const stencl_context *context, const stencil *st,
                    const footprint *reads, const job *work);

slab_layout slab_lay_out(const slab_plan *plan, const slab *part, const bundle *arrays);

/* Calls `visit` on the transfers that fill or empty a bundle's slab: one, unless it wraps. */
typedef stencl_status (*transfer_visitor)(void *data, const transfer *box);
stencl_status slab_for_each_transfer(const slab_plan *plan, const slab *part, const bundle *arrays,
                                     transfer_visitor visit, void *data);

#endif
