/* A frame: the arrays of one launch, with their axes arranged as kernels see them. */
#ifndef STENCIL_FRAME_H
#define STENCIL_FRAME_H

#include "stencil/groups.h"

typedef struct frame_axis {
    int64_t size;
    int64_t before;
    int64_t length;
    int operator_axis; /* NONE unless the group looks along it */
    bool filtered;     /* by some stage of the stencil */
    int64_t strides[MAX_PORTS];
} frame_axis;

typedef struct frame {
    int port_count;
    const view *ports; /* whose strides and offsets are not the frame's */
    int64_t offsets[MAX_PORTS];
    /* The first FRAME_AXES are the kernels'. Any more are batches that take a launch for each step.
     */
    int axis_count;
    frame_axis axes[FRAME_AXES + STENCL_MAX_DIMS];
} frame;

/* Where a group looks along one axis beside x, that is z; or y, if `rows_in_y`. */
void frame_arrange(frame *arranged, const group *g, const axis_order *order, const job *work,
                   bool rows_in_y);

int64_t frame_points(const frame *arranged);

/* Narrows the frame to `count` points from `start` on one axis. */
void frame_narrow(frame *arranged, int axis, int64_t start, int64_t count);

#endif
