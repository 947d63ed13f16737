/* Preconditioned conjugate gradients, in two passes an iteration beside the preconditioner. The
 * Laplacian of the direction is worked out in both, which is cheaper than storing it. */
#include "solve/krylov.h"

#include <math.h>

/* The table. Iterations take turns with the two places for rho = r . z, and for the sum of r. */
enum { RHO, R_SUM = RHO + 2, CURVATURE = R_SUM + 2, PRODUCT_SQUARE, R_SQUARE, TABLE_SIZE };

/* The vectors. OTHER is the next direction, or the caller's operator's result. */
enum { DIRECTION, OTHER, NARROW_R };

enum { NUMBER_TURN, NUMBER_MEAN_FACTOR };

static bool narrows(const problem *posed)
{
    return posed->cycle_dtype != posed->dtype;
}

static stencl_status plan(krylov *k)
{
    const problem *posed = &k->eq.posed;
    store_plan(&k->eq.store, &k->table, posed->dtype, TABLE_SIZE);
    equation_plan_vector(&k->eq, &k->own[DIRECTION]);
    equation_plan_vector(&k->eq, &k->own[OTHER]);
    if (narrows(posed))
        store_plan(&k->eq.store, &k->own[NARROW_R], posed->cycle_dtype, posed->points);
    return STENCL_OK;
}

/* This iteration's entry of a pair, or with an `age` of 1, the one before's. */
static node_id entry_in_turn(spec *s, int pair, int age)
{
    return SPEC_OP(s, OP_IF_EQUAL, formula_number(s, NUMBER_TURN), spec_constant(s, age),
                   spec_table(s, pair), spec_table(s, pair + 1));
}

static node_id next_direction(spec *s, const void *beta, offsets offset)
{
    const node_id z = spec_read(s, 0, offset);
    return SPEC_OP(s, OP_FMA, *(const node_id *)beta, spec_read(s, 1, offset), z);
}

/* z, p -> z + beta p, and for the Laplacian its curvature p . A(p). */
static void write_direction(spec *s, const problem *posed)
{
    formula_input(s);
    formula_input(s);
    const node_id rho = entry_in_turn(s, RHO, 0);
    const node_id beta = formula_ratio(s, rho, entry_in_turn(s, RHO, 1));
    const node_id p = next_direction(s, &beta, CENTRE);
    spec_add_output(s, p);
    if (posed->is_laplacian)
        spec_add_reduction(
            s, REDUCE_SUM,
            SPEC_OP(s, OP_MULTIPLY, p, formula_laplacian_of(s, posed, next_direction, &beta)));
}

/* e, r, p, [A(p)] -> e + alpha p, r - alpha A(p), [r again], r . r, [the sum of r]. */
static void write_step(spec *s, const problem *posed)
{
    const node_id e = formula_centre(s);
    node_id r = formula_centre(s);
    const int p = formula_input(s);
    const node_id rho = entry_in_turn(s, RHO, 0);
    const node_id alpha = formula_ratio(s, rho, spec_table(s, CURVATURE));
    const node_id product =
        posed->is_laplacian ? formula_laplacian(s, posed, p) : formula_centre(s);
    r = SPEC_OP(s, OP_FMA, SPEC_OP(s, OP_NEGATE, alpha), product, r);
    /* No step can take a constant out of r, so what rounding leaves of one must not build up. */
    if (posed->is_singular) {
        const node_id sum = entry_in_turn(s, R_SUM, 0);
        r = SPEC_OP(s, OP_FMA, formula_number(s, NUMBER_MEAN_FACTOR), sum, r);
    }
    spec_add_output(s, SPEC_OP(s, OP_FMA, alpha, spec_read(s, p, CENTRE), e));
    spec_add_output(s, r);
    if (narrows(posed))
        spec_add_output(s, r);
    spec_add_reduction(s, REDUCE_SUM, SPEC_OP(s, OP_MULTIPLY, r, r));
    if (posed->is_singular)
        spec_add_reduction(s, REDUCE_SUM, r);
}

/* Where the step of this turn leaves r . r. With no preconditioner, that is the next rho. */
static int square_place(const problem *posed, int turn)
{
    return posed->has_multigrid ? R_SQUARE : RHO + !turn;
}

static stencl_status step(krylov *k, const vector *p, int turn)
{
    const problem *posed = &k->eq.posed;
    return equation_run(&k->eq, write_step,
                        &(operands){.in = {&k->e, &k->r, p, &k->own[OTHER]},
                                    .out = {&k->e, &k->r, &k->own[NARROW_R]},
                                    .numbers = {turn, -1 / (double)posed->points},
                                    .table = &k->table,
                                    .sums = {square_place(posed, turn), R_SUM + !turn}});
}

static stencl_status iterate(krylov *k, int turn)
{
    equation *eq = &k->eq;
    const problem *posed = &eq->posed;
    vector *z = &k->r;
    if (posed->has_multigrid)
        TRY(multigrid_cycle_and_dot(&k->mg, eq, narrows(posed) ? &k->own[NARROW_R] : &k->r, &z,
                                    &k->table, RHO + turn));
    /* A pass that reads a direction's neighbours cannot overwrite it. */
    const vector *last = &k->own[posed->is_laplacian ? turn : DIRECTION];
    vector *p = &k->own[posed->is_laplacian ? !turn : DIRECTION];
    TRY(equation_run(eq, write_direction,
                     &(operands){.in = {z, last},
                                 .out = {p},
                                 .numbers = {turn},
                                 .table = &k->table,
                                 .sums = {CURVATURE}}));
    if (!posed->is_laplacian)
        TRY(equation_multiply(eq, p, &k->own[OTHER], p, &k->table, CURVATURE));
    return step(k, p, turn);
}

/* With a table of zeros, a step only copies r and takes its sums, and the first beta is 0. */
static stencl_status begin(krylov *k)
{
    TRY(equation_zero(&k->eq, &k->table));
    TRY(equation_zero(&k->eq, &k->e));
    TRY(equation_zero(&k->eq, &k->own[DIRECTION]));
    if (!k->eq.posed.is_laplacian)
        TRY(equation_zero(&k->eq, &k->own[OTHER]));
    return step(k, &k->own[DIRECTION], 1);
}

static stencl_status run_round(krylov *k, course *round)
{
    const problem *posed = &k->eq.posed;
    TRY(begin(k));
    round->correction = &k->e;
    double last_curvature = 0;
    for (int turn = 0;; turn = !turn) {
        double table[TABLE_SIZE];
        TRY(iterate(k, turn));
        TRY(vector_read(&k->table, TABLE_SIZE, table));
        const double curvature = table[CURVATURE];
        const bool is_indefinite = curvature == 0 || curvature * last_curvature < 0;
        if (!course_continues(round, posed, sqrt(table[square_place(posed, turn)]), is_indefinite))
            return STENCL_OK;
        last_curvature = copysign(1, curvature);
    }
}

const method cg_method = {plan, run_round};
