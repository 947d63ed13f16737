/* A stencil: a graph of stages, built with no context. Each stage reads fields, which are the
 * operator's inputs or the outputs of earlier stages. The last stage's outputs are the operator's.
 */
#ifndef STENCIL_STENCIL_H
#define STENCIL_STENCIL_H

#include "runtime/context.h"
#include "stencil/spec.h"

enum { MAX_STAGES = 128 };

typedef struct stage {
    spec spec;
    stencl_border borders[STENCIL_AXES]; /* around its own inputs */
    /* It computes its margin beyond the array too, and that takes the place of its readers' border.
     * The first such stage of a chain pads its inputs for them all, and has no loops. */
    bool overhangs;
    /* See split.h. */
    bool shares_columns;
    bool makes_columns; /* for the next stage */

    /* In a composed stencil. See compose.h. */
    int member;      /* the first stage of the operator that it came from */
    uint64_t labels; /* a bit for each stage of the user's pipeline that it has a part of */
    bool converts;   /* it only passes its inputs on, to be stored */

    int stored_type; /* of its outputs; NO_TYPE for that of its arithmetic */
    int arithmetic;  /* NO_TYPE for the job's */

    /* Kept by the engine. See prebuilt.h. */
    bool was_looked_up;
    bool has_prebuilt_loop;
} stage;

/* Starts zeroed. Fill the first group of fields, add stages, and call stencil_finish(). */
typedef struct stencil {
    int axis_count;                      /* may be 0, where every input is read at the centre */
    int axes[STENCIL_AXES];              /* the array axis that each operator axis is, ascending */
    stencl_border borders[STENCIL_AXES]; /* that new stages start with */
    int run_scalar_count;
    int next_label;   /* that new stages get, or NONE */
    bool is_composed; /* of several operators, so it is lowered before it runs */

    int stage_count;
    stage *stages[MAX_STAGES];

    /* From stencil_finish(). */
    offsets margins[MAX_STAGES]; /* how far beyond the results each stage's outputs matter */
    offsets radius;              /* and its inputs */
    offsets extent;              /* how far its programs look */
    bool wraps[STENCIL_AXES];
    bool has_ends[STENCIL_AXES]; /* some stage has another border there */
    bool has_halo[MAX_FIELDS];   /* that component of its inputs matters off centre */

    struct stencil *split; /* the same for a CPU, with some stages in two; or NULL */
    bool is_split;

    /* What it has been lowered to, one for each mix of types. See lower.h. */
    struct stencil *lowered;
    bool is_lowered;
    bool is_for_cpu;
    uint64_t wide_fields; /* that this one of them is for */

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

static inline bool field_overhangs(const stencil *st, field_id field)
{
    return field_stage(field) != NONE && st->stages[field_stage(field)]->overhangs;
}

/* Whether its neighbours come from a stage that overhangs. */
bool stage_reads_overhang(const stencil *st, int index);

/* A copy of the far end, which one stage wraps to, would hide the true end from another. */
static inline bool stencil_needs_whole(const stencil *st, int axis)
{
    return st->wraps[axis] && st->has_ends[axis];
}

stencl_status stencil_finish(stencil *st);

/* For a stencil that has never run. */
void stencil_free_stages(stencil *st);

/* Needs its context not to be entered. */
void stencil_free(stencil *st);

#endif
