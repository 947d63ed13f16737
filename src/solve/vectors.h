/* A solver's arrays on the device. All are planned first, so that a refusal can give their size. */
#ifndef SOLVE_VECTORS_H
#define SOLVE_VECTORS_H

#include "runtime/view.h"
#include "solve/lattice.h"

typedef struct vector {
    stencl_buffer buffer;
    stencl_dtype dtype;
    int64_t length;
    struct vector *next; /* of its store */
} vector;

/* Starts zeroed but for `context`. */
typedef struct vector_store {
    stencl_context *context;
    vector *first;
    double bytes; /* a plan may overflow any integer */
} vector_store;

/* `planned` stays where it is until the store is freed. */
void store_plan(vector_store *store, vector *planned, stencl_dtype dtype, int64_t length);

/* Needs the context entered. `max_memory` is 0 for no limit but the device's. */
stencl_status store_allocate(vector_store *store, uint64_t max_memory);

void store_free(vector_store *store);

/* Waits, and gives the first `count` elements. */
stencl_status vector_read(vector *from, int count, double *numbers);

stencl_array vector_array(vector *v, const lattice *mesh);

#endif
