#include "solve/solver.h"

#include "solve/residual.h"

#include <math.h>
#include <stdlib.h>

/* A round aims to cut the true residual by at least the first factor. Rounds after the first mend
 * what rounding left, and aim no further than the second, so a hopeless tolerance costs little. */
static const double LEAST_CUT = 1.0 / 8;
static const double MENDING_CUT = 1.0 / 1024;

/* What a round must leave of the true residual to earn another. A restart may gain very little. */
static const double GAIN = 0.5;
static const double RESTART_GAIN = 0.9999;

/* The most that rounding may raise the tolerance to. Beyond 1, the residual would pass a u that is
 * no better than 0. On a domain the bound on rounding is that of the best conductor, and would
 * excuse far too much in the others. */
static const double LOOSEST_IN_A_BOX = 1;
static const double LOOSEST_ON_A_DOMAIN = 0.01;

/* One solve under way. */
typedef struct attempt {
    solver_core *s;
    balance arrays;
    measure reference; /* of u = 0 */
    measure now;
    bool has_moved; /* u is no longer 0 */
    bool is_mending;
    stencl_solver_result *result;
} attempt;

/* A domain's cycle is in float32 but for high contrasts, which only its survey shows. */
static void rehearse_programs(equation *eq)
{
    const problem *posed = &eq->w.posed;
    pass passes[5] = {{.kernel = KERNEL_RESIDUAL, .arithmetic = posed->wide_dtype},
                      {.kernel = KERNEL_ADVANCE, .arithmetic = posed->dtype},
                      {.kernel = KERNEL_CYCLE, .arithmetic = posed->cycle_dtype}};
    int count = 3;
    if (posed->is_domain || (posed->is_laplacian && lattice_is_singular(&posed->mesh)))
        passes[count++] = (pass){.kernel = KERNEL_SUM_BUNDLES, .arithmetic = posed->wide_dtype};
    if (posed->is_domain)
        passes[count++] = (pass){.kernel = KERNEL_SURVEY, .arithmetic = posed->wide_dtype};
    passes_rehearse(&eq->w, passes, count);
}

static stencl_status plan(solver_core *s)
{
    krylov *k = &s->k;
    equation *eq = &k->eq;
    const problem *posed = &eq->w.posed;
    equation_plan(eq);
    store_plan(&eq->w.store, &s->f, posed->wide_dtype, layout_length(&eq->w.cells));
    equation_plan_vector(eq, &s->u);
    equation_plan_vector(eq, &k->e);
    TRY(multigrid_plan(&k->mg, eq));
    domain_plan(eq, &k->mg);
    /* CG puts nothing but r through the cycle. */
    k->r = s->method == &cg_method && k->mg.b.dtype == posed->dtype ? &k->mg.b : &k->own_r;
    if (k->r == &k->own_r)
        equation_plan_vector(eq, k->r);
    return s->method->plan(k);
}

stencl_status solver_open(solver_core *s, stencl_context *context, const problem *posed)
{
    static const method *const methods[] = {
        [STENCL_METHOD_CG] = &cg_method,
        [STENCL_METHOD_BICGSTAB] = &bicgstab_method,
        [STENCL_METHOD_GMRES] = &gmres_method,
    };
    equation *eq = &s->k.eq;
    eq->w.posed = *posed;
    s->method = methods[posed->options.method];
    workspace_plan(&eq->w, context, METHOD_ENTRIES + posed->options.restart);
    TRY(problem_settle(&eq->w.posed, (extremes){1, 1}, (extremes){0, 0}));
    if (posed->is_domain)
        rehearse_programs(eq);
    TRY(domain_open(&s->cells, eq));
    TRY(plan(s));
    TRY(store_check(&eq->w.store));
    if (!posed->is_domain)
        rehearse_programs(eq);
    TRY(equation_allocate(eq));
    TRY(multigrid_write_steps(&s->k.mg, eq));
    if (posed->is_laplacian && !posed->is_domain && lattice_is_singular(&posed->mesh))
        TRY(regions_find(&eq->floating, &eq->w, NULL));
    return domain_build(&s->cells, eq, &s->k.mg, 0);
}

void solver_close(solver_core *s)
{
    store_free(&s->k.eq.w.store);
    multigrid_free(&s->k.mg);
    domain_close(&s->cells);
    free(s->k.state);
}

/* The norm of what the caller's operator makes of x. It overwrites e. */
static stencl_status norm_of_product(krylov *k, vector *x, double *norm)
{
    enum { DOT = NO_ENTRY + 1, SQUARE, TABLE_SIZE };
    double sums[TABLE_SIZE];
    TRY(equation_multiply(&k->eq, x, &k->e, x, DOT));
    TRY(equation_read(&k->eq, TABLE_SIZE, sums));
    *norm = sqrt(sums[SQUARE]);
    return STENCL_OK;
}

/* Leaves u at 0. */
static stencl_status measure_reference(attempt *a)
{
    solver_core *s = a->s;
    const problem *posed = &s->k.eq.w.posed;
    TRY(equation_zero(&s->k.eq, &s->u));
    if (!posed->is_laplacian) {
        double norm;
        TRY(norm_of_product(&s->k, &s->u, &norm));
        if (norm > 0)
            return FAIL_ARGUMENT("the operator is not linear, since A(0) is not 0: move its border "
                                 "value or offset into f");
    }
    TRY(residual_measure(&a->arrays, &a->reference));
    TRY(residual_remove_means(&a->arrays, &a->reference, &a->result->removed_mean));
    a->now = a->reference;
    return STENCL_OK;
}

static stencl_status correct_and_measure(attempt *a, const vector *e)
{
    a->has_moved = true;
    TRY(residual_correct(&a->arrays, e, &a->now, &a->reference));
    return residual_measure(&a->arrays, &a->now);
}

