/* A spec: what one pass computes at each point, as a graph of operations. It says nothing of types,
 * sizes or devices. Offsets are on the operator's own axes, slowest first.
 *
 * A spec starts zeroed. Building does not fail on the way: spec_finish() reports any trouble. */
#ifndef STENCIL_SPEC_H
#define STENCIL_SPEC_H

#include "base/hash.h"
#include "stencil/kernel_interface.h"

/* The index of a node. Equal nodes are one node, and operands come before their users. */
typedef int node_id;

typedef struct offsets {
    int on[STENCIL_AXES];
} offsets;

typedef struct node {
    operation op;
    int index;           /* of the input, scalar, table entry or axis */
    offsets offset;      /* of OP_READ */
    node_id operands[4]; /* unused ones are 0 */
    int unused;          /* in place of padding, since nodes are compared as bytes */
    uint64_t constant_bits;
} node;

typedef struct spec_input {
    int source;        /* which input of the job, or output of the pass before */
    int border_scalar; /* the scalar that is its constant border */
    offsets radius;    /* of its OP_READ nodes */
    /* See array_form. */
    int first_tap;
    int tap_count;
    int has_base;
    offsets tap_radius;
} spec_input;

typedef struct spec_output {
    node_id value;
    int summed; /* the output is one element: the sum of `value` over all points */
} spec_output;

enum { SPEC_BUCKETS = 128 };

typedef struct spec {
    node *nodes;
    int node_count;
    int input_count;
    int output_count;
    spec_input inputs[MAX_ARRAYS];
    spec_output outputs[MAX_ARRAYS];
    bool uses_place;
    bool reads_corners;  /* some read is off centre on two axes at once */
    offsets radius;      /* of all its reads and taps */
    double integer_gain; /* see ranges.h */
    hash identity;       /* of the nodes and outputs */

    /* Numbers that are not part of a program. */
    int scalar_count;
    double scalars[MAX_SCALARS];
    int table_count;
    double *table;

    /* For building. */
    int node_capacity;
    int table_capacity;
    node_id buckets[SPEC_BUCKETS]; /* each the latest node with that hash, plus 1 */
    node_id *chain;                /* for each node, the one before it in its bucket, plus 1 */
    stencl_status status;
} spec;

/* Each of these gives the index of what it adds. */
int spec_add_input(spec *s, int source, int border_scalar);
int spec_add_scalar(spec *s, double value);
int spec_add_to_table(spec *s, double value);
int spec_add_output(spec *s, node_id value);
int spec_add_sum(spec *s, node_id value);

node_id spec_read(spec *s, int input, offsets offset);
node_id spec_constant(spec *s, double value);
node_id spec_scalar(spec *s, int index);
node_id spec_table(spec *s, int index);
node_id spec_place(spec *s, int axis);

/* A new scalar: a number that may differ between operators that share a program. */
node_id spec_parameter(spec *s, double value);

/* SPEC_OP(s, OP_FMA, a, b, c) is a * b + c. kernels-cl/interface.h lists the operations. */
#define SPEC_OP(s, op, ...) spec_operation(s, op, (const node_id[4]){__VA_ARGS__})
node_id spec_operation(spec *s, operation op, const node_id operands[4]);

/* Widens `radius`, one of an input's two, and the spec's own to take in a read at `offset`. */
void spec_note_read(spec *s, offsets *radius, offsets offset);

double node_constant(const node *constant);

/* The bit pattern of a number in one precision, as kernels take it. */
uint64_t real_bits(double value, bool float64);

/* 0 for a node that only fetches a number. */
int operation_operand_count(operation op);

/* Whether it is one of BASIC_OPERATIONS. */
bool operation_is_basic(operation op);

stencl_status spec_finish(spec *s);
void spec_free(spec *s);

#define CENTRE ((offsets){{0}})

static inline offsets along(offsets from, int axis, int distance)
{
    from.on[axis] += distance;
    return from;
}

#endif
