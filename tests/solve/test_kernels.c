/* Compiled kernels, on the device's own schedule and on a GPU's. Few cases, since each compiles. */
#include "sampling.h"
#include "trial.h"

#include "backend/host/kernels.h"
#include "runtime/context.h"
#include "solve/solver.h"

#include <math.h>
#include <stdlib.h>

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
    skip_unless_sampled();
    converge_as_the_host_does(*state, (trial){.shape = {301, 610}, .borders = "DP"});
    const stencl_counters before = counters_of(*state);
    converge_as_the_host_does(*state,
                              (trial){.shape = {64, 37}, .borders = "DP", .spacing = {1, 4}});
    const stencl_counters after = counters_of(*state);
    assert_int_equal(after.compiles + after.disk_hits, before.compiles + before.disk_hits);
}

static void the_other_methods_solve(void **state)
{
    skip_unless_sampled();
    trial t = {.shape = {70, 91}, .borders = "DP", .options.method = STENCL_METHOD_BICGSTAB};
    converge_as_the_host_does(*state, t);
    t.options.method = STENCL_METHOD_GMRES;
    converge_as_the_host_does(*state, t);
}

static void a_point_function_with_a_scalar_is_an_operator(void **state)
{
    skip_unless_sampled();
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

/* Closed rooms and pores, two materials, and some fixed cells. */
static void solve_on_domain(stencl_context *context, trial *t)
{
    uint8_t *cells = malloc(2 * (size_t)t->count);
    assert_non_null(cells);
    for (int64_t i = 0; i < t->count; i++) {
        const bool is_wall = trial_position(t, i, t->ndim - 1) % 9 == 4 || t->f[i] < -0.2;
        cells[i] = is_wall ? 0 : t->f[i] < 1 ? 1 : 3;
        cells[t->count + i] = i % 97 == 0 && trial_position(t, i, t->ndim - 1) < 9;
    }
    const stencl_array k = stencl_host_array(cells, STENCL_UINT8, t->ndim, t->shape);
    const stencl_array mask = stencl_host_array(cells + t->count, STENCL_UINT8, t->ndim, t->shape);
    const stencl_array values = stencl_host_array(t->f, STENCL_FLOAT64, t->ndim, t->shape);
    trial own = *t;
    own.options.conductivity = &k;
    own.options.fixed = &mask;
    own.options.values = &values;
    assert_ok(trial_solve(context, &own));
    t->result = own.result;
    free(cells);
}

/* The host's answers are checked against a direct solve, in tests/python. */
static void solve_domain_as_the_host_does(stencl_context *context, trial t)
{
    stencl_context *host;
    assert_ok(stencl_context_create("host", &host));
    trial expected = t;
    trial_begin(&expected);
    trial_begin(&t);
    solve_on_domain(host, &expected);
    solve_on_domain(context, &t);
    assert_true(expected.result.floating_regions > 0);
    assert_int_equal(t.result.floating_regions, expected.result.floating_regions);
    assert_near((double)t.result.iterations, (double)expected.result.iterations, 2);
    for (int64_t i = 0; i < t.count; i++)
        assert_near(t.u[i], expected.u[i], 1e4 * t.result.tolerance);
    trial_end(&t);
    trial_end(&expected);
    stencl_context_release(host);
}

static void a_domain_is_solved(void **state)
{
    skip_unless_sampled();
    solve_domain_as_the_host_does(*state, (trial){.shape = {19, 30, 70}, .borders = "PNN"});
    solve_domain_as_the_host_does(
        *state, (trial){.shape = {9, 8, 33}, .borders = "NPD", .spacing = {1, 1, 3}});
}

/* Few cells and few iterations, for a simulator that checks every access. */
static void small_grids_are_solved(void **state)
{
    skip_unless_sampled();
    ((stencl_context *)*state)->device.max_group_size = 16;
    const stencl_solver_options rough = {.tolerance = 1e-2};
    trial t = {.shape = {2, 3, 17}, .borders = "NPD", .options = rough};
    t.options.method = STENCL_METHOD_BICGSTAB;
    trial_begin(&t);
    trial_converge(*state, &t);
    trial_end(&t);
    solve_domain_as_the_host_does(*state,
                                  (trial){.shape = {3, 18}, .borders = "PN", .options = rough});
}

static void small_groups_solve(void **state)
{
    skip_unless_sampled();
    device *limits = &((stencl_context *)*state)->device;
    limits->max_group_size = 8;
    limits->max_group_count[0] = 5;
    converge_as_the_host_does(*state, (trial){.shape = {64, 37}, .borders = "DP"});
}

static void every_instruction_set_solves(void **state)
{
    (void)state;
    for (host_vector_limit = 16; host_vector_limit < 64; host_vector_limit *= 2) {
        stencl_context *host;
        assert_ok(stencl_context_create("host", &host));
        trial t = {.shape = {9, 20, 67}, .borders = "NPD"};
        trial_begin(&t);
        trial_converge(host, &t);
        assert_in_range(t.result.iterations, 1, 12);
        trial_end(&t);
        stencl_context_release(host);
    }
}

/* a . cycle(b), where each is the trial's f in some order. */
static double through_cycle(solver_core *s, const trial *t, int a_step, int b_step)
{
    equation *eq = &s->k.eq;
    const int64_t length = layout_length(&eq->w.cells);
    const int width = eq->w.cells.size[AXIS_X];
    double *row_by_row = calloc((size_t)length, sizeof *row_by_row);
    assert_non_null(row_by_row);
    for (int64_t i = 0; i < t->count; i++)
        row_by_row[i / width * eq->w.cells.pitch + i % width] = t->f[i * b_step % t->count];
    assert_ok(stencl_buffer_write(&s->u.buffer, (size_t)vector_offset(&s->u), row_by_row,
                                  (size_t)length * sizeof *row_by_row));
    vector *x;
    assert_ok(multigrid_cycle(&s->k.mg, eq, &s->u, &x, NO_ENTRY));
    assert_ok(vector_read(x, 0, (int)length, row_by_row));
    double dot = 0;
    for (int64_t i = 0; i < t->count; i++)
        dot += row_by_row[i / width * eq->w.cells.pitch + i % width] * t->f[i * a_step % t->count];
    free(row_by_row);
    return dot;
}

/* CG needs that. */
static void the_cycle_is_symmetric(void **state)
{
    const int64_t shapes[][3] = {{1, 1, 2},  {2, 3, 3},  {3, 2, 4},   {7, 8, 9},   {10, 11, 32},
                                 {9, 1, 33}, {5, 4, 65}, {1, 3, 531}, {1, 1, 1030}};
    const char *const borders[] = {"DNP", "NPD", "PDN"};
    for (int index = 0; index < 12 * COUNT(shapes); index++) {
        trial t = {.borders = borders[index % 3], .spacing = {1, 1, index / 3 % 2 ? 3 : 1}};
        memcpy(t.shape, shapes[index / 12], sizeof t.shape);
        t.options.method = STENCL_METHOD_GMRES; /* whose cycle is in float64 */
        t.options.uniform_absorption = index / 6 % 2 ? 0.01 : 0;
        trial_begin(&t);
        problem posed;
        solver_core s = {0};
        assert_ok(problem_read(*state, STENCL_FLOAT64, 3, t.shape, &t.options, &posed));
        assert_ok(solver_open(&s, *state, &posed));
        const double one_way = through_cycle(&s, &t, 1, 37);
        assert_true(through_cycle(&s, &t, 1, 1) < 0);
        assert_near(through_cycle(&s, &t, 37, 1), one_way, 1e-10 * fabs(one_way));
        solver_close(&s);
        trial_end(&t);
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
        WITH_CONTEXT(a_domain_is_solved),
        ON_GPU_SCHEDULE(a_domain_is_solved),
        ON_GPU_SCHEDULE(small_groups_solve),
        ON_CPU_SCHEDULE(small_grids_are_solved),
        ON_GPU_SCHEDULE(small_grids_are_solved),
        ON_QUICK_DEVICE(every_instruction_set_solves),
        ON_QUICK_DEVICE(the_cycle_is_symmetric),
        ON_QUICK_DEVICE(a_failure_told_to_another_thread_fails_the_solve),
        ON_QUICK_DEVICE(a_device_with_no_float64_solves_in_float32),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
