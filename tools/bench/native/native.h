/* The driver without stencl, on the context's own queue: what stencl is measured against. */
#ifndef BENCH_NATIVE_H
#define BENCH_NATIVE_H

#include "outcome.h"

#include <stencl/context.h>

/* The kernels move 16 bytes a thread, so their size is a multiple of the two. The one that reads
 * stores only a vector of zeros, which random data does not have. */
enum { NATIVE_GROUP_SIZE = 256, NATIVE_THREAD_BYTES = 16 };

typedef struct native native;

struct native {
    /* These four only queue their work. */
    bool (*driver_copy)(native *self, stencl_buffer *from, stencl_buffer *to, size_t size,
                        outcome *result);
    bool (*kernel_copy)(native *self, stencl_buffer *from, stencl_buffer *to, size_t size,
                        outcome *result);
    bool (*kernel_read)(native *self, stencl_buffer *from, stencl_buffer *to, size_t size,
                        outcome *result);
    bool (*launch_empty)(native *self, outcome *result);

    bool (*upload)(native *self, const void *from, stencl_buffer *to, size_t size, outcome *result);
    bool (*download)(native *self, stencl_buffer *from, void *to, size_t size, outcome *result);
    bool (*wait)(native *self, outcome *result);
    void (*close)(native *self);
};

/* Whatever these leave in `driver` must be closed, after a failure too. */
bool native_open_opencl(stencl_context *context, native **driver, outcome *result);
bool native_open_cuda(stencl_context *context, native **driver, outcome *result);

#endif
