#include <stencl/poisson.h>

#include "api/solve_estimate.h"
#include "base/integers.h"
#include "base/sized.h"
#include "base/text.h"
#include "ops/filters/copy.h"
#include "runtime/stand_in.h"
#include "solve/arrays.h"
#include "solve/solver.h"

#include <math.h>
#include <stdlib.h>

struct stencl_solver {
    stencl_context *context;    /* the caller's; the core may be on its stand-in's */
    stencl_solver *for_buffers; /* then a second on the device itself, once it is needed */
    solver_core core;
    stencl_operator *copy; /* between the caller's arrays and the solver's */
    atomic_bool is_busy;
};

typedef struct stop_words {
    const char *name;
    const char *cause;
} stop_words;

static const stop_words stops[] = {
    [STENCL_STOP_CONVERGED] = {"converged", NULL},
    [STENCL_STOP_MAX_ITERATIONS] = {"max-iterations", "the iterations ran out"},
    [STENCL_STOP_NOT_FINITE] = {"not-finite", NULL},
    [STENCL_STOP_BREAKDOWN] = {"breakdown", "the method had a breakdown"},
    [STENCL_STOP_STAGNATION] = {"stagnation", "the method ran into stagnation"},
    [STENCL_STOP_UNREACHABLE] = {"unreachable", "rounding in u makes the tolerance unreachable"},
    [STENCL_STOP_CANCELLED] = {"cancelled", "the progress callback cancelled the solve"},
};

const char *stencl_stop_name(stencl_stop stop)
{
    return (unsigned)stop < (unsigned)COUNT_OF(stops) ? stops[stop].name : NULL;
}

static stencl_status open_on(stencl_context *context, stencl_context *runner, const problem *posed,
                             stencl_solver **solver)
{
    stencl_solver *made = calloc(1, sizeof *made);
    if (!made)
        return FAIL_MEMORY("a solver");
    context_retain(context);
    made->context = context;
    stencl_status status = solver_open(&made->core, runner, posed);
    if (status == STENCL_OK)
        status = copy_create(runner, posed->ndim, NULL, &made->copy);
    if (status == STENCL_OK)
        *solver = made;
    else
        stencl_solver_release(made);
    return status;
}

stencl_status stencl_solver_create(stencl_context *context, stencl_dtype dtype, int ndim,
                                   const int64_t *shape, const stencl_solver_options *options,
                                   stencl_solver **solver)
{
    CLEAR_RESULT(solver);
    REQUIRE(context);
    stencl_context *runner;
    TRY(solve_assign(context, dtype, ndim, shape, options, &runner));
    problem posed;
    TRY(problem_read(runner, dtype, ndim, shape, options, &posed));
    return open_on(context, runner, &posed, solver);
}

/* NOLINTNEXTLINE(misc-no-recursion): the second solver has no third */
void stencl_solver_release(stencl_solver *solver)
{
    if (!solver)
        return;
    error_mute();
    stencl_solver_release(solver->for_buffers);
    stencl_operator_release(solver->copy);
    solver_close(&solver->core);
    stencl_context_release(solver->context);
    error_unmute();
    free(solver);
}

/* The caller's arrays, once checked. `guess` has no dtype if there is none. */
typedef struct solve_arrays {
    stencl_array f, guess, u;
} solve_arrays;

static stencl_status check_arrays(const stencl_solver *solver, const stencl_array *f,
                                  const stencl_array *guess, const stencl_array *u,
                                  solve_arrays *checked)
{
    const problem *posed = &solver->core.k.eq.w.posed;
    TRY(array_check(solver->context, posed, f, "f", false, false, &checked->f));
    if (guess)
        TRY(array_check(solver->context, posed, guess, "guess", false, false, &checked->guess));
    TRY(array_check(solver->context, posed, u, "u", false, true, &checked->u));
    if (checked->u.dtype != posed->dtype)
        return FAIL_ARGUMENT("u is %s, but the solver is for %s",
                             stencl_dtype_name(checked->u.dtype), stencl_dtype_name(posed->dtype));
    return STENCL_OK;
}

/* A batch of one of the caller's arrays, and the solver's vector for it. */
typedef struct delivery {
    stencl_solver *solver;
    const stencl_array *theirs;
    int64_t batch;
    vector *ours;
    bool is_outward;
} delivery;

static stencl_status deliver(void *data)
{
    const delivery *d = data;
    const workspace *w = &d->solver->core.k.eq.w;
    const stencl_array theirs = array_batch(&w->posed, d->theirs, d->batch);
    const stencl_array ours = vector_array(d->ours, &w->posed, &w->cells, ONE_BATCH);
    return stencl_run(d->solver->copy, d->is_outward ? &ours : &theirs,
                      d->is_outward ? &theirs : &ours, NULL);
}

static const char *advice(const problem *posed, stencl_stop stop)
{
    const bool is_stuck = stop == STENCL_STOP_BREAKDOWN || stop == STENCL_STOP_STAGNATION;
    if (is_stuck && !posed->is_laplacian && posed->options.method == STENCL_METHOD_CG)
        return " (cg needs a symmetric, definite operator: try gmres)";
    if (posed->dtype == STENCL_FLOAT32 &&
        (stop == STENCL_STOP_UNREACHABLE || (is_stuck && posed->is_laplacian)))
        return " (float32 has too few digits for this problem: use float64)";
    return "";
}

