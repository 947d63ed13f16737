#include "scenarios.h"

#include "base/error.h"
#include "machine.h"
#include "support.h"

#include <math.h>

enum { ROWS = 96, COLUMNS = 200, SIDE = 10, STREAM_BYTES = 60 << 10 };

typedef float image[ROWS][COLUMNS];

static const int64_t shape[] = {ROWS, COLUMNS};
static image in;
static image out;

static float clamped(int y, int x)
{
    return in[y < 0 ? 0 : y < ROWS ? y : ROWS - 1][x < 0 ? 0 : x < COLUMNS ? x : COLUMNS - 1];
}

/* Small integers, so that the result is exact; and new ones, so that a stale result is wrong. */
static void prepare(void)
{
    static unsigned seed;
    for (int y = 0; y < ROWS; y++) {
        for (int x = 0; x < COLUMNS; x++) {
            seed = seed * 1103515245 + 12345;
            in[y][x] = (float)(seed >> 24);
            out[y][x] = NAN;
        }
    }
}

static void assert_rows_right(int first, int end)
{
    for (int y = first; y < end; y++)
        for (int x = 0; x < COLUMNS; x++)
            if (out[y][x] != clamped(y - 1, x) + clamped(y + 1, x) + clamped(y, x - 1) +
                                 clamped(y, x + 1) - 4 * in[y][x])
                fail_msg("the result is wrong at [%d, %d]", y, x);
}

static stencl_status checked(stencl_status status)
{
    assert_false(machine_will_touch(in, sizeof in) || machine_will_touch(out, sizeof out));
    if (status == STENCL_OK)
        assert_rows_right(0, ROWS);
    return status;
}

stencl_status filter_host_arrays(stencl_context *context)
{
    prepare();
    const stencl_array input = stencl_host_array(in, STENCL_FLOAT32, 2, shape);
    const stencl_array output = stencl_host_array(out, STENCL_FLOAT32, 2, shape);
    return checked(stencl_laplacian(context, &input, &output, NULL));
}

static stencl_status run_and_release(stencl_operator *op)
{
    const stencl_array input = stencl_host_array(in, STENCL_FLOAT32, 2, shape);
    const stencl_array output = stencl_host_array(out, STENCL_FLOAT32, 2, shape);
    const stencl_status status = stencl_run(op, &input, &output, NULL);
    stencl_operator_release(op);
    return status;
}

stencl_status filter_by_source(stencl_context *context)
{
    prepare();
    stencl_operator *op;
    TRY(stencl_point_function_create(
        context, 2,
        STENCL_POINT_FUNCTION(.inputs = "u", .outputs = "v", .radius = 1,
                              .source = "v = u[-1,0] + u[1,0] + u[0,-1] + u[0,1] - 4 * u;"),
        NULL, &op));
    return checked(run_and_release(op));
}

static float smoothed_down(int y, int x)
{
    return clamped(y - 1, x) + 2 * in[y][x] + clamped(y + 1, x);
}

/* Stages never share a launch if the later one extrapolates. */
stencl_status filter_in_stages(stencl_context *context)
{
    prepare();
    const double *const rows[] = {STENCL_VALUES(1, 2, 1), STENCL_VALUES(-1, 0, 1)};
    const stencl_border borders[] = {STENCL_BORDER_CLAMP, STENCL_BORDER_EXTRAPOLATE};
    stencl_operator *op;
    TRY(stencl_separable_create(context, 2, rows, (const int32_t[]){3, 3},
                                STENCL_OPTIONS(.borders = borders), &op));
    const stencl_status status = run_and_release(op);
    assert_false(machine_will_touch(in, sizeof in) || machine_will_touch(out, sizeof out));
    TRY(status);
    for (int y = 0; y < ROWS; y++) {
        for (int x = 0; x < COLUMNS; x++) {
            const int left = x - (x > 0);
            const int right = x + (x < COLUMNS - 1);
            const float rise = smoothed_down(y, right) - smoothed_down(y, left);
            if (out[y][x] != 2 * rise / (float)(right - left))
                fail_msg("the result is wrong at [%d, %d]", y, x);
        }
    }
    return STENCL_OK;
}

