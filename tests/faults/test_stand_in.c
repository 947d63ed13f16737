/* `auto` does not wait for a compiler: which calls the host back end takes over, and for how long.
 */
#include "faults.h"
#include "machine.h"
#include "runtime/stand_in.h"
#include "scenarios.h"
#include "support.h"

enum { SIDE = 40, BOUGHT_WITHIN_CALLS = 100 };

static float in[SIDE][SIDE];
static float out[SIDE][SIDE];
static float first_out[SIDE][SIDE];

static stencl_context *open_alone(mock_device only, const char *selector)
{
    machine.lacks_libcuda = true;
    machine.platforms[0].devices[0] = only;
    machine.platforms[0].devices[1].name = NULL;
    stencl_context *context;
    assert_ok(stencl_context_create(selector, &context));
    assert_string_equal(context->device.info.selector, "opencl:0");
    for (int index = 0; index < SIDE * SIDE; index++)
        in[index / SIDE][index % SIDE] = (float)(index * index % 97) / 7;
    return context;
}

static stencl_context *open_cpu(const char *selector)
{
    return open_alone(mock_cpu("Mock CPU"), selector);
}

/* Compiling then pays after some calls on the arrays above, but not after one. */
static stencl_context *with_cheap_compiles(stencl_context *context)
{
    context->stand_in->call_steps = 100;
    context->stand_in->compile_steps = 100 * SIDE * SIDE;
    return context;
}

static stencl_array array_of(const void *data)
{
    return stencl_host_array(data, STENCL_FLOAT32, STENCL_SHAPE(SIDE, SIDE));
}

static bool sobel_is_on_host(stencl_context *context, int64_t rows, const stencl_options *options)
{
    stencl_array input = array_of(in);
    stencl_array output = array_of(out);
    input.shape[0] = output.shape[0] = rows;
    const uint64_t before = counters_of(context).host_calls;
    assert_ok(stencl_sobel(context, &input, &output, options));
    return counters_of(context).host_calls > before;
}

static int count_sobels_on_host(stencl_context *context, const stencl_options *options)
{
    int calls = 0;
    while (calls < BOUGHT_WITHIN_CALLS && sobel_is_on_host(context, SIDE, options))
        calls++;
    return calls;
}

static void small_calls_on_host_memory_compile_nothing(void **state)
{
    (void)state;
    stencl_context *context = open_cpu("gpu,auto");
    assert_ok(filter_host_arrays(context));
    assert_ok(filter_stream(context));
    assert_ok(solve_poisson(context));
    assert_int_equal(counters_of(context).host_calls, 3);
    assert_int_equal(counters_of(context).compiles, 0);
    assert_true(counters_of(context).launches > 3);
    assert_ok(filter_buffers(context));
    assert_int_equal(counters_of(context).host_calls, 3);
    assert_int_equal(counters_of(context).compiles, 1);
    stencl_context_release(context);
    assert_int_equal(live_allocations(), 0);
}

static void a_named_device_and_a_gpu_run_everything(void **state)
{
    (void)state;
    const char *const selectors[] = {"cpu", "opencl", "opencl:0", "cpu,auto", "auto"};
    for (int index = 0; index < 5; index++) {
        stencl_context *context =
            open_alone((index < 4 ? mock_cpu : mock_gpu)("Mock"), selectors[index]);
        assert_ok(filter_host_arrays(context));
        assert_int_equal(counters_of(context).host_calls, 0);
        assert_int_equal(counters_of(context).compiles, 1);
        stencl_context_release(context);
    }
}

static void a_loop_of_calls_reaches_the_driver(void **state)
{
    (void)state;
    stencl_context *context = with_cheap_compiles(open_cpu("auto"));
    machine.skips_kernels = true;
    const int calls = count_sobels_on_host(context, NULL);
    assert_in_range(calls, 2, BOUGHT_WITHIN_CALLS - 1);
    assert_int_equal(counters_of(context).compiles, 1);
    assert_false(sobel_is_on_host(context, SIDE, NULL));

    /* Another program has to earn its own compile, and a tiny call never gains by one. */
    assert_int_equal(count_sobels_on_host(context, STENCL_OPTIONS(.border = STENCL_BORDER_WRAP)),
                     calls);
    context->stand_in->call_steps = SIDE * SIDE;
    assert_true(sobel_is_on_host(context, 2, NULL));
    assert_false(sobel_is_on_host(context, SIDE, NULL));
    stencl_context_release(context);
}

