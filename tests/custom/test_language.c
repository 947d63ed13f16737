/* What each part of the point functions' language computes. */
#include "support.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>

enum { SAMPLES = 9, POINTS = SAMPLES * SAMPLES };

static const float samples[SAMPLES] = {-2.5F, -1, 0, 0.1F, 1, 3.7F, 1e20F, INFINITY, NAN};

/* Statements that set v from a and b, and what C gives for the same. */
typedef struct formula {
    const char *source;
    float value;
    float tolerance;
} formula;

/* False past the last one. */
static bool formula_at(size_t index, float a, float b, formula *found)
{
    const float inexact = 4e-6F;
    const formula all[] = {
        {"v = a + b * 3;", a + b * 3, 0},
        {"v = (a + b) * 3;", (a + b) * 3, 0},
        {"v = a - b - 1;", a - b - 1, 0},
        {"v = a / b / 3;", a / b / 3, 0},
        {"v = -a * -b; // v = 0;\r\n", -a * -b, 0},
        {"v = a * b - 0.37;", a * b - 0.37F, 0},
        {"\tv = 1 / /* no integers\n here */ 2;", 0.5F, 0},
        {"v = +a + .5 + 2. + 1.5e2 + 1E-2 + 010;", a + 0.5F + 2 + 150 + 0.01F + 10, 0},
        {"min = a + 1; min = min * 2; v = min + b[0];", (a + 1) * 2 + b, 0},

        {"v = a < b;", (float)(a < b), 0},
        {"v = a <= b;", (float)(a <= b), 0},
        {"v = a > b;", (float)(a > b), 0},
        {"v = a >= b;", (float)(a >= b), 0},
        {"v = a == b;", (float)(a == b), 0},
        {"v = a != b;", (float)(a != b), 0},
        {"v = a < 1 == b < 1;", (float)((a < 1) == (b < 1)), 0},
        {"v = (a + 1 < b * 2) * 5;", a + 1 < b * 2 ? 5 : 0, 0},
        {"v = !a;", (float)(a == 0), 0},
        {"v = a && b;", (float)(a != 0 && b != 0), 0},
        {"v = a || b;", (float)(a != 0 || b != 0), 0},
        {"v = a > 0 || b > 0 && a < -1;", (float)(a > 0 || (b > 0 && a < -1)), 0},
        {"v = a ? b : 7;", a != 0 ? b : 7, 0},
        {"v = a < b ? 1 / a : b;", a < b ? 1 / a : b, 0},
        {"v = a < 0 ? -1 : a > 0 ? b : 0;", a < 0 ? -1 : (a > 0 ? b : 0), 0},
        {"v = !(a < b) ? a : b;", a < b ? b : a, 0},
        {"v = (a < b ? 2 : 0) ? a : b;", a < b ? a : b, 0},
        {"v = a != a ? 0 : a;", isnan(a) ? 0 : a, 0},

        {"v = abs(a);", fabsf(a), 0},
        {"v = sqrt(a);", sqrtf(a), 0},
        {"v = min(a, b);", isunordered(a, b) ? NAN : fminf(a, b), 0},
        {"v = max(a, b);", isunordered(a, b) ? NAN : fmaxf(a, b), 0},
        {"v = fma(a, b, -0.37);", fmaf(a, b, -0.37F), 0},
        {"v = floor(a);", floorf(a), 0},
        {"v = exp(a);", expf(a), inexact},
        {"v = log(a);", logf(a), inexact},
        {"v = pow(a, b);", powf(a, b), inexact},
        {"v = sin(a);", sinf(a), inexact},
        {"v = cos(a);", cosf(a), inexact},
        {"v = tanh(a);", tanhf(a), inexact},
        {"v = atan2(a, b);", atan2f(a, b), inexact},
    };
    if (index >= sizeof all / sizeof *all)
        return false;
    *found = all[index];
    return true;
}

static stencl_array floats(const float *data, int64_t count)
{
    return stencl_host_array(data, STENCL_FLOAT32, STENCL_SHAPE(count));
}