static stencl_status filter_between(stencl_context *context, stencl_buffer **buffers, void **pinned)
{
    TRY(stencl_buffer_create(context, sizeof in, &buffers[0]));
    TRY(stencl_buffer_create(context, sizeof out, &buffers[1]));
    TRY(stencl_pinned_create(context, sizeof in, pinned));
    TRY(stencl_buffer_write(buffers[0], 0, memcpy(*pinned, in, sizeof in), sizeof in));
    const stencl_array input = stencl_device_array(buffers[0], STENCL_FLOAT32, 2, shape);
    const stencl_array output = stencl_device_array(buffers[1], STENCL_FLOAT32, 2, shape);
    TRY(stencl_laplacian(context, &input, &output, NULL));
    return stencl_buffer_read(buffers[1], 0, out, sizeof out);
}

stencl_status filter_buffers(stencl_context *context)
{
    prepare();
    stencl_buffer *buffers[2] = {NULL, NULL};
    void *pinned = NULL;
    const stencl_status status = filter_between(context, buffers, &pinned);
    stencl_buffer_release(buffers[0]);
    stencl_buffer_release(buffers[1]);
    stencl_pinned_release(context, pinned);
    return checked(status);
}

static size_t slab_bytes(const stencl_array *slab)
{
    return (size_t)(slab->shape[0] * slab->shape[1]) * sizeof(float);
}

static int read_slab(void *user, int index, const int64_t *start, const stencl_array *slab)
{
    (void)user;
    (void)index;
    memcpy(slab->data, &in[start[0]][start[1]], slab_bytes(slab));
    return 0;
}

/* Even a run that ends in an error must not have written a wrong slab. */
static int write_slab(void *user, int index, const int64_t *start, const stencl_array *slab)
{
    (void)index;
    ++*(int *)user;
    memcpy(&out[start[0]][start[1]], slab->data, slab_bytes(slab));
    assert_rows_right((int)start[0], (int)(start[0] + slab->shape[0]));
    return 0;
}

stencl_status filter_stream(stencl_context *context)
{
    prepare();
    int slabs = 0;
    const stencl_array whole = stencl_host_array(NULL, STENCL_FLOAT32, 2, shape);
    const stencl_stream_options options = {.struct_size = sizeof options,
                                           .read = read_slab,
                                           .write = write_slab,
                                           .user = &slabs,
                                           .max_memory = STREAM_BYTES};
    stencl_operator *op;
    TRY(stencl_laplacian_create(context, 2, NULL, &op));
    const stencl_status status = stencl_stream(op, &whole, &whole, NULL, &options);
    stencl_operator_release(op);
    assert_true(status != STENCL_OK || slabs >= 3);
    return checked(status);
}

/* v = the mean of u's two neighbours along a row, plus f; and the sum of v. */
static stencl_status create_pipeline(stencl_context *context, stencl_operator **op)
{
    stencl_operator *mean;
    TRY(stencl_taps_create(context, 2, 2, (const int32_t[]){0, -1, 0, 1}, STENCL_VALUES(0.5, 0.5),
                           STENCL_OPTIONS(.border = STENCL_BORDER_WRAP), &mean));
    stencl_operator *add;
    stencl_status status = stencl_point_function_create(
        context, 2,
        STENCL_POINT_FUNCTION(.inputs = "a, f", .outputs = "v", .sums = "s",
                              .source = "v = a + f; s = v;"),
        NULL, &add);
    const stencl_stage stages[] = {STENCL_STAGE(mean, "u", "a"), STENCL_STAGE(add, "a, f", "v, s")};
    if (status == STENCL_OK)
        status = stencl_pipeline_create(context,
                                        STENCL_PIPELINE(.inputs = "u, f", .outputs = "v, s",
                                                        .stages = stages, .stage_count = 2),
                                        op);
    stencl_operator_release(mean);
    stencl_operator_release(add);
    return status;
}

