/* Sums, minima and maxima of point functions. */
#include "as_on_a_gpu.h"

#include <math.h>
#include <stdlib.h>

enum { ROWS = 301, COLUMNS = 1003, POINTS = ROWS * COLUMNS };

static float u[POINTS];
static float v[POINTS];

typedef struct totals {
    double sum;
    float least;
    float most;
} totals;

static void fill_input(void)
{
    unsigned seed = 7;
    for (int k = 0; k < POINTS; k++) {
        seed = seed * 1103515245 + 12345;
        u[k] = (float)(seed >> 8) / 16777216 + 0.1F;
    }
}

static stencl_operator *slopes(stencl_context *context)
{
    stencl_operator *op;
    assert_ok(stencl_point_function_create(
        context, 2,
        STENCL_POINT_FUNCTION(.inputs = "u", .outputs = "v", .sums = "s", .minima = "lo",
                              .maxima = "hi", .radius = 1,
                              .source = "v = u[1,0] - u; s = u * u; lo = v; hi = v;"),
        NULL, &op));
    return op;
}

static void describe(stencl_array outputs[4], totals *found, int64_t rows)
{
    outputs[0] = stencl_host_array(v, STENCL_FLOAT32, STENCL_SHAPE(rows, COLUMNS));
    outputs[1] = stencl_host_array(&found->sum, STENCL_FLOAT64, 0, NULL);
    outputs[2] = stencl_host_array(&found->least, STENCL_FLOAT32, 0, NULL);
    outputs[3] = stencl_host_array(&found->most, STENCL_FLOAT32, 0, NULL);
}

static totals run_slopes(stencl_context *context, int64_t rows)
{
    totals found = {-1, -1, -1};
    stencl_operator *op = slopes(context);
    const stencl_array input = stencl_host_array(u, STENCL_FLOAT32, STENCL_SHAPE(rows, COLUMNS));
    stencl_array outputs[4];
    describe(outputs, &found, rows);
    assert_ok(stencl_run(op, &input, outputs, NULL));
    stencl_operator_release(op);
    return found;
}

static void assert_right(totals found)
{
    totals wanted = {0, INFINITY, -INFINITY};
    for (int k = 0; k < POINTS; k++) {
        const float slope = u[k + COLUMNS < POINTS ? k + COLUMNS : k] - u[k];
        assert_true(v[k] == slope);
        wanted = (totals){wanted.sum + u[k] * u[k], fminf(wanted.least, slope),
                          fmaxf(wanted.most, slope)};
    }
    assert_true(fabs(found.sum - wanted.sum) < 1e-6 * wanted.sum);
    assert_true(found.least == wanted.least);
    assert_true(found.most == wanted.most);
}

static void they_cover_the_whole_array(void **state)
{
    fill_input();
    const totals first = run_slopes(*state, ROWS);
    assert_right(first);
    assert_true(run_slopes(*state, ROWS).sum == first.sum);
}

static void they_gather_over_slabs(void **state)
{
    stencl_context *context = *state;
    context->device.info.largest_buffer = 200 << 10;
    fill_input();
    assert_right(run_slopes(context, ROWS));
    assert_true(counters_of(context).launches > 10);
}

static int read_rows(void *user, int index, const int64_t *start, const stencl_array *part)
{
    (void)user, (void)index;
    memcpy(part->data, u + start[0] * COLUMNS, (size_t)part->shape[0] * COLUMNS * sizeof *u);
    return 0;
}

static int write_rows(void *user, int index, const int64_t *start, const stencl_array *part)
{
    (void)user;
    memcpy(v + start[0] * COLUMNS, part->data, (size_t)part->shape[0] * COLUMNS * sizeof *v);
    return index;
}