static void an_operator_moves_with_its_weights_and_keeps_its_bits(void **state)
{
    (void)state;
    stencl_context *context = with_cheap_compiles(open_cpu("auto"));
    stencl_operator *op;
    assert_ok(stencl_gaussian_create(context, 2, STENCL_OPTIONS(.axes = STENCL_AXIS(1), .sigma = 3),
                                     &op));
    const stencl_array input = array_of(in);
    const stencl_array first = array_of(first_out);
    const stencl_array later = array_of(out);
    assert_ok(stencl_run(op, &input, &first, NULL));
    assert_int_equal(counters_of(context).host_calls, 1);
    for (int call = 0; call < BOUGHT_WITHIN_CALLS && counters_of(context).compiles == 0; call++) {
        memset(out, 0, sizeof out);
        assert_ok(stencl_run(op, &input, &later, NULL));
    }
    assert_int_equal(counters_of(context).compiles, 1);
    assert_memory_equal(out, first_out, sizeof out);
    stencl_context_release(context);
    stencl_operator_release(op);
    assert_int_equal(live_allocations(), 0);
}

static void where_bits_may_differ_earlier_calls_have_no_say(void **state)
{
    (void)state;
    const stencl_options *angle = STENCL_OPTIONS(.result = STENCL_RESULT_ANGLE);
    stencl_context *context = with_cheap_compiles(open_cpu("auto"));
    machine.skips_kernels = true;
    assert_int_equal(count_sobels_on_host(context, angle), BOUGHT_WITHIN_CALLS);
    context->stand_in->compile_steps = SIDE * SIDE;
    assert_false(sobel_is_on_host(context, SIDE, angle));
    assert_true(sobel_is_on_host(context, 2, angle));
    stencl_context_release(context);

    mock_device loose = mock_cpu("Loose CPU");
    loose.divides_loosely = true;
    context = with_cheap_compiles(open_alone(loose, "auto"));
    assert_int_equal(count_sobels_on_host(context, NULL), BOUGHT_WITHIN_CALLS);
    stencl_context_release(context);
}

static int stop(void *user, int index, const int64_t *start, const stencl_array *slab)
{
    (void)user, (void)index, (void)start, (void)slab;
    return 1;
}

static void a_long_stream_goes_to_the_driver_at_once(void **state)
{
    (void)state;
    stencl_context *context = open_cpu("auto");
    stencl_operator *op;
    assert_ok(stencl_laplacian_create(context, 2, NULL, &op));
    const stencl_stream_options options = {
        .struct_size = sizeof options, .read = stop, .write = stop};
    const int64_t rows[] = {1 << 20, 1 << 30};
    for (int index = 0; index < 2; index++) {
        const stencl_array whole =
            stencl_host_array(NULL, STENCL_FLOAT32, STENCL_SHAPE(rows[index], 1024));
        assert_fails(stencl_stream(op, &whole, &whole, NULL, &options), STENCL_ERROR_CANCELLED,
                     "read");
        assert_int_equal(counters_of(context).host_calls, 1);
    }
    stencl_operator_release(op);
    stencl_context_release(context);
}

static void a_long_solve_and_one_on_buffers_go_to_the_driver(void **state)
{
    (void)state;
    stencl_context *context = open_cpu("auto");
    stencl_solver *solver;
    stencl_buffer *buffer;
    double f[10][10] = {{1}};
    double on_host[10][10];
    double on_device[10][10];
    uint8_t held[10][10] = {[2][2] = 1};
    const stencl_array mask = stencl_host_array(held, STENCL_UINT8, STENCL_SHAPE(10, 10));
    assert_ok(stencl_solver_create(context, STENCL_FLOAT64, STENCL_SHAPE(10, 10),
                                   STENCL_SOLVER_OPTIONS(.fixed = &mask, .uniform_value = 3),
                                   &solver));
    held[2][2] = 0; /* the solver for buffers is made later, from the first one's copy */
    assert_ok(stencl_buffer_create(context, sizeof f, &buffer));
    const stencl_array given = stencl_host_array(f, STENCL_FLOAT64, STENCL_SHAPE(10, 10));
    const stencl_array far = stencl_device_array(buffer, STENCL_FLOAT64, STENCL_SHAPE(10, 10));
    const stencl_array near = stencl_host_array(on_host, STENCL_FLOAT64, STENCL_SHAPE(10, 10));
    assert_ok(stencl_solve(solver, &given, NULL, &far, NULL));
    assert_int_equal(counters_of(context).host_calls, 0);
    assert_ok(stencl_solve(solver, &given, NULL, &near, NULL));
    assert_int_equal(counters_of(context).host_calls, 1);
    assert_ok(stencl_buffer_read(buffer, 0, on_device, sizeof on_device));
    for (int index = 0; index < 10; index++)
        assert_float_equal(on_device[index][index], on_host[index][index], 1e-7);
    assert_true(on_device[2][2] == 3);
    stencl_buffer_release(buffer);
    stencl_solver_release(solver);

    with_cheap_compiles(context)->stand_in->compile_steps = 1;
    assert_ok(solve_poisson(context));
    assert_int_equal(counters_of(context).host_calls, 1);
    stencl_context_release(context);
    assert_int_equal(live_allocations(), 0);
}

