/* Grafting: copying what one spec computes into another. */
#ifndef STENCIL_GRAFT_H
#define STENCIL_GRAFT_H

#include "stencil/spec.h"

/* What the parts of the first spec are to the second. */
typedef struct graft {
    int axes[STENCIL_AXES];
    const int *run_scalars; /* or NULL, where they stay */
    field_id sources[MAX_FIELDS];
    node_id values[MAX_FIELDS]; /* in place of an input that is read at the centre, or NONE */
} graft;

/* Copies only what the outputs with a bit in `wanted` need, and gives their nodes. */
stencl_status spec_graft(spec *to, const spec *from, const graft *map, uint32_t wanted,
                         node_id *outputs);

/* A bit for each input that those outputs need. */
stencl_status spec_needed_inputs(const spec *s, uint32_t wanted, uint32_t *needed);

#endif
