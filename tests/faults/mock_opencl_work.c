/* The mock OpenCL driver's queues, buffers and programs. A command that fails shows only in its
 * event. A program's binary is its source. */
#include "mock_opencl.h"

#include <stdio.h>
#include <string.h>

#define NO_FLOAT64 "#undef cl_khr_fp64\n#define double this_device_has_no_float64\n"

enum { STATIC_LOCAL_BYTES = 1024 };

typedef struct mock_buffer {
    object base;
    cl_context context;
    cl_mem_flags flags;
    char *data;
    size_t size;
    long serial; /* tells it from an earlier buffer at the same address */
    bool owned;
    bool mapped;
    void(CL_CALLBACK *on_destroy)(cl_mem, void *);
    void *user;
} mock_buffer;

typedef struct mock_program {
    object base;
    const mock_device *device;
    engine_program *built;
    char text[];
} mock_program;

typedef struct mock_kernel {
    object base;
    const mock_device *device;
    engine_launch next;
    mock_buffer *buffers[MAX_KERNEL_BUFFERS];
    long serials[MAX_KERNEL_BUFFERS];
} mock_kernel;

static void destroy_queue(void *self)
{
    queue_finish(self);
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id id,
                                      cl_command_queue_properties properties, cl_int *code)
{
    MAY_FAIL_TO_CREATE(code);
    RULE(((mock_context *)context)->device == (mock_device *)id && properties == 0);
    command_queue *made = object_create(sizeof *made, destroy_queue);
    made->context = context;
    return (cl_command_queue)made;
}

cl_int clGetCommandQueueInfo(cl_command_queue queue, cl_command_queue_info name, size_t capacity,
                             void *value, size_t *size)
{
    MAY_FAIL();
    mock_context *context = ((command_queue *)queue)->context;
    const reply to = {capacity, value, size};
    switch (name) {
    case CL_QUEUE_PROPERTIES: return ANSWER(to, cl_command_queue_properties, 0);
    case CL_QUEUE_CONTEXT: return ANSWER(to, cl_context, (cl_context)context);
    case CL_QUEUE_DEVICE: return ANSWER(to, cl_device_id, (cl_device_id)context->device);
    default: return CL_INVALID_VALUE;
    }
}

cl_int clFlush(cl_command_queue queue)
{
    MAY_FAIL();
    machine.flushes++;
    for (command *next = ((command_queue *)queue)->first; next; next = next->next)
        next->flushed = true;
    return CL_SUCCESS;
}

cl_int clFinish(cl_command_queue queue)
{
    if (fault_lost_device())
        queue_finish((command_queue *)queue);
    MAY_FAIL();
    machine.waits++;
    queue_finish((command_queue *)queue);
    return CL_SUCCESS;
}

static cl_int give_event(command *added, cl_event *event)
{
    if (event)
        *event = object_retain(added);
    return CL_SUCCESS;
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint count, const cl_event *list,
                                   cl_event *event)
{
    MAY_FAIL();
    RULE(count == 0 && !list);
    return give_event(queue_add((command_queue *)queue), event);
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue queue, cl_uint count, const cl_event *list,
                                    cl_event *event)
{
    MAY_FAIL();
    command *awaited = (command *)list[0];
    RULE(count == 1 && (awaited->flushed || !awaited->queue));
    command *added = queue_add((command_queue *)queue);
    added->after = object_retain(awaited);
    return give_event(added, event);
}

cl_int clWaitForEvents(cl_uint count, const cl_event *list)
{
    MAY_FAIL();
    RULE(count == 1);
    machine.waits++;
    command_finish((command *)list[0]);
    return CL_SUCCESS;
}

cl_int clGetEventInfo(cl_event event, cl_event_info name, size_t capacity, void *value,
                      size_t *size)
{
    MAY_FAIL();
    RULE(name == CL_EVENT_COMMAND_EXECUTION_STATUS);
    const command *asked = (const command *)event;
    const cl_int ended = asked->failed ? CL_OUT_OF_RESOURCES : CL_COMPLETE;
    return ANSWER(((reply){capacity, value, size}), cl_int, asked->queue ? CL_QUEUED : ended);
}

static void destroy_buffer(void *self)
{
    mock_buffer *buffer = self;
    RULE(!buffer->mapped);
    if (buffer->on_destroy)
        buffer->on_destroy(self, buffer->user);
    if (buffer->owned)
        unwatched_free(buffer->data);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *code)
{
    MAY_FAIL_TO_CREATE(code);
    RULE(!host == !(flags & CL_MEM_USE_HOST_PTR) && size > 0);
    const mock_device *owner = ((mock_context *)context)->device;
    /* Intel's driver would copy any other. */
    RULE(!host || owner->type != STENCL_DEVICE_GPU ||
         ((uintptr_t)host % 4096 == 0 && size % 64 == 0));
    machine.lent_bytes += host ? size : 0;
    if (host && machine.on_loan)
        machine.on_loan(host, size, !(flags & CL_MEM_READ_ONLY));
    if (size > owner->largest_buffer) {
        *code = CL_INVALID_BUFFER_SIZE;
        return NULL;
    }
    mock_buffer *made = object_create(sizeof *made, destroy_buffer);
    made->data = host ? host : memset(unwatched_allocate(size), FRESH_MEMORY, size);
    made->size = size;
    made->context = context;
    made->flags = flags;
    static long created;
    made->serial = ++created;
    made->owned = !host;
    return (cl_mem)made;
}

