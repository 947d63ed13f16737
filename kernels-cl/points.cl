/* The GPU kernel that takes anything: a thread for each point. It serves stencils too large for
 * registers, and axes that are no longer than the radius or too long for 32-bit indices. */

NOINLINE real sample(const kernel_job *job, const corner *at, int input, int dz, int dy, int dx)
{
    real spare[SPARE_RUNS];
    real number;
    const run r = {input, origin_of(job, input, at), at->on[AXIS_X] + dx, 1, spare, 1};
    gather(job, &r, &number, at->on[AXIS_Z] + dz, at->on[AXIS_Y] + dy);
    return number;
}

INLINE GLOBAL char *address_of(const kernel_job *job, int array, const corner *at)
{
    return origin_of(job, array, at) + at->on[AXIS_Z] * stride_of(job, array, AXIS_Z) +
           at->on[AXIS_Y] * stride_of(job, array, AXIS_Y) +
           at->on[AXIS_X] * stride_of(job, array, AXIS_X);
}

#define READ(input, dz, dy, dx) sample(job, at, input, dz, dy, dx)
#define PLACE(axis) place_on(job, axis, at->on[axis])

INLINE void run_point(const kernel_job *job, const corner *at, real *totals)
{
    real results[ARRAY_COUNT];
    POINT_FUNCTION(results)
    UNROLL
    for (int output = 0; output < FORM.output_count; output++) {
        if (OUTPUT(output).summed)
            totals[output] = results[output];
        else
            store_element(OUTPUT(output).type, address_of(job, FORM.input_count + output, at),
                          results[output]);
    }
}

#undef READ
#undef PLACE

KERNEL points(JOB_PARAMETERS)
{
    RUN_THREADS(run_point, 1, 1, 1);
}
