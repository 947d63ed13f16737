/* Every way in which a solve can end but by converging. */
#include "trial.h"

#include <math.h>

static void a_number_that_is_not_finite_ends_it_at_once(void **state)
{
    const double culprits[] = {NAN, INFINITY, -INFINITY};
    for (int index = 0; index < 4 * COUNT(culprits); index++) {
        trial t = {.shape = {20, 21}, .borders = index % 2 ? "NN" : "DD", .has_guess = index & 2};
        trial_begin(&t);
        t.u[0] = 42;
        (t.has_guess ? t.u : t.f)[100] = culprits[index / 4];
        trial_stop(*state, &t, STENCL_STOP_NOT_FINITE, "NaN");
        assert_int_equal(t.result.iterations, 0);
        assert_true(isnan(t.result.residual));
        assert_near(t.u[0], 42, 0);
        trial_end(&t);
    }
}

static void a_solution_beyond_its_type_is_not_finite(void **state)
{
    trial t = {.shape = {20, 21}, .float32 = true};
    trial_begin(&t);
    trial_fill(&t, 1e38);
    trial_stop(*state, &t, STENCL_STOP_NOT_FINITE, "range of float32");
    trial_end(&t);
}

static void an_unreachable_tolerance_ends_promptly(void **state)
{
    for (int index = 0; index < 8 * COUNT(all_methods); index++) {
        const bool plain = index & 4;
        trial t = {.shape = {40, 37}, .borders = index & 2 ? "NN" : "DD", .float32 = index & 1};
        t.options.method = all_methods[index / 8];
        t.options.preconditioner = plain ? STENCL_PRECONDITIONER_NONE : 0;
        t.options.tolerance = t.float32 ? 1e-9 : 1e-30;
        trial_begin(&t);
        trial_stop(*state, &t, STENCL_STOP_UNREACHABLE, "unreachable");
        assert_in_range(t.result.iterations, 1, plain ? 1500 : 30);
        assert_at_most(t.result.residual, t.float32 ? 1e-4 : 1e-12);
        trial_end(&t);
    }
}

static void the_iterations_run_out(void **state)
{
    for (int index = 0; index < COUNT(all_methods); index++) {
        trial t = {.shape = {40, 37},
                   .options = {.method = all_methods[index], .max_iterations = 2}};
        trial_begin(&t);
        trial_stop(*state, &t, STENCL_STOP_MAX_ITERATIONS, "after 2 iterations");
        assert_int_equal(t.result.iterations, 2);
        assert_at_most(t.result.residual, 0.1);
        trial_end(&t);
    }
}

typedef struct watcher {
    int64_t calls;
    int64_t stop_at;
    double residual;
} watcher;

static int watch(void *user, int64_t iterations, double residual)
{
    watcher *w = user;
    assert_int_equal(iterations, ++w->calls);
    w->residual = residual;
    return iterations == w->stop_at;
}

static void progress_sees_each_iteration_and_can_cancel(void **state)
{
    for (int index = 0; index < 2 * COUNT(all_methods); index++) {
        watcher w = {.stop_at = index % 2 ? 2 : 0};
        trial t = {.shape = {40, 37}, .spacing = {1e-3, 1e-3}};
        t.options = (stencl_solver_options){
            .method = all_methods[index / 2], .progress = watch, .user = &w};
        trial_begin(&t);
        if (w.stop_at) {
            trial_stop(*state, &t, STENCL_STOP_CANCELLED, "cancelled");
            assert_int_equal(w.calls, w.stop_at);
        } else {
            trial_converge(*state, &t);
        }
        assert_int_equal(t.result.iterations, w.calls);
        assert_near(w.residual, t.result.residual, 0.01 * t.result.residual);
        trial_end(&t);
    }
}

/* A solve on a periodic line, for an operator of three taps and an f of one impulse. */
static void stop_on_taps(stencl_context *context, const double *weights,
                         stencl_solver_options options, stencl_stop stop, int64_t most_iterations)
{
    assert_ok(stencl_taps_create(context, 1, 3, (const int32_t[]){-1, 0, 1}, weights,
                                 STENCL_OPTIONS(.border = STENCL_BORDER_WRAP), &options.op));
    trial t = {.shape = {64}, .options = options};
    trial_begin(&t);
    trial_fill(&t, 0);
    t.f[10] = 1;
    trial_stop(context, &t, stop, stencl_stop_name(stop));
    assert_in_range(t.result.iterations, 1, most_iterations);
    assert_at_most(t.result.residual, 1);
    trial_end(&t);
    stencl_operator_release(options.op);
}

static void a_breakdown_is_named(void **state)
{
    const double skew[] = {-1, 0, 1};
    const double indefinite[] = {1, 0.5, 1};
    const double singular[] = {1, -2, 1};
    const stencl_solver_options cg = {.method = STENCL_METHOD_CG};
    const stencl_solver_options bicgstab = {.method = STENCL_METHOD_BICGSTAB};
    const stencl_solver_options gmres = {.method = STENCL_METHOD_GMRES, .restart = 64};
    stop_on_taps(*state, skew, cg, STENCL_STOP_BREAKDOWN, 1);
    stop_on_taps(*state, indefinite, cg, STENCL_STOP_BREAKDOWN, 5);
    stop_on_taps(*state, skew, bicgstab, STENCL_STOP_BREAKDOWN, 1);
    stop_on_taps(*state, singular, gmres, STENCL_STOP_BREAKDOWN, 200);
}

static void stagnation_is_named(void **state)
{
    const double shift[] = {1, 0, 0};
    const double lopsided[] = {-1.9, 2.1, -0.1};
    const stencl_solver_options cg = {.method = STENCL_METHOD_CG};
    const stencl_solver_options gmres = {.method = STENCL_METHOD_GMRES, .restart = 8};
    stop_on_taps(*state, shift, gmres, STENCL_STOP_STAGNATION, 8);
    stop_on_taps(*state, lopsided, cg, STENCL_STOP_STAGNATION, 1000);
}

static void every_stop_has_a_name(void **state)
{
    (void)state;
    assert_string_equal(stencl_stop_name(STENCL_STOP_CONVERGED), "converged");
    assert_string_equal(stencl_stop_name(STENCL_STOP_CANCELLED), "cancelled");
    assert_null(stencl_stop_name(0));
    assert_null(stencl_stop_name(STENCL_STOP_CANCELLED + 1));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_number_that_is_not_finite_ends_it_at_once),
        cmocka_unit_test(a_solution_beyond_its_type_is_not_finite),
        cmocka_unit_test(an_unreachable_tolerance_ends_promptly),
        cmocka_unit_test(the_iterations_run_out),
        cmocka_unit_test(progress_sees_each_iteration_and_can_cancel),
        cmocka_unit_test(a_breakdown_is_named),
        cmocka_unit_test(stagnation_is_named),
        cmocka_unit_test(every_stop_has_a_name),
    };
    return cmocka_run_group_tests(tests, quick_context_setup, context_teardown);
}
