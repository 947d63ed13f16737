/* Point functions, long ones too, give the bits of the host on a CPU's schedule and on a GPU's. */
#include "as_on_a_gpu.h"
#include "base/text.h"
#include "sampling.h"

enum { Z = 3, Y = 5, X = 45, POINTS = Z * Y * X, STEPS = 900, BOX_RADIUS = 6 };

/* Of either precision. */
typedef union volume {
    float narrow[POINTS];
    double wide[POINTS];
} volume;

static float u[POINTS];

static void fill_input(void)
{
    unsigned seed = 1;
    for (int k = 0; k < POINTS; k++) {
        seed = seed * 1103515245 + 12345;
        u[k] = (float)(seed >> 8) / 99991 - 80;
    }
}

static volume run(stencl_context *context, const char *source, stencl_dtype dtype)
{
    const stencl_border borders[] = {STENCL_BORDER_WRAP, STENCL_BORDER_CLAMP,
                                     STENCL_BORDER_CONSTANT};
    stencl_operator *op;
    assert_ok(stencl_point_function_create(
        context, 3,
        STENCL_POINT_FUNCTION(.source = source, .inputs = "u", .outputs = "v", .scalars = "k",
                              .radius = BOX_RADIUS),
        STENCL_OPTIONS(.borders = borders, .border_value = 3), &op));
    volume v = {.wide = {0}};
    const stencl_array input = stencl_host_array(u, STENCL_FLOAT32, STENCL_SHAPE(Z, Y, X));
    const stencl_array output = stencl_host_array(&v, dtype, STENCL_SHAPE(Z, Y, X));
    assert_ok(stencl_run(op, &input, &output, STENCL_VALUES(0.3)));
    stencl_operator_release(op);
    return v;
}

static void assert_same(const volume *a, const volume *b, stencl_dtype dtype)
{
    for (int k = 0; k < POINTS; k++) {
        const double first = dtype == STENCL_FLOAT32 ? a->narrow[k] : a->wide[k];
        const double second = dtype == STENCL_FLOAT32 ? b->narrow[k] : b->wide[k];
        if (first != second)
            fail_msg("element %d is %a, not %a", k, first, second);
    }
}

static volume run_on_host(const char *source, stencl_dtype dtype)
{
    stencl_context *host;
    assert_ok(stencl_context_create("host", &host));
    const volume result = run(host, source, dtype);
    stencl_context_release(host);
    return result;
}

static void assert_device_gives(stencl_context *context, const char *source, stencl_dtype dtype,
                                const volume *expected)
{
    skip_unless_sampled();
    if (!context->device.info.same_bits)
        skip();
    const volume result = run(context, source, dtype);
    assert_same(&result, expected, dtype);
}

static const char every_exact_operation[] =
    "a = u[-1,0,1] * k + u[0,2,-1] / 7;"
    "b = sqrt(abs(a - u)) - floor(u[1,-1,0] * 0.37);"
    "c = fma(a, b, -min(a, u[0,0,2])) / max(abs(b), 1e-3);"
    "d = a < b && !(c >= u) || floor(a) == floor(u) ? a * b - c : -c;"
    "v = d + (a <= c) * 0.1 + (b > u) * 0.7 + (floor(b) != 3) / 3;";

static void every_exact_operation_in_float32(void **state)
{
    const volume expected = run_on_host(every_exact_operation, STENCL_FLOAT32);
    assert_device_gives(*state, every_exact_operation, STENCL_FLOAT32, &expected);
}

static void every_exact_operation_in_float64(void **state)
{
    if (!((stencl_context *)*state)->device.info.has_float64)
        skip();
    const volume expected = run_on_host(every_exact_operation, STENCL_FLOAT64);
    assert_device_gives(*state, every_exact_operation, STENCL_FLOAT64, &expected);
}

static void assert_gives_everywhere(stencl_context *context, text *source, const volume *expected)
{
    assert_false(source->failed);
    const volume result = run_on_host(source->data, STENCL_FLOAT32);
    assert_same(&result, expected, STENCL_FLOAT32);
    assert_device_gives(context, source->data, STENCL_FLOAT32, expected);
    text_free(source);
}

static void a_chain_of_900_steps(void **state)
{
    text source = {0};
    volume expected;
    text_append(&source, "v=u;");
    memcpy(expected.narrow, u, sizeof u);
    for (int step = 0; step < STEPS; step++) {
        text_append(&source, "v=v*0.25+u;");
        for (int k = 0; k < POINTS; k++)
            expected.narrow[k] = expected.narrow[k] * 0.25F + u[k];
    }
    assert_gives_everywhere(*state, &source, &expected);
}

static float padded(int z, int y, int x)
{
    y = y < 0 ? 0 : y < Y ? y : Y - 1;
    return x < 0 || x >= X ? 3 : u[((z + BOX_RADIUS * Z) % Z * Y + y) * X + x];
}

static void a_box_of_2197_reads(void **state)
{
    enum { SIDE = 2 * BOX_RADIUS + 1 };
    text source = {0};
    volume expected = {.narrow = {0}};
    text_append(&source, "v = 0");
    for (int term = 0; term < SIDE * SIDE * SIDE; term++) {
        const int z = term / (SIDE * SIDE) - BOX_RADIUS;
        const int y = term / SIDE % SIDE - BOX_RADIUS;
        const int x = term % SIDE - BOX_RADIUS;
        text_format(&source, " + u[%d,%d,%d]", z, y, x);
        for (int k = 0; k < POINTS; k++)
            expected.narrow[k] += padded(k / (Y * X) + z, k / X % Y + y, k % X + x);
    }
    text_append(&source, ";");
    assert_gives_everywhere(*state, &source, &expected);
}

int main(void)
{
    fill_input();
    const struct CMUnitTest tests[] = {
        WITH_CONTEXT(every_exact_operation_in_float32),
        WITH_CONTEXT(every_exact_operation_in_float64),
        WITH_CONTEXT(a_chain_of_900_steps),
        WITH_CONTEXT(a_box_of_2197_reads),
        AS_ON_A_GPU(every_exact_operation_in_float32),
        AS_ON_A_GPU(a_chain_of_900_steps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
