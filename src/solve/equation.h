/* An equation: a problem on a device, with the vector algebra that every method needs. */
#ifndef SOLVE_EQUATION_H
#define SOLVE_EQUATION_H

#include "base/error.h"
#include "solve/formula.h"

enum { MAX_FORMULAS = 12 };

/* Starts zeroed but for `posed` and the store's context. */
typedef struct equation {
    problem posed;
    vector_store store;
    vector totals; /* sums that only the host needs, of the wide type */
    formula formulas[MAX_FORMULAS];
} equation;

void equation_plan(equation *eq);

/* Plans a vector of the problem's type and size. */
void equation_plan_vector(equation *eq, vector *planned);

void equation_free(equation *eq);

/* Queues the formula that `write` writes. */
stencl_status equation_run(equation *eq, formula_writer write, const operands *given);

/* Queues y = A(x) if A is the caller's. Formulas work out the Laplacian as they go. */
stencl_status equation_apply_own(equation *eq, vector *x, vector *y);

/* Queues y = A(x), with y . w into element `first` of the table and y . y into the next. */
stencl_status equation_multiply(equation *eq, vector *x, vector *y, const vector *w,
                                const vector *table, int first);

stencl_status equation_zero(equation *eq, const vector *x);

/* Queues x = keep * x + factor * y. */
stencl_status equation_combine(equation *eq, const vector *x, double keep, const vector *y,
                               double factor);

#endif
