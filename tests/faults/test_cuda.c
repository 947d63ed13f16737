/* The CUDA back end and its interop, on the mock driver. */
#include "mock_cuda.h"
#include "probe.h"
#include "sandbox.h"
#include "support.h"

#include <stencl/cuda.h>
#include <stencl/opencl.h>

#define assert_absent(words)                                                                       \
    assert_fails(stencl_backend_check("cuda"), STENCL_ERROR_NO_DEVICE, words)

/* First, since a library that has been found stays open. */
static void it_says_why_it_has_no_device(void **state)
{
    (void)state;
    machine.lacks_libcuda = true;
    machine.nvrtcs[0].on_library_path = false;
    assert_absent("no NVIDIA driver is installed");
    machine.lacks_libcuda = false;
    machine.lacks_function = "cuMemAlloc_v2";
    assert_absent("too old: it lacks cuMemAlloc_v2");
    machine.lacks_function = NULL;
    assert_absent("NVRTC, which compiles the kernels, was not found");
    machine.nvrtcs[0].on_library_path = true;
    machine.cuda_version = 12080; /* which cannot load what NVRTC 13 makes */
    assert_absent("in version 12 or an older");
    machine.cuda_version = 13000;
    machine.cuda_devices[0].architecture = 70;
    assert_absent("the GPU is sm_70, and NVRTC 13.0 has nothing below sm_75");
    machine.cuda_devices[0].name = NULL;
    assert_absent("finds no GPU");
}

static void it_comes_first_and_keeps_cudas_numbering(void **state)
{
    (void)state;
    machine.cuda_devices[0].architecture = 70;
    machine.cuda_devices[1] = mock_gpu("Second");
    stencl_context *context;
    int ordinal;
    assert_ok(stencl_context_create("auto", &context));
    assert_string_equal(context->device.info.selector, "cuda:1");
    assert_ok(stencl_cuda_context_handles(context, NULL, &ordinal, NULL));
    assert_int_equal(ordinal, 1);
    assert_fails(stencl_opencl_context_handles(context, NULL, NULL, NULL), STENCL_ERROR_ARGUMENT,
                 "is on cuda:1");
    stencl_context_release(context);
    assert_fails(stencl_context_create("cuda:0", &context), STENCL_ERROR_NO_DEVICE, "cuda:1 is");
    assert_fails(stencl_cuda_context_create(NULL, 2, NULL, &context), STENCL_ERROR_NO_DEVICE,
                 "no CUDA device 2");
}

static void a_prohibited_gpu_is_listed_and_passed_by(void **state)
{
    (void)state;
    machine.cuda_devices[0].prohibited = true;
    stencl_device_info info = {.struct_size = sizeof info};
    assert_ok(stencl_device_describe(0, &info));
    assert_string_equal(info.selector, "cuda:0");
    assert_non_null(strstr(info.unusable, "prohibited"));
    assert_absent("Mock CUDA GPU is unusable: its compute mode");

    stencl_context *context;
    assert_fails(stencl_context_create("cuda:0", &context), STENCL_ERROR_NO_DEVICE, "prohibited");
    assert_fails(stencl_cuda_context_create(NULL, 0, NULL, &context), STENCL_ERROR_UNSUPPORTED,
                 "prohibited");
    assert_ok(stencl_context_create("auto", &context));
    assert_string_equal(context->device.info.selector, "opencl:0");
    stencl_context_release(context);
    machine.cuda_devices[1] = mock_gpu("Second");
    assert_ok(stencl_context_create("auto", &context));
    assert_string_equal(context->device.info.selector, "cuda:1");
    stencl_context_release(context);
}

static void a_binary_serves_only_its_own_architecture_and_compiler(void **state)
{
    sandbox_setup(state);
    assert_int_equal(probe_device("cuda").compiles, 1);
    assert_non_null(strstr(machine.options, "=sm_90 --fmad=false"));
    assert_int_equal(probe_device("cuda").disk_hits, 1);
    machine.nvrtcs[0].minor++;
    assert_int_equal(probe_device("cuda").compiles, 1);
    machine.cuda_version += 10;
    assert_int_equal(probe_device("cuda").compiles, 1);
    machine.cuda_devices[0].architecture = 120;
    assert_int_equal(probe_device("cuda").compiles, 1);
    assert_non_null(strstr(machine.options, "=compute_90"));
    sandbox_teardown(state);
}

static CUcontext enter_primary(CUdevice id)
{
    CUcontext own;
    assert_false(cuDevicePrimaryCtxRetain(&own, id) || cuCtxPushCurrent(own));
    return own;
}

static void leave_primary(CUdevice id, CUcontext expected)
{
    CUcontext popped;
    assert_false(cuCtxPopCurrent(&popped) || cuDevicePrimaryCtxRelease(id));
    assert_ptr_equal(popped, expected);
}

