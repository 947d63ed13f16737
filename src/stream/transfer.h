/* Copying a box of elements between a host array and a slab. */
#ifndef STREAM_TRANSFER_H
#define STREAM_TRANSFER_H

#include "backend/backend.h"
#include "base/workers.h"

#include <stencl/array.h>

typedef struct transfer_axis {
    int64_t count;
    int64_t host_stride;
    int64_t slab_stride;
} transfer_axis;

/* Where a run of bytes starts on both sides. */
typedef struct transfer_place {
    char *host;
    int64_t slab; /* bytes into the slab's memory */
} transfer_place;

/* Runs of bytes that are unbroken on both sides. It starts as one element. */
typedef struct transfer {
    transfer_place first;
    int64_t run_bytes;
    int axis_count;
    transfer_axis axes[STENCL_MAX_DIMS]; /* fastest first */
} transfer;

/* Repeats all that it holds along a slower axis. */
void transfer_repeat(transfer *box, transfer_axis axis);

int64_t transfer_run_count(const transfer *box);
transfer_place transfer_locate(const transfer *box, int64_t run);

/* Packs the box into `slab` (COPY_TO_DEVICE), or unpacks it. No byte between runs is touched. */
void transfer_copy(const transfer *box, copy_direction direction, char *slab, workers *pool);

#endif
