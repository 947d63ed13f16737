/* The solver as an object: its arrays, its reuse and its refusals. */
#include "trial.h"

#include <math.h>

enum { HEIGHT = 45, WIDTH = 52, POINTS = HEIGHT * WIDTH };

#define GRID STENCL_SHAPE(HEIGHT, WIDTH)

static void reuse_allocates_nothing_and_repeats_its_bits(void **state)
{
    static double first[POINTS];
    static double again[POINTS];
    trial t = {.shape = {HEIGHT, WIDTH}};
    trial_begin(&t);
    stencl_buffer *buffer;
    assert_ok(stencl_buffer_create(*state, sizeof first, &buffer));
    const stencl_array both = stencl_device_array(buffer, STENCL_FLOAT64, GRID);
    for (int index = 0; index < COUNT(all_methods); index++) {
        stencl_solver *solver;
        stencl_solver_result result = {.struct_size = sizeof result};
        assert_ok(stencl_solver_create(*state, STENCL_FLOAT64, GRID,
                                       STENCL_SOLVER_OPTIONS(.method = all_methods[index]),
                                       &solver));
        assert_ok(stencl_buffer_write(buffer, 0, t.f, sizeof first));
        assert_ok(stencl_solve(solver, &both, NULL, &both, NULL));
        assert_ok(stencl_buffer_read(buffer, 0, first, sizeof first));

        /* A failed solve leaves nothing behind. */
        assert_ok(stencl_buffer_write(buffer, 0, STENCL_VALUES(NAN), sizeof(double)));
        assert_fails(stencl_solve(solver, &both, NULL, &both, NULL), STENCL_ERROR_NOT_CONVERGED,
                     "");

        assert_ok(stencl_buffer_write(buffer, 0, t.f, sizeof first));
        const stencl_counters before = counters_of(*state);
        assert_ok(stencl_solve(solver, &both, NULL, &both, &result));
        const stencl_counters after = counters_of(*state);
        assert_int_equal(after.allocations, before.allocations);
        assert_int_equal(after.compiles + after.disk_hits, before.compiles + before.disk_hits);
        assert_in_range(after.waits - before.waits, 1, result.iterations + 4);
        assert_in_range(result.device_bytes, 6 * sizeof first, 55 * sizeof first);
        assert_ok(stencl_buffer_read(buffer, 0, again, sizeof again));
        assert_memory_equal(first, again, sizeof first);
        memcpy(t.u, again, sizeof again);
        assert_at_most(trial_residual(&t, 0), 1e-8);
        stencl_solver_release(solver);
    }
    stencl_buffer_release(buffer);
    trial_end(&t);
}

static void arrays_take_any_type_and_strides(void **state)
{
    static int16_t transposed[WIDTH][HEIGHT];
    static double pairs[HEIGHT][WIDTH][2];
    trial t = {.shape = {HEIGHT, WIDTH}};
    trial_begin(&t);
    for (int i = 0; i < POINTS; i++) {
        t.f[i] = round(1000 * t.f[i]);
        transposed[i % WIDTH][i / WIDTH] = (int16_t)t.f[i];
        pairs[i / WIDTH][i % WIDTH][1] = 42;
    }
    trial_converge(*state, &t);

    stencl_array f = stencl_host_array(transposed, STENCL_INT16, GRID);
    f.strides[0] = sizeof **transposed;
    f.strides[1] = sizeof *transposed;
    stencl_array u = stencl_host_array(pairs[HEIGHT - 1], STENCL_FLOAT64, GRID);
    u.strides[0] = -(int64_t)sizeof *pairs;
    u.strides[1] = sizeof **pairs;
    assert_ok(stencl_poisson(*state, &f, NULL, &u, NULL, NULL));
    for (int i = 0; i < POINTS; i++) {
        assert_near(pairs[HEIGHT - 1 - i / WIDTH][i % WIDTH][0], t.u[i], 0);
        assert_near(pairs[i / WIDTH][i % WIDTH][1], 42, 0);
    }
    trial_end(&t);
}

