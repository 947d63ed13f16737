/* Building, saving and launching OpenCL programs. */
#include "backend/opencl/session.h"

#include <stdlib.h>
#include <string.h>

/* The buffers that a kernel already has as its first arguments. */
typedef struct binding {
    uint64_t releases; /* the session's, at the time */
    cl_uint count;
    cl_mem buffers[MAX_KERNEL_BUFFERS];
} binding;

typedef struct opencl_program {
    cl_program program;
    cl_kernel kernels[MAX_PROGRAM_KERNELS];
    binding bindings[MAX_PROGRAM_KERNELS];
} opencl_program;

/* Without -w, some compilers count their warnings on the application's standard error. */
const char *opencl_build_options(const device *target)
{
#define OPTIONS(more)                                                                              \
    (target->exact_division ? "-cl-std=CL1.2 -w -cl-fp32-correctly-rounded-divide-sqrt" more       \
                            : "-cl-std=CL1.2 -w" more)
    if (strstr(target->info.platform, "rusticl"))
        return OPTIONS(" -DRUSTICL");
    /* No macro tells Intel's compiler from others that start from SPIR, such as Oclgrind's. */
    return target->vendor == VENDOR_INTEL ? OPTIONS(" -DFOR_INTEL_GPU") : OPTIONS("");
#undef OPTIONS
}

static stencl_status fail_with_log(const opencl_session *session, cl_program failed)
{
    size_t size = 0;
    opencl_driver.clGetProgramBuildInfo(failed, session->device, CL_PROGRAM_BUILD_LOG, 0, NULL,
                                        &size);
    char *log = calloc(size + 1, 1);
    if (log)
        opencl_driver.clGetProgramBuildInfo(failed, session->device, CL_PROGRAM_BUILD_LOG, size,
                                            log, NULL);
    error_set("the OpenCL compiler refused a kernel:\n%s", log && *log ? log : "(it left no log)");
    free(log);
    return STENCL_ERROR_COMPILE;
}

static stencl_status compile(const opencl_session *session, const char *text,
                             const unsigned char *binary, size_t binary_size, cl_program *made)
{
    cl_int code;
    if (binary) {
        *made = opencl_driver.clCreateProgramWithBinary(session->context, 1, &session->device,
                                                        &binary_size, &binary, NULL, &code);
        TRY(opencl_check(code, "clCreateProgramWithBinary"));
    } else {
        *made = opencl_driver.clCreateProgramWithSource(session->context, 1, &text, NULL, &code);
        TRY(opencl_check(code, "clCreateProgramWithSource"));
    }
    code = opencl_driver.clBuildProgram(*made, 1, &session->device, session->options, NULL, NULL);
    return code == CL_BUILD_PROGRAM_FAILURE ? fail_with_log(session, *made)
                                            : opencl_check(code, "clBuildProgram");
}

static stencl_status check_local_memory(const opencl_session *session, cl_kernel kernel,
                                        const char *name)
{
    cl_ulong needed = 0;
    cl_ulong limit = 0;
    TRY(OPENCL_CALL(clGetKernelWorkGroupInfo, kernel, session->device, CL_KERNEL_LOCAL_MEM_SIZE,
                    sizeof needed, &needed, NULL));
    TRY(OPENCL_CALL(clGetDeviceInfo, session->device, CL_DEVICE_LOCAL_MEM_SIZE, sizeof limit,
                    &limit, NULL));
    if (needed > limit)
        return FAIL(STENCL_ERROR_UNSUPPORTED,
                    "kernel %s needs %zu bytes of local memory, and the device has %zu", name,
                    (size_t)needed, (size_t)limit);
    return STENCL_OK;
}

static stencl_status find_kernels(const opencl_session *session, const program_source *source,
                                  program *built)
{
    opencl_program *own = built->handle;
    for (int index = 0; index < source->kernel_count; index++) {
        cl_int code;
        cl_kernel kernel =
            opencl_driver.clCreateKernel(own->program, source->kernels[index], &code);
        TRY(opencl_check(code, "clCreateKernel"));
        own->kernels[index] = kernel;
        TRY(OPENCL_CALL(clGetKernelWorkGroupInfo, kernel, session->device,
                        CL_KERNEL_WORK_GROUP_SIZE, sizeof(size_t), &built->max_group_size[index],
                        NULL));
        TRY(check_local_memory(session, kernel, source->kernels[index]));
    }
    return STENCL_OK;
}

stencl_status opencl_build(void *opaque, const program_source *source, const void *binary,
                           size_t binary_size, program *built)
{
    opencl_program *own = calloc(1, sizeof *own);
    if (!own)
        return FAIL_MEMORY("a program");
    *built = (program){.handle = own};
    stencl_status status = compile(opaque, source->text, binary, binary_size, &own->program);
    if (status == STENCL_OK)
        status = find_kernels(opaque, source, built);
    if (status != STENCL_OK)
        opencl_discard(opaque, built);
    return status;
}