/* As the caller's own code may queue through the context's handles. */
static void queued_work_comes_first(void **state)
{
    (void)state;
    stencl_context *context = open_cpu("auto");
    assert_true(sobel_is_on_host(context, SIDE, NULL));
    memcpy(first_out, out, sizeof out);
    stencl_buffer *buffer;
    assert_ok(stencl_buffer_create(context, sizeof in, &buffer));
    assert_ok(stencl_buffer_write(buffer, 0, in, sizeof in));
    memset(in, 0, sizeof in);
    assert_ok(context->device.backend->copy(context->session, LANE_COMPUTE, COPY_TO_HOST,
                                            &buffer->block, 0, in, sizeof in));
    assert_true(machine_will_touch(in, sizeof in));
    assert_true(sobel_is_on_host(context, SIDE, NULL));
    assert_memory_equal(out, first_out, sizeof out);
    stencl_buffer_release(buffer);
    stencl_context_release(context);
}

static void the_host_has_the_float64_that_a_gpu_lacks(void **state)
{
    (void)state;
    mock_device narrow = mock_gpu("Mock GPU");
    narrow.lacks_float64 = true;
    stencl_context *context = open_alone(narrow, "auto");
    assert_ok(filter_host_arrays(context));
    assert_int_equal(counters_of(context).host_calls, 0);
    assert_ok(solve_poisson(context));

    const int32_t wide[] = {0, (1 << 30) + 1, 0};
    double *result;
    assert_ok(stencl_pinned_create(context, 3 * sizeof *result, (void **)&result));
    const stencl_array input = stencl_host_array(wide, STENCL_INT32, STENCL_SHAPE(3));
    stencl_array output = stencl_host_array(result, STENCL_FLOAT64, STENCL_SHAPE(3));
    assert_ok(stencl_laplacian(context, &input, &output, NULL));
    assert_true(result[1] == -2.0 * wide[1]);
    assert_int_equal(counters_of(context).host_calls, 2);
    stencl_pinned_release(context, result);

    stencl_buffer *buffer;
    assert_ok(stencl_buffer_create(context, 3 * sizeof *result, &buffer));
    output = stencl_device_array(buffer, STENCL_FLOAT64, STENCL_SHAPE(3));
    assert_fails(stencl_laplacian(context, &input, &output, NULL), STENCL_ERROR_UNSUPPORTED,
                 "float64");
    assert_fails(stencl_poisson(context, &input, NULL, &output, NULL, NULL),
                 STENCL_ERROR_UNSUPPORTED, "float64");
    stencl_buffer_release(buffer);
    stencl_context_release(context);
}

static void no_memory_is_an_error_and_leaks_nothing(void **state)
{
    (void)state;
    stencl_context_release(open_cpu("auto"));
    long errors = 0;
    for (long nth = 1, struck = true; struck; nth++) {
        fault_arm(FAULT_ALLOCATION, nth);
        stencl_context *context;
        stencl_status status = stencl_context_create("auto", &context);
        if (status == STENCL_OK && context->stand_in) {
            context->stand_in->call_steps = 0;
            status = filter_host_arrays(context);
        }
        assert_true(status == STENCL_OK || status == STENCL_ERROR_MEMORY);
        errors += status != STENCL_OK;
        stencl_context_release(context);
        struck = fault_struck();
        fault_arm(FAULT_NONE, 0);
        assert_int_equal(live_allocations(), 0);
    }
    assert_true(errors > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_MACHINE(small_calls_on_host_memory_compile_nothing),
        ON_MACHINE(a_named_device_and_a_gpu_run_everything),
        ON_MACHINE(a_loop_of_calls_reaches_the_driver),
        ON_MACHINE(an_operator_moves_with_its_weights_and_keeps_its_bits),
        ON_MACHINE(where_bits_may_differ_earlier_calls_have_no_say),
        ON_MACHINE(a_long_stream_goes_to_the_driver_at_once),
        ON_MACHINE(a_long_solve_and_one_on_buffers_go_to_the_driver),
        ON_MACHINE(queued_work_comes_first),
        ON_MACHINE(the_host_has_the_float64_that_a_gpu_lacks),
        ON_MACHINE(no_memory_is_an_error_and_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
