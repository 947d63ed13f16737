/* What every stencil kernel is given, and how to find things in it. */
#pragma once

#include "common/elements.cl"

typedef struct kernel_job {
    const kernel_arguments *arguments;
    GLOBAL char *const *ports;
    GLOBAL const char *table;
    const real *entries;    /* of the table, which a compiled kernel reads just once */
    GLOBAL tally *partials; /* `partial_count` shares of each reduction */
#ifdef HOST
    const bytecode *program;
#endif
} kernel_job;

#ifndef HOST
#define JOB_PARAMETERS                                                                             \
    PORT_PARAMETERS, GLOBAL const char *table, GLOBAL tally *partials,                             \
        GLOBAL real *RESTRICT scratch, GLOBAL u32 *ticket, BY_VALUE kernel_arguments arguments
#define DECLARE_JOB                                                                                \
    GLOBAL char *const ports[] = {PORT_NAMES};                                                     \
    real entries[LARGER(ENTRY_COUNT, 1)];                                                          \
    FOR_EACH (entry, 0, ENTRY_COUNT)                                                               \
        entries[entry] = ((GLOBAL const real *)table)[arguments.first_entry + entry];              \
    const kernel_job given = {&arguments, ports, table, entries, partials};                        \
    const kernel_job *const job = &given
#endif

#define STAGE(index) FORM.stages[index]
#define PORT(index) FORM.ports[index]
#define INPUT(index) FORM.inputs[index]
#define OUTPUT(index) FORM.outputs[index]
#define LAST_STAGE (FORM.stage_count - 1)
#define FIRST_REDUCTION (FORM.output_count - FORM.reduction_count)

INLINE real scalar(const kernel_job *job, int index)
{
    return REAL_FROM_BITS(job->arguments->words[index]);
}

INLINE real table_entry(const kernel_job *job, int index)
{
    return job->entries[index];
}

INLINE real border_value(const kernel_job *job, int input)
{
    return scalar(job, INPUT(input).border_scalar);
}

INLINE i64 stride_of(const kernel_job *job, int port, int axis)
{
    return job->arguments->words[PORT(port).first_word + PORT_STRIDES + axis];
}

/* The region's first point in one batch and component of a port. */
INLINE GLOBAL char *first_point(const kernel_job *job, int port, int component, i64 batch)
{
    const int word = PORT(port).first_word;
    const i64 skipped = component == 0 ? 0
                        : PORT(port).interleaved
                            ? type_size(PORT(port).type)
                            : job->arguments->words[word + PORT_COMPONENT_STRIDE];
    return job->ports[port] + job->arguments->words[word + PORT_OFFSET] + component * skipped +
           batch * stride_of(job, port, AXIS_BATCH);
}

/* Where a position of the region lies on the whole array's axis, as PLACE_ flags. */
INLINE real place_on(const kernel_job *job, int axis, i64 position)
{
    const i64 index = job->arguments->before[axis] + position;
    return (real)((index == 0 ? PLACE_FIRST : 0) +
                  (index == job->arguments->length[axis] - 1 ? PLACE_LAST : 0));
}

INLINE int loop_word(const kernel_job *job, int input, int word)
{
    return (int)job->arguments->words[INPUT(input).first_word + word];
}

#define HAS_SUM(input, kind) ((USED_SUMS >> (kind)&1) != 0 && (INPUT(input).sums >> (kind)&1) != 0)
#define IS_LONG(input) (HAS_LONG_LOOPS && INPUT(input).is_long)
#define HAS_TAPS(input) (HAS_TAP_LOOPS && INPUT(input).loop == LOOP_TAPS)
/* Rows that no window holds whole. */
#define HAS_PAIRS(input)                                                                           \
    (HAS_PAIR_LOOPS && INPUT(input).loop == LOOP_ROWS && INPUT(input).window == 0)

INLINE GLOBAL const real *loop_weights(const kernel_job *job, int input, int kind)
{
    return (GLOBAL const real *)(job->table + loop_word(job, input, LOOP_WEIGHTS)) +
           kind * ROW_WEIGHTS(loop_word(job, input, LOOP_RADIUS));
}

INLINE GLOBAL const segment *loop_segments(const kernel_job *job, int input)
{
    return (GLOBAL const segment *)(job->table + loop_word(job, input, LOOP_SEGMENTS));
}
