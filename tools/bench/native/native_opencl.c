#include "native.h"

#include "backend/opencl/api.h"
#include "base/library.h"

#include <stencl/opencl.h>

#include <stdlib.h>

static const char *const SOURCE =
    "kernel void copy(global const uint4 *restrict from, global uint4 *restrict to)\n"
    "{\n"
    "    to[get_global_id(0)] = from[get_global_id(0)];\n"
    "}\n"
    "kernel void scan(global const uint4 *restrict from, global uint4 *restrict to)\n"
    "{\n"
    "    const uint4 found = from[get_global_id(0)];\n"
    "    if ((found.x | found.y | found.z | found.w) == 0)\n"
    "        to[get_global_id(0)] = found;\n"
    "}\n"
    "kernel void empty(int unused) {}\n";

#define BENCH_FUNCTIONS(X)                                                                         \
    X(clBuildProgram)                                                                              \
    X(clCreateKernel)                                                                              \
    X(clCreateProgramWithSource)                                                                   \
    X(clEnqueueCopyBuffer)                                                                         \
    X(clEnqueueNDRangeKernel)                                                                      \
    X(clEnqueueReadBuffer)                                                                         \
    X(clEnqueueWriteBuffer)                                                                        \
    X(clFinish)                                                                                    \
    X(clGetKernelWorkGroupInfo)                                                                    \
    X(clReleaseKernel)                                                                             \
    X(clReleaseProgram)                                                                            \
    X(clSetKernelArg)

typedef struct opencl {
    native calls;
    struct {
        BENCH_FUNCTIONS(LIBRARY_FIELD)
    } api;
    cl_command_queue queue;
    cl_program program;
    cl_kernel copy;
    cl_kernel scan;
    cl_kernel empty;
    size_t group_size;
} opencl;

static bool accept(outcome *result, cl_int error)
{
    return error == CL_SUCCESS ||
           outcome_stop(result, VERDICT_FAILED, "a direct OpenCL call gave error %d", error);
}

static bool memory_of(stencl_buffer *buffer, cl_mem *memory, outcome *result)
{
    return outcome_accept(result, stencl_opencl_buffer_handle(buffer, memory));
}

static bool driver_copy(native *self, stencl_buffer *from, stencl_buffer *to, size_t size,
                        outcome *result)
{
    const opencl *cl = (opencl *)self;
    cl_mem source = NULL;
    cl_mem target = NULL;
    return memory_of(from, &source, result) && memory_of(to, &target, result) &&
           accept(result, cl->api.clEnqueueCopyBuffer(cl->queue, source, target, 0, 0, size, 0,
                                                      NULL, NULL));
}

static bool launch(const opencl *cl, cl_kernel kernel, size_t threads, size_t group_size,
                   outcome *result)
{
    return accept(result, cl->api.clEnqueueNDRangeKernel(cl->queue, kernel, 1, NULL, &threads,
                                                         &group_size, 0, NULL, NULL));
}

static bool launch_over(const opencl *cl, cl_kernel kernel, stencl_buffer *from, stencl_buffer *to,
                        size_t size, outcome *result)
{
    cl_mem source = NULL;
    cl_mem target = NULL;
    return memory_of(from, &source, result) && memory_of(to, &target, result) &&
           accept(result, cl->api.clSetKernelArg(kernel, 0, sizeof(cl_mem), &source)) &&
           accept(result, cl->api.clSetKernelArg(kernel, 1, sizeof(cl_mem), &target)) &&
           launch(cl, kernel, size / NATIVE_THREAD_BYTES, cl->group_size, result);
}

static bool kernel_copy(native *self, stencl_buffer *from, stencl_buffer *to, size_t size,
                        outcome *result)
{
    return launch_over((opencl *)self, ((opencl *)self)->copy, from, to, size, result);
}

static bool kernel_read(native *self, stencl_buffer *from, stencl_buffer *to, size_t size,
                        outcome *result)
{
    return launch_over((opencl *)self, ((opencl *)self)->scan, from, to, size, result);
}

static bool launch_empty(native *self, outcome *result)
{
    const opencl *cl = (opencl *)self;
    return launch(cl, cl->empty, 1, 1, result);
}

