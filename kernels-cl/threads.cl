/* What the GPU kernels share: which points a thread owns. Threads are numbered along a strip of x,
 * then down y, so a work-group of any size covers a compact patch, and no shape leaves it idle. */

#define SCRATCH
#define RUN_CHANNELS 1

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

/* The first point of this thread's block. */
INLINE corner find_corner(const kernel_job *job, int block_z, int block_y, int block_x)
{
    const kernel_arguments *arguments = job->arguments;
    u32 number = GROUP_INDEX * GROUP_SIZE + INDEX_IN_GROUP;
    corner at;
    u32 column = take_digit(&number, arguments->strip_width);
    at.on[AXIS_Y] = take_digit(&number, arguments->y_blocks) * block_y;
    column += take_digit(&number, arguments->strips) * arguments->strip_width.value;
    at.on[AXIS_Z] = take_digit(&number, arguments->z_blocks) * block_z;
    at.on[AXIS_X] = (int)(column / FORM.channels) * block_x;
    at.channel = (int)(column % FORM.channels);
    at.batch = (int)number;
    at.exists =
        at.on[AXIS_X] < (int)arguments->size[AXIS_X] && at.batch < (int)arguments->size[AXIS_BATCH];
    /* A block that would overhang the row moves back, and stores a few results a second time. */
    at.on[AXIS_X] = smaller(at.on[AXIS_X], (int)arguments->size[AXIS_X] - block_x);
    return at;
}

/* The region's first point in this thread's batch and channel. */
INLINE GLOBAL char *origin_of(const kernel_job *job, int array, const corner *at)
{
    return first_point(job, array, at->batch) + at->channel * stride_of(job, array, AXIS_CHANNEL);
}

/* Every work-item of a group calls this with its own totals. */
INLINE void store_partials(const kernel_job *job, GROUP_POINTER real *shared, const real *totals)
{
    UNROLL
    for (int output = 0; output < FORM.output_count; output++) {
        if (!OUTPUT(output).summed)
            continue;
        const real total = group_sum(shared, totals[output]);
        if (INDEX_IN_GROUP == 0)
            job->partials[(i64)output * job->arguments->partial_count + GROUP_INDEX] = total;
    }
}

/* The body of a kernel whose threads each call `run_thread`. */
#define RUN_THREADS(run_thread, block_z, block_y, block_x)                                         \
    DECLARE_JOB;                                                                                   \
    GROUP_ARRAY real shared[MAX_GROUP_SIZE];                                                       \
    real totals[ARRAY_COUNT] = {0};                                                                \
    const corner at = find_corner(job, block_z, block_y, block_x);                                 \
    if (at.exists)                                                                                 \
        run_thread(job, &at, totals);                                                              \
    store_partials(job, shared, totals)
