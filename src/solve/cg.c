/* Preconditioned conjugate gradients, in two passes an iteration beside the preconditioner. The
 * operator on the direction is worked out in both, which is cheaper than storing it.
 *
 * Directions have the type of the cycle that they come from. Rounding one costs no accuracy, since
 * e and r both step along it as it is stored. */
#include "solve/krylov.h"

#include <math.h>

/* The table. Iterations take turns with the two places for rho = r . z. */
enum { RHO = NO_ENTRY + 1, CURVATURE = RHO + 2, PRODUCT_SQUARE, R_SQUARE, TABLE_SIZE };

/* The vectors. OTHER is the next direction, or the caller's operator's result. */
enum { DIRECTION, OTHER };

static stencl_status plan(krylov *k)
{
    workspace *w = &k->eq.w;
    for (int index = DIRECTION; index <= OTHER; index++)
        store_plan(&w->store, &k->own[index], w->posed.cycle_dtype, layout_length(&w->cells));
    return STENCL_OK;
}

/* Where the step of this turn leaves r . r. With no preconditioner, that is the next rho. */
static int square_place(const problem *posed, int turn)
{
    return posed->has_multigrid ? R_SQUARE : RHO + !turn;
}

static stencl_status iterate(krylov *k, int turn, bool is_first)
{
    equation *eq = &k->eq;
    const problem *posed = &eq->w.posed;
    /* After the first, each step has left a copy of r for the cycle. */
    vector *copy = posed->has_multigrid && k->r != &k->mg.b ? &k->mg.b : NULL;
    vector *z;
    TRY(multigrid_cycle(&k->mg, eq, copy && !is_first ? copy : k->r, &z, RHO + turn));
    if (is_first && !posed->has_multigrid)
        TRY(equation_square(eq, k->r, 1, RHO + turn));

    /* A pass that reads a direction's neighbours cannot overwrite it. */
    const vector *last = &k->own[posed->is_laplacian ? turn : DIRECTION];
    vector *p = &k->own[posed->is_laplacian ? !turn : DIRECTION];
    TRY(pass_run(
        &eq->w,
        &(pass){
            .kernel = KERNEL_DIRECTION,
            .arithmetic = p->dtype,
            .slots =
                {[DIRECTION_Z] = z, [DIRECTION_LAST] = is_first ? z : last, [DIRECTION_NEXT] = p},
            .entries = {RHO + turn, RHO + !turn},
            .sums = {posed->is_laplacian ? CURVATURE : NO_ENTRY},
            .flags = is_first ? FROM_ZERO : 0}));
    vector *product = posed->is_laplacian ? NULL : &k->own[OTHER];
    if (product)
        TRY(equation_multiply(eq, p, product, p, CURVATURE));
    return pass_run(&eq->w, &(pass){.kernel = KERNEL_ADVANCE,
                                    .arithmetic = posed->dtype,
                                    .slots = {[ADVANCE_X] = p,
                                              [ADVANCE_PRODUCT] = product,
                                              [ADVANCE_E] = &k->e,
                                              [ADVANCE_R] = k->r,
                                              [ADVANCE_COPY] = copy},
                                    .entries = {RHO + turn, CURVATURE},
                                    .sums = {square_place(posed, turn)},
                                    .flags = is_first ? FROM_ZERO : 0});
}

static stencl_status run_round(krylov *k, course *round)
{
    const problem *posed = &k->eq.w.posed;
    round->correction = &k->e;
    double last_curvature = 0;
    double levelled = round->start;
    for (int turn = 0;; turn = !turn) {
        double table[TABLE_SIZE];
        TRY(iterate(k, turn, last_curvature == 0));
        TRY(equation_read(&k->eq, TABLE_SIZE, table));
        const double curvature = table[CURVATURE];
        const bool is_indefinite = curvature == 0 || curvature * last_curvature < 0;
        if (!course_continues(round, posed, sqrt(table[square_place(posed, turn)]), is_indefinite))
            return STENCL_OK;
        last_curvature = copysign(1, curvature);
        /* No step can take a floating region's mean out of r, so what rounding leaves of one must
         * go before the rest is as small. */
        if (round->estimate < levelled * sqrt(dtype_noise(posed->dtype))) {
            TRY(regions_remove_means(&k->eq.floating, &k->eq.w, k->r, 1, NULL));
            levelled = round->estimate;
        }
    }
}

const method cg_method = {plan, run_round};