cl_int clGetMemObjectInfo(cl_mem handle, cl_mem_info name, size_t capacity, void *value,
                          size_t *size)
{
    MAY_FAIL();
    const mock_buffer *buffer = (const mock_buffer *)handle;
    const reply to = {capacity, value, size};
    switch (name) {
    case CL_MEM_TYPE: return ANSWER(to, cl_mem_object_type, CL_MEM_OBJECT_BUFFER);
    case CL_MEM_CONTEXT: return ANSWER(to, cl_context, buffer->context);
    case CL_MEM_SIZE: return ANSWER(to, size_t, buffer->size);
    case CL_MEM_FLAGS: return ANSWER(to, cl_mem_flags, buffer->flags);
    case CL_MEM_ASSOCIATED_MEMOBJECT: return ANSWER(to, cl_mem, NULL);
    case CL_MEM_OFFSET: return ANSWER(to, size_t, 0);
    case CL_MEM_HOST_PTR: return ANSWER(to, void *, buffer->owned ? NULL : buffer->data);
    default: return CL_INVALID_VALUE;
    }
}

cl_int clSetMemObjectDestructorCallback(cl_mem buffer, void(CL_CALLBACK *notify)(cl_mem, void *),
                                        void *user)
{
    MAY_FAIL();
    ((mock_buffer *)buffer)->on_destroy = notify;
    ((mock_buffer *)buffer)->user = user;
    return CL_SUCCESS;
}

void *clEnqueueMapBuffer(cl_command_queue queue, cl_mem handle, cl_bool blocking,
                         cl_map_flags flags, size_t offset, size_t size, cl_uint count,
                         const cl_event *list, cl_event *event, cl_int *code)
{
    MAY_FAIL_TO_CREATE(code);
    mock_buffer *buffer = (mock_buffer *)handle;
    RULE(blocking && flags && offset + size <= buffer->size && !count && !list && !event);
    queue_finish((command_queue *)queue);
    buffer->mapped = true;
    return buffer->data + offset;
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem handle, void *host, cl_uint count,
                               const cl_event *list, cl_event *event)
{
    mock_buffer *buffer = (mock_buffer *)handle;
    RULE(queue && buffer->mapped && host == buffer->data && !count && !list && !event);
    buffer->mapped = false;
    return CL_SUCCESS;
}

static char *reach(cl_mem handle, size_t offset, size_t size)
{
    const mock_buffer *buffer = (const mock_buffer *)handle;
    RULE(!buffer->mapped && offset + size <= buffer->size);
    return buffer->data + offset;
}

static cl_int hold(command *added, cl_mem buffer, cl_event *event)
{
    added->holds[0] = object_retain(buffer);
    return give_event(added, event);
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                            size_t size, const void *host, cl_uint count, const cl_event *list,
                            cl_event *event)
{
    MAY_FAIL();
    RULE(!blocking && !count && !list);
    return hold(queue_copy((command_queue *)queue, reach(buffer, offset, size), host, size), buffer,
                event);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                           size_t size, void *host, cl_uint count, const cl_event *list,
                           cl_event *event)
{
    MAY_FAIL();
    RULE(!blocking && !count && !list);
    return hold(queue_copy((command_queue *)queue, host, reach(buffer, offset, size), size), buffer,
                event);
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **texts,
                                     const size_t *lengths, cl_int *code)
{
    MAY_FAIL_TO_CREATE(code);
    RULE(count == 1 && !lengths);
    const size_t size = strlen(texts[0]) + 1;
    mock_program *made = object_create(sizeof *made + size, NULL);
    made->device = ((mock_context *)context)->device;
    memcpy(made->text, texts[0], size);
    return (cl_program)made;
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id *devices,
                                     const size_t *sizes, const unsigned char **binaries,
                                     cl_int *statuses, cl_int *code)
{
    const char *text = (const char *)binaries[0];
    RULE(devices && !statuses && strnlen(text, sizes[0]) + 1 == sizes[0]);
    *code = CL_INVALID_BINARY;
    return machine.refuses_binaries ? NULL
                                    : clCreateProgramWithSource(context, count, &text, NULL, code);
}

cl_int clBuildProgram(cl_program handle, cl_uint count, const cl_device_id *devices,
                      const char *options, void(CL_CALLBACK *notify)(cl_program, void *),
                      void *user)
{
    MAY_FAIL();
    mock_program *self = (mock_program *)handle;
    RULE(count == 1 && (mock_device *)devices[0] == self->device && !notify && !user);
    snprintf(machine.options, sizeof machine.options, "%s", options);
    self->built = engine_build(self->device->lacks_float64 ? NO_FLOAT64 : "", self->text);
    return self->built ? CL_SUCCESS : CL_BUILD_PROGRAM_FAILURE;
}

