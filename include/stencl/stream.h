/* Running an operator over arrays that are never whole in memory. */
#ifndef STENCL_STREAM_H
#define STENCL_STREAM_H

#include <stencl/operator.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Moves one slab of input or output `index`: the box of `slab->shape` elements from `start`, dense
 * and in C order at `slab->data`, which lasts until the callback returns. The box has all of an
 * array's components, and is one unbroken range of the array in C order (of each component, where
 * they are planar). It may call the library. Non-zero stops the run with STENCL_ERROR_CANCELLED. */
typedef int (*stencl_slab_callback)(void *user, int index, const int64_t *start,
                                    const stencl_array *slab);

typedef struct stencl_stream_options {
    size_t struct_size;
    /* Slabs are asked for in order and once each, except that a wrap border on the slowest filtered
     * axis asks for its far end first and its near end again last. */
    stencl_slab_callback read;
    stencl_slab_callback write; /* in order, once each */
    /* May be NULL. Called after each slab, with counts of points. Non-zero stops the run. */
    int (*progress)(void *user, int64_t done, int64_t total);
    void *user;
    /* The most host memory to take, in bytes; 256 MiB by default. If the thinnest slab needs more,
     * STENCL_ERROR_MEMORY says how much. */
    uint64_t max_memory;
} stencl_stream_options;

/* As stencl_run(), with the same bits, but `inputs` and `outputs` give only types and shapes: the
 * elements pass through the callbacks, which run on the calling thread. */
STENCL_API stencl_status stencl_stream(stencl_operator *op, const stencl_array *inputs,
                                       const stencl_array *outputs, const double *scalars,
                                       const stencl_stream_options *options);

#ifdef __cplusplus
}
#endif

#endif
