/* What every stencil kernel is given. The generator defines FORM and the arrays' parameters. */

typedef struct kernel_job {
    const kernel_arguments *arguments;
    GLOBAL char *const *arrays; /* inputs, then outputs */
    GLOBAL const real *table;
    GLOBAL real *partials; /* `partial_count` shares of each output that is a sum */
#ifdef HOST
    const bytecode *program;
#endif
} kernel_job;

#ifndef HOST
#define JOB_PARAMETERS                                                                             \
    ARRAY_PARAMETERS, GLOBAL const real *table, GLOBAL real *partials,                             \
        GLOBAL real *RESTRICT scratch, GLOBAL u32 *ticket, BY_VALUE kernel_arguments arguments
#define DECLARE_JOB                                                                                \
    GLOBAL char *const arrays[] = {ARRAY_NAMES};                                                   \
    const kernel_job given = {&arguments, arrays, table, partials};                                \
    const kernel_job *const job = &given
#endif

#define INPUT(index) FORM.arrays[index]
#define OUTPUT(index) FORM.arrays[FORM.input_count + (index)]
#define SCALAR(index) REAL_FROM_BITS(job->arguments->scalars[index])
#define TABLE(index) job->table[job->arguments->table_offset + (index)]

INLINE i64 stride_of(const kernel_job *job, int array, int axis)
{
    return job->arguments->arrays[array].stride[axis];
}

/* The region's first point in one batch of an array. */
INLINE GLOBAL char *first_point(const kernel_job *job, int array, i64 batch)
{
    return job->arrays[array] + job->arguments->arrays[array].offset +
           batch * stride_of(job, array, AXIS_BATCH);
}

/* Where a position of the region lies on the whole array's axis, as PLACE_ flags. */
INLINE real place_on(const kernel_job *job, int axis, i64 position)
{
    const i64 index = job->arguments->before[axis] + position;
    return (real)((index == 0 ? PLACE_FIRST : 0) +
                  (index == job->arguments->length[axis] - 1 ? PLACE_LAST : 0));
}
