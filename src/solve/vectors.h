/* A solver's arrays on the device. They are planned first, so that a refusal can give their size.
 */
#ifndef SOLVE_VECTORS_H
#define SOLVE_VECTORS_H

#include "runtime/view.h"
#include "solve/layout.h"

/* Lengths are whole numbers of these, so that a vector can be cleared as rows. */
enum { VECTOR_ROW = 256 };

typedef struct vector {
    stencl_buffer buffer;
    stencl_dtype dtype; /* 0 until it is planned */
    int64_t length;
    int start;           /* of its elements in the buffer, in START_UNITs */
    struct vector *next; /* of its store */
} vector;

/* Starts zeroed but for `context` and `max_memory`. */
typedef struct vector_store {
    stencl_context *context;
    uint64_t max_memory; /* 0 for no limit but the device's */
    vector *first;
    int count;
    double bytes; /* a plan may overflow any integer */
} vector_store;

/* `planned` stays where it is until the store is freed. */
void store_plan(vector_store *store, vector *planned, stencl_dtype dtype, int64_t length);

/* Refuses a plan that is beyond the limits. */
stencl_status store_check(const vector_store *store);

/* Allocates the vectors that have been planned since it last did. */
stencl_status store_allocate(vector_store *store);

/* Plans and allocates a vector, unless it is that long already. Its contents are lost. */
stencl_status store_reserve(vector_store *store, vector *v, stencl_dtype dtype, int64_t length);

/* The same for a list of structs, which it then holds. */
stencl_status store_upload(vector_store *store, vector *v, const void *data, size_t size);

void store_free(vector_store *store);

int64_t vector_offset(const vector *v); /* in bytes */

/* Waits, and gives `count` floating-point elements from `first`. */
stencl_status vector_read(vector *from, int64_t first, int count, double *numbers);

#endif
