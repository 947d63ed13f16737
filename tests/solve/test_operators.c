/* The caller's own operator, as a stencil or as a callback. */
#include "trial.h"

#include <math.h>

/* The Laplacian less `drift` times a backward difference, which is not symmetric. */
static stencl_operator *make_transport(stencl_context *context, double drift)
{
    const int32_t offsets[] = {-1, 0, 1, 0, 0, -1, 0, 1, 0, 0};
    const double weights[] = {1, 1, 1 + drift, 1, -4 - drift};
    stencl_operator *op;
    assert_ok(stencl_taps_create(context, 2, 5, offsets, weights,
                                 STENCL_OPTIONS(.border = STENCL_BORDER_CONSTANT), &op));
    return op;
}

typedef struct caller {
    stencl_operator *op;
    int calls;
    int fail_at;
    stencl_operator *later_op; /* takes over at `fail_at`, in place of a failure */
} caller;

static int apply(void *user, const stencl_array *x, const stencl_array *y)
{
    caller *c = user;
    assert_non_null(x->buffer);
    assert_true(x->buffer != y->buffer);
    if (++c->calls == c->fail_at)
        c->op = c->later_op;
    return !c->op || stencl_run(c->op, x, y, NULL) != STENCL_OK;
}

static void every_method_takes_a_stencil_or_a_callback(void **state)
{
    for (int index = 0; index < 8 * COUNT(all_methods); index++) {
        trial t = {
            .shape = {31, 40}, .float32 = index & 4, .options.method = all_methods[index / 8]};
        const double drift = t.options.method == STENCL_METHOD_CG ? 0 : 0.25;
        caller c = {.op = make_transport(*state, drift)};
        t.options.op = index & 1 ? c.op : NULL;
        t.options.apply = index & 1 ? NULL : apply;
        t.options.user = &c;
        t.options.preconditioner = index & 2 ? STENCL_PRECONDITIONER_MULTIGRID : 0;
        trial_begin(&t);
        assert_ok(trial_solve(*state, &t));
        assert_at_most(trial_residual(&t, drift), t.float32 ? 1e-4 : 1e-8);
        assert_in_range(t.result.iterations, index & 2 ? 1 : 30, index & 2 ? 29 : 500);
        trial_end(&t);
        stencl_operator_release(c.op);
    }
}

static void cg_takes_an_operator_of_either_sign(void **state)
{
    trial t = {.shape = {31, 40}, .options.preconditioner = STENCL_PRECONDITIONER_MULTIGRID};
    assert_ok(stencl_laplacian_create(
        *state, 2, STENCL_OPTIONS(.border = STENCL_BORDER_CONSTANT, .scale = STENCL_VALUES(-1e6)),
        &t.options.op));
    trial_begin(&t);
    assert_ok(trial_solve(*state, &t));
    assert_in_range(t.result.iterations, 1, 12);
    for (int64_t i = 0; i < t.count; i++)
        t.u[i] *= -1e6;
    assert_at_most(trial_residual(&t, 0), 1e-8);
    trial_end(&t);
    stencl_operator_release(t.options.op);
}

static void a_callback_can_fail_or_give_nan(void **state)
{
    stencl_operator *sound = make_transport(*state, 0);
    stencl_operator *overflowing;
    assert_ok(stencl_taps_create(*state, 2, 1, (const int32_t[]){0, 0}, STENCL_VALUES(1e308),
                                 STENCL_OPTIONS(.scale = STENCL_VALUES(1e308)), &overflowing));
    for (int index = 0; index < 2 * COUNT(all_methods); index++) {
        caller c = {.op = sound, .fail_at = 9, .later_op = index % 2 ? overflowing : NULL};
        trial t = {.shape = {31, 40}};
        t.options =
            (stencl_solver_options){.method = all_methods[index / 2], .apply = apply, .user = &c};
        trial_begin(&t);
        t.u[0] = 42;
        trial_stop(*state, &t, c.later_op ? STENCL_STOP_NOT_FINITE : STENCL_STOP_CANCELLED,
                   c.later_op ? "A's result" : "apply");
        assert_in_range(c.calls, c.fail_at, c.fail_at + 1);
        assert_in_range(t.result.iterations, 1, c.fail_at);
        assert_true(isnan(t.result.residual));
        assert_near(t.u[0], 42, 0);
        trial_end(&t);
    }
    stencl_operator_release(sound);
    stencl_operator_release(overflowing);
}

static void an_unfit_operator_is_refused(void **state)
{
    stencl_context *other;
    assert_ok(stencl_context_create("host", &other));
    stencl_operator *ops[5];
    const char *const words[] = {"not linear", "no components", "for 3 axes", "another context",
                                 "sums, minima or maxima"};
    assert_ok(stencl_laplacian_create(
        *state, 2, STENCL_OPTIONS(.border = STENCL_BORDER_CONSTANT, .border_value = 1), &ops[0]));
    assert_ok(stencl_gradient_create(*state, 2, NULL, &ops[1]));
    assert_ok(stencl_laplacian_create(*state, 3, NULL, &ops[2]));
    assert_ok(stencl_laplacian_create(other, 2, NULL, &ops[3]));
    assert_ok(
        stencl_point_function_create(*state, 2,
                                     STENCL_POINT_FUNCTION(.inputs = "u", .outputs = "v",
                                                           .sums = "s", .source = "v = u; s = u;"),
                                     NULL, &ops[4]));
    for (int index = 0; index < COUNT(ops); index++) {
        trial t = {.shape = {5, 6}, .options.op = ops[index]};
        trial_begin(&t);
        assert_fails(trial_solve(*state, &t), STENCL_ERROR_ARGUMENT, words[index]);
        trial_end(&t);
        stencl_operator_release(ops[index]);
    }
    stencl_context_release(other);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_method_takes_a_stencil_or_a_callback),
        cmocka_unit_test(cg_takes_an_operator_of_either_sign),
        cmocka_unit_test(a_callback_can_fail_or_give_nan),
        cmocka_unit_test(an_unfit_operator_is_refused),
    };
    return cmocka_run_group_tests(tests, quick_context_setup, context_teardown);
}
