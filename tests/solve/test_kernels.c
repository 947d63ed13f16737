/* Compiled kernels, on the device's own schedule and on a GPU's. Few cases, since each compiles. */
#include "trial.h"

#include "runtime/context.h"
#include "solve/resample.h"

#include <math.h>

static int schedule_setup(void **state, stencl_device_type type)
{
    const int failed = context_setup(state);
    if (!failed)
        ((stencl_context *)*state)->device.info.type = type;
    return failed;
}

static int gpu_schedule_setup(void **state)
{
    return schedule_setup(state, STENCL_DEVICE_GPU);
}

static int cpu_schedule_setup(void **state)
{
    return schedule_setup(state, STENCL_DEVICE_CPU);
}

/* The same solve on the host takes the same course, but for rounding. */
static void converge_as_the_host_does(stencl_context *context, trial t)
{
    stencl_context *host;
    assert_ok(stencl_context_create("host", &host));
    trial_begin(&t);
    trial_converge(host, &t);
    const int64_t iterations = t.result.iterations;
    trial_converge(context, &t);
    assert_in_range(t.result.iterations, iterations - 1, iterations + 1);
    const double residual = t.result.residual;
    trial_converge(context, &t);
    assert_near(t.result.residual, residual, 0);
    trial_end(&t);
    stencl_context_release(host);
}

static void cg_solves_any_size_with_one_set_of_programs(void **state)
{
    converge_as_the_host_does(*state, (trial){.shape = {301, 610}, .borders = "DP"});
    const stencl_counters before = counters_of(*state);
    converge_as_the_host_does(*state,
                              (trial){.shape = {64, 37}, .borders = "DP", .spacing = {1, 4}});
    const stencl_counters after = counters_of(*state);
    assert_int_equal(after.compiles + after.disk_hits, before.compiles + before.disk_hits);
}

static void the_other_methods_solve(void **state)
{
    trial t = {.shape = {70, 91}, .borders = "DP", .options.method = STENCL_METHOD_BICGSTAB};
    converge_as_the_host_does(*state, t);
    t.options.method = STENCL_METHOD_GMRES;
    converge_as_the_host_does(*state, t);
}

static void a_point_function_with_a_scalar_is_an_operator(void **state)
{
    trial t = {.shape = {30, 41}, .borders = "DP", .options.scalars = STENCL_VALUES(0.25)};
    t.options.method = STENCL_METHOD_BICGSTAB;
    const stencl_border borders[] = {STENCL_BORDER_CONSTANT, STENCL_BORDER_WRAP};
    assert_ok(stencl_point_function_create(
        *state, 2,
        STENCL_POINT_FUNCTION(.inputs = "x", .outputs = "y", .scalars = "drift", .radius = 1,
                              .source = "y = x[-1,0] + x[1,0] + x[0,-1] + x[0,1] - 4 * x"
                                        "    - drift * (x - x[0,-1]);"),
        STENCL_OPTIONS(.borders = borders), &t.options.op));
    trial_begin(&t);
    assert_ok(trial_solve(*state, &t));
    assert_at_most(trial_residual(&t, 0.25), 1e-8);
    trial_end(&t);
    stencl_operator_release(t.options.op);
}

enum { MOST_POINTS = 4096 };

typedef struct sample {
    lattice mesh;
    vector on_device;
    float values[MOST_POINTS];
    float transferred[MOST_POINTS];
} sample;

static stencl_status put(sample *s, float *values)
{
    return stencl_buffer_write(&s->on_device.buffer, 0, values, s->on_device.buffer.block.size);
}

static double dot_with_transferred(sample *s)
{
    stencl_buffer *buffer = &s->on_device.buffer;
    assert_ok(stencl_buffer_read(buffer, 0, s->transferred, buffer->block.size));
    double dot = 0;
    for (int64_t i = 0; i < lattice_points(&s->mesh); i++)
        dot += (double)s->values[i] * s->transferred[i];
    for (int axis = 0; axis < s->mesh.ndim; axis++)
        dot /= axis_steps(&s->mesh.axes[axis]);
    return dot;
}

