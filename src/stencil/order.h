/* The order in which kernels go through a job's axes. */
#ifndef STENCIL_ORDER_H
#define STENCIL_ORDER_H

#include "stencil/job.h"
#include "stencil/stencil.h"

enum {
    MAX_CHANNELS = 8,
    /* A job of fewer points never gets a program of its own for its shape. */
    LARGE_JOB_POINTS = 1 << 16,
};

typedef struct axis_order {
    int axes[STENCL_MAX_DIMS];        /* slowest first */
    int filtered_as[STENCL_MAX_DIMS]; /* the operator axis that each array axis is, or NONE */
    int along_rows;                   /* the operator axis that frames have as x, or NONE */
} axis_order;

/* It follows the order of the axes in memory, and not their sizes, so that a new size needs no new
 * program. The exception is a large job with very short rows. */
axis_order axis_order_of(const stencil *st, const job *work);

#endif