static stencl_status explain(const problem *posed, const stencl_solver_result *result)
{
    const stencl_stop stop = result->stop;
    if (stop == STENCL_STOP_CONVERGED)
        return STENCL_OK;
    if (stop == STENCL_STOP_NOT_FINITE)
        return FAIL(STENCL_ERROR_NOT_CONVERGED,
                    "not converged: a number is not finite: %s holds a NaN or an infinity, or u is "
                    "beyond the range of %s",
                    posed->is_laplacian ? "f or the guess" : "f, the guess or A's result",
                    stencl_dtype_name(posed->dtype));
    return FAIL(stop == STENCL_STOP_CANCELLED ? STENCL_ERROR_CANCELLED : STENCL_ERROR_NOT_CONVERGED,
                "not converged: %s; after %lld iterations the residual is %s, for a tolerance of "
                "%s%s",
                stops[stop].cause, (long long)result->iterations,
                number_text(result->residual).text, number_text(result->tolerance).text,
                advice(posed, stop));
}

static stencl_status solve_batch(stencl_solver *solver, const solve_arrays *arrays, int64_t batch,
                                 stencl_solver_result *result)
{
    solver_core *core = &solver->core;
    const stencl_context *context = core->k.eq.w.store.context;
    const unsigned failed_waits = context->failed_waits;
    TRY(deliver(&(delivery){solver, &arrays->f, batch, &core->f, false}));
    const stencl_status status =
        solver_run(core, batch, arrays->guess.dtype ? deliver : NULL,
                   &(delivery){solver, &arrays->guess, batch, &core->u, false}, result);
    if (status == STENCL_ERROR_CANCELLED)
        result->stop = STENCL_STOP_CANCELLED;
    TRY(status);
    if (context_check_since(context, failed_waits) != STENCL_OK) {
        *result = (stencl_solver_result){.residual = NAN};
        return STENCL_ERROR_DEVICE;
    }
    if (isnan(result->residual))
        return STENCL_OK;
    return deliver(&(delivery){solver, &arrays->u, batch, &core->u, true});
}

static bool is_worse(const stencl_solver_result *one, const stencl_solver_result *other)
{
    if (one->converged != other->converged)
        return !one->converged;
    return one->residual > other->residual;
}

static stencl_status solve_batches(stencl_solver *solver, const solve_arrays *arrays,
                                   stencl_solver_result *worst)
{
    const problem *posed = &solver->core.k.eq.w.posed;
    int64_t floating_regions = 0;
    bool is_last = false;
    for (int64_t batch = 0; batch < posed->batch_count && !is_last; batch++) {
        stencl_solver_result result = {.residual = NAN};
        const stencl_status status = solve_batch(solver, arrays, batch, &result);
        is_last =
            status != STENCL_OK || isnan(result.residual) || result.stop == STENCL_STOP_CANCELLED;
        if (batch == 0 || is_last || is_worse(&result, worst))
            *worst = result;
        worst->floating_regions = floating_regions += result.floating_regions;
        TRY(status);
    }
    return explain(posed, worst);
}

/* Gives the solver that serves such arrays, ready for them. */
static stencl_status assign(stencl_solver *solver, bool has_buffers, stencl_solver **chosen)
{
    const equation *eq = &solver->core.k.eq;
    *chosen = solver;
    if (eq->w.store.context == solver->context)
        return STENCL_OK;
    if (!has_buffers)
        return stand_in_begin(solver->context);
    if (!solver->for_buffers) {
        problem posed = eq->w.posed;
        TRY(problem_check_type(solver->context, posed.dtype));
        domain_lend(&solver->core.cells, eq, &posed);
        TRY(open_on(solver->context, solver->context, &posed, &solver->for_buffers));
    }
    *chosen = solver->for_buffers;
    return STENCL_OK;
}

stencl_status stencl_solve(stencl_solver *solver, const stencl_array *f, const stencl_array *guess,
                           const stencl_array *u, stencl_solver_result *result)
{
    REQUIRE(solver);
    REQUIRE(f);
    REQUIRE(u);
    solve_arrays arrays = {0};
    TRY(check_arrays(solver, f, guess, u, &arrays));
    const bool has_buffers = arrays.f.buffer || arrays.guess.buffer || arrays.u.buffer;
    stencl_solver_result found = {.struct_size = sizeof found, .residual = NAN};
    /* Writing it now finds a wrong size before the work is done. */
    TRY(result ? sized_write(result, &found, sizeof found, "result") : STENCL_OK);

    if (atomic_exchange(&solver->is_busy, true))
        return FAIL_ARGUMENT("the solver is in the middle of another solve");
    stencl_solver *chosen;
    stencl_status status = assign(solver, has_buffers, &chosen);
    if (status == STENCL_OK)
        status = solve_batches(chosen, &arrays, &found);
    atomic_store(&solver->is_busy, false);
    TRY(result ? sized_write(result, &found, sizeof found, "result") : STENCL_OK);
    return status;
}

stencl_status stencl_poisson(stencl_context *context, const stencl_array *f,
                             const stencl_array *guess, const stencl_array *u,
                             const stencl_solver_options *options, stencl_solver_result *result)
{
    REQUIRE(u);
    stencl_array array;
    view elements;
    grid points;
    TRY(view_from_array(u, "u", &array, &elements, &points));
    stencl_solver *solver;
    TRY(stencl_solver_create(context, elements.dtype, points.ndim, points.shape, options, &solver));
    const stencl_status status = stencl_solve(solver, f, guess, u, result);
    stencl_solver_release(solver);
    return status;
}
