/* The vector algebra that every method needs, with the Laplacian or with the caller's operator. */
#ifndef SOLVE_EQUATION_H
#define SOLVE_EQUATION_H

#include "base/error.h"
#include "solve/passes.h"
#include "solve/regions.h"

/* Starts zeroed. */
typedef struct equation {
    workspace w;
    regions floating;
    vector dense[2]; /* the x and y of the caller's `apply` */
} equation;

void equation_plan(equation *eq);

/* Plans a vector of the problem's type and size. */
void equation_plan_vector(equation *eq, vector *planned);

/* Allocates what is planned, and clears it. */
stencl_status equation_allocate(equation *eq);

/* Queues y = A(x) if A is the caller's. Passes work out the Laplacian as they go. */
stencl_status equation_apply_own(equation *eq, vector *x, vector *y);

/* Queues y = A(x), with y . w into entry `first` of the table and y . y into the next. */
stencl_status equation_multiply(equation *eq, vector *x, vector *y, const vector *w, int first);

/* Queues x = keep * x + factor * y. A vector whose number is 0 is not read. */
stencl_status equation_combine(equation *eq, const vector *x, double keep, const vector *y,
                               double factor);
stencl_status equation_zero(equation *eq, const vector *x);

/* Queues putting the sum of the squares of x * scale into the table. */
stencl_status equation_square(equation *eq, const vector *x, double scale, int entry);

/* Waits, and gives the table's first `count` entries. */
stencl_status equation_read(equation *eq, int count, double *table);

#endif