/* One program holds every formula, and a scalar chooses among them. */
static stencl_operator *all_formulas(stencl_context *context)
{
    char source[8192] = "result = 0;";
    formula f;
    for (size_t k = 0; formula_at(k, 0, 0, &f); k++) {
        const size_t length = strlen(source);
        (void)snprintf(source + length, sizeof source - length,
                       "%s result = chosen == %zu ? v : result;", f.source, k);
    }
    stencl_operator *op;
    assert_ok(stencl_point_function_create(context, 1,
                                           STENCL_POINT_FUNCTION(.source = source, .inputs = "a,b",
                                                                 .outputs = "result",
                                                                 .scalars = "chosen"),
                                           NULL, &op));
    return op;
}

static void formulas_give_what_c_gives(void **state)
{
    float a[POINTS];
    float b[POINTS];
    float results[POINTS];
    for (int k = 0; k < POINTS; k++) {
        a[k] = samples[k / SAMPLES];
        b[k] = samples[k % SAMPLES];
    }
    const stencl_array inputs[] = {floats(a, POINTS), floats(b, POINTS)};
    const stencl_array output = floats(results, POINTS);
    stencl_operator *op = all_formulas(*state);
    formula f;
    for (size_t index = 0; formula_at(index, 0, 0, &f); index++) {
        assert_ok(stencl_run(op, inputs, &output, STENCL_VALUES((double)index)));
        for (int k = 0; k < POINTS; k++) {
            const float got = results[k];
            formula_at(index, a[k], b[k], &f);
            if (got != f.value && !(isnan(got) && isnan(f.value)) &&
                !(fabsf(got - f.value) < f.tolerance * fabsf(f.value)))
                fail_msg("%s for (%g, %g) gives %.9g, not %.9g", f.source, a[k], b[k], got,
                         f.value);
        }
    }
    stencl_operator_release(op);
}

static void offsets_follow_the_filtered_axes_and_their_borders(void **state)
{
    enum { Z = 5, BATCH = 2, X = 37 };
    int16_t u[Z][BATCH][X];
    double v[Z][BATCH][X];
    for (int k = 0; k < Z * BATCH * X; k++)
        u[k / (BATCH * X)][k / X % BATCH][k % X] = (int16_t)(k * 37 % 101);
    const stencl_border borders[] = {STENCL_BORDER_WRAP, STENCL_BORDER_CONSTANT};
    stencl_operator *op;
    assert_ok(stencl_point_function_create(
        *state, 3,
        STENCL_POINT_FUNCTION(.source = "v = u[-2,+1] * 0.1 + u[1, 0];", .inputs = "u",
                              .outputs = "v", .radius = 3),
        STENCL_OPTIONS(.axes = STENCL_AXIS(0) | STENCL_AXIS(2), .borders = borders,
                       .border_value = -50, .offset = STENCL_VALUES(1000)),
        &op));
    stencl_operator_info info = {.struct_size = sizeof info};
    assert_ok(stencl_operator_describe(op, &info));
    assert_memory_equal(info.radius, ((int64_t[]){2, 0, 1}), 3 * sizeof(int64_t));

    const stencl_array input = stencl_host_array(u, STENCL_INT16, STENCL_SHAPE(Z, BATCH, X));
    const stencl_array output = stencl_host_array(v, STENCL_FLOAT64, STENCL_SHAPE(Z, BATCH, X));
    assert_ok(stencl_run(op, &input, &output, NULL));
    stencl_operator_release(op);
    for (int z = 0; z < Z; z++) {
        for (int k = 0; k < BATCH * X; k++) {
            const int batch = k / X;
            const int x = k % X;
            const double corner = x + 1 < X ? u[(z + Z - 2) % Z][batch][x + 1] : -50;
            assert_true(v[z][batch][x] == corner * 0.1 + u[(z + 1) % Z][batch][x] + 1000);
        }
    }
}