/* Raises the tolerance to the residual that one last bit of every element of u can leave. That
 * rounding is by now most of r, so r shows how much the caller's operator magnifies it. */
static stencl_status accept_rounding(attempt *a)
{
    krylov *k = &a->s->k;
    const problem *posed = &k->eq.w.posed;
    double gain = posed->gain;
    if (!posed->is_laplacian) {
        TRY(norm_of_product(k, k->r, &gain));
        gain /= a->now.norm;
    }
    double u_ratio;
    TRY(residual_solution_ratio(&a->arrays, &a->reference, &u_ratio));
    const double rounding = dtype_epsilon(posed->dtype) * gain * u_ratio;
    const double loosest = posed->is_domain ? LOOSEST_ON_A_DOMAIN : LOOSEST_IN_A_BOX;
    if (isfinite(rounding))
        a->result->tolerance = fmax(posed->options.tolerance, fmin(rounding, loosest));
    return STENCL_OK;
}

static stencl_status run_round(attempt *a, course *round)
{
    krylov *k = &a->s->k;
    const problem *posed = &k->eq.w.posed;
    TRY(residual_normalise(&a->arrays, a->has_moved, &a->now));
    const double start = residual_ratio(&a->now, &a->reference);
    const double deepest = start * (a->is_mending ? MENDING_CUT : dtype_noise(posed->dtype));
    *round = (course){.start = start,
                      .aim = fmin(fmax(posed->options.tolerance, deepest), start * LEAST_CUT),
                      .per_norm = start / a->now.norm,
                      .iterations = round->iterations,
                      .gain = round->gain,
                      .estimate = start,
                      .least = start,
                      .least_at = round->iterations};
    /* All that is left is a mean, which only rounding puts there. */
    if (start == 0) {
        round->stop = STENCL_STOP_CONVERGED;
        return correct_and_measure(a, NULL);
    }
    const stencl_status status = a->s->method->run_round(k, round);
    a->result->iterations = round->iterations;
    TRY(status);
    if (round->stop == STENCL_STOP_NOT_FINITE) {
        a->now.norm = NAN;
        return STENCL_OK;
    }
    const bool failed =
        round->stop == STENCL_STOP_BREAKDOWN || round->stop == STENCL_STOP_STAGNATION;
    return correct_and_measure(a, failed && round->estimate >= start ? NULL : round->correction);
}

/* Why to stop at this true residual, which is over the tolerance, or 0 to run another round. */
static stencl_stop judge(const course *round, const problem *posed, double residual)
{
    const bool paused = round->stop == 0;
    if (round->stop == STENCL_STOP_MAX_ITERATIONS)
        return round->stop;
    if (residual < round->start * (paused ? RESTART_GAIN : GAIN))
        return round->iterations < posed->options.max_iterations ? 0 : STENCL_STOP_MAX_ITERATIONS;
    /* The method saw a gain that u does not show. */
    if (round->estimate < residual * (paused ? 0.99 : 0.25) || round->stop == STENCL_STOP_CONVERGED)
        return STENCL_STOP_UNREACHABLE;
    return paused ? STENCL_STOP_STAGNATION : round->stop;
}

static stencl_status run_rounds(attempt *a)
{
    const problem *posed = &a->s->k.eq.w.posed;
    stencl_solver_result *result = a->result;
    stencl_stop stop = 0;
    course round = {0};
    double residual = residual_ratio(&a->now, &a->reference);
    while (stop == 0 && residual > result->tolerance) {
        TRY(run_round(a, &round));
        residual = residual_ratio(&a->now, &a->reference);
        stop = round.stop == STENCL_STOP_CANCELLED ? round.stop : judge(&round, posed, residual);
        const bool did_its_part = round.stop == STENCL_STOP_CONVERGED;
        a->is_mending |= did_its_part;
        const bool is_at_limit = stop == STENCL_STOP_UNREACHABLE ||
                                 (did_its_part && round.estimate <= posed->options.tolerance);
        if (posed->accepts_rounding && is_at_limit && residual > result->tolerance)
            TRY(accept_rounding(a));
    }
    result->residual = residual;
    result->converged = residual <= result->tolerance && stop != STENCL_STOP_CANCELLED;
    result->stop = isnan(residual)     ? STENCL_STOP_NOT_FINITE
                   : result->converged ? STENCL_STOP_CONVERGED
                                       : stop;
    return STENCL_OK;
}

stencl_status solver_run(solver_core *s, int64_t batch, guess_loader load_guess, void *data,
                         stencl_solver_result *result)
{
    equation *eq = &s->k.eq;
    *result = (stencl_solver_result){
        .struct_size = sizeof *result, .residual = NAN, .tolerance = eq->w.posed.options.tolerance};
    TRY(domain_build(&s->cells, eq, &s->k.mg, batch));
    result->device_bytes = (uint64_t)eq->w.store.bytes;
    result->floating_regions = eq->floating.count;
    eq->w.goes_backwards = false; /* which sets the order of sums, and so their bits */
    TRY(domain_pose(&s->cells, eq, &s->f, batch));
    attempt a = {.s = s, .arrays = {eq, &s->f, &s->u, s->k.r}, .result = result};
    TRY(measure_reference(&a));
    if (a.reference.norm == 0) {
        /* u = 0 is exact, and its residual is 0 against any norm. */
        a.reference.norm = 1;
    } else if (load_guess && a.reference.norm > 0) {
        TRY(load_guess(data));
        TRY(domain_impose(&s->cells, eq, &s->u, batch, false));
        TRY(correct_and_measure(&a, NULL));
    }
    TRY(run_rounds(&a));
    return domain_impose(&s->cells, eq, &s->u, batch, true);
}
