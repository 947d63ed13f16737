/* Formulas: the solver's passes over its vectors, and the means to write and run them. */
#ifndef SOLVE_FORMULA_H
#define SOLVE_FORMULA_H

#include "solve/problem.h"
#include "solve/vectors.h"
#include "stencil/stencil.h"

enum { FORMULA_INPUTS = 5, FORMULA_OUTPUTS = 3, FORMULA_SUMS = 3, FORMULA_NUMBERS = 4 };

/* Adds a formula's inputs in the order of its operands, and its outputs before its sums. */
typedef void (*formula_writer)(spec *s, const problem *posed);

/* Set `write` and zero the rest. It is written at its first run. */
typedef struct formula {
    formula_writer write;
    stencil stencil;
} formula;

/* Of one run. Vectors beyond those that the formula has are ignored. */
typedef struct operands {
    const vector *in[FORMULA_INPUTS];
    const vector *out[FORMULA_OUTPUTS];
    double numbers[FORMULA_NUMBERS];
    const vector *table;    /* where entries are read and sums written */
    int first_entry;        /* the element of the table that is entry 0 */
    int sums[FORMULA_SUMS]; /* the element of the table that takes each sum */
    const lattice *mesh;    /* the problem's unit mesh by default */
    double border_value;
} operands;

/* Queues it. */
stencl_status formula_run(formula *f, const problem *posed, const operands *given);

void formula_free(stencl_context *context, formula *f);

/* For writers. */
int formula_input(spec *s);
node_id formula_centre(spec *s); /* of one more input */
node_id formula_number(spec *s, int index);

/* a / b, but 0 where b is, so that a breakdown leaves the vectors as they were. */
node_id formula_ratio(spec *s, node_id a, node_id b);

/* A value at each offset. `data` says which. */
typedef node_id (*field)(spec *s, const void *data, offsets offset);
node_id formula_laplacian_of(spec *s, const problem *posed, field values, const void *data);
node_id formula_laplacian(spec *s, const problem *posed, int input);

/* A(x) from one more input, which is x for the Laplacian and else what the caller's A made of x. */
node_id formula_product(spec *s, const problem *posed);

#endif
