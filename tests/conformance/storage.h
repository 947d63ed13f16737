/* Arrays in awkward layouts. Every byte around and between the elements holds poison. */
#ifndef CONFORMANCE_STORAGE_H
#define CONFORMANCE_STORAGE_H

#include "suite.h"

typedef enum arrangement {
    DENSE,
    PITCHED,    /* rows start at multiples of 8 elements, with gaps */
    STEPPED,    /* every second element of a row */
    FLIPPED,    /* the order of the rows is reversed */
    REVERSED,   /* every axis is */
    TRANSPOSED, /* Fortran order */
    MISALIGNED, /* one element past an aligned address */
    REGION,     /* with real neighbours */
    BROADCAST,  /* one stride is 0; for inputs only */
    ARRANGEMENT_COUNT,
} arrangement;

extern const char *const arrangement_names[ARRANGEMENT_COUNT];

typedef struct placement {
    arrangement arrangement;
    bool output;
    int row_axis;       /* the fastest axis that is filtered */
    int component_axis; /* or -1 */
    int alpha_axis;     /* has one more element in memory than in the view; or -1 */
    int broadcast_axis;
    bool odd_address; /* MISALIGNED is by one byte instead, which only host arrays may be */
} placement;

typedef struct storage {
    stencl_array view; /* of host memory, with its strides spelled out */
    bool dense;
    size_t size;
    stencl_buffer *buffer;
} storage;

/* Memory for the shape and type of `array`, all poison. */
storage storage_create(stencl_array array, const placement *where, uint64_t *random);
storage storage_dense_output(stencl_array array);

/* The view to give the library: of host memory, or of a copy on `device` if that is not NULL. */
stencl_array storage_lend(storage *s, stencl_context *device);

/* Brings that copy back, if there is one. */
void storage_reclaim(storage *s);

/* Of an output: whether all bytes are still poison, or all but the elements' own. The second
 * overwrites the elements. */
bool storage_is_untouched(const storage *s);
bool storage_guards_hold(storage *s);

void storage_release(storage *s);

#endif