/* The caller's context may hold several devices, and a program has a binary for each. */
typedef struct binaries {
    cl_uint count;
    cl_device_id *devices;
    size_t *sizes;
    unsigned char **data;
} binaries;

static stencl_status fetch_binary(cl_program from, cl_device_id id, const binaries *all,
                                  void **binary, size_t *size)
{
    if (!all->devices || !all->sizes || !all->data)
        return FAIL_MEMORY("a program's binary");
    TRY(OPENCL_CALL(clGetProgramInfo, from, CL_PROGRAM_DEVICES, all->count * sizeof(cl_device_id),
                    all->devices, NULL));
    TRY(OPENCL_CALL(clGetProgramInfo, from, CL_PROGRAM_BINARY_SIZES, all->count * sizeof(size_t),
                    all->sizes, NULL));
    cl_uint ours = 0;
    while (ours < all->count && all->devices[ours] != id)
        ours++;
    if (ours == all->count || all->sizes[ours] == 0)
        return FAIL(STENCL_ERROR_UNSUPPORTED, "the driver keeps no binary");
    all->data[ours] = malloc(all->sizes[ours]);
    if (!all->data[ours])
        return FAIL_MEMORY("a program's binary");
    const stencl_status status = OPENCL_CALL(clGetProgramInfo, from, CL_PROGRAM_BINARIES,
                                             all->count * sizeof *all->data, all->data, NULL);
    if (status == STENCL_OK) {
        *binary = all->data[ours];
        *size = all->sizes[ours];
    } else {
        free(all->data[ours]);
    }
    return status;
}

stencl_status opencl_save(void *opaque, const program *built, void **binary, size_t *size)
{
    const opencl_session *session = opaque;
    const opencl_program *own = built->handle;
    binaries all = {0};
    TRY(OPENCL_CALL(clGetProgramInfo, own->program, CL_PROGRAM_NUM_DEVICES, sizeof all.count,
                    &all.count, NULL));
    all.devices = calloc(all.count, sizeof(cl_device_id));
    all.sizes = calloc(all.count, sizeof *all.sizes);
    all.data = calloc(all.count, sizeof *all.data);
    const stencl_status status = fetch_binary(own->program, session->device, &all, binary, size);
    free(all.devices);
    free(all.sizes);
    free(all.data);
    return status;
}

void opencl_discard(void *opaque, program *built)
{
    (void)opaque;
    opencl_program *own = built->handle;
    for (int index = 0; index < MAX_PROGRAM_KERNELS; index++)
        if (own->kernels[index])
            opencl_driver.clReleaseKernel(own->kernels[index]);
    if (own->program)
        opencl_driver.clReleaseProgram(own->program);
    free(own);
    built->handle = NULL;
}

static stencl_status bind_buffers(const opencl_session *session, cl_kernel kernel, binding *bound,
                                  const launch *work)
{
    const cl_uint known = bound->releases == session->releases ? bound->count : 0;
    bound->count = 0; /* until all are set */
    for (cl_uint index = 0; index < (cl_uint)work->buffer_count; index++) {
        const bool is_left_out = session->prefers_null && work->is_unused[index];
        cl_mem buffer = is_left_out ? NULL : work->buffers[index]->handle;
        if (index >= known || bound->buffers[index] != buffer)
            TRY(OPENCL_CALL(clSetKernelArg, kernel, index, sizeof(cl_mem), &buffer));
        bound->buffers[index] = buffer;
    }
    bound->releases = session->releases;
    bound->count = (cl_uint)work->buffer_count;
    return STENCL_OK;
}

stencl_status opencl_launch(void *opaque, const program *built, const launch *work)
{
    opencl_session *session = opaque;
    opencl_program *own = built->handle;
    cl_kernel kernel = own->kernels[work->kernel];
    const cl_uint count = (cl_uint)work->buffer_count;
    TRY(bind_buffers(session, kernel, &own->bindings[work->kernel], work));
    TRY(OPENCL_CALL(clSetKernelArg, kernel, count, work->argument_size, work->arguments));
    size_t items[3];
    for (int axis = 0; axis < 3; axis++)
        items[axis] = work->group_count[axis] * work->group_shape[axis];
    opencl_command command;
    TRY(opencl_begin(session, LANE_COMPUTE, &command));
    TRY(opencl_end(session, OPENCL_CALL(clEnqueueNDRangeKernel, command.queue, kernel, 3, NULL,
                                        items, work->group_shape, 0, NULL, command.event)));
    return work->is_long ? OPENCL_CALL(clFlush, command.queue) : STENCL_OK;
}
