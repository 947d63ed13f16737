/* Steps give the bits of as many separate calls on the host back end. */
#include "as_on_a_gpu.h"
#include "sample.h"

#include <stdio.h>
#include <stdlib.h>

static const double K = 0.125;

typedef struct trial {
    int ndim, input_count, output_count;
    stencl_operator *op;
} trial;

static trial roll_trial(uint64_t seed, stencl_context *context)
{
    dice d = {seed};
    trial t = {(int[]){1, 2, 2, 2, 3, 3}[roll(&d, 6)], 1 + roll(&d, 3), 1, NULL};
    t.output_count += t.input_count > 1 && roll(&d, 2);
    const border_habit habit = roll_habit(&d);
    t.op = roll_point_function(&d, context, t.ndim, t.input_count, t.output_count, &habit);
    return t;
}

static void step_separately(const trial *t, const stencl_array *inputs, stencl_array *results,
                            stencl_dtype dtype, int steps)
{
    stencl_array state[3];
    memcpy(state, inputs, sizeof state);
    for (int step = 0; step < steps; step++) {
        for (int output = 0; output < t->output_count; output++)
            results[output] = new_array(dtype, 0, t->ndim, inputs->shape);
        assert_ok(stencl_run(t->op, state, results, &K));
        for (int output = 0; output < t->output_count; output++) {
            if (step > 0)
                free(state[output].data);
            state[output] = results[output];
        }
    }
}

static bool try_seed(stencl_context *context, stencl_context *host, uint64_t seed)
{
    const trial alone = roll_trial(seed, host);
    const trial fused = roll_trial(seed, context);
    dice d = {~seed};
    int64_t shape[3];
    roll_shape(&d, alone.ndim, shape);
    const stencl_dtype dtype = roll(&d, 4) ? STENCL_FLOAT32 : 1 + roll(&d, STENCL_FLOAT64);
    const bool in_place = roll(&d, 3) == 0;
    const int steps = 1 + roll(&d, 20);
    stencl_array inputs[3] = {{0}};
    for (int input = 0; input < alone.input_count; input++) {
        inputs[input] =
            new_array(in_place || roll(&d, 6) ? dtype : STENCL_UINT8, 0, alone.ndim, shape);
        fill_randomly(&d, &inputs[input]);
    }
    stencl_array wanted[2] = {{0}};
    stencl_array found[2];
    step_separately(&alone, inputs, wanted, dtype, steps);
    for (int output = 0; output < alone.output_count; output++)
        found[output] = in_place ? inputs[output] : new_array(dtype, 0, alone.ndim, shape);
    const uint64_t launches = counters_of(context).launches;
    assert_ok(stencl_run_steps(fused.op, inputs, found, &K, steps));
    char what[32];
    (void)snprintf(what, sizeof what, "seed %d", (int)seed);
    for (int output = 0; output < alone.output_count; output++) {
        assert_same_values(&found[output], &wanted[output], what);
        free(wanted[output].data);
        if (!in_place)
            free(found[output].data);
    }
    for (int input = 0; input < alone.input_count; input++)
        free(inputs[input].data);
    stencl_operator_release(alone.op);
    stencl_operator_release(fused.op);
    return counters_of(context).launches - launches < (uint64_t)steps;
}

static void random_steps(void **state)
{
    try_seeds(*state, try_seed, 0, 5);
}

static void random_steps_from_another_memory(void **state)
{
    ((stencl_context *)*state)->device.shares_host_memory = false;
    random_steps(state);
}

