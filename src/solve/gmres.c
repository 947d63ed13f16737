/* GMRES, preconditioned on the right, with modified Gram-Schmidt. A round lasts until the restart.
 * The host solves the small least-squares problem, by Givens rotations. */
#include "solve/krylov.h"

#include <math.h>
#include <stdlib.h>

/* The table. Element FIRST_DOT + i is the new vector's dot product with basis vector i. */
enum { W_SQUARE = NO_ENTRY + 1, FIRST_DOT };

typedef struct basis_entry {
    vector v;      /* but the first of the basis is r */
    double cosine; /* of the rotation that clears the element below this column's diagonal */
    double sine;
    double residual; /* in the rotated basis */
    double *column;  /* of the triangle */
} basis_entry;

static int table_size(int columns)
{
    return FIRST_DOT + columns + 1;
}

static stencl_status plan(krylov *k)
{
    const int restart = k->eq.w.posed.options.restart;
    const size_t count = (size_t)restart + 1;
    const size_t column_size = (size_t)table_size(restart);
    basis_entry *basis = calloc(count, sizeof *basis + column_size * sizeof(double));
    if (!basis)
        return FAIL_MEMORY("the basis of GMRES");
    k->state = basis;
    for (size_t index = 0; index < count; index++) {
        basis[index].column = (double *)(basis + count) + index * column_size + FIRST_DOT;
        if (index > 0)
            equation_plan_vector(&k->eq, &basis[index].v);
    }
    return STENCL_OK;
}

static vector *basis_vector(krylov *k, int index)
{
    basis_entry *basis = k->state;
    return index == 0 ? k->r : &basis[index].v;
}

/* Makes basis vector `last` + 1, but for its length, and reads the column that relates them. */
static stencl_status extend(krylov *k, int last, double *column, double *length)
{
    vector *w = basis_vector(k, last + 1);
    vector *x;
    TRY(multigrid_cycle(&k->mg, &k->eq, basis_vector(k, last), &x, NO_ENTRY));
    TRY(equation_multiply(&k->eq, x, w, basis_vector(k, 0), FIRST_DOT));
    for (int index = 0; index <= last; index++) {
        const vector *next = basis_vector(k, index < last ? index + 1 : last);
        TRY(pass_run(&k->eq.w, &(pass){.kernel = KERNEL_ADVANCE,
                                       .arithmetic = w->dtype,
                                       .slots = {[ADVANCE_PRODUCT] = basis_vector(k, index),
                                                 [ADVANCE_R] = w,
                                                 [ADVANCE_W] = next},
                                       .entries = {FIRST_DOT + index, NO_ENTRY},
                                       .sums = {W_SQUARE, FIRST_DOT + index + 1}}));
    }
    double *table = column - FIRST_DOT;
    TRY(equation_read(&k->eq, FIRST_DOT + last + 1, table));
    *length = sqrt(table[W_SQUARE]);
    return STENCL_OK;
}

/* Makes column `last`, with `below` under its diagonal, part of the triangle. False, with the
 * residual as it was, if the column adds nothing to those before it. */
static bool rotate(basis_entry *basis, int last, double below, double noise, double *gain)
{
    basis_entry *entry = &basis[last];
    double *column = entry->column;
    double size = below;
    for (int row = 0; row < last; row++) {
        const double upper = basis[row].cosine * column[row] + basis[row].sine * column[row + 1];
        column[row + 1] = basis[row].cosine * column[row + 1] - basis[row].sine * column[row];
        column[row] = upper;
        size = hypot(size, upper);
    }
    const double diagonal = hypot(column[last], below);
    *gain = fmax(*gain, hypot(size, column[last]));
    if (diagonal <= noise * *gain)
        return false;
    entry->cosine = column[last] / diagonal;
    entry->sine = below / diagonal;
    column[last] = diagonal;
    basis[last + 1].residual = -entry->sine * entry->residual;
    entry->residual *= entry->cosine;
    return true;
}

/* Solves the triangle, and sums the first `count` of the basis with those coefficients. */
static stencl_status assemble(krylov *k, int count, course *round)
{
    basis_entry *basis = k->state;
    TRY(equation_zero(&k->eq, &k->e));
    for (int index = count - 1; index >= 0; index--) {
        const double coefficient = basis[index].residual / basis[index].column[index];
        for (int row = 0; row < index; row++)
            basis[row].residual -= coefficient * basis[index].column[row];
        TRY(equation_combine(&k->eq, &k->e, 1, basis_vector(k, index), coefficient));
    }
    vector *correction;
    TRY(multigrid_cycle(&k->mg, &k->eq, &k->e, &correction, NO_ENTRY));
    round->correction = correction;
    return STENCL_OK;
}

static stencl_status run_round(krylov *k, course *round)
{
    const problem *posed = &k->eq.w.posed;
    basis_entry *basis = k->state;
    double length = round->start / round->per_norm;
    basis[0].residual = length;
    int count = 0;
    bool continues = true;
    while (continues && count < posed->options.restart) {
        const vector *v = basis_vector(k, count);
        TRY(equation_combine(&k->eq, v, 1 / length, v, 0));
        TRY(extend(k, count, basis[count].column, &length));
        const bool grew = rotate(basis, count, length, dtype_noise(posed->dtype), &round->gain);
        count += grew;
        const double norm = isfinite(length) ? fabs(basis[count].residual) : length;
        continues = course_continues(round, posed, norm, !grew);
    }
    return assemble(k, count, round);
}

const method gmres_method = {plan, run_round};