/* CG needs a symmetric preconditioner. */
static void check_transposes(stencl_context *context, lattice mesh)
{
    static float zeros[MOST_POINTS];
    static sample fine;
    static sample coarse;
    fine.mesh = mesh;
    coarse.mesh = lattice_coarsen(&mesh);
    for (int i = 0; i < MOST_POINTS; i++) {
        fine.values[i] = 1 + sinf((float)(i * i));
        coarse.values[i] = 1 + cosf((float)(i * i));
    }
    stencl_buffer *buffers[2];
    for (int index = 0; index < 2; index++) {
        sample *s = index ? &coarse : &fine;
        const int64_t points = lattice_points(&s->mesh);
        assert_ok(stencl_buffer_create(context, (size_t)points * sizeof(float), &buffers[index]));
        s->on_device = (vector){*buffers[index], STENCL_FLOAT32, points, NULL};
    }
    assert_ok(put(&fine, fine.values));
    assert_ok(resample_restrict(&mesh, &fine.on_device, &coarse.mesh, &coarse.on_device));
    const double restricted = dot_with_transferred(&coarse);
    assert_ok(put(&fine, zeros));
    assert_ok(put(&coarse, coarse.values));
    assert_ok(resample_prolong(&mesh, &fine.on_device, &coarse.mesh, &coarse.on_device));
    assert_true(restricted > 0.01);
    assert_near(dot_with_transferred(&fine), restricted, 1e-6 * restricted);
    stencl_buffer_release(buffers[0]);
    stencl_buffer_release(buffers[1]);
}

static void restriction_is_the_transpose_of_interpolation(void **state)
{
    const int64_t shapes[][3] = {{1, 1, 2},   {2, 3, 3},  {3, 2, 4},   {7, 8, 9},
                                 {10, 11, 1}, {9, 1, 36}, {1, 3, 531}, {1, 1, 1030}};
    for (int index = 0; index < 6 * COUNT(shapes); index++) {
        lattice mesh = {.ndim = 3};
        for (int axis = 0; axis < 3; axis++)
            mesh.axes[axis] = (lattice_axis){shapes[index / 6][axis],
                                             STENCL_BORDER_CLAMP + (index + axis) % 3, 1};
        mesh.axes[2].weight = index % 6 < 3 ? 1 : 0.1;
        check_transposes(*state, mesh);
    }
}

static void a_device_with_no_float64_solves_in_float32(void **state)
{
    ((stencl_context *)*state)->device.info.has_float64 = 0;
    float values[] = {1, 0, -1};
    const stencl_array array = stencl_host_array(values, STENCL_FLOAT32, STENCL_SHAPE(3));
    const stencl_solver_options *neumann = STENCL_SOLVER_OPTIONS(.border = STENCL_BORDER_CLAMP);
    assert_ok(stencl_poisson(*state, &array, NULL, &array, neumann, NULL));
    for (int i = 0; i < 3; i++)
        assert_near(values[i], i - 1, 1e-5);
    stencl_solver *solver;
    assert_fails(stencl_solver_create(*state, STENCL_FLOAT64, STENCL_SHAPE(3), NULL, &solver),
                 STENCL_ERROR_UNSUPPORTED, "no float64");
}

#define ON_GPU_SCHEDULE(test)                                                                      \
    {                                                                                              \
#test " on a GPU's schedule", test, gpu_schedule_setup, context_teardown, NULL             \
    }
#define ON_CPU_SCHEDULE(test)                                                                      \
    {                                                                                              \
#test " on a CPU's schedule", test, cpu_schedule_setup, context_teardown, NULL             \
    }
#define ON_QUICK_DEVICE(test)                                                                      \
    {                                                                                              \
#test " with no compiler", test, quick_context_setup, context_teardown, NULL               \
    }

static int count_a_failed_wait(void *context, int64_t iterations, double residual)
{
    (void)iterations, (void)residual;
    ((stencl_context *)context)->failed_waits++;
    return 0;
}

/* The work that failed may have been the solver's own, even its last residual. */
static void a_failure_told_to_another_thread_fails_the_solve(void **state)
{
    double data[] = {1, 2, 3};
    const stencl_array array = stencl_host_array(data, STENCL_FLOAT64, STENCL_SHAPE(3));
    stencl_solver_result result = {.struct_size = sizeof result};
    assert_fails(
        stencl_poisson(*state, &array, NULL, &array,
                       STENCL_SOLVER_OPTIONS(.progress = count_a_failed_wait, .user = *state),
                       &result),
        STENCL_ERROR_DEVICE, "failed");
    assert_false(result.converged);
    assert_true(data[0] == 1);
}

/* An argument is a pattern for the names of the tests to run. */
int main(int argc, char **argv)
{
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    const struct CMUnitTest tests[] = {
        WITH_CONTEXT(cg_solves_any_size_with_one_set_of_programs),
        ON_GPU_SCHEDULE(cg_solves_any_size_with_one_set_of_programs),
        WITH_CONTEXT(the_other_methods_solve),
        WITH_CONTEXT(a_point_function_with_a_scalar_is_an_operator),
        ON_CPU_SCHEDULE(restriction_is_the_transpose_of_interpolation),
        ON_GPU_SCHEDULE(restriction_is_the_transpose_of_interpolation),
        ON_QUICK_DEVICE(restriction_is_the_transpose_of_interpolation),
        ON_QUICK_DEVICE(a_failure_told_to_another_thread_fails_the_solve),
        ON_QUICK_DEVICE(a_device_with_no_float64_solves_in_float32),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
