/* Footprints: how far around some points a stencil reads. Temporaries, tiles, slabs, streams and
 * the radius that an operator reports all come from one backward pass over the stages. */
#ifndef STENCIL_FOOTPRINT_H
#define STENCIL_FOOTPRINT_H

#include "stencil/job.h"
#include "stencil/stencil.h"

/* Which of an input's two distances to follow. See spec_input. */
typedef enum measure { BY_REACH, BY_EXTENT } measure;

/* For `count` stages from `first`: how far beyond the last one's points each has to compute, and as
 * the result, how far all of them read. */
offsets find_margins(const stencil *st, int first, int count, measure by, offsets *margins);

/* A distance on the arrays' own axes. */
typedef struct footprint {
    int64_t radius[STENCL_MAX_DIMS];
    bool wraps[STENCL_MAX_DIMS];
    bool has_halo[MAX_ARRAYS]; /* that array of the job is an input that is read off centre */
} footprint;

/* This leaves `has_halo` false. */
footprint footprint_within(const stencil *st, offsets radius);

/* Of the whole stencil. */
footprint footprint_of(const stencil *st, const job *work);

/* Drops the neighbours that are never read. */
void footprint_trim(const footprint *reads, grid *points);

/* The same for points that get a copy of their neighbours. A part of an axis that wraps gets all
 * of them, so some may have to be fetched from the other end. */
void footprint_unroll(const footprint *reads, grid *points);

/* The grid of one array: with neighbours only if it has a halo. */
grid footprint_grid(const footprint *reads, const grid *points, int array);

/* The most elements, halo included, that a box of `count` of the points can have on an axis. */
int64_t footprint_extent(const footprint *reads, const grid *points, int axis, int64_t count);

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
