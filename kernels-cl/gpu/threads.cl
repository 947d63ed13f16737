/* What the GPU kernels share: which points a thread owns, and the slow way to read any of them.
 * Threads are numbered along a strip of x, then down y, so a work-group of any size covers a
 * compact patch, and no shape leaves it idle. */
#pragma once

#define SCRATCH
#define RUN_CHANNELS 1
#include "common/gather.cl"

typedef struct corner {
    int batch, channel;
    int on[STENCIL_AXES];
    bool exists; /* the last strip and the last group may overhang the region */
} corner;

INLINE int take_digit(u32 *number, fast_divisor base)
{
    const u32 rest = (u32)(((u64)*number * base.multiplier) >> base.shift);
    const u32 digit = *number - rest * base.value;
    *number = rest;
    return (int)digit;
}

INLINE int size_on(const kernel_job *job, int axis)
{
    return (int)job->arguments->size[axis];
}

/* The first point of a block, by its number. */
INLINE corner find_corner(const kernel_job *job, u32 number, int block_z, int block_y, int block_x)
{
    const kernel_arguments *arguments = job->arguments;
    corner at;
    u32 column = take_digit(&number, arguments->strip_width);
    at.on[AXIS_Y] = take_digit(&number, arguments->y_blocks) * block_y;
    column += take_digit(&number, arguments->strips) * arguments->strip_width.value;
    at.on[AXIS_Z] = take_digit(&number, arguments->z_blocks) * block_z;
    at.on[AXIS_X] = (int)(column / FORM.channels) * block_x;
    at.channel = (int)(column % FORM.channels);
    at.batch = (int)number;
    at.exists = at.on[AXIS_X] < size_on(job, AXIS_X) && at.batch < size_on(job, AXIS_BATCH);
    return at;
}

#define THREAD_NUMBER (GROUP_INDEX * GROUP_SIZE + INDEX_IN_GROUP)

/* The region's first point in a corner's batch and channel. */
INLINE GLOBAL char *origin_of(const kernel_job *job, int port, int component, const corner *at)
{
    return first_point(job, port, component, at->batch) +
           at->channel * stride_of(job, port, AXIS_CHANNEL);
}

INLINE i64 long_x_stride_of(const kernel_job *job, int port)
{
    const int baked = PORT(port).step * FORM.channels * type_size(PORT(port).type);
    return baked > 0 ? baked : stride_of(job, port, AXIS_X);
}

INLINE int x_stride_of(const kernel_job *job, int port)
{
    return (int)long_x_stride_of(job, port);
}

INLINE GLOBAL char *address_of(const kernel_job *job, int port, int component, const corner *at)
{
    return origin_of(job, port, component, at) + at->on[AXIS_Z] * stride_of(job, port, AXIS_Z) +
           at->on[AXIS_Y] * stride_of(job, port, AXIS_Y) +
           at->on[AXIS_X] * long_x_stride_of(job, port);
}

INLINE void gather_row(const kernel_job *job, const pixel_run *r, real *to, GLOBAL const char *row)
{
    gather_pixel(job, r->input, to, row, r->x);
}

/* An input at any offset from a corner, with any borders. */
NOINLINE real sample(const kernel_job *job, corner at, int input, int z, int y, int x)
{
    real spare[2];
    real number;
    const pixel_run r = {input,
                         origin_of(job, INPUT(input).port, INPUT(input).component, &at),
                         at.on[AXIS_X] + x,
                         1,
                         spare,
                         1};
    gather(job, &r, &number, at.on[AXIS_Z] + z, at.on[AXIS_Y] + y);
    return number;
}
