/* BiCGStab, preconditioned on the right, so that r is the equation's own residual. */
#include "solve/krylov.h"

#include <math.h>

/* The table. Each half of an iteration steps by the ratio of two neighbours in it: alpha is
 * (shadow . r) / (shadow . v), and omega is (t . r) / (t . t). */
enum { RHO, SHADOW_V, V_SQUARE, T_R, T_SQUARE, R_SQUARE, UNUSED_SUM, TABLE_SIZE };

enum { SHADOW, DIRECTION, V, T };

static stencl_status plan(krylov *k)
{
    store_plan(&k->eq.store, &k->table, k->eq.posed.dtype, TABLE_SIZE);
    for (int index = SHADOW; index <= T; index++)
        equation_plan_vector(&k->eq, &k->own[index]);
    return STENCL_OK;
}

static node_id ratio_at(spec *s, int first)
{
    const node_id numerator = spec_table(s, first);
    return formula_ratio(s, numerator, spec_table(s, first + 1));
}

/* v, p, r -> r + beta (p - omega v). In beta = (rho / last rho) (alpha / omega), the last rho
 * cancels. */
static void write_direction(spec *s, const problem *posed)
{
    (void)posed;
    const node_id v = formula_centre(s);
    const node_id p = formula_centre(s);
    const node_id r = formula_centre(s);
    const node_id omega = ratio_at(s, T_R);
    const node_id beta = formula_ratio(s, ratio_at(s, RHO), omega);
    const node_id turned = SPEC_OP(s, OP_FMA, SPEC_OP(s, OP_NEGATE, omega), v, p);
    spec_add_output(s, SPEC_OP(s, OP_FMA, beta, turned, r));
}

/* x, e, A(x), r, shadow -> e + length x, r - length A(x), r . r, shadow . r. */
static void write_step(spec *s, const problem *posed)
{
    (void)posed;
    const node_id length = ratio_at(s, 0);
    const node_id x = formula_centre(s);
    spec_add_output(s, SPEC_OP(s, OP_FMA, length, x, formula_centre(s)));
    const node_id product = formula_centre(s);
    const node_id minus_length = SPEC_OP(s, OP_NEGATE, length);
    const node_id r = SPEC_OP(s, OP_FMA, minus_length, product, formula_centre(s));
    spec_add_output(s, r);
    spec_add_reduction(s, REDUCE_SUM, SPEC_OP(s, OP_MULTIPLY, r, r));
    spec_add_reduction(s, REDUCE_SUM, SPEC_OP(s, OP_MULTIPLY, r, formula_centre(s)));
}

static stencl_status step(krylov *k, const vector *x, const vector *product, int ratio, int rho)
{
    return equation_run(&k->eq, write_step,
                        &(operands){.in = {x, &k->e, product, &k->r, &k->own[SHADOW]},
                                    .out = {&k->e, &k->r},
                                    .table = &k->table,
                                    .first_entry = ratio,
                                    .sums = {R_SQUARE, rho}});
}

static stencl_status iterate(krylov *k)
{
    equation *eq = &k->eq;
    vector *own = k->own;
    vector *x;
    TRY(equation_run(eq, write_direction,
                     &(operands){.in = {&own[V], &own[DIRECTION], &k->r},
                                 .out = {&own[DIRECTION]},
                                 .table = &k->table}));
    TRY(multigrid_cycle(&k->mg, eq, &own[DIRECTION], &x));
    TRY(equation_multiply(eq, x, &own[V], &own[SHADOW], &k->table, SHADOW_V));
    TRY(step(k, x, &own[V], RHO, UNUSED_SUM));
    TRY(multigrid_cycle(&k->mg, eq, &k->r, &x));
    TRY(equation_multiply(eq, x, &own[T], &k->r, &k->table, T_R));
    return step(k, x, &own[T], T_R, RHO);
}

/* With a table of zeros, a step only takes its sums, and the first beta is 0. */
static stencl_status begin(krylov *k)
{
    TRY(equation_zero(&k->eq, &k->table));
    TRY(equation_zero(&k->eq, &k->e));
    TRY(equation_zero(&k->eq, &k->own[DIRECTION]));
    TRY(equation_zero(&k->eq, &k->own[V]));
    TRY(equation_zero(&k->eq, &k->own[SHADOW]));
    TRY(equation_combine(&k->eq, &k->own[SHADOW], 0, &k->r, 1));
    return step(k, &k->own[DIRECTION], &k->own[V], T_R, RHO);
}

static stencl_status run_round(krylov *k, course *round)
{
    TRY(begin(k));
    round->correction = &k->e;
    for (;;) {
        double table[TABLE_SIZE];
        TRY(iterate(k));
        TRY(vector_read(&k->table, TABLE_SIZE, table));
        const bool is_stuck = table[RHO] == 0 || table[SHADOW_V] == 0 || table[T_R] == 0;
        if (!course_continues(round, &k->eq.posed, sqrt(table[R_SQUARE]), is_stuck))
            return STENCL_OK;
    }
}

const method bicgstab_method = {plan, run_round};
