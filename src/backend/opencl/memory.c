/* OpenCL buffers, and copies to and from them. */
#include "backend/opencl/session.h"
#include "base/os.h"
#include "base/text.h"

static stencl_status create(const opencl_session *session, cl_mem_flags flags, void *host,
                            memory *block)
{
    cl_int code;
    block->handle = opencl_driver.clCreateBuffer(session->context, flags, block->size, host, &code);
    return opencl_check(code, "clCreateBuffer");
}

static void CL_CALLBACK free_storage(cl_mem buffer, void *storage)
{
    (void)buffer;
    os_free_aligned(storage);
}

static bool shares_memory(const opencl_session *session)
{
    return session->on_host || session->borrows_pages;
}

static stencl_status allocate_storage(const opencl_session *session, size_t size, void **storage)
{
    *storage = session->borrows_pages ? os_allocate_pages(size) : os_allocate_aligned(size);
    return *storage ? STENCL_OK : FAIL_MEMORY(bytes_text(size).text);
}

/* A CPU's driver would take small pages, so the storage is ours. */
static stencl_status create_on_host(const opencl_session *session, memory *block)
{
    void *storage;
    TRY(allocate_storage(session, block->size, &storage));
    block->address = (uintptr_t)storage;
    stencl_status status = create(session, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, storage, block);
    if (status == STENCL_OK) {
        status =
            OPENCL_CALL(clSetMemObjectDestructorCallback, block->handle, free_storage, storage);
        if (status != STENCL_OK)
            opencl_driver.clReleaseMemObject(block->handle);
    }
    if (status != STENCL_OK)
        os_free_aligned(storage);
    return status;
}

/* Drivers lock the pages of a mapped buffer that they allocated on the host. It is mapped in a
 * side lane, so as not to wait for kernels. */
static stencl_status create_pinned(opencl_session *session, memory *block)
{
    opencl_command command;
    TRY(opencl_begin(session, LANE_UPLOAD, &command));
    TRY(create(session, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, NULL, block));
    cl_int code;
    block->host = opencl_driver.clEnqueueMapBuffer(command.queue, block->handle, CL_TRUE,
                                                   CL_MAP_READ | CL_MAP_WRITE, 0, block->size, 0,
                                                   NULL, NULL, &code);
    if (code != CL_SUCCESS)
        opencl_driver.clReleaseMemObject(block->handle);
    return opencl_check(code, "clEnqueueMapBuffer");
}

static stencl_status ask(cl_mem buffer, cl_mem_info name, void *answer, size_t size)
{
    const cl_int code = opencl_driver.clGetMemObjectInfo(buffer, name, size, answer, NULL);
    if (code == CL_INVALID_MEM_OBJECT)
        return FAIL_ARGUMENT("handle is not a valid cl_mem");
    return opencl_check(code, "clGetMemObjectInfo");
}

/* Takes the size and flags from the driver, and finds which other blocks this one may overlap. */
static stencl_status retain_foreign(const opencl_session *session, memory *block)
{
    cl_mem buffer = block->handle;
    if (!buffer)
        return FAIL_ARGUMENT("handle is NULL");
    cl_mem_object_type type = 0;
    cl_context context = NULL;
    cl_mem_flags flags = 0;
    cl_mem parent = NULL;
    size_t offset = 0;
    void *host = NULL;
    TRY(ask(buffer, CL_MEM_TYPE, &type, sizeof type));
    TRY(ask(buffer, CL_MEM_CONTEXT, &context, sizeof(cl_context)));
    if (type != CL_MEM_OBJECT_BUFFER)
        return FAIL_ARGUMENT("the cl_mem is an OpenCL image or pipe, not a buffer");
    if (context != session->context)
        return FAIL_ARGUMENT("the cl_mem belongs to another OpenCL context");
    TRY(ask(buffer, CL_MEM_SIZE, &block->size, sizeof block->size));
    TRY(ask(buffer, CL_MEM_FLAGS, &flags, sizeof flags));
    block->read_only = (flags & CL_MEM_READ_ONLY) != 0;
    block->write_only = (flags & CL_MEM_WRITE_ONLY) != 0;
    TRY(ask(buffer, CL_MEM_ASSOCIATED_MEMOBJECT, &parent, sizeof(cl_mem)));
    TRY(ask(buffer, CL_MEM_OFFSET, &offset, sizeof offset));
    TRY(ask(buffer, CL_MEM_HOST_PTR, &host, sizeof host));
    if (host && shares_memory(session)) {
        block->address = (uintptr_t)host;
    } else {
        block->space = parent ? parent : buffer;
        block->address = offset;
    }
    return OPENCL_CALL(clRetainMemObject, buffer);
}

stencl_status opencl_allocate(void *opaque, memory *block)
{
    opencl_session *session = opaque;
    block->space = NULL;
    block->address = 0;
    switch (block->kind) {
    case MEMORY_FOREIGN: return retain_foreign(session, block);
    case MEMORY_DEVICE:
        if (session->on_host)
            return create_on_host(session, block);
        TRY(create(session, CL_MEM_READ_WRITE, NULL, block));
        block->space = block->handle;
        return STENCL_OK;
    case MEMORY_PINNED:
        /* OpenCL pins only buffers, so anything larger is ordinary memory. */
        block->handle = NULL;
        TRY(shares_memory(session) || block->size > session->largest_buffer
                ? allocate_storage(session, block->size, &block->host)
                : create_pinned(session, block));
        break;
    case MEMORY_BORROWED:
        /* Intel's driver takes pages that cannot be written only if the host will not write. */
        TRY(create(session, CL_MEM_READ_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_USE_HOST_PTR,
                   block->host, block));
        break;
    case MEMORY_WRITTEN:
        TRY(create(session, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, block->host, block));
        break;
    }
    block->address = (uintptr_t)block->host;
    return STENCL_OK;
}

void opencl_release(void *opaque, memory *block)
{
    opencl_session *session = opaque;
    session->releases++;
    if (block->kind == MEMORY_PINNED) {
        /* To the driver, copies use a plain pointer, which it cannot keep alive. */
        opencl_drain(session);
        if (!block->handle) {
            os_free_aligned(block->host);
            return;
        }
        cl_command_queue queue = session->queues[LANE_UPLOAD];
        opencl_driver.clEnqueueUnmapMemObject(queue, block->handle, block->host, 0, NULL, NULL);
        opencl_driver.clFinish(queue);
    }
    opencl_driver.clReleaseMemObject(block->handle);
}

stencl_status opencl_copy(void *opaque, lane in, copy_direction direction, const memory *block,
                          size_t offset, void *host, size_t size)
{
    opencl_session *session = opaque;
    if (size == 0)
        return STENCL_OK;
    opencl_command command;
    TRY(opencl_begin(session, in, &command));
    if (direction == COPY_TO_DEVICE)
        return opencl_end(session,
                          OPENCL_CALL(clEnqueueWriteBuffer, command.queue, block->handle, CL_FALSE,
                                      offset, size, host, 0, NULL, command.event));
    return opencl_end(session, OPENCL_CALL(clEnqueueReadBuffer, command.queue, block->handle,
                                           CL_FALSE, offset, size, host, 0, NULL, command.event));
}
