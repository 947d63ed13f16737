/* How a job is cut into slabs, and where its host arrays lie in one. */
#ifndef STREAM_SLAB_PLAN_H
#define STREAM_SLAB_PLAN_H

#include "stream/reach.h"
#include "stream/transfer.h"

/* One slab uploads while a second downloads and the host works on a third. */
enum { MAX_SLOTS = SLAB_BLOCKS };

/* A host array, or several whose elements alternate in memory and stay so in a slab. */
typedef struct bundle {
    int first; /* of the job's arrays */
    int count;
    int64_t point_bytes;
    int order[STENCL_MAX_DIMS]; /* its axes, fastest in memory first; a slab keeps that order */
    int64_t offset;             /* of its room in a slot */
    bool direct;                /* the device copies straight from or to the caller's memory */
} bundle;

typedef struct slab_plan {
    job work; /* with no neighbours that are never read */
    reach reads;
    bool device_has_halo; /* so slabs must keep the true ends of an axis that wraps */
    int bundle_count;
    bundle bundles[MAX_ARRAYS];
    int64_t box[STENCL_MAX_DIMS]; /* the largest slab */
    int slot_count;               /* slabs in flight */
    int64_t slot_bytes;
} slab_plan;

typedef struct slab {
    int64_t start[STENCL_MAX_DIMS]; /* among the job's points */
    grid points;
    int slot;
} slab;

/* One bundle in one slab: dense, and with its first point on a cache line. */
typedef struct slab_layout {
    grid points;
    int64_t strides[STENCL_MAX_DIMS];
    span bytes; /* in its slot */
    int64_t first_point;
} slab_layout;

void slab_plan_make(slab_plan *plan, const stencl_context *context, const stencil *st,
                    const reach *reads, const job *work);

slab_layout slab_lay_out(const slab_plan *plan, const slab *part, const bundle *arrays);

/* Calls `visit` on the transfers that fill or empty a bundle's slab: one, unless it wraps. */
typedef stencl_status (*transfer_visitor)(void *data, const transfer *box);
stencl_status slab_for_each_transfer(const slab_plan *plan, const slab *part, const bundle *arrays,
                                     transfer_visitor visit, void *data);

#endif
