/* A valid call for a test to spoil: the Laplacian of 6 x 8 floats. */
#ifndef CONFORMANCE_CALL_H
#define CONFORMANCE_CALL_H

#include "schedules.h"
#include "storage.h"

enum { CALL_HEIGHT = 6, CALL_WIDTH = 8, CALL_BYTES = sizeof(float) * CALL_HEIGHT * CALL_WIDTH };

typedef struct call {
    filter filter;
    stencl_array in;
    stencl_array out[2]; /* the second is for filters with two results */
    float values[2][CALL_HEIGHT][CALL_WIDTH];
    storage written; /* holds the outputs, with room to spare */
} call;

void call_prepare(call *c);

/* Releases the call, after checking that it wrote nothing. */
void call_finish_refused(call *c);

/* Runs the statements on a fresh call named `c`, which must then fail with `words` in its message.
 */
#define REFUSED(words, ...)                                                                        \
    {                                                                                              \
        call c;                                                                                    \
        call_prepare(&c);                                                                          \
        __VA_ARGS__;                                                                               \
        assert_fails(filter_run(native_context(), &c.filter, &c.in, c.out), STENCL_ERROR_ARGUMENT, \
                     words);                                                                       \
        call_finish_refused(&c);                                                                   \
    }

#endif
