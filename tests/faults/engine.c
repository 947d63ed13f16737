#include "engine.h"

#include "backend/opencl/api.h"
#include "base/os.h"
#include "faults.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The mock has taken OpenCL's names, so the real functions come straight from the loader. */
#define GENUINE(name) ((__typeof__(name) *)find(#name))

void *open_genuine(const char *name, const char **reason) REAL(os_library_open);
os_function find_genuine(void *library, const char *name) REAL(os_library_function);

struct engine_kernel {
    engine_kernel *next;
    cl_kernel kernel;
    cl_uint argument_count;
    char name[64];
};

struct engine_program {
    engine_program *next;
    cl_program program; /* NULL if it did not compile */
    engine_kernel *kernels;
    char text[];
};

static cl_device_id processor;
static cl_context context;
static cl_command_queue queue;
static engine_program *programs;

static void require(bool condition, const char *what)
{
    if (!condition) {
        fprintf(stderr, "the mock drivers need a real OpenCL CPU device, and could not %s\n", what);
        exit(EXIT_FAILURE);
    }
}

static os_function find(const char *name)
{
    static void *loader;
    const char *reason;
    if (!loader)
        loader = open_genuine(OPENCL_LIBRARY, &reason);
    require(loader, "open the ICD loader");
    return find_genuine(loader, name);
}

static void start(void)
{
    /* The kernels are tiny, so these are for the shortest start and compile. */
    setenv("POCL_DEVICES", "basic", 0);
    setenv("POCL_WORK_GROUP_METHOD", "loops", 0);
    cl_platform_id platforms[16];
    cl_uint count = 0;
    GENUINE(clGetPlatformIDs)(16, platforms, &count);
    for (cl_uint index = 0; index < count && index < 16 && !processor; index++)
        GENUINE(clGetDeviceIDs)(platforms[index], CL_DEVICE_TYPE_CPU, 1, &processor, NULL);
    require(processor, "find one");
    context = GENUINE(clCreateContext)(NULL, 1, &processor, NULL, NULL, NULL);
    queue = GENUINE(clCreateCommandQueue)(context, processor, 0, NULL);
    require(queue, "open it");
}

static cl_program compile(const char *text)
{
    if (!queue)
        start();
    cl_program made = GENUINE(clCreateProgramWithSource)(context, 1, &text, NULL, NULL);
    if (GENUINE(clBuildProgram)(made, 0, NULL, "-cl-std=CL1.2 -w", NULL, NULL) == CL_SUCCESS)
        return made;
    GENUINE(clReleaseProgram)(made);
    return NULL;
}

engine_program *engine_build(const char *prelude, const char *source)
{
    const size_t start = strlen(prelude);
    engine_program *known = programs;
    while (known &&
           (strncmp(known->text, prelude, start) != 0 || strcmp(known->text + start, source) != 0))
        known = known->next;
    if (!known) {
        const size_t size = start + strlen(source) + 1;
        known = unwatched_allocate(sizeof *known + size);
        snprintf(known->text, size, "%s%s", prelude, source);
        known->program = compile(known->text);
        known->next = programs;
        programs = known;
    }
    return known->program ? known : NULL;
}

engine_kernel *engine_find(engine_program *built, const char *name)
{
    for (engine_kernel *known = built->kernels; known; known = known->next)
        if (strcmp(known->name, name) == 0)
            return known;
    cl_kernel kernel = GENUINE(clCreateKernel)(built->program, name, NULL);
    if (!kernel)
        return NULL;
    engine_kernel *made = unwatched_allocate(sizeof *made);
    *made = (engine_kernel){.next = built->kernels, .kernel = kernel};
    snprintf(made->name, sizeof made->name, "%s", name);
    GENUINE(clGetKernelInfo)
    (kernel, CL_KERNEL_NUM_ARGS, sizeof(cl_uint), &made->argument_count, NULL);
    built->kernels = made;
    return made;
}

int engine_buffer_count(const engine_kernel *kernel)
{
    return (int)kernel->argument_count - 1;
}

void engine_run(const engine_launch *work)
{
    cl_kernel kernel = work->kernel->kernel;
    cl_mem buffers[MAX_KERNEL_BUFFERS] = {0};
    const cl_uint count = (cl_uint)work->buffer_count;
    for (cl_uint index = 0; index < count; index++) {
        if (work->buffers[index].data)
            buffers[index] =
                GENUINE(clCreateBuffer)(context, CL_MEM_USE_HOST_PTR, work->buffers[index].size,
                                        work->buffers[index].data, NULL);
        GENUINE(clSetKernelArg)(kernel, index, sizeof(cl_mem), &buffers[index]);
    }
    GENUINE(clSetKernelArg)(kernel, count, work->argument_size, work->arguments);
    const cl_int code = GENUINE(clEnqueueNDRangeKernel)(queue, kernel, 3, NULL, work->items,
                                                        work->group_shape, 0, NULL, NULL);
    require(code == CL_SUCCESS && GENUINE(clFinish)(queue) == CL_SUCCESS, "run a kernel");
    for (cl_uint index = 0; index < count; index++)
        if (buffers[index])
            GENUINE(clReleaseMemObject)(buffers[index]);
}