/* The direct solves in tests/python check the answers on harder domains. */
static void a_domain_is_copied_from_buffers_and_shared_by_batches(void **state)
{
    static const uint8_t cells[] = {1, 1, 3, 3, 1, 0, 0, 1};
    const float given[4][2] = {{0, 2}, {NAN, NAN}, {NAN, NAN}, {1, -4}};
    stencl_buffer *buffer;
    assert_ok(stencl_buffer_create(*state, sizeof cells, &buffer));
    assert_ok(stencl_buffer_write(buffer, 0, cells, sizeof cells));
    const stencl_array k = stencl_device_array(buffer, STENCL_UINT8, STENCL_SHAPE(4));
    stencl_array ends = k;
    ends.offset = 4;
    const stencl_array values = stencl_host_array(given, STENCL_FLOAT32, STENCL_SHAPE(4, 2));
    const stencl_solver_options *options =
        STENCL_SOLVER_OPTIONS(.conductivity = &k, .fixed = &ends, .values = &values);
    stencl_solver_options batched = *options;
    batched.axes = STENCL_AXIS(0);
    stencl_solver *solver;
    assert_ok(stencl_solver_create(*state, STENCL_FLOAT64, STENCL_SHAPE(4, 2), &batched, &solver));
    stencl_buffer_release(buffer);

    double data[4][2] = {{0}};
    const stencl_array both = stencl_host_array(data, STENCL_FLOAT64, STENCL_SHAPE(4, 2));
    assert_ok(stencl_solve(solver, &both, NULL, &both, NULL));
    const double expected[] = {0, 0.5, 5.0 / 6, 1};
    for (int i = 0; i < 4; i++) {
        assert_near(data[i][0], expected[i], 1e-8);
        assert_near(data[i][1], 2 - 6 * expected[i], 1e-7);
    }
    stencl_solver_release(solver);
}

static void a_grid_too_large_is_refused_with_its_size(void **state)
{
    const stencl_solver_options *plain =
        STENCL_SOLVER_OPTIONS(.preconditioner = STENCL_PRECONDITIONER_NONE);
    const uint64_t allocations = counters_of(*state).allocations;
    stencl_solver *solver;
    /* Six arrays of 8 TiB. */
    assert_fails(stencl_solver_create(*state, STENCL_FLOAT64, STENCL_SHAPE(1 << 20, 1 << 20), plain,
                                      &solver),
                 STENCL_ERROR_MEMORY, "needs 48");
    assert_null(solver);
    assert_fails(
        stencl_solver_create(*state, STENCL_FLOAT64, STENCL_SHAPE(INT64_MAX), NULL, &solver),
        STENCL_ERROR_MEMORY, "needs");
    assert_int_equal(counters_of(*state).allocations, allocations);
}

static int never_applied(void *user, const stencl_array *x, const stencl_array *y)
{
    return user || x || y;
}

static void bad_options_are_refused_by_name(void **state)
{
    const stencl_border wraps[] = {STENCL_BORDER_WRAP, STENCL_BORDER_WRAP};
    static const uint8_t zeros[POINTS];
    const stencl_array cells = stencl_host_array(zeros, STENCL_UINT8, GRID);
    const struct {
        stencl_solver_options options;
        const char *words;
    } cases[] = {
        {{.border = STENCL_BORDER_REFLECT101}, "Neumann"},
        {{.border = STENCL_BORDER_WRAP, .borders = wraps}, "both set"},
        {{.border_value = NAN}, "border_value"},
        {{.spacing = STENCL_VALUES(1, 0)}, "spacing[1]"},
        {{.spacing = STENCL_VALUES(NAN, 1)}, "spacing[0]"},
        {{.spacing = STENCL_VALUES(1e-200, 1)}, "range"},
        {{.method = 3}, "method"},
        {{.preconditioner = 3}, "preconditioner"},
        {{.tolerance = -1}, "tolerance"},
        {{.tolerance = NAN}, "tolerance"},
        {{.max_iterations = -1}, "max_iterations"},
        {{.restart = 5}, "gmres"},
        {{.method = STENCL_METHOD_GMRES, .restart = -1}, "restart"},
        {{.scalars = STENCL_VALUES(1)}, "scalars"},
        {{.apply = never_applied, .border_value = 1}, "border_value"},
        {{.apply = never_applied, .borders = wraps}, "multigrid"},
        {{.apply = never_applied, .fixed = &cells}, "own operator"},
        {{.uniform_value = 1}, "fixed is not set"},
        {{.fixed = &cells, .values = &cells, .uniform_value = 1}, "both set"},
        {{.absorption = &cells, .uniform_absorption = 1}, "both set"},
        {{.axes = STENCL_AXIS(2)}, "axes"},
    };
    for (int index = 0; index < COUNT(cases); index++) {
        stencl_solver_options options = cases[index].options;
        options.struct_size = sizeof options;
        stencl_solver *solver;
        assert_fails(stencl_solver_create(*state, STENCL_FLOAT64, GRID, &options, &solver),
                     STENCL_ERROR_ARGUMENT, cases[index].words);
    }
}

#define assert_refused(call, words) assert_fails(call, STENCL_ERROR_ARGUMENT, words)

