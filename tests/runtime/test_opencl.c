/* Sharing a queue and buffers with the caller's own OpenCL code, on a real driver. */
#include "probe.h"
#include "support.h"

#include "backend/opencl/api.h"
#include <stencl/cuda.h>
#include <stencl/opencl.h>

#include <stdlib.h>

enum { SIDE = 8, IMAGE_BYTES = sizeof(float[SIDE][SIDE]) };

/* The caller's objects. */
static cl_device_id id;
static cl_context own_context;
static cl_command_queue own_queue;
static stencl_device_info listed = {.struct_size = sizeof listed};

static int adopt_setup(void **state)
{
    stencl_context *context;
    assert_ok(stencl_context_create("opencl", &context));
    assert_ok(stencl_opencl_context_handles(context, NULL, &id, NULL));
    assert_ok(stencl_context_device(context, &listed));
    stencl_context_release(context);
    own_context = clCreateContext(NULL, 1, &id, NULL, NULL, NULL);
    own_queue = clCreateCommandQueue(own_context, id, 0, NULL);
    assert_ok(stencl_opencl_context_create(own_queue, &context));
    *state = context;
    /* From here on, stencl's hold alone keeps them. */
    return clReleaseCommandQueue(own_queue) || clReleaseContext(own_context);
}

static void the_context_is_the_callers(void **state)
{
    cl_context context;
    cl_command_queue queue;
    stencl_device_info info = {.struct_size = sizeof info};
    assert_ok(stencl_opencl_context_handles(*state, &context, NULL, &queue));
    assert_true(context == own_context && queue == own_queue);
    assert_ok(stencl_context_device(*state, &info));
    assert_string_equal(info.selector, listed.selector);
    assert_true(probe_works(*state));
}

static void work_joins_the_callers_queue_without_waiting(void **state)
{
    int32_t data[PROBE_COUNT] = {5};
    cl_mem own = clCreateBuffer(own_context, CL_MEM_READ_WRITE, sizeof data, NULL, NULL);
    /* Nothing in the queue can run yet, so any hidden wait would hang. */
    cl_event gate = clCreateUserEvent(own_context, NULL);
    assert_false(
        clEnqueueWriteBuffer(own_queue, own, CL_FALSE, 0, sizeof data, data, 1, &gate, NULL));
    stencl_buffer *buffer;
    cl_mem handle;
    assert_ok(stencl_opencl_buffer_create(*state, own, &buffer));
    assert_ok(stencl_opencl_buffer_handle(buffer, &handle));
    assert_ptr_equal(handle, own);
    assert_ok(probe_add(buffer, 2));
    stencl_buffer_release(buffer);

    assert_false(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_false(clEnqueueReadBuffer(own_queue, own, CL_TRUE, 0, sizeof data, data, 0, NULL, NULL));
    assert_int_equal(data[0], 7);
    assert_int_equal(counters_of(*state).allocations, 0);
    assert_false(clReleaseEvent(gate) || clReleaseMemObject(own));
}

static void a_sub_buffer_knows_its_size_and_place(void **state)
{
    const cl_buffer_region part = {4096, 100};
    cl_mem whole = clCreateBuffer(own_context, CL_MEM_READ_WRITE, 8192, NULL, NULL);
    cl_mem inner = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &part, NULL);
    stencl_buffer *outer_buffer;
    stencl_buffer *inner_buffer;
    assert_ok(stencl_opencl_buffer_create(*state, whole, &outer_buffer));
    assert_ok(stencl_opencl_buffer_create(*state, inner, &inner_buffer));
    assert_int_equal(inner_buffer->block.size, part.size);
    assert_ptr_equal(inner_buffer->block.space, outer_buffer->block.space);
    assert_int_equal(inner_buffer->block.address - outer_buffer->block.address, part.origin);
    stencl_buffer_release(inner_buffer);
    stencl_buffer_release(outer_buffer);
    assert_false(clReleaseMemObject(inner) || clReleaseMemObject(whole));
}

static stencl_array image_in(stencl_context *context, cl_mem handle)
{
    stencl_buffer *buffer;
    assert_ok(stencl_opencl_buffer_create(context, handle, &buffer));
    return stencl_device_array(buffer, STENCL_FLOAT32, STENCL_SHAPE(SIDE, SIDE));
}

