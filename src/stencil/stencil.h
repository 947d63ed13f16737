/* A stencil: a graph of stages, built with no context. Each stage reads fields, which are the
 * operator's inputs or the outputs of earlier stages. The last stage's outputs are the operator's.
 */
#ifndef STENCIL_STENCIL_H
#define STENCIL_STENCIL_H

#include "runtime/context.h"
#include "stencil/spec.h"

enum { MAX_STAGES = 64 };

typedef struct stage {
    spec spec;
    stencl_border borders[STENCIL_AXES]; /* around its own inputs */
    int run_scalar_count;                /* its first scalars come from each job */
} stage;

/* Starts zeroed. Fill the first group of fields, add stages, and call stencil_finish(). */
typedef struct stencil {
    int axis_count;                      /* may be 0, where every input is read at the centre */
    int axes[STENCIL_AXES];              /* the array axis that each operator axis is, ascending */
    stencl_border borders[STENCIL_AXES]; /* that new stages start with */

    int stage_count;
    stage *stages[MAX_STAGES];

    /* From stencil_finish(). */
    int run_scalar_count;
    offsets margins[MAX_STAGES]; /* how far beyond the results each stage's outputs matter */
    offsets radius;              /* and its inputs */
    offsets extent;              /* how far its programs look */
    bool wraps[STENCIL_AXES];
    bool has_halo[MAX_FIELDS]; /* that component of its inputs matters off centre */

    struct stencil *split; /* the same in two stages, or NULL; see split.h */

    bool has_run;
    struct device_table *tables; /* see tables.h */
} stencil;

/* Appends a stage, and gives its spec to fill. */
stencl_status stencil_add_stage(stencil *st, spec **added);

static inline stage *stencil_last_stage(const stencil *st)
{
    return st->stages[st->stage_count - 1];
}

/* Makes a value of the last stage one of its outputs, for later stages to read. */
field_id stencil_keep(stencil *st, node_id value);

/* The stage that makes a field, or NONE for an input; and which of its outputs, or of the inputs'
 * components, it is. */
static inline int field_stage(field_id field)
{
    return field / MAX_FIELDS - 1;
}

static inline int field_index(field_id field)
{
    return field % MAX_FIELDS;
}

stencl_status stencil_finish(stencil *st);

/* For a stencil that has never run. */
void stencil_free_stages(stencil *st);

/* Needs the context not to be entered. */
void stencil_free(stencl_context *context, stencil *st);

#endif
