/* The specs for which the library has compiled loops. src/prebuild writes the list, and
 * cpu/prebuilt.cl runs them. A loop serves any spec that starts with its nodes, so what follows,
 * such as a scale or limits, is left to the bytecode. */
#ifndef STENCIL_PREBUILT_H
#define STENCIL_PREBUILT_H

#include "stencil/spec.h"

#include "cpu/bytecode.h"

typedef struct prebuilt_spec {
    hash nodes;
    int node_count;
    int output_count;
    node_id outputs[MAX_PREBUILT_OUTPUTS];
} prebuilt_spec;

/* Longest first. */
extern const prebuilt_spec prebuilt_specs[];
extern const int prebuilt_spec_count;

/* A loop is handed its scalars in the order of its nodes, so their own places do not matter. */
static inline hash hash_of_nodes(const spec *s, int count)
{
    hash key = {0};
    for (node_id id = 0; id < count; id++) {
        node own = s->nodes[id];
        own.index = own.op == OP_SCALAR ? 0 : own.index;
        hash_add(&key, &own, sizeof own);
    }
    return key;
}

/* The one that computes the most of a spec, or NULL. */
const prebuilt_spec *find_prebuilt(const spec *s);

#endif
