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

/* The same for points that get a copy of their neighbours. A part of an axis that wraps gets all
 * of them, so some may have to be fetched from the other end. */
void reach_unroll(const reach *reads, grid *points);

/* The grid of one array: with neighbours only if it has a halo. */
grid reach_grid(const reach *reads, const grid *points, int array);

/* The most elements, halo included, that a slab of `count` of the points can have on an axis. */
int64_t reach_extent(const reach *reads, const grid *points, int axis, int64_t count);

/* The length of an axis with its neighbours. */
static inline int64_t grid_extent(const grid *points, int axis)
{
    return points->before[axis] + points->shape[axis] + points->after[axis];
}

/* Where `index` lies on an axis of `length` that repeats both ways. */
static inline int64_t wrapped(int64_t index, int64_t length)
{
    const int64_t rest = index % length;
    return rest < 0 ? rest + length : rest;
}

#endif
