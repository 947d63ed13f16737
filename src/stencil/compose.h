/* Composing: joining the stencils of several operators into one. Each keeps its own stages, so it
 * computes just what it does alone. A stage that converts comes last, and wherever a result is to
 * be stored in a type of its own. */
#ifndef STENCIL_COMPOSE_H
#define STENCIL_COMPOSE_H

#include "stencil/stencil.h"

/* A field, and what it gives as an output of the whole. */
typedef struct result {
    field_id field;
    int reduction;
} result;

/* Takes in the array axes that a member filters. All members do so before any is added. */
stencl_status compose_axes(stencil *whole, const stencil *member);

/* `inputs` has a field for each of the member's, and `run_scalars` one of the whole's for each of
 * its own. */
stencl_status compose_add(stencil *whole, const stencil *member, const field_id *inputs,
                          const int *run_scalars, result *outputs);

/* Replaces each result by one that is stored in `type`, which may be NO_TYPE. */
stencl_status compose_convert(stencil *whole, result *results, int count, int type);

/* Makes these its outputs. Reductions come last. */
stencl_status compose_finish(stencil *whole, const result *results, int count);

#endif
