#include <stencl/poisson.h>

#include "api/solve_estimate.h"
#include "base/integers.h"
#include "base/sized.h"
#include "base/text.h"
#include "ops/filters/copy.h"
#include "runtime/overlap.h"
#include "runtime/stand_in.h"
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
        status = copy_create(runner, posed->mesh.ndim, NULL, &made->copy);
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

static stencl_status check_array(const stencl_solver *solver, const stencl_array *given,
                                 const char *name, bool is_solution, bool *has_buffers)
{
    const problem *posed = &solver->core.k.eq.posed;
    stencl_array array;
    view elements;
    grid points;
    TRY(view_from_array(given, name, &array, &elements, &points));
    if (points.ndim != posed->mesh.ndim)
        return FAIL_ARGUMENT("%s has %d axes, but the solver's grid has %d", name, points.ndim,
                             posed->mesh.ndim);
    for (int axis = 0; axis < points.ndim; axis++)
        if (points.shape[axis] != posed->mesh.axes[axis].size)
            return FAIL_ARGUMENT("the shape of %s has %lld on axis %d, but the solver's has %lld",
                                 name, (long long)points.shape[axis], axis,
                                 (long long)posed->mesh.axes[axis].size);
    TRY(view_check_memory(solver->context, &array, name, is_solution, &elements, &points));
    *has_buffers |= elements.block != NULL;
    if (is_solution && elements.dtype != posed->dtype)
        return FAIL_ARGUMENT("u is %s, but the solver is for %s", stencl_dtype_name(elements.dtype),
                             stencl_dtype_name(posed->dtype));
    if (is_solution && view_overlaps_itself(&elements, &points))
        return FAIL_ARGUMENT("the strides of u make its elements overlap");
    return STENCL_OK;
}

/* One of the caller's arrays on its way to one of the solver's. */
typedef struct delivery {
    stencl_solver *solver;
    const stencl_array *from;
    vector *to;
} delivery;

static stencl_status deliver(void *data)
{
    const delivery *d = data;
    const stencl_array to = vector_array(d->to, &d->solver->core.k.eq.posed.mesh);
    return stencl_run(d->solver->copy, d->from, &to, NULL);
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
    const bool may_be_misused = !posed->is_laplacian && posed->options.method == STENCL_METHOD_CG &&
                                (stop == STENCL_STOP_BREAKDOWN || stop == STENCL_STOP_STAGNATION);
    return FAIL(stop == STENCL_STOP_CANCELLED ? STENCL_ERROR_CANCELLED : STENCL_ERROR_NOT_CONVERGED,
                "not converged: %s; after %lld iterations the residual is %s, for a tolerance of "
                "%s%s",
                stops[stop].cause, (long long)result->iterations,
                number_text(result->residual).text, number_text(result->tolerance).text,
                may_be_misused ? " (cg needs a symmetric, definite operator: try gmres)" : "");
}

static stencl_status solve_checked(stencl_solver *solver, const stencl_array *f,
                                   const stencl_array *guess, const stencl_array *u,
                                   stencl_solver_result *result)
{
    const problem *posed = &solver->core.k.eq.posed;
    const stencl_context *context = solver->core.k.eq.store.context;
    const unsigned failed_waits = context->failed_waits;
    TRY(deliver(&(delivery){solver, f, &solver->core.f}));
    const stencl_status status = solver_run(&solver->core, guess ? deliver : NULL,
                                            &(delivery){solver, guess, &solver->core.u}, result);
    if (status == STENCL_ERROR_CANCELLED)
        result->stop = STENCL_STOP_CANCELLED;
    TRY(status);
    if (context_check_since(context, failed_waits) != STENCL_OK) {
        *result = (stencl_solver_result){.residual = NAN};
        return STENCL_ERROR_DEVICE;
    }
    if (!isnan(result->residual)) {
        const stencl_array solution = vector_array(&solver->core.u, &posed->mesh);
        TRY(stencl_run(solver->copy, &solution, u, NULL));
    }
    return explain(posed, result);
}

/* Gives the solver that serves such arrays, ready for them. */
static stencl_status assign(stencl_solver *solver, bool has_buffers, stencl_solver **chosen)
{
    const equation *eq = &solver->core.k.eq;
    *chosen = solver;
    if (eq->store.context == solver->context)
        return STENCL_OK;
    if (!has_buffers)
        return stand_in_begin(solver->context);
    if (!solver->for_buffers)
        TRY(open_on(solver->context, solver->context, &eq->posed, &solver->for_buffers));
    *chosen = solver->for_buffers;
    return STENCL_OK;
}

stencl_status stencl_solve(stencl_solver *solver, const stencl_array *f, const stencl_array *guess,
                           const stencl_array *u, stencl_solver_result *result)
{
    REQUIRE(solver);
    REQUIRE(f);
    REQUIRE(u);
    bool has_buffers = false;
    TRY(check_array(solver, f, "f", false, &has_buffers));
    TRY(guess ? check_array(solver, guess, "guess", false, &has_buffers) : STENCL_OK);
    TRY(check_array(solver, u, "u", true, &has_buffers));
    stencl_solver_result found = {.struct_size = sizeof found, .residual = NAN};
    /* Writing it now finds a wrong size before the work is done. */
    TRY(result ? sized_write(result, &found, sizeof found, "result") : STENCL_OK);

    if (atomic_exchange(&solver->is_busy, true))
        return FAIL_ARGUMENT("the solver is in the middle of another solve");
    stencl_solver *chosen;
    stencl_status status = assign(solver, has_buffers, &chosen);
    if (status == STENCL_OK)
        status = solve_checked(chosen, f, guess, u, &found);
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
