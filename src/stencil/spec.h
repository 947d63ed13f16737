/* A spec: what one stage computes at each point, as a graph of operations. It says nothing of
 * types, sizes or devices. Offsets are on the operator's own axes, slowest first.
 *
 * A spec starts zeroed. Building does not fail on the way: spec_finish() reports any trouble. */
#ifndef STENCIL_SPEC_H
#define STENCIL_SPEC_H

#include "base/hash.h"
#include "stencil/kernel_interface.h"

/* The index of a node. Equal nodes are one node, and operands come before their users. */
typedef int node_id;

/* One number at every point: a component of the operator's inputs, counted from 0, or an output of
 * a stage. See stencil.h. */
typedef int field_id;

typedef struct offsets {
    int on[STENCIL_AXES];
} offsets;

typedef struct node {
    operation op;
    int index;           /* of the input, scalar, table entry or axis */
    offsets offset;      /* of OP_READ */
    node_id operands[4]; /* unused ones are 0 */
    int sum_kind;        /* of OP_SUM */
    uint64_t constant_bits;
} node;

typedef struct tap {
    offsets offset;
    double weight;
} tap;

/* See common/operations.h. The spec owns its weights. */
typedef struct spec_loop {
    int kind;
    int axis; /* NONE for taps that do not lie on one */
    int sums;
    int count;       /* of taps, or of weights in a row from its centre outward */
    double *weights; /* a row for each kind of sum */
    tap *taps;
} spec_loop;

static inline bool loop_is_long(const spec_loop *loop)
{
    return loop->count > (loop->kind == LOOP_ROWS ? LONGEST_SHORT_RADIUS + 1 : RUN_TERMS);
}

typedef struct spec_input {
    field_id source;
    int border_scalar; /* the scalar that is its constant border; any, if it never has one */
    bool is_read;      /* it has OP_READ nodes */
    offsets radius;    /* of those */
    /* How far programs look, its loop included; and how far that matters, where some weights are 0.
     * Only the first shapes a program, so zeros can move. */
    offsets extent;
    offsets reach;
    spec_loop loop;
} spec_input;

typedef struct spec_output {
    node_id value;
    int reduction; /* those that have one come last */
} spec_output;

enum {
    /* Within these, compile time and private memory grow in proportion to a spec. */
    MAX_NODES = 100000,
    MAX_SLOTS = 4096,
};

typedef struct spec {
    node *nodes;
    int node_count;
    int input_count;
    int output_count;
    int reduction_count;
    spec_input inputs[MAX_FIELDS];
    spec_output outputs[MAX_FIELDS];
    bool uses_place;
    bool has_loops;     /* they then lie on one axis or are a single one, and reads are centred */
    bool reads_corners; /* some read or tap is off centre on two axes at once */
    offsets extent;     /* of all its inputs */

    /* Numbers that are not part of a program. */
    int scalar_count;
    double scalars[MAX_SCALARS];
    int run_scalars[MAX_SCALARS]; /* the job's scalar that each one is, or NONE */
    int table_count;
    double *table;

    /* From spec_finish(). */
    double integer_gain; /* see ranges.h */
    hash identity;       /* of the nodes and outputs */
    /* Where each operation's value can wait for its last user. No operand has its user's slot. */
    int *slots;
    int slot_count;
    int number_count; /* of nodes that are the same at every point */

    /* For building. */
    int node_capacity;
    int table_capacity;
    node_id *buckets; /* as many; each the latest node with that hash, plus 1 */
    node_id *chain;   /* for each node, the one before it in its bucket, plus 1 */
    stencl_status status;
} spec;

static inline double input_border_value(const spec *s, const spec_input *input)
{
    return s->scalars[input->border_scalar];
}

/* Each of these gives the index of what it adds. */
int spec_add_input(spec *s, field_id source, int border_scalar);
int spec_add_scalar(spec *s, double value);
int spec_add_run_scalar(spec *s, int index); /* or finds it */
int spec_add_output(spec *s, node_id value);
int spec_add_reduction(spec *s, int reduction, node_id value);

node_id spec_read(spec *s, int input, offsets offset);
node_id spec_constant(spec *s, double value);
node_id spec_scalar(spec *s, int index);
node_id spec_weight(spec *s, double value); /* a new entry of the table */
node_id spec_place(spec *s, int axis);

/* A new scalar: a number that may differ between operators that share a program. */
node_id spec_parameter(spec *s, double value);

/* SPEC_OP(s, OP_FMA, a, b, c) is a * b + c. common/operations.h lists the operations. */
#define SPEC_OP(s, op, ...) spec_operation(s, op, (const node_id[4]){__VA_ARGS__})
node_id spec_operation(spec *s, operation op, const node_id operands[4]);

/* Adds a tap to `sum`, written out. Its weight is data. */
node_id spec_weigh(spec *s, int input, tap weighed, node_id sum);

/* An input's sum by a loop. `weights` has `radius` + 1 numbers for each kind of sum, and is the
 * same for all the sums of one input. */
node_id spec_sum_rows(spec *s, int input, int axis, int radius, const double *weights, int kind);
node_id spec_sum_taps(spec *s, int input, const tap *taps, int count);

double node_constant(const node *constant);

/* The bit pattern of a number in one precision, as kernels take it. */
uint64_t real_bits(double value, bool float64);

/* 0 for a node that only fetches a number. */
int operation_operand_count(operation op);

/* As common/operations.h spells it; NULL for those. */
const char *operation_name(operation op);

/* Whether it is one of BASIC_OPERATIONS. */
bool operation_is_basic(operation op);

/* Whether it gives the same at every point. */
bool operation_is_number(operation op);

stencl_status spec_finish(spec *s);
void spec_free(spec *s);

#define CENTRE ((offsets){{0}})

static inline offsets along(offsets from, int axis, int distance)
{
    from.on[axis] += distance;
    return from;
}

static inline bool is_centre(offsets offset)
{
    return offset.on[0] == 0 && offset.on[1] == 0 && offset.on[2] == 0;
}

/* Grows a radius to take in an offset. */
static inline void widen(offsets *radius, offsets offset)
{
    for (int axis = 0; axis < STENCIL_AXES; axis++) {
        const int distance = offset.on[axis] < 0 ? -offset.on[axis] : offset.on[axis];
        if (distance > radius->on[axis])
            radius->on[axis] = distance;
    }
}

static inline offsets offsets_sum(offsets a, offsets b)
{
    return (offsets){{a.on[0] + b.on[0], a.on[1] + b.on[1], a.on[2] + b.on[2]}};
}

#endif
