/* Stands between the library and the ICD loader, which it opens on first use. A wheel so needs no
 * libOpenCL to be imported, and finds the system's where there is one. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl_ext.h>

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

typedef void (*any_function)(void);
typedef void(CL_CALLBACK *build_callback)(cl_program, void *);
typedef void(CL_CALLBACK *context_callback)(const char *, const void *, size_t, void *);
typedef void(CL_CALLBACK *memory_callback)(cl_mem, void *);

static void *loader;

static void open_loader(void)
{
    loader = dlopen("libOpenCL.so.1", RTLD_NOW);
}

static any_function find(_Atomic any_function *known, const char *name)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    any_function function = *known;
    if (!function && pthread_once(&once, open_loader) == 0 && loader) {
        const void *address = dlsym(loader, name);
        memcpy(&function, &address, sizeof function);
        *known = function;
    }
    return function;
}

/* Every other call needs a platform from this one, and so comes only where there is a loader. */
cl_int clGetPlatformIDs(cl_uint num_entries, cl_platform_id *platforms, cl_uint *num_platforms)
{
    static _Atomic any_function known;
    __typeof__(&clGetPlatformIDs) function = (__typeof__(function))find(&known, __func__);
    return function ? function(num_entries, platforms, num_platforms) : CL_PLATFORM_NOT_FOUND_KHR;
}

#define PARAMETERS_1(type) type a1
#define PARAMETERS_2(type, ...) type a2, PARAMETERS_1(__VA_ARGS__)
#define PARAMETERS_3(type, ...) type a3, PARAMETERS_2(__VA_ARGS__)
#define PARAMETERS_4(type, ...) type a4, PARAMETERS_3(__VA_ARGS__)
#define PARAMETERS_5(type, ...) type a5, PARAMETERS_4(__VA_ARGS__)
#define PARAMETERS_6(type, ...) type a6, PARAMETERS_5(__VA_ARGS__)
#define PARAMETERS_7(type, ...) type a7, PARAMETERS_6(__VA_ARGS__)
#define PARAMETERS_8(type, ...) type a8, PARAMETERS_7(__VA_ARGS__)
#define PARAMETERS_9(type, ...) type a9, PARAMETERS_8(__VA_ARGS__)
#define PARAMETERS_10(type, ...) type a10, PARAMETERS_9(__VA_ARGS__)

#define ARGUMENTS_1 a1
#define ARGUMENTS_2 a2, ARGUMENTS_1
#define ARGUMENTS_3 a3, ARGUMENTS_2
#define ARGUMENTS_4 a4, ARGUMENTS_3
#define ARGUMENTS_5 a5, ARGUMENTS_4
#define ARGUMENTS_6 a6, ARGUMENTS_5
#define ARGUMENTS_7 a7, ARGUMENTS_6
#define ARGUMENTS_8 a8, ARGUMENTS_7
#define ARGUMENTS_9 a9, ARGUMENTS_8
#define ARGUMENTS_10 a10, ARGUMENTS_9

