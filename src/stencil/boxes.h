/* Cutting a job into boxes that fit some memory: for temporaries, loans, slabs and streams. A box
 * reads its real neighbours, so no cut changes a bit. */
#ifndef STENCIL_BOXES_H
#define STENCIL_BOXES_H

#include "stencil/job.h"

typedef struct box_cutter {
    const grid *points;
    const int *order;      /* of the axes to cut, slowest in memory first */
    const int64_t *radius; /* that each cut reads twice */
    /* The memory that a box needs. It grows with the box, but a whole axis may need less than a
     * part. */
    int64_t (*bytes)(void *data, const int64_t *box);
    void *data;
    bool keeps_whole[STENCL_MAX_DIMS];
    int64_t *box; /* the shape so far */
} box_cutter;

/* The most points on one axis, up to the box's, with which it fits; or 0. */
int64_t box_thickest(const box_cutter *cutter, int axis, int64_t budget);

/* Thins the box until it fits, if it can while it keeps `radii` times the radius on each axis and
 * `run_points` in a row. Boxes come out nearly equal. */
void box_cut(const box_cutter *cutter, int64_t radii, int64_t run_points, int64_t budget);

/* Calls `visit` on the job narrowed to each box of shape `box` in turn, in C order, until one call
 * fails. `start` is where that box lies. */
typedef stencl_status (*box_visitor)(void *data, const job *part, const int64_t *start);
stencl_status for_each_box(const job *work, const int64_t *box, box_visitor visit, void *data);

#endif
