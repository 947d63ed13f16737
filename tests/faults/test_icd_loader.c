/* Finding OpenCL at run time. Once found it stays, so each case has a process of its own. */
#include "mock_opencl.h"
#include "probe.h"
#include "sandbox.h"
#include "support.h"

#include <stencl/opencl.h>

#define assert_absent(words)                                                                       \
    assert_fails(stencl_backend_check("opencl"), STENCL_ERROR_NO_DEVICE, words)

static void without_a_loader_auto_takes_the_host(void)
{
    machine.lacks_icd_loader = machine.lacks_libcuda = true;
    assert_absent("its loader is missing (no such file)");
    stencl_context *context;
    assert_ok(stencl_context_create("auto", &context));
    assert_string_equal(context->device.info.selector, "host");
    stencl_context_release(context);
    assert_fails(stencl_opencl_context_create((cl_command_queue)&machine, &context),
                 STENCL_ERROR_NO_DEVICE, "loader is missing");
}

static void an_old_loader_is_refused_and_a_later_one_is_found(void)
{
    machine.lacks_function = "clEnqueueMarkerWithWaitList";
    assert_absent("older than version 1.2: it lacks clEnqueueMarkerWithWaitList");
    machine.lacks_function = NULL;
    assert_int_equal(probe_device("opencl").compiles, 1);
}

static void a_queue_may_be_handed_over_in_the_first_call(void)
{
    cl_device_id id = (cl_device_id)&machine.platforms[0].devices[1];
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)&machine.platforms[0], 0};
    cl_int code;
    cl_context own = clCreateContext(properties, 1, &id, NULL, NULL, &code);
    cl_command_queue queue = clCreateCommandQueue(own, id, 0, &code);
    stencl_context *context;
    assert_ok(stencl_opencl_context_create(queue, &context));
    assert_string_equal(context->device.info.selector, "opencl:1");

    int32_t data[PROBE_COUNT] = {5};
    cl_mem storage = clCreateBuffer(own, CL_MEM_USE_HOST_PTR, sizeof data, data, &code);
    stencl_buffer *buffer;
    assert_ok(stencl_opencl_buffer_create(context, storage, &buffer));
    assert_ok(probe_add(buffer, 2));
    assert_int_equal(clFinish(queue), CL_SUCCESS);
    assert_int_equal(data[0], 7);
    stencl_buffer_release(buffer);
    stencl_context_release(context);
    clReleaseMemObject(storage);
    clReleaseCommandQueue(queue);
    clReleaseContext(own);
    assert_int_equal(machine.objects, 0);
}

static void the_applications_own_opencl_needs_no_loader(void)
{
    machine.lacks_icd_loader = machine.process_has_opencl = true;
    a_queue_may_be_handed_over_in_the_first_call();
    assert_int_equal(probe_device("opencl").compiles, 1);
}

typedef struct alone {
    void (*body)(void);
} alone;

static void run_alone(void **state)
{
    assert_child_passes(((const alone *)*state)->body);
}

#define ALONE(test)                                                                                \
    {                                                                                              \
#test, run_alone, machine_reset, NULL, &(alone)                                            \
        {                                                                                          \
            test                                                                                   \
        }                                                                                          \
    }

int main(void)
{
    const struct CMUnitTest tests[] = {
        ALONE(without_a_loader_auto_takes_the_host),
        ALONE(an_old_loader_is_refused_and_a_later_one_is_found),
        ALONE(a_queue_may_be_handed_over_in_the_first_call),
        ALONE(the_applications_own_opencl_needs_no_loader),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