static void reductions_are_the_last_steps(void **state)
{
    stencl_operator *op;
    assert_ok(stencl_point_function_create(
        *state, 2,
        STENCL_POINT_FUNCTION(.inputs = "u, f", .outputs = "v", .sums = "s", .maxima = "m",
                              .radius = 1,
                              .source = "v = (u[0,1] + u[-1,0]) / 2 + f; s = v; m = v;"),
        NULL, &op));
    enum { ROWS = 70, COLUMNS = 600 };
    static float u[ROWS][COLUMNS];
    static float v[ROWS][COLUMNS];
    stencl_array inputs[] = {stencl_host_array(u, STENCL_FLOAT32, STENCL_SHAPE(ROWS, COLUMNS)),
                             stencl_host_array(v, STENCL_FLOAT32, STENCL_SHAPE(ROWS, COLUMNS))};
    static float f[ROWS][COLUMNS];
    for (int k = 0; k < ROWS * COLUMNS; k++)
        f[k / COLUMNS][k % COLUMNS] = 1;
    double sum = 0;
    float most = 0;
    const stencl_array outputs[] = {inputs[1], stencl_host_array(&sum, STENCL_FLOAT64, 0, NULL),
                                    stencl_host_array(&most, STENCL_FLOAT32, 0, NULL)};
    inputs[1].data = f;
    assert_ok(stencl_run_steps(op, inputs, outputs, NULL, 19));
    assert_true(sum == 19 * ROWS * COLUMNS && most == 19 && v[5][5] == 19 && u[5][5] == 0);
    assert_fails(stencl_run_steps(op, inputs, outputs, NULL, 0), STENCL_ERROR_ARGUMENT,
                 "at least 1");
    stencl_operator_release(op);
}

static void no_steps_copy(void **state)
{
    stencl_operator *op;
    assert_ok(stencl_laplacian_create(*state, 1, NULL, &op));
    const float u[] = {1, 2, 4};
    float v[3];
    const stencl_array input = stencl_host_array(u, STENCL_FLOAT32, STENCL_SHAPE(3));
    const stencl_array output = stencl_host_array(v, STENCL_FLOAT32, STENCL_SHAPE(3));
    assert_ok(stencl_run_steps(op, &input, &output, NULL, 0));
    assert_memory_equal(u, v, sizeof u);
    stencl_operator_release(op);
}

static void outputs_may_be_each_others_inputs(void **state)
{
    (void)state;
    stencl_context *host = open_host();
    stencl_operator *op;
    assert_ok(stencl_point_function_create(
        host, 1,
        STENCL_POINT_FUNCTION(.inputs = "u, v", .outputs = "p, q", .source = "p = u + 1; q = v;"),
        NULL, &op));
    for (int steps = 0; steps < 3; steps++) {
        float u[] = {10};
        float v[] = {20};
        const stencl_array inputs[] = {stencl_host_array(u, STENCL_FLOAT32, STENCL_SHAPE(1)),
                                       stencl_host_array(v, STENCL_FLOAT32, STENCL_SHAPE(1))};
        const stencl_array outputs[] = {inputs[1], inputs[0]};
        assert_ok(stencl_run_steps(op, inputs, outputs, NULL, steps));
        assert_true(v[0] == (float)(10 + steps) && u[0] == 20);
    }
    stencl_operator_release(op);
    stencl_context_release(host);
}

static int stop_at_once(void *user, stencl_activity next)
{
    (void)user;
    return next == STENCL_ACTIVITY_PIECE;
}

static void the_most_steps_run_until_stopped(void **state)
{
    (void)state;
    stencl_context *host = open_host();
    stencl_operator *op;
    assert_ok(stencl_laplacian_create(host, 1, NULL, &op));
    float u[64] = {0};
    const stencl_array array = stencl_host_array(u, STENCL_FLOAT32, STENCL_SHAPE(64));
    stencl_watch(stop_at_once, NULL);
    const stencl_status status = stencl_run_steps(op, &array, &array, NULL, INT64_MAX);
    stencl_watch(NULL, NULL);
    assert_int_equal(status, STENCL_ERROR_CANCELLED);
    stencl_operator_release(op);
    stencl_context_release(host);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_CONTEXT(random_steps),
        WITH_CONTEXT(random_steps_from_another_memory),
        WITH_CONTEXT(no_steps_copy),
        WITH_CONTEXT(reductions_are_the_last_steps),
        AS_ON_A_GPU(random_steps),
        AS_ON_A_GPU(reductions_are_the_last_steps),
        cmocka_unit_test(outputs_may_be_each_others_inputs),
        cmocka_unit_test(the_most_steps_run_until_stopped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
