/* A frame: the arrays of one pass, with their axes arranged as kernels see them. */
#ifndef STENCIL_FRAME_H
#define STENCIL_FRAME_H

#include "stencil/stencil.h"

typedef struct frame_axis {
    int64_t size;
    int64_t before;
    int64_t length;
    int operator_axis; /* -1 unless the pass reads along it */
    bool filtered;     /* by some pass of the stencil */
    int64_t strides[MAX_ARRAYS];
} frame_axis;

typedef struct frame {
    int array_count; /* the spec's inputs, then its outputs */
    const memory *blocks[MAX_ARRAYS];
    int64_t offsets[MAX_ARRAYS];
    stencl_dtype dtypes[MAX_ARRAYS];
    /* The first FRAME_AXES are the kernels'. Any more are batches that take a launch for each step.
     */
    int axis_count;
    frame_axis axes[FRAME_AXES + STENCL_MAX_DIMS];
} frame;

/* The arrangement follows the order of the axes in memory, and not their sizes, so that a new size
 * needs no new program. */
void frame_arrange(frame *arranged, const stencil *st, const spec *pass, const job *work);

/* Fills the whole form but for its tile. */
void frame_describe(const frame *arranged, const stencil *st, const spec *pass, kernel_form *form);

/* An operator's axis, or offsets on its axes, as the frame has them. */
int frame_axis_of(const kernel_form *form, int operator_axis);
offsets frame_offsets(const kernel_form *form, offsets own);

/* Narrows the frame to `count` points from `start` on one axis. */
void frame_narrow(frame *arranged, int axis, int64_t start, int64_t count);

#endif