cl_int clGetProgramInfo(cl_program handle, cl_program_info name, size_t capacity, void *value,
                        size_t *size)
{
    MAY_FAIL();
    const mock_program *self = (const mock_program *)handle;
    const reply to = {capacity, value, size};
    machine.binary_requests += name == CL_PROGRAM_BINARY_SIZES || name == CL_PROGRAM_BINARIES;
    switch (name) {
    case CL_PROGRAM_NUM_DEVICES: return ANSWER(to, cl_uint, 1);
    case CL_PROGRAM_DEVICES: return ANSWER(to, cl_device_id, (cl_device_id)self->device);
    case CL_PROGRAM_BINARY_SIZES: return ANSWER(to, size_t, strlen(self->text) + 1);
    case CL_PROGRAM_BINARIES:
        return answer_string((reply){SIZE_MAX, *(char **)value, NULL}, self->text);
    default: return CL_INVALID_VALUE;
    }
}

cl_int clGetProgramBuildInfo(cl_program handle, cl_device_id id, cl_program_build_info name,
                             size_t capacity, void *value, size_t *size)
{
    MAY_FAIL();
    RULE(handle && id && name == CL_PROGRAM_BUILD_LOG);
    return answer_string((reply){capacity, value, size}, "the mock's log");
}

cl_kernel clCreateKernel(cl_program handle, const char *name, cl_int *code)
{
    MAY_FAIL_TO_CREATE(code);
    const mock_program *owner = (const mock_program *)handle;
    engine_kernel *found = engine_find(owner->built, name);
    RULE(found);
    mock_kernel *made = object_create(sizeof *made, NULL);
    made->device = owner->device;
    made->next = (engine_launch){.kernel = found, .buffer_count = engine_buffer_count(found)};
    return (cl_kernel)made;
}

cl_int clGetKernelWorkGroupInfo(cl_kernel handle, cl_device_id id, cl_kernel_work_group_info name,
                                size_t capacity, void *value, size_t *size)
{
    MAY_FAIL();
    const mock_kernel *self = (const mock_kernel *)handle;
    const reply to = {capacity, value, size};
    RULE((mock_device *)id == self->device);
    if (name == CL_KERNEL_LOCAL_MEM_SIZE)
        return ANSWER(to, cl_ulong, STATIC_LOCAL_BYTES);
    RULE(name == CL_KERNEL_WORK_GROUP_SIZE);
    return ANSWER(to, size_t, self->device->kernel_group_limit);
}

cl_int clSetKernelArg(cl_kernel handle, cl_uint index, size_t size, const void *value)
{
    MAY_FAIL();
    mock_kernel *self = (mock_kernel *)handle;
    if ((int)index < self->next.buffer_count) {
        RULE(size == sizeof(cl_mem));
        memcpy(&self->buffers[index], value, size);
        RULE(self->buffers[index] != NULL); /* as on clvk */
        self->serials[index] = self->buffers[index]->serial;
        return CL_SUCCESS;
    }
    RULE((int)index == self->next.buffer_count && size <= sizeof self->next.arguments);
    memcpy(self->next.arguments, value, size);
    self->next.argument_size = size;
    return CL_SUCCESS;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel handle, cl_uint axes,
                              const size_t *offsets, const size_t *items, const size_t *shape,
                              cl_uint count, const cl_event *list, cl_event *event)
{
    MAY_FAIL();
    mock_kernel *self = (mock_kernel *)handle;
    RULE(axes == 3 && !offsets && shape && !count && !list);
    RULE(STATIC_LOCAL_BYTES <= self->device->local_memory);
    memcpy(self->next.items, items, sizeof self->next.items);
    memcpy(self->next.group_shape, shape, sizeof self->next.group_shape);
    command *added = queue_launch((command_queue *)queue, &self->next, self->device);
    for (int index = 0; index < self->next.buffer_count; index++) {
        mock_buffer *buffer = object_retain(self->buffers[index]);
        RULE(buffer->serial == self->serials[index]);
        added->holds[index] = buffer;
        added->launch->buffers[index].data = reach((cl_mem)buffer, 0, 0);
        added->launch->buffers[index].size = buffer->size;
    }
    return give_event(added, event);
}

REFERENCE_FUNCTION(clReleaseCommandQueue, cl_command_queue, object_release)
REFERENCE_FUNCTION(clReleaseEvent, cl_event, object_release)
REFERENCE_FUNCTION(clReleaseKernel, cl_kernel, object_release)
REFERENCE_FUNCTION(clReleaseMemObject, cl_mem, object_release)
REFERENCE_FUNCTION(clReleaseProgram, cl_program, object_release)
REFERENCE_FUNCTION(clRetainCommandQueue, cl_command_queue, object_retain)
REFERENCE_FUNCTION(clRetainMemObject, cl_mem, object_retain)