static void arrays_swap_in_place_with_new_scalars_and_no_new_program(void **state)
{
    enum { COUNT = 1003 };
    float a[COUNT];
    float b[COUNT];
    const float unread[COUNT] = {0};
    for (int k = 0; k < COUNT; k++) {
        a[k] = (float)k;
        b[k] = (float)-k;
    }
    stencl_operator *op;
    assert_ok(stencl_point_function_create(
        *state, 1,
        STENCL_POINT_FUNCTION(.source = "was = a; a = b + shift; b = was * gain;",
                              .inputs = "a, b, unread", .outputs = "a, b",
                              .scalars = "gain, unused, shift"),
        NULL, &op));
    const stencl_array arrays[] = {floats(a, COUNT), floats(b, COUNT), floats(unread, COUNT)};
    assert_ok(stencl_run(op, arrays, arrays, STENCL_VALUES(2, NAN, 1)));
    const stencl_counters before = counters_of(*state);
    assert_ok(stencl_run(op, arrays, arrays, STENCL_VALUES(3, NAN, 5)));
    const stencl_counters after = counters_of(*state);
    assert_int_equal(after.compiles + after.disk_hits, before.compiles + before.disk_hits);
    for (int k = 0; k < COUNT; k++)
        assert_true(a[k] == (float)(2 * k + 5) && b[k] == (float)(3 * (1 - k)));
    assert_fails(stencl_run(op, arrays, arrays, NULL), STENCL_ERROR_ARGUMENT, "scalars");
    stencl_operator_release(op);
}

static void an_array_whose_neighbours_are_read_is_not_updated_in_place(void **state)
{
    float u[] = {1, 2, 3};
    stencl_operator *op;
    assert_ok(stencl_point_function_create(
        *state, 1,
        STENCL_POINT_FUNCTION(.source = "v = u[1];", .inputs = "u", .outputs = "v", .radius = 1),
        NULL, &op));
    const stencl_array array = floats(u, 3);
    assert_fails(stencl_run(op, &array, &array, NULL), STENCL_ERROR_ARGUMENT, "");
    assert_true(u[0] == 1);
    stencl_operator_release(op);
}

static void the_largest_function_runs(void **state)
{
    enum { N = 40, RADIUS = 16, SCALARS = 12, OUTPUTS = 11 };
    float u[N][N];
    float v[OUTPUTS][N][N];
    for (int k = 0; k < N * N; k++)
        u[k / N][k % N] = (float)k;
    double scalars[SCALARS];
    for (int k = 0; k < SCALARS; k++)
        scalars[k] = k;
    stencl_operator *op;
    assert_ok(stencl_point_function_create(
        *state, 2,
        STENCL_POINT_FUNCTION(.source = "v = u[-16,16] * l + u[16,-16] * c;"
                                        "m = a; n = b; o = c; p = d; q = e;"
                                        "r = f; s = g; t = h; w = i; x = j;",
                              .inputs = "u", .outputs = "m,n,o,p,q,r,s,t,w,x,v",
                              .scalars = "a,b,c,d,e,f,g,h,i,j,k,l", .radius = RADIUS),
        STENCL_OPTIONS(.border = STENCL_BORDER_WRAP, .scale = STENCL_VALUES(2),
                       .offset = STENCL_VALUES(1), .max = STENCL_VALUES(1e9),
                       .threshold = STENCL_VALUES(-1)),
        &op));
    const stencl_array input = stencl_host_array(u, STENCL_FLOAT32, STENCL_SHAPE(N, N));
    stencl_array outputs[OUTPUTS];
    for (int k = 0; k < OUTPUTS; k++)
        outputs[k] = stencl_host_array(v[k], STENCL_FLOAT32, STENCL_SHAPE(N, N));
    assert_ok(stencl_run(op, &input, outputs, scalars));
    stencl_operator_release(op);
    for (int y = 0; y < N; y++) {
        for (int x = 0; x < N; x++) {
            const float above = u[(y + N - RADIUS) % N][(x + RADIUS) % N];
            const float below = u[(y + RADIUS) % N][(x + N - RADIUS) % N];
            assert_true(v[OUTPUTS - 1][y][x] == 2 * (11 * above + 2 * below) + 1);
            for (int k = 0; k < OUTPUTS - 1; k++)
                assert_true(v[k][y][x] == (float)(2 * k + 1));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(formulas_give_what_c_gives),
        cmocka_unit_test(offsets_follow_the_filtered_axes_and_their_borders),
        cmocka_unit_test(arrays_swap_in_place_with_new_scalars_and_no_new_program),
        cmocka_unit_test(an_array_whose_neighbours_are_read_is_not_updated_in_place),
        cmocka_unit_test(the_largest_function_runs),
    };
    return cmocka_run_group_tests(tests, context_setup, context_teardown);
}