static void they_gather_over_a_stream(void **state)
{
    fill_input();
    memset(v, 0, sizeof v);
    totals found;
    stencl_operator *op = slopes(*state);
    const stencl_array input = stencl_host_array(NULL, STENCL_FLOAT32, STENCL_SHAPE(ROWS, COLUMNS));
    stencl_array outputs[4];
    describe(outputs, &found, ROWS);
    const stencl_stream_options options = {sizeof options, .read = read_rows, .write = write_rows,
                                           .max_memory = 1 << 20};
    assert_ok(stencl_stream(op, &input, outputs, NULL, &options));
    stencl_operator_release(op);
    assert_right(found);
}

static void nan_spreads(void **state)
{
    for (int place = 5; place < POINTS; place += POINTS / 3) {
        fill_input();
        u[place] = NAN;
        const totals found = run_slopes(*state, ROWS);
        assert_true(isnan(found.sum) && isnan(found.least) && isnan(found.most));
    }
}

static void no_points_give_what_changes_nothing(void **state)
{
    const totals found = run_slopes(*state, 0);
    assert_true(found.sum == 0 && found.least == INFINITY && found.most == -INFINITY);
}

/* Equal terms round the same way, which is the worst for a sum. */
static void a_sum_alone_stays_on_the_device(void **state)
{
    stencl_context *context = *state;
    for (int k = 0; k < POINTS; k++)
        u[k] = 0.7F;
    stencl_operator *op;
    assert_ok(stencl_point_function_create(
        context, 1, STENCL_POINT_FUNCTION(.inputs = "u", .sums = "s", .source = "s = u;"), NULL,
        &op));
    const stencl_array input = stencl_host_array(u, STENCL_FLOAT32, STENCL_SHAPE(POINTS));
    stencl_array output = {.struct_size = sizeof output};
    assert_ok(stencl_operator_output(op, &input, 0, &output));
    assert_int_equal(output.ndim, 0);
    assert_int_equal(output.dtype, STENCL_FLOAT64);
    assert_ok(stencl_buffer_create(context, 2 * sizeof(double), &output.buffer));
    output.offset = sizeof(double);
    assert_ok(stencl_run(op, &input, &output, NULL));
    double sum;
    assert_ok(stencl_buffer_read(output.buffer, sizeof sum, &sum, sizeof sum));
    assert_true(fabs(sum / ((double)0.7F * POINTS) - 1) < 1e-6);

    output.dtype = STENCL_FLOAT32;
    assert_fails(stencl_run(op, &input, &output, NULL), STENCL_ERROR_ARGUMENT, "must be float64");
    output.ndim = 1;
    assert_fails(stencl_run(op, &input, &output, NULL), STENCL_ERROR_ARGUMENT, "has no axes");
    stencl_buffer_release(output.buffer);
    stencl_operator_release(op);
}

static void bad_names_are_refused(void **state)
{
    stencl_operator *op;
    assert_fails(stencl_point_function_create(
                     *state, 1, STENCL_POINT_FUNCTION(.inputs = "u", .sums = "u", .source = "u=1;"),
                     NULL, &op),
                 STENCL_ERROR_ARGUMENT, "function.sums has the name 'u', which is taken");
    assert_fails(stencl_point_function_create(
                     *state, 1,
                     STENCL_POINT_FUNCTION(.inputs = "u", .maxima = "m", .source = "a = u;"), NULL,
                     &op),
                 STENCL_ERROR_COMPILE, "'m' is never assigned");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_CONTEXT(they_cover_the_whole_array),
        WITH_CONTEXT(they_gather_over_slabs),
        WITH_CONTEXT(they_gather_over_a_stream),
        WITH_CONTEXT(nan_spreads),
        WITH_CONTEXT(no_points_give_what_changes_nothing),
        WITH_CONTEXT(a_sum_alone_stays_on_the_device),
        WITH_CONTEXT(bad_names_are_refused),
        AS_ON_A_GPU(they_cover_the_whole_array),
        AS_ON_A_GPU(they_gather_over_slabs),
        AS_ON_A_GPU(nan_spreads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