/* After steps from u = f = `in`. */
static void assert_stepped(int steps, double sum)
{
    double total = 0;
    for (int y = 0; y < ROWS; y++) {
        float rows[2][COLUMNS];
        memcpy(rows[0], in[y], sizeof in[y]);
        for (int step = 0; step < steps; step++) {
            const float *u = rows[step % 2];
            for (int x = 0; x < COLUMNS; x++)
                rows[1 - step % 2][x] =
                    (u[(x + COLUMNS - 1) % COLUMNS] + u[(x + 1) % COLUMNS]) / 2 + in[y][x];
        }
        assert_memory_equal(out[y], rows[steps % 2], sizeof out[y]);
        for (int x = 0; x < COLUMNS; x++)
            total += out[y][x];
    }
    assert_true(fabs(sum - total) <= 1e-6 * total);
}

/* The first step has another type, and so is a pass of its own. */
stencl_status step_a_pipeline(stencl_context *context)
{
    prepare();
    static uint8_t start[ROWS][COLUMNS];
    for (int k = 0; k < ROWS * COLUMNS; k++)
        start[k / COLUMNS][k % COLUMNS] = (uint8_t)in[k / COLUMNS][k % COLUMNS];
    double sum = NAN;
    const stencl_array inputs[] = {stencl_host_array(start, STENCL_UINT8, 2, shape),
                                   stencl_host_array(in, STENCL_FLOAT32, 2, shape)};
    const stencl_array outputs[] = {stencl_host_array(out, STENCL_FLOAT32, 2, shape),
                                    stencl_host_array(&sum, STENCL_FLOAT64, 0, NULL)};
    stencl_operator *op;
    TRY(create_pipeline(context, &op));
    int launches;
    char lines[200];
    stencl_status status =
        stencl_operator_launches(op, inputs, outputs, &launches, lines, sizeof lines);
    if (status == STENCL_OK)
        status = stencl_run_steps(op, inputs, outputs, NULL, 3);
    stencl_operator_release(op);
    assert_false(machine_will_touch(in, sizeof in) || machine_will_touch(out, sizeof out) ||
                 machine_will_touch(start, sizeof start) || machine_will_touch(&sum, sizeof sum));
    TRY(status);
    assert_non_null(strstr(lines, "launch 0: stage"));
    assert_stepped(3, sum);
    return STENCL_OK;
}

static int keep_slab(void *user, int index, const int64_t *start, const stencl_array *slab)
{
    (void)user;
    memcpy(&out[start[0]][start[1]], slab->data, slab_bytes(slab));
    return index;
}

stencl_status stream_a_pipeline(stencl_context *context)
{
    prepare();
    double sum = NAN;
    const stencl_array whole = stencl_host_array(NULL, STENCL_FLOAT32, 2, shape);
    const stencl_array outputs[] = {whole, stencl_host_array(&sum, STENCL_FLOAT64, 0, NULL)};
    const stencl_stream_options options = {.struct_size = sizeof options,
                                           .read = read_slab,
                                           .write = keep_slab,
                                           .max_memory = (uint64_t)3 * STREAM_BYTES};
    stencl_operator *op;
    TRY(create_pipeline(context, &op));
    const stencl_status status =
        stencl_stream(op, (const stencl_array[]){whole, whole}, outputs, NULL, &options);
    stencl_operator_release(op);
    assert_false(machine_will_touch(&sum, sizeof sum));
    TRY(status);
    assert_stepped(1, sum);
    return STENCL_OK;
}