static void the_callers_current_context_is_left_as_it_was(void **state)
{
    (void)state;
    machine.cuda_devices[1] = mock_gpu("Second");
    CUcontext own = enter_primary(1);
    probe_device("cuda:0");
    probe_device("cuda:1");
    leave_primary(1, own);
}

static void work_follows_the_callers_streams_without_waiting(void **state)
{
    (void)state;
    int32_t data[PROBE_COUNT] = {5};
    CUcontext own = enter_primary(0);
    CUstream first;
    CUdeviceptr address;
    assert_false(cuStreamCreate(&first, CU_STREAM_NON_BLOCKING));
    assert_false(cuMemAlloc(&address, sizeof data));
    assert_false(cuMemcpyHtoDAsync(address, data, sizeof data, first));

    stencl_context *context;
    stencl_buffer *buffer;
    void *pointer;
    CUstream current;
    memcpy(&pointer, &address, sizeof pointer);
    assert_ok(stencl_cuda_context_create(own, -1, first, &context));
    assert_ok(stencl_cuda_buffer_create(context, pointer, sizeof data, &buffer));
    assert_ok(stencl_cuda_buffer_handle(buffer, &pointer));
    assert_int_equal((uintptr_t)pointer, address);
    assert_ok(probe_add(buffer, 2));
    assert_ok(stencl_cuda_context_set_stream(context, NULL));
    assert_ok(stencl_cuda_context_handles(context, NULL, NULL, &current));
    assert_null(current);
    assert_ok(probe_add(buffer, 10));
    stencl_buffer_release(buffer);
    assert_int_equal(machine.waits, 0);

    assert_false(cuMemcpyDtoHAsync(data, address, sizeof data, NULL) || cuStreamSynchronize(NULL));
    assert_int_equal(data[0], 17);
    assert_false(cuStreamDestroy(first));
    stencl_context_release(context);
    assert_false(cuMemFree(address));
    leave_primary(0, own);
}

static void objects_that_cannot_work_are_refused(void **state)
{
    (void)state;
    machine.cuda_devices[1] = mock_gpu("Second");
    stencl_context *context;
    stencl_context *other;
    stencl_buffer *held;
    stencl_buffer *buffer;
    CUstream stranger;
    void *pointer;
    assert_ok(stencl_cuda_context_create(NULL, 0, NULL, &context));
    assert_ok(stencl_context_create("cuda:1", &other));
    assert_ok(stencl_cuda_context_handles(other, NULL, NULL, &stranger));
    assert_ok(stencl_buffer_create(other, 64, &held));
    assert_ok(stencl_cuda_buffer_handle(held, &pointer));
    const stencl_status refused = STENCL_ERROR_ARGUMENT;
    assert_fails(stencl_cuda_context_set_stream(context, stranger), refused,
                 "another CUDA context");
    assert_fails(stencl_cuda_buffer_create(context, pointer, 64, &buffer), refused,
                 "pointer is not");
    assert_fails(stencl_cuda_buffer_create(context, &held, 8, &buffer), refused, "pointer is not");
    assert_fails(stencl_cuda_buffer_create(context, NULL, 8, &buffer), refused, "pointer is NULL");
    assert_fails(stencl_cuda_buffer_create(other, pointer, 65, &buffer), refused, "runs past");
    assert_fails(stencl_cuda_buffer_create(other, pointer, SIZE_MAX, &buffer), refused,
                 "overflows");
    stencl_context_release(context);
    assert_fails(stencl_cuda_context_create(NULL, 0, stranger, &context), refused, "another CUDA");
    stencl_buffer_release(held);
    stencl_context_release(other);
}

static void a_full_and_a_lost_device_say_so(void **state)
{
    (void)state;
    stencl_context *context;
    stencl_buffer *buffer;
    assert_ok(stencl_context_create("cuda", &context));
    machine.cuda_devices[0].memory = 1000; /* another program has taken the rest */
    assert_fails(stencl_buffer_create(context, 2048, &buffer), STENCL_ERROR_MEMORY,
                 "out of device memory");
    fault_arm(FAULT_LOSS, 1);
    assert_fails(stencl_wait(context), STENCL_ERROR_DEVICE, "the device was lost");
    stencl_context_release(context);
    fault_arm(FAULT_NONE, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_MACHINE(it_says_why_it_has_no_device),
        ON_MACHINE(it_comes_first_and_keeps_cudas_numbering),
        ON_MACHINE(a_prohibited_gpu_is_listed_and_passed_by),
        ON_MACHINE(a_binary_serves_only_its_own_architecture_and_compiler),
        ON_MACHINE(the_callers_current_context_is_left_as_it_was),
        ON_MACHINE(work_follows_the_callers_streams_without_waiting),
        ON_MACHINE(objects_that_cannot_work_are_refused),
        ON_MACHINE(a_full_and_a_lost_device_say_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
