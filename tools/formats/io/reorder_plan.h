/* How a file is cut up to be put in the image's order, and what is held of it. */
#ifndef FORMATS_REORDER_PLAN_H
#define FORMATS_REORDER_PLAN_H

#include "background.h"
#include "reader.h"
#include "reorder.h"

enum { SLOTS = 3 }; /* a gradient in a bare array is read in three places at once */

/* The array cut into boxes, each of them one range in some order of the axes. */
typedef struct cutting {
    int order[MAX_STORED_AXES]; /* slowest first */
    int place;                  /* in `order`, of the axis that is cut into steps */
    int64_t step, steps;
    int64_t inner; /* the elements in one index of that axis */
    int64_t count;
} cutting;

typedef struct held_block {
    int64_t index; /* or -1 */
    int64_t place; /* in the buffer, in blocks */
} held_block;

struct reorder {
    /* By the image's axes, less those of size 1. */
    int rank;
    int file_order[MAX_STORED_AXES]; /* slowest first */
    int64_t size[MAX_STORED_AXES], file_stride[MAX_STORED_AXES];
    bool reversed[MAX_STORED_AXES], channel[MAX_STORED_AXES];
    int64_t elements, element_size;

    cutting blocks, chunks;
    bool needs_scratch;
    int chunks_held;     /* with 2, one is written while the next is gathered */
    system_file scratch; /* open once it is whole */
    int64_t window_bytes, buffer_bytes;
    char *window, *buffer; /* the second holds chunks, and later the blocks */
    held_block held[SLOTS];
    int next_slot;

    /* While blocks are asked for in turn, the next is collected as the caller uses the last. */
    bool may_read_ahead, reads_ahead;
    background collector;
    held_block ahead;
    int64_t last_held;
};

static inline int64_t part_bytes(const reorder *plan, const cutting *parts)
{
    return parts->step * parts->inner * plan->element_size;
}

#endif
