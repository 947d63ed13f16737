/* The language's functions, against the C library's. */
#include "support.h"

#include <float.h>
#include <math.h>

enum { POINTS = 20011 };

static void run_on(stencl_context *context, const char *source, stencl_dtype dtype, const void *in,
                   void *out, int64_t count)
{
    stencl_operator *op;
    assert_ok(stencl_point_function_create(
        context, 1, STENCL_POINT_FUNCTION(.inputs = "u", .outputs = "v", .source = source), NULL,
        &op));
    const stencl_array input = stencl_host_array(in, dtype, 1, &count);
    const stencl_array output = stencl_host_array(out, dtype, 1, &count);
    assert_ok(stencl_run(op, &input, &output, NULL));
    stencl_operator_release(op);
}

static void run_exp_twice(stencl_context *context, stencl_dtype dtype, const void *in, void *out)
{
    static double on_host[POINTS];
    stencl_context *host;
    assert_ok(stencl_context_create("host", &host));
    run_on(host, "v = exp(u);", dtype, in, on_host, POINTS);
    stencl_context_release(host);
    run_on(context, "v = exp(u);", dtype, in, out, POINTS);
    stencl_device_info device = {.struct_size = sizeof device};
    assert_ok(stencl_context_device(context, &device));
    /* The first is NaN, whose payload may differ. */
    const size_t size = stencl_dtype_size(dtype);
    if (device.same_bits)
        assert_memory_equal((char *)out + size, (char *)on_host + size, (POINTS - 1) * size);
}

static double power_at(int k, double widest)
{
    static const double special[] = {NAN, 0, INFINITY, -INFINITY, 1e30, -1e30, 1e-30};
    return k < 7 ? special[k] : widest * (2.0 * k / POINTS - 1);
}

static void exp_is_right_in_float32(void **state)
{
    static float in[POINTS];
    static float out[POINTS];
    for (int k = 0; k < POINTS; k++)
        in[k] = (float)power_at(k, 110);
    run_exp_twice(*state, STENCL_FLOAT32, in, out);
    assert_true(isnan(out[0]) && out[1] == 1);
    for (int k = 2; k < POINTS; k++) {
        const double wanted = exp((double)in[k]);
        if (out[k] != (float)wanted &&
            !(fabs(out[k] - wanted) <= wanted * FLT_EPSILON + FLT_TRUE_MIN))
            fail_msg("exp(%a) is %a, not %a", in[k], out[k], wanted);
    }
}

static void exp_is_right_in_float64(void **state)
{
    static double in[POINTS];
    static double out[POINTS];
    for (int k = 0; k < POINTS; k++)
        in[k] = power_at(k, 760);
    run_exp_twice(*state, STENCL_FLOAT64, in, out);
    assert_true(isnan(out[0]) && out[1] == 1);
    for (int k = 2; k < POINTS; k++) {
        const double wanted = exp(in[k]);
        if (out[k] != wanted && !(fabs(out[k] - wanted) <= wanted * DBL_EPSILON + DBL_TRUE_MIN))
            fail_msg("exp(%a) is %a, not %a", in[k], out[k], wanted);
    }
}

static void angles_and_nan_are_right(void **state)
{
    const double in[] = {-0.9, -0.2, 0, 0.5, NAN};
    double out[5];
    run_on(*state, "v = isnan(u) ? pi : tan(u) + 2 * asin(u) + 4 * acos(u) + 8 * atan(u);",
           STENCL_FLOAT64, in, out, 5);
    for (int k = 0; k < 4; k++)
        assert_true(fabs(tan(in[k]) + 2 * asin(in[k]) + 4 * acos(in[k]) + 8 * atan(in[k]) -
                         out[k]) < 1e-13);
    assert_true(out[4] == acos(-1));
}

static void a_source_keeps_names_of_its_own(void **state)
{
    const double in = 2;
    double out;
    run_on(*state, "pi = 3; tan = u + pi; isnan = 10; v = tan * isnan;", STENCL_FLOAT64, &in, &out,
           1);
    assert_true(out == 50);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_CONTEXT(exp_is_right_in_float32),
        WITH_CONTEXT(exp_is_right_in_float64),
        WITH_CONTEXT(angles_and_nan_are_right),
        WITH_CONTEXT(a_source_keeps_names_of_its_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
