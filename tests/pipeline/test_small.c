/* Each kernel that fuses or reduces, on arrays so small that a simulator can check it. */
#include "as_on_a_gpu.h"
#include "sample.h"

#include <math.h>
#include <stdlib.h>

typedef struct small_case {
    int ndim;
    int64_t shape[3];
    stencl_border border;
    int steps;
    const char *source;
} small_case;

typedef struct outcome {
    stencl_array v;
    double sum;
    double most;
    uint64_t launches;
} outcome;

static outcome run(stencl_context *context, const small_case *c, const stencl_array *u,
                   bool reduces)
{
    stencl_operator *op;
    assert_ok(stencl_point_function_create(
        context, c->ndim,
        STENCL_POINT_FUNCTION(.inputs = "u", .outputs = "v", .radius = 1, .source = c->source,
                              .sums = reduces ? "s" : NULL, .maxima = reduces ? "m" : NULL),
        STENCL_OPTIONS(.border = c->border), &op));
    outcome found = {.v = new_array(STENCL_FLOAT32, 0, c->ndim, c->shape)};
    const stencl_array outputs[] = {found.v, stencl_host_array(&found.sum, STENCL_FLOAT64, 0, NULL),
                                    stencl_host_array(&found.most, STENCL_FLOAT64, 0, NULL)};
    assert_ok(stencl_run_steps(op, u, outputs, NULL, c->steps));
    stencl_operator_release(op);
    found.launches = counters_of(context).launches;
    return found;
}

static void compare(stencl_context *context, const small_case *c, bool reduces)
{
    const stencl_array u = new_array(STENCL_FLOAT32, 0, c->ndim, c->shape);
    fill_randomly(&(dice){1}, &u);
    stencl_context *host = open_host();
    const outcome wanted = run(host, c, &u, reduces);
    const outcome found = run(context, c, &u, reduces);
    assert_same_values(&found.v, &wanted.v, c->source);
    assert_true(fabs(found.sum - wanted.sum) <= 2e-6 * wanted.sum && found.most == wanted.most);
    assert_true(reduces ? found.sum > 0 : found.launches < (uint64_t)c->steps);
    stencl_context_release(host);
    free(u.data);
    free(wanted.v.data);
    free(found.v.data);
}

static void steps_in_two_dimensions(void **state)
{
    const small_case c = {
        2, {9, 37}, STENCL_BORDER_CLAMP, 3, "v = u[-1,0] + u[1,0] - u[0,-1] - u[0,1];"};
    compare(*state, &c, false);
}

static void steps_in_three_dimensions(void **state)
{
    const small_case c = {
        3,
        {5, 5, 19},
        STENCL_BORDER_WRAP,
        2,
        "v = u[-1,0,0] - u[1,0,0] + u[0,-1,0] * u[0,1,0] + u[0,0,-1] - u[0,0,1];"};
    compare(*state, &c, false);
}

static void a_sum_and_a_maximum(void **state)
{
    const small_case c = {
        2, {7, 45}, STENCL_BORDER_CONSTANT, 1, "v = u[1,0] - u[0,1]; s = v * v; m = v;"};
    compare(*state, &c, true);
}

/* A simulator is neither, and would get the kernels of a GPU. */
static int cpu_setup(void **state)
{
    if (context_setup(state) != 0)
        return -1;
    device *chosen = &((stencl_context *)*state)->device;
    if (chosen->simulator)
        chosen->info.type = STENCL_DEVICE_CPU;
    return 0;
}

#define AS_ON_A_CPU(test) cmocka_unit_test_setup_teardown(test, cpu_setup, context_teardown)

int main(void)
{
    const struct CMUnitTest tests[] = {
        AS_ON_A_CPU(steps_in_two_dimensions),   AS_ON_A_GPU(steps_in_two_dimensions),
        AS_ON_A_CPU(steps_in_three_dimensions), AS_ON_A_GPU(steps_in_three_dimensions),
        AS_ON_A_CPU(a_sum_and_a_maximum),       AS_ON_A_GPU(a_sum_and_a_maximum),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