static void bad_grids_and_arrays_are_refused_by_name(void **state)
{
    static double data[POINTS] = {42};
    stencl_solver *solver;
    const stencl_dtype real = STENCL_FLOAT64;
    assert_refused(stencl_solver_create(*state, STENCL_INT16, GRID, NULL, &solver), "int16");
    assert_refused(stencl_solver_create(*state, real, STENCL_SHAPE(2, 2, 2, 2), NULL, &solver),
                   "1 to 3");
    assert_refused(stencl_solver_create(*state, real, STENCL_SHAPE(2, 0), NULL, &solver),
                   "shape[1]");
    assert_refused(stencl_solver_create(*state, real, STENCL_SHAPE(INT64_MAX, 2), NULL, &solver),
                   "overflow");
    assert_refused(stencl_solver_create(NULL, real, GRID, NULL, &solver), "context");

    assert_ok(stencl_solver_create(*state, real, GRID, NULL, &solver));
    const stencl_array good = stencl_host_array(data, real, GRID);
    const stencl_array turned = stencl_host_array(data, real, STENCL_SHAPE(WIDTH, HEIGHT));
    const stencl_array flat = stencl_host_array(data, real, STENCL_SHAPE(POINTS));
    const stencl_array narrow = stencl_host_array(data, STENCL_FLOAT32, GRID);
    stencl_array folded = good;
    folded.strides[1] = sizeof *data;
    assert_refused(stencl_solve(solver, NULL, NULL, &good, NULL), "f is NULL");
    assert_refused(stencl_solve(solver, &turned, NULL, &good, NULL), "shape of f");
    assert_refused(stencl_solve(solver, &good, &flat, &good, NULL), "guess has 1 axes");
    assert_refused(stencl_solve(solver, &good, NULL, &narrow, NULL), "u is float32");
    assert_refused(stencl_solve(solver, &good, NULL, &folded, NULL), "overlap");
    assert_refused(stencl_solve(solver, &good, NULL, &good, &(stencl_solver_result){0}), "result");
    assert_near(data[0], 42, 0);
    stencl_solver_release(solver);
}

static int solve_again(void *user, int64_t iterations, double residual)
{
    static double data[POINTS];
    const stencl_array array = stencl_host_array(data, STENCL_FLOAT64, GRID);
    assert_refused(stencl_solve(*(stencl_solver **)user, &array, NULL, &array, NULL),
                   "another solve");
    return iterations > 0 && residual > 0;
}

static void a_solver_does_one_solve_at_a_time(void **state)
{
    static double data[POINTS] = {1};
    const stencl_array array = stencl_host_array(data, STENCL_FLOAT64, GRID);
    stencl_solver *solver;
    assert_ok(stencl_solver_create(*state, STENCL_FLOAT64, GRID,
                                   STENCL_SOLVER_OPTIONS(.progress = solve_again, .user = &solver),
                                   &solver));
    assert_fails(stencl_solve(solver, &array, NULL, &array, NULL), STENCL_ERROR_CANCELLED, "");
    stencl_solver_release(solver);
}

/* What lies after a shorter, older struct is not part of it. */
static void arrays_are_read_up_to_their_struct_size(void **state)
{
    double f[] = {1, 0, -1};
    stencl_array array = stencl_host_array(f, STENCL_FLOAT64, STENCL_SHAPE(3));
    array.struct_size = offsetof(stencl_array, before);
    array.before[0] = -1;
    const stencl_solver_options *options = STENCL_SOLVER_OPTIONS(.border = STENCL_BORDER_CLAMP);
    assert_ok(stencl_poisson(*state, &array, &array, &array, options, NULL));
    assert_at_most(fabs(f[0] + 1) + fabs(f[1]) + fabs(f[2] - 1), 1e-7);

    stencl_array unset = stencl_host_array(f, STENCL_FLOAT64, STENCL_SHAPE(3));
    unset.struct_size = 0;
    const uint64_t launches = counters_of(*state).launches;
    assert_fails(stencl_poisson(*state, &array, NULL, &unset, options, NULL), STENCL_ERROR_ARGUMENT,
                 "u has a struct_size");
    assert_int_equal(counters_of(*state).launches, launches);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reuse_allocates_nothing_and_repeats_its_bits),
        cmocka_unit_test(arrays_take_any_type_and_strides),
        cmocka_unit_test(a_domain_is_copied_from_buffers_and_shared_by_batches),
        cmocka_unit_test(a_grid_too_large_is_refused_with_its_size),
        cmocka_unit_test(bad_options_are_refused_by_name),
        cmocka_unit_test(bad_grids_and_arrays_are_refused_by_name),
        cmocka_unit_test(a_solver_does_one_solve_at_a_time),
        cmocka_unit_test(arrays_are_read_up_to_their_struct_size),
    };
    return cmocka_run_group_tests(tests, quick_context_setup, context_teardown);
}