/* A ridge along y, whose height falls with the square of x. */
stencl_status filter_tensors(stencl_context *context)
{
    enum { MIDDLE = SIDE / 2 };
    float ridge[SIDE][SIDE];
    for (int k = 0; k < SIDE * SIDE; k++)
        ridge[k / SIDE][k % SIDE] = (float)-pow(k % SIDE - MIDDLE, 2);
    float found[2][SIDE][SIDE] = {{{0}}};
    const stencl_array input = stencl_host_array(ridge, STENCL_FLOAT32, STENCL_SHAPE(SIDE, SIDE));
    const stencl_array pair = stencl_host_array(found, STENCL_FLOAT32, STENCL_SHAPE(2, SIDE, SIDE));
    const stencl_array one = stencl_host_array(found, STENCL_FLOAT32, STENCL_SHAPE(SIDE, SIDE));

    TRY(stencl_hessian(context, &input, &pair,
                       STENCL_OPTIONS(.sigma = 0.5, .result = STENCL_RESULT_EIGENVALUES)));
    assert_float_equal(found[1][MIDDLE][MIDDLE], -2, 1e-4);
    TRY(stencl_structure_tensor(context, &input, &pair,
                                STENCL_OPTIONS(.rho = 0.5, .result = STENCL_RESULT_EIGENVECTOR_0)));
    assert_float_equal(found[1][MIDDLE][MIDDLE], 1, 1e-4);
    TRY(stencl_frangi(context, &input, &one,
                      STENCL_OPTIONS(.scales = STENCL_VALUES(0.5, 0.6), .scale_count = 2,
                                     .result = STENCL_RESULT_SCALE)));
    assert_float_equal(found[0][MIDDLE][MIDDLE], 0.6, 1e-4);
    return STENCL_OK;
}

stencl_status solve_poisson(stencl_context *context)
{
    const double tolerance = 1e-3;
    static double level;
    static double f[SIDE][SIDE];
    static double u[SIDE + 2][SIDE + 2]; /* inside its zero border */
    level++;
    for (int index = 0; index < SIDE * SIDE; index++)
        f[index / SIDE][index % SIDE] = level;
    memset(u, 0, sizeof u);
    const stencl_array given = stencl_host_array(f, STENCL_FLOAT64, STENCL_SHAPE(SIDE, SIDE));
    stencl_array solution = stencl_host_array(&u[1][1], STENCL_FLOAT64, STENCL_SHAPE(SIDE, SIDE));
    solution.strides[0] = sizeof u[0];
    solution.strides[1] = sizeof u[0][0];
    const stencl_status status = stencl_poisson(
        context, &given, NULL, &solution, STENCL_SOLVER_OPTIONS(.tolerance = tolerance), NULL);
    assert_false(machine_will_touch(f, sizeof f) || machine_will_touch(u, sizeof u));
    TRY(status);
    double squares = 0;
    for (int y = 1; y <= SIDE; y++)
        for (int x = 1; x <= SIDE; x++)
            squares +=
                pow(u[y - 1][x] + u[y + 1][x] + u[y][x - 1] + u[y][x + 1] - 4 * u[y][x] - level, 2);
    assert_true(sqrt(squares) <= tolerance * level * SIDE);
    return STENCL_OK;
}

/* Two rooms, which both float. */
stencl_status solve_on_domain(stencl_context *context)
{
    const uint8_t cells[] = {1, 1, 1, 0, 1};
    double u[] = {3, 2, 1, 0, 5};
    const stencl_array k = stencl_host_array(cells, STENCL_UINT8, STENCL_SHAPE(5));
    const stencl_array both = stencl_host_array(u, STENCL_FLOAT64, STENCL_SHAPE(5));
    TRY(stencl_poisson(context, &both, NULL, &both,
                       STENCL_SOLVER_OPTIONS(.conductivity = &k, .border = STENCL_BORDER_CLAMP),
                       NULL));
    assert_true(fabs(u[0] + 1) + fabs(u[1]) + fabs(u[2] - 1) + fabs(u[4]) < 1e-6);
    return STENCL_OK;
}