static stencl_array new_image(stencl_context *context, cl_mem_flags flags, void *host)
{
    cl_mem handle = clCreateBuffer(own_context, flags, IMAGE_BYTES, host, NULL);
    const stencl_array image = image_in(context, handle);
    assert_false(clReleaseMemObject(handle));
    return image;
}

static void one_memory_under_two_names_overlaps(void **state)
{
    stencl_buffer *buffer;
    cl_mem handle;
    assert_ok(stencl_buffer_create(*state, IMAGE_BYTES, &buffer));
    assert_ok(stencl_opencl_buffer_handle(buffer, &handle));
    const stencl_array ours = stencl_device_array(buffer, STENCL_FLOAT32, STENCL_SHAPE(SIDE, SIDE));
    const stencl_array theirs = image_in(*state, handle);
    assert_fails(stencl_laplacian(*state, &ours, &theirs, NULL), STENCL_ERROR_ARGUMENT, "overlaps");
    stencl_buffer_release(theirs.buffer);
    stencl_buffer_release(buffer);

    static float pixels[SIDE][SIDE];
    const stencl_array host = stencl_host_array(pixels, STENCL_FLOAT32, STENCL_SHAPE(SIDE, SIDE));
    const stencl_array lent = new_image(*state, CL_MEM_USE_HOST_PTR, pixels);
    if (listed.type == STENCL_DEVICE_CPU)
        assert_fails(stencl_laplacian(*state, &host, &lent, NULL), STENCL_ERROR_ARGUMENT,
                     "overlaps");
    stencl_buffer_release(lent.buffer);
}

static void a_buffer_is_used_only_as_its_flags_allow(void **state)
{
    const stencl_array source = new_image(*state, CL_MEM_READ_ONLY, NULL);
    const stencl_array sink = new_image(*state, CL_MEM_WRITE_ONLY, NULL);
    const stencl_array plain = new_image(*state, CL_MEM_READ_WRITE, NULL);
    assert_fails(stencl_copy(*state, &plain, &source), STENCL_ERROR_ARGUMENT, "may only read");
    assert_fails(stencl_copy(*state, &sink, &plain), STENCL_ERROR_ARGUMENT, "may only write");
    assert_ok(stencl_copy(*state, &source, &sink));
    stencl_buffer_release(source.buffer);
    stencl_buffer_release(sink.buffer);
    stencl_buffer_release(plain.buffer);
}

static void objects_that_cannot_work_are_refused(void **state)
{
    stencl_context *context;
    stencl_buffer *buffer;
    assert_fails(stencl_opencl_context_create(NULL, &context), STENCL_ERROR_ARGUMENT,
                 "queue is NULL");
    assert_fails(stencl_opencl_buffer_create(*state, NULL, &buffer), STENCL_ERROR_ARGUMENT, "NULL");
    assert_int_not_equal(stencl_cuda_context_set_stream(*state, NULL), STENCL_OK);

    cl_context other = clCreateContext(NULL, 1, &id, NULL, NULL, NULL);
    cl_mem stranger = clCreateBuffer(other, CL_MEM_READ_WRITE, 64, NULL, NULL);
    assert_fails(stencl_opencl_buffer_create(*state, stranger, &buffer), STENCL_ERROR_ARGUMENT,
                 "another OpenCL context");
    cl_command_queue unordered =
        clCreateCommandQueue(other, id, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
    if (unordered) { /* a device need not have such queues */
        assert_fails(stencl_opencl_context_create(unordered, &context), STENCL_ERROR_ARGUMENT,
                     "out of order");
        clReleaseCommandQueue(unordered);
    }
    assert_false(clReleaseMemObject(stranger) || clReleaseContext(other));
}

#define ADOPTED(test) cmocka_unit_test_setup_teardown(test, adopt_setup, context_teardown)

int main(void)
{
    setenv("STENCL_CACHE_DIR", "", 1);
    const struct CMUnitTest tests[] = {
        ADOPTED(the_context_is_the_callers),
        ADOPTED(work_joins_the_callers_queue_without_waiting),
        ADOPTED(a_sub_buffer_knows_its_size_and_place),
        ADOPTED(one_memory_under_two_names_overlaps),
        ADOPTED(a_buffer_is_used_only_as_its_flags_allow),
        ADOPTED(objects_that_cannot_work_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
