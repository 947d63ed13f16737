/* The ring of slots that a job's slabs go through, so that some are filled or emptied while the
 * device works on another. */
#ifndef STREAM_RING_H
#define STREAM_RING_H

#include "stencil/footprint.h"

/* One slab uploads while a second downloads and the host works on a third. */
enum { MAX_RING_SLOTS = SLAB_BLOCKS };

typedef struct slab {
    int64_t start[STENCL_MAX_DIMS]; /* among the job's points */
    grid points;                    /* with the neighbours that it holds */
    int slot;
} slab;

typedef struct ring {
    int slot_count;
    const footprint *reads;
    bool keeps_true_ends; /* of an axis that wraps, where others get copies of the far end */
    /* Fills the slab's slot and queues its work. `narrowed` is the job's part that it is. */
    stencl_status (*begin)(void *data, const slab *part, const job *narrowed);
    /* Waits for it, and empties the slot. Slabs end in the order in which they began. */
    stencl_status (*end)(void *data, const slab *part, bool is_alone);
    void *data;
} ring;

stencl_status ring_run(const ring *slots, const job *work, const int64_t *box);

#endif
