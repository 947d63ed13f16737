/* Small devices, and long lives: test_limits SELECTOR. */
#include "faults.h"
#include "machine.h"
#include "scenarios.h"
#include "support.h"

static const char *selector;

static stencl_status run_alone(scenario *run)
{
    stencl_context *context;
    assert_ok(stencl_context_create(selector, &context));
    const stencl_status status = run(context);
    stencl_context_release(context);
    return status;
}

static void shrink_groups(mock_device *small)
{
    small->group_limit = 16;
    small->kernel_group_limit = 8;
}

static void groups_fit_the_kernels_own_limit(void **state)
{
    (void)state;
    change_devices(shrink_groups);
    assert_ok(run_alone(filter_host_arrays));
    assert_ok(run_alone(filter_in_stages));
}

static void host_arrays_may_be_larger_than_the_device(void **state)
{
    (void)state;
    change_devices(shrink_memory);
    assert_ok(run_alone(filter_host_arrays));
    assert_ok(run_alone(filter_stream));
    assert_fails(run_alone(filter_buffers), STENCL_ERROR_MEMORY, "out of device memory");
}

/* So many points would keep several work-items busy, each with rows of its own. */
static void a_small_device_gets_fewer_work_items(void **state)
{
    (void)state;
    enum { ROWS = 300, COLUMNS = 200 };
    static uint8_t in[ROWS][COLUMNS];
    static uint8_t out[ROWS][COLUMNS];
    change_devices(shrink_memory);
    memset(in, 7, sizeof in);
    const stencl_array input = stencl_host_array(in, STENCL_UINT8, STENCL_SHAPE(ROWS, COLUMNS));
    const stencl_array output = stencl_host_array(out, STENCL_UINT8, STENCL_SHAPE(ROWS, COLUMNS));
    stencl_context *context;
    assert_ok(stencl_context_create(selector, &context));
    assert_ok(
        stencl_laplacian(context, &input, &output, STENCL_OPTIONS(.offset = STENCL_VALUES(7))));
    assert_memory_equal(out, in, sizeof in);
    stencl_context_release(context);
}

static void drop_float64(mock_device *small)
{
    small->lacks_float64 = true;
}

static void only_float64_needs_float64(void **state)
{
    (void)state;
    change_devices(drop_float64);
    assert_ok(run_alone(filter_host_arrays));
    assert_fails(run_alone(solve_poisson), STENCL_ERROR_UNSUPPORTED, "float64");
}

static void drop_local_memory(mock_device *small)
{
    small->local_memory = 512;
}

static void a_kernel_that_needs_too_much_local_memory_is_refused(void **state)
{
    (void)state;
    change_devices(drop_local_memory);
    assert_fails(run_alone(filter_host_arrays), STENCL_ERROR_UNSUPPORTED, "local memory");
}

static void a_hundred_thousand_calls_hold_no_more(void **state)
{
    (void)state;
    enum { CALLS = 100000, BATCH = 50 };
    stencl_context *context;
    stencl_operator *op;
    stencl_buffer *buffers[2];
    stencl_array arrays[2];
    assert_ok(stencl_context_create(selector, &context));
    assert_ok(stencl_laplacian_create(context, 2, NULL, &op));
    for (int index = 0; index < 2; index++) {
        assert_ok(stencl_buffer_create(context, sizeof(float[2][8]), &buffers[index]));
        arrays[index] = stencl_device_array(buffers[index], STENCL_FLOAT32, STENCL_SHAPE(2, 8));
    }
    machine.skips_kernels = true;
    long objects = 0;
    long allocations = 0;
    for (int call = 0; call < CALLS; call += BATCH) {
        const long waits = machine.waits;
        for (int step = 0; step < BATCH; step++)
            assert_ok(stencl_run(op, &arrays[0], &arrays[1], NULL));
        assert_int_equal(machine.waits, waits);
        assert_ok(stencl_wait(context));
        if (call == 0) {
            objects = machine.objects;
            allocations = total_allocations();
        }
        assert_int_equal(machine.objects, objects);
        assert_int_equal(total_allocations(), allocations);
    }
    stencl_buffer_release(buffers[0]);
    stencl_buffer_release(buffers[1]);
    stencl_operator_release(op);
    stencl_context_release(context);
}

static void a_thousand_contexts_leave_nothing(void **state)
{
    (void)state;
    for (int round = 0; round < 1000; round++)
        assert_ok(run_alone(filter_host_arrays));
    assert_int_equal(live_allocations(), 0);
}

int main(int count, char **arguments)
{
    selector = count > 1 ? arguments[1] : "opencl";
    const struct CMUnitTest tests[] = {
        ON_MACHINE(groups_fit_the_kernels_own_limit),
        ON_MACHINE(host_arrays_may_be_larger_than_the_device),
        ON_MACHINE(a_small_device_gets_fewer_work_items),
        ON_MACHINE(a_hundred_thousand_calls_hold_no_more),
        ON_MACHINE(a_thousand_contexts_leave_nothing),
    };
    /* Every CUDA GPU has float64, and its compiler checks local memory. */
    const struct CMUnitTest opencl_tests[] = {
        ON_MACHINE(only_float64_needs_float64),
        ON_MACHINE(a_kernel_that_needs_too_much_local_memory_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) ||
           (strcmp(selector, "cuda") != 0 && cmocka_run_group_tests(opencl_tests, NULL, NULL));
}
