/* BiCGStab, preconditioned on the right, so that r is the equation's own residual. */
#include "solve/krylov.h"

#include <math.h>

/* The table. Each half of an iteration steps by the ratio of two neighbours in it: alpha is
 * (shadow . r) / (shadow . v), and omega is (t . r) / (t . t). */
enum { RHO = NO_ENTRY + 1, SHADOW_V, V_SQUARE, T_R, T_SQUARE, R_SQUARE, TABLE_SIZE };

enum { SHADOW, DIRECTION, V, T };

static stencl_status plan(krylov *k)
{
    for (int index = SHADOW; index <= T; index++)
        equation_plan_vector(&k->eq, &k->own[index]);
    return STENCL_OK;
}

static stencl_status step(krylov *k, const vector *x, const vector *product, int ratio, int rho)
{
    return pass_run(&k->eq.w, &(pass){.kernel = KERNEL_ADVANCE,
                                      .arithmetic = x->dtype,
                                      .slots = {[ADVANCE_X] = x,
                                                [ADVANCE_PRODUCT] = product,
                                                [ADVANCE_E] = &k->e,
                                                [ADVANCE_R] = k->r,
                                                [ADVANCE_W] = rho ? &k->own[SHADOW] : NULL},
                                      .entries = {ratio, ratio + 1},
                                      .sums = {R_SQUARE, rho}});
}

/* p = r + beta (p - omega v). In beta = (rho / last rho) (alpha / omega), the last rho cancels. */
static stencl_status turn(krylov *k)
{
    const vector *p = &k->own[DIRECTION];
    TRY(pass_run(&k->eq.w, &(pass){.kernel = KERNEL_ADVANCE,
                                   .arithmetic = p->dtype,
                                   .slots = {[ADVANCE_PRODUCT] = &k->own[V], [ADVANCE_R] = p},
                                   .entries = {T_R, T_SQUARE}}));
    return pass_run(
        &k->eq.w,
        &(pass){.kernel = KERNEL_DIRECTION,
                .arithmetic = p->dtype,
                .slots = {[DIRECTION_Z] = k->r, [DIRECTION_LAST] = p, [DIRECTION_NEXT] = p},
                .entries = {RHO, SHADOW_V, T_R, T_SQUARE}});
}

static stencl_status iterate(krylov *k)
{
    equation *eq = &k->eq;
    vector *own = k->own;
    vector *x;
    TRY(multigrid_cycle(&k->mg, eq, &own[DIRECTION], &x, NO_ENTRY));
    TRY(equation_multiply(eq, x, &own[V], &own[SHADOW], SHADOW_V));
    TRY(step(k, x, &own[V], RHO, NO_ENTRY));
    TRY(multigrid_cycle(&k->mg, eq, k->r, &x, NO_ENTRY));
    TRY(equation_multiply(eq, x, &own[T], k->r, T_R));
    return step(k, x, &own[T], T_R, RHO);
}

static stencl_status run_round(krylov *k, course *round)
{
    TRY(equation_zero(&k->eq, &k->e));
    TRY(equation_combine(&k->eq, &k->own[DIRECTION], 0, k->r, 1));
    TRY(equation_combine(&k->eq, &k->own[SHADOW], 0, k->r, 1));
    TRY(equation_square(&k->eq, k->r, 1, RHO));
    round->correction = &k->e;
    for (;;) {
        double table[TABLE_SIZE];
        TRY(iterate(k));
        TRY(equation_read(&k->eq, TABLE_SIZE, table));
        const bool is_stuck = table[RHO] == 0 || table[SHADOW_V] == 0 || table[T_R] == 0;
        if (!course_continues(round, &k->eq.w.posed, sqrt(table[R_SQUARE]), is_stuck))
            return STENCL_OK;
        TRY(turn(k));
    }
}

const method bicgstab_method = {plan, run_round};