static bool upload(native *self, const void *from, stencl_buffer *to, size_t size, outcome *result)
{
    const opencl *cl = (opencl *)self;
    cl_mem target = NULL;
    return memory_of(to, &target, result) &&
           accept(result, cl->api.clEnqueueWriteBuffer(cl->queue, target, CL_FALSE, 0, size, from,
                                                       0, NULL, NULL)) &&
           self->wait(self, result);
}

static bool download(native *self, stencl_buffer *from, void *to, size_t size, outcome *result)
{
    const opencl *cl = (opencl *)self;
    cl_mem source = NULL;
    return memory_of(from, &source, result) &&
           accept(result, cl->api.clEnqueueReadBuffer(cl->queue, source, CL_TRUE, 0, size, to, 0,
                                                      NULL, NULL));
}

static bool wait_for_queue(native *self, outcome *result)
{
    const opencl *cl = (opencl *)self;
    return accept(result, cl->api.clFinish(cl->queue));
}

static void close_opencl(native *self)
{
    opencl *cl = (opencl *)self;
    if (cl->copy)
        cl->api.clReleaseKernel(cl->copy);
    if (cl->scan)
        cl->api.clReleaseKernel(cl->scan);
    if (cl->empty)
        cl->api.clReleaseKernel(cl->empty);
    if (cl->program)
        cl->api.clReleaseProgram(cl->program);
    free(cl);
}

static cl_int build_kernels(opencl *cl, cl_context context, cl_device_id device)
{
    const char *source = SOURCE;
    const cl_int unused = 0;
    size_t limit = 0;
    cl_int error = CL_SUCCESS;
    cl->program = cl->api.clCreateProgramWithSource(context, 1, &source, NULL, &error);
    if (error == CL_SUCCESS)
        error = cl->api.clBuildProgram(cl->program, 1, &device, "", NULL, NULL);
    if (error == CL_SUCCESS)
        cl->copy = cl->api.clCreateKernel(cl->program, "copy", &error);
    if (error == CL_SUCCESS)
        cl->scan = cl->api.clCreateKernel(cl->program, "scan", &error);
    if (error == CL_SUCCESS)
        cl->empty = cl->api.clCreateKernel(cl->program, "empty", &error);
    if (error == CL_SUCCESS)
        error = cl->api.clSetKernelArg(cl->empty, 0, sizeof unused, &unused);
    if (error == CL_SUCCESS)
        error = cl->api.clGetKernelWorkGroupInfo(cl->copy, device, CL_KERNEL_WORK_GROUP_SIZE,
                                                 sizeof limit, &limit, NULL);
    cl->group_size = NATIVE_GROUP_SIZE;
    while (cl->group_size > limit && cl->group_size > 1)
        cl->group_size /= 2;
    return error;
}

/* From where the library takes its own, since the queue is the library's. */
static bool find_functions(opencl *cl, outcome *result)
{
    const char *trouble = LIBRARY_BIND(NULL, BENCH_FUNCTIONS, &cl->api);
    void *library = trouble ? os_library_open(OPENCL_LIBRARY, &trouble) : NULL;
    if (library)
        trouble = LIBRARY_BIND(library, BENCH_FUNCTIONS, &cl->api);
    return !trouble || outcome_stop(result, VERDICT_FAILED, "cannot call OpenCL: %s", trouble);
}

bool native_open_opencl(stencl_context *context, native **driver, outcome *result)
{
    opencl *cl = calloc(1, sizeof *cl);
    if (!cl)
        return outcome_stop(result, VERDICT_FAILED, "out of host memory");
    cl->calls = (native){driver_copy, kernel_copy, kernel_read,    launch_empty,
                         upload,      download,    wait_for_queue, close_opencl};
    *driver = &cl->calls;
    cl_context own = NULL;
    cl_device_id device = NULL;
    return find_functions(cl, result) &&
           outcome_accept(result,
                          stencl_opencl_context_handles(context, &own, &device, &cl->queue)) &&
           accept(result, build_kernels(cl, own, device));
}
