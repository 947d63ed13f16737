/* Runs the loops that are generated for the built-in filters when the library is built. They know
 * nothing of types, borders or strides, so a few serve every form. */
#pragma once

#include "common/arithmetic.cl"
#include "cpu/bytecode.h"
#include "cpu/runs.cl"

typedef struct prebuilt_operands {
    const real *rows[MAX_PREBUILT_ROWS];
    real scalars[MAX_PREBUILT_NUMBERS];
} prebuilt_operands;

typedef struct prebuilt_call {
    const prebuilt_operands *operands;
    i64 shift; /* of all their rows */
    real *outputs[MAX_PREBUILT_OUTPUTS];
    i64 first, end;
    bool streams;    /* its one output */
    size_t upcoming; /* a row to prefetch meanwhile */
    i64 upcoming_size;
} prebuilt_call;

/* Computes point `x` into one lane of each output. */
typedef void prebuilt_point(const prebuilt_operands *given, i64 x, real results[][LANES], int lane);

/* The compiler makes one vector operation of each of the point's. */
INLINE void sweep_points(prebuilt_point *point, int output_count, bool streams,
                         const prebuilt_call *given)
{
    /* No store can reach these copies. */
    const prebuilt_call call = *given;
    const prebuilt_operands operands = *given->operands;
    for (i64 x = call.first; x < call.end; x += LANES) {
        real lanes[MAX_PREBUILT_OUTPUTS][LANES];
        PREFETCH(call.upcoming + (size_t)(x * call.upcoming_size));
        ONE_VECTOR
        for (int lane = 0; lane < LANES; lane++)
            point(&operands, call.shift + x + lane, lanes, lane);
        FOR_FIXED (output, output_count)
            store_vector(REAL_TYPE, (char *)(call.outputs[output] + x),
                         LOAD_VECTOR(REAL, lanes[output]), streams);
    }
}

/* Only a short loop is worth a second copy, to spare it a test. */
#define DEFINE_PREBUILT(name, point, output_count, is_short)                                       \
    NOINLINE __attribute__((flatten)) void name(const prebuilt_call *call)                         \
    {                                                                                              \
        const bool streams = (output_count) == 1 && call->streams;                                 \
        if ((is_short) && streams)                                                                 \
            sweep_points(point, 1, true, call);                                                    \
        else                                                                                       \
            sweep_points(point, output_count, !(is_short) && streams, call);                       \
    }

#include "prebuilt_loops.h"
