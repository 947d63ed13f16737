/* A display's driver ends a long kernel, so launches are cut: test_watchdog SELECTOR. */
#include "machine.h"
#include "support.h"

#include <stdlib.h>

enum { INTEL = 0x8086, H100_UNITS = 132 };

static const char *selector;

static bool is_cuda(void)
{
    return strcmp(selector, "cuda") == 0;
}

static mock_device *gpu(void)
{
    return is_cuda() ? &machine.cuda_devices[0] : &machine.platforms[0].devices[0];
}

/* Correlates a square image with a square kernel, and gives the launches that it took. */
static uint64_t correlate(const char *device, int64_t edge, int64_t size, float *out)
{
    float *numbers = malloc((size_t)(edge * edge + size * size) * sizeof *numbers);
    assert_non_null(numbers);
    for (int64_t index = 0; index < edge * edge + size * size; index++)
        numbers[index] = (float)(index * index % 13 + 1);
    const stencl_array kernel =
        stencl_host_array(numbers + edge * edge, STENCL_FLOAT32, STENCL_SHAPE(size, size));
    const size_t bytes = (size_t)(edge * edge) * sizeof *numbers;
    stencl_context *context;
    stencl_operator *op;
    stencl_buffer *buffers[2];
    stencl_array arrays[2];
    assert_ok(stencl_context_create(device, &context));
    assert_ok(stencl_correlate_create(context, 2, &kernel, NULL, &op));
    for (int index = 0; index < 2; index++) {
        assert_ok(stencl_buffer_create(context, bytes, &buffers[index]));
        arrays[index] =
            stencl_device_array(buffers[index], STENCL_FLOAT32, STENCL_SHAPE(edge, edge));
    }
    assert_ok(stencl_buffer_write(buffers[0], 0, numbers, bytes));
    assert_ok(stencl_run(op, &arrays[0], &arrays[1], NULL));
    assert_ok(stencl_buffer_read(buffers[1], 0, out ? out : numbers, bytes));
    const uint64_t launches = counters_of(context).launches;
    stencl_buffer_release(buffers[0]);
    stencl_buffer_release(buffers[1]);
    stencl_operator_release(op);
    stencl_context_release(context);
    free(numbers);
    return launches;
}

/* With 6.7e10 products, which would take a GPU of 128 lanes over half a second at its very peak. */
static uint64_t launches_of_heavy_job(void)
{
    machine.skips_kernels = true;
    return correlate(selector, 2048, 127, NULL);
}

static void launches_follow_points_times_taps(void **state)
{
    (void)state;
    gpu()->drives_display = true;
    gpu()->compute_units = 1;
    assert_int_equal(launches_of_heavy_job(), 16);
    assert_int_equal(machine.flushes, is_cuda() ? 0 : 16);
    assert_int_equal(correlate(selector, 1024, 127, NULL), 4);
    assert_int_equal(correlate(selector, 1024, 63, NULL), 1);
}

static void a_large_gpu_takes_the_job_whole(void **state)
{
    (void)state;
    gpu()->drives_display = true;
    gpu()->compute_units = H100_UNITS;
    assert_int_equal(launches_of_heavy_job(), 1);
    assert_int_equal(machine.flushes, 0);
}

static void a_gpu_with_no_display_takes_the_job_whole(void **state)
{
    (void)state;
    gpu()->compute_units = 1;
    assert_int_equal(launches_of_heavy_job(), 1);
}

static void the_cuts_change_no_bit(void **state)
{
    (void)state;
    enum { EDGE = 230, SIZE = 127 };
    static float results[2][EDGE][EDGE];
    gpu()->vendor_id = INTEL;
    gpu()->compute_units = 1;
    assert_true(correlate(selector, EDGE, SIZE, results[0][0]) > 2);
    assert_int_equal(correlate("host", EDGE, SIZE, results[1][0]), 1);
    assert_memory_equal(results[0], results[1], sizeof results[0]);
}

int main(int count, char **arguments)
{
    selector = count > 1 ? arguments[1] : "opencl:gpu";
    const struct CMUnitTest tests[] = {
        ON_MACHINE(launches_follow_points_times_taps),
        ON_MACHINE(a_large_gpu_takes_the_job_whole),
    };
    const struct CMUnitTest cuda_tests[] = {ON_MACHINE(a_gpu_with_no_display_takes_the_job_whole)};
    const struct CMUnitTest opencl_tests[] = {ON_MACHINE(the_cuts_change_no_bit)};
    return cmocka_run_group_tests(tests, NULL, NULL) ||
           (is_cuda() ? cmocka_run_group_tests(cuda_tests, NULL, NULL)
                      : cmocka_run_group_tests(opencl_tests, NULL, NULL));
}
