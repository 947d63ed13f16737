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

/* One solve under way. */
typedef struct attempt {
    solver_core *s;
    balance arrays;
    measure reference; /* of u = 0 */
    measure now;
    double u_ratio;
    bool is_mending;
    stencl_solver_result *result;
} attempt;

stencl_status solver_open(solver_core *s, stencl_context *context, const problem *posed)
{
    static const method *const methods[] = {
        [STENCL_METHOD_CG] = &cg_method,
        [STENCL_METHOD_BICGSTAB] = &bicgstab_method,
        [STENCL_METHOD_GMRES] = &gmres_method,
    };
    equation *eq = &s->k.eq;
    eq->posed = *posed;
    eq->store.context = context;
    s->method = methods[posed->options.method];
    equation_plan(eq);
    store_plan(&eq->store, &s->f, posed->wide_dtype, posed->points);
    equation_plan_vector(eq, &s->u);
    equation_plan_vector(eq, &s->k.r);
    equation_plan_vector(eq, &s->k.e);
    TRY(s->method->plan(&s->k));
    TRY(multigrid_plan(&s->k.mg, eq));
    TRY(context_enter(context));
    const stencl_status status = store_allocate(&eq->store, posed->options.max_memory);
    context_leave(context);
    return status;
}

void solver_close(solver_core *s)
{
    equation_free(&s->k.eq);
    multigrid_free(&s->k.mg);
    free(s->k.state);
}

/* The norm of what the caller's operator makes of x. It overwrites e. */
static stencl_status norm_of_product(krylov *k, vector *x, double *norm)
{
    double sums[2];
    TRY(equation_multiply(&k->eq, x, &k->e, x, &k->eq.totals, 0));
    TRY(vector_read(&k->eq.totals, 2, sums));
    *norm = sqrt(sums[1]);
    return STENCL_OK;
}

/* Leaves u at 0. */
static stencl_status measure_reference(attempt *a)
{
    solver_core *s = a->s;
    const problem *posed = &s->k.eq.posed;
    TRY(equation_zero(&s->k.eq, &s->u));
    if (!posed->is_laplacian) {
        double norm;
        TRY(norm_of_product(&s->k, &s->u, &norm));
        if (norm > 0)
            return FAIL_ARGUMENT("the operator is not linear, since A(0) is not 0: move its border "
                                 "value or offset into f");
    }
    TRY(residual_measure(&a->arrays, &a->reference));
    if (posed->is_singular)
        TRY(residual_remove_mean(&a->arrays, &a->reference));
    a->result->removed_mean = a->arrays.mean[0] + a->arrays.mean[1];
    a->now = a->reference;
    return STENCL_OK;
}

static stencl_status correct_and_measure(attempt *a, const vector *e)
{
    TRY(residual_correct(&a->arrays, e, &a->now, &a->reference, &a->u_ratio));
    return residual_measure(&a->arrays, &a->now);
}

/* Raises the tolerance to the residual that one last bit of every element of u can leave. That
 * rounding is by now most of r, so r shows how much the caller's operator magnifies it. */
static stencl_status accept_rounding(attempt *a)
{
    krylov *k = &a->s->k;
    const problem *posed = &k->eq.posed;
    double gain = lattice_spectrum(&posed->unit_mesh).high;
    if (!posed->is_laplacian) {
        TRY(norm_of_product(k, &k->r, &gain));
        gain /= a->now.norm;
    }
    const double rounding = dtype_epsilon(posed->dtype) * gain * a->u_ratio;
    /* Beyond 1, the residual would pass a u that is no better than 0. */
    if (isfinite(rounding))
        a->result->tolerance = fmax(posed->options.tolerance, fmin(rounding, 1));
    return STENCL_OK;
}

static stencl_status run_round(attempt *a, course *round)
{
    krylov *k = &a->s->k;
    const problem *posed = &k->eq.posed;
    TRY(residual_normalise(&a->arrays, &a->now));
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
    const problem *posed = &a->s->k.eq.posed;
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

stencl_status solver_run(solver_core *s, guess_loader load_guess, void *data,
                         stencl_solver_result *result)
{
    const problem *posed = &s->k.eq.posed;
    *result = (stencl_solver_result){.struct_size = sizeof *result,
                                     .residual = NAN,
                                     .tolerance = posed->options.tolerance,
                                     .device_bytes = (uint64_t)s->k.eq.store.bytes};
    attempt a = {.s = s, .arrays = {&s->k.eq, &s->f, &s->u, &s->k.r, {0, 0}}, .result = result};
    TRY(measure_reference(&a));
    if (a.reference.norm == 0) {
        /* u = 0 is exact, and its residual is 0 against any norm. */
        a.reference.norm = 1;
    } else if (load_guess && a.reference.norm > 0) {
        TRY(load_guess(data));
        TRY(correct_and_measure(&a, NULL));
    }
    return run_rounds(&a);
}