#define FORWARD(count, result, name, ...)                                                          \
    result name(PARAMETERS_##count(__VA_ARGS__))                                                   \
    {                                                                                              \
        static _Atomic any_function known;                                                         \
        return ((__typeof__(&(name)))find(&known, __func__))(ARGUMENTS_##count);                   \
    }

FORWARD(6, cl_int, clBuildProgram, cl_program, cl_uint, const cl_device_id *, const char *,
        build_callback, void *)
FORWARD(5, cl_mem, clCreateBuffer, cl_context, cl_mem_flags, size_t, void *, cl_int *)
FORWARD(4, cl_command_queue, clCreateCommandQueue, cl_context, cl_device_id,
        cl_command_queue_properties, cl_int *)
FORWARD(6, cl_context, clCreateContext, const cl_context_properties *, cl_uint,
        const cl_device_id *, context_callback, void *, cl_int *)
FORWARD(3, cl_kernel, clCreateKernel, cl_program, const char *, cl_int *)
FORWARD(7, cl_program, clCreateProgramWithBinary, cl_context, cl_uint, const cl_device_id *,
        const size_t *, const unsigned char **, cl_int *, cl_int *)
FORWARD(5, cl_program, clCreateProgramWithSource, cl_context, cl_uint, const char **,
        const size_t *, cl_int *)
FORWARD(4, cl_int, clEnqueueBarrierWithWaitList, cl_command_queue, cl_uint, const cl_event *,
        cl_event *)
FORWARD(10, void *, clEnqueueMapBuffer, cl_command_queue, cl_mem, cl_bool, cl_map_flags, size_t,
        size_t, cl_uint, const cl_event *, cl_event *, cl_int *)
FORWARD(4, cl_int, clEnqueueMarkerWithWaitList, cl_command_queue, cl_uint, const cl_event *,
        cl_event *)
FORWARD(9, cl_int, clEnqueueNDRangeKernel, cl_command_queue, cl_kernel, cl_uint, const size_t *,
        const size_t *, const size_t *, cl_uint, const cl_event *, cl_event *)
FORWARD(9, cl_int, clEnqueueReadBuffer, cl_command_queue, cl_mem, cl_bool, size_t, size_t, void *,
        cl_uint, const cl_event *, cl_event *)
FORWARD(6, cl_int, clEnqueueUnmapMemObject, cl_command_queue, cl_mem, void *, cl_uint,
        const cl_event *, cl_event *)
FORWARD(9, cl_int, clEnqueueWriteBuffer, cl_command_queue, cl_mem, cl_bool, size_t, size_t,
        const void *, cl_uint, const cl_event *, cl_event *)
FORWARD(1, cl_int, clFinish, cl_command_queue)
FORWARD(1, cl_int, clFlush, cl_command_queue)
FORWARD(5, cl_int, clGetCommandQueueInfo, cl_command_queue, cl_command_queue_info, size_t, void *,
        size_t *)
FORWARD(5, cl_int, clGetDeviceIDs, cl_platform_id, cl_device_type, cl_uint, cl_device_id *,
        cl_uint *)
FORWARD(5, cl_int, clGetDeviceInfo, cl_device_id, cl_device_info, size_t, void *, size_t *)
FORWARD(5, cl_int, clGetEventInfo, cl_event, cl_event_info, size_t, void *, size_t *)
FORWARD(6, cl_int, clGetKernelWorkGroupInfo, cl_kernel, cl_device_id, cl_kernel_work_group_info,
        size_t, void *, size_t *)
FORWARD(5, cl_int, clGetMemObjectInfo, cl_mem, cl_mem_info, size_t, void *, size_t *)
FORWARD(5, cl_int, clGetPlatformInfo, cl_platform_id, cl_platform_info, size_t, void *, size_t *)
FORWARD(6, cl_int, clGetProgramBuildInfo, cl_program, cl_device_id, cl_program_build_info, size_t,
        void *, size_t *)
FORWARD(5, cl_int, clGetProgramInfo, cl_program, cl_program_info, size_t, void *, size_t *)
FORWARD(1, cl_int, clReleaseCommandQueue, cl_command_queue)
FORWARD(1, cl_int, clReleaseContext, cl_context)
FORWARD(1, cl_int, clReleaseEvent, cl_event)
FORWARD(1, cl_int, clReleaseKernel, cl_kernel)
FORWARD(1, cl_int, clReleaseMemObject, cl_mem)
FORWARD(1, cl_int, clReleaseProgram, cl_program)
FORWARD(1, cl_int, clRetainCommandQueue, cl_command_queue)
FORWARD(1, cl_int, clRetainContext, cl_context)
FORWARD(1, cl_int, clRetainMemObject, cl_mem)
FORWARD(4, cl_int, clSetKernelArg, cl_kernel, cl_uint, size_t, const void *)
FORWARD(3, cl_int, clSetMemObjectDestructorCallback, cl_mem, memory_callback, void *)
FORWARD(2, cl_int, clWaitForEvents, cl_uint, const cl_event *)
