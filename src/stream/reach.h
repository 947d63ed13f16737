/* How far a stencil reads around the points of a job, on the arrays' own axes. */
#ifndef STREAM_REACH_H
#define STREAM_REACH_H

#include "stencil/stencil.h"

typedef struct reach {
    int64_t radius[STENCL_MAX_DIMS];
    bool wraps[STENCL_MAX_DIMS];
    bool has_halo[MAX_ARRAYS]; /* the array is an input that is read off centre */
} reach;

reach reach_of(const stencil *st, const job *work);

/* Drops the neighbours that are never read. */
void reach_trim(const reach *reads, grid *points);

/* The grid of one array: with neighbours only if it has a halo. */
grid reach_grid(const reach *reads, const grid *points, int array);

#endif
