#include "native.h"

#include "backend/cuda/driver.h"

#include <stencl/cuda.h>

#include <stdlib.h>

/* As PTX, which the driver compiles with no NVRTC. Both kernels load from[i], of 16 bytes. */
#define LOADING(name)                                                                              \
    ".visible .entry " name "(.param .u64 from, .param .u64 to) {\n"                               \
    "    .reg .b32 group, size, thread, index, a, b, c, d, any;\n"                                 \
    "    .reg .b64 source, target;\n"                                                              \
    "    .reg .pred none;\n"                                                                       \
    "    mov.u32 group, %ctaid.x;\n"                                                               \
    "    mov.u32 size, %ntid.x;\n"                                                                 \
    "    mov.u32 thread, %tid.x;\n"                                                                \
    "    mad.lo.u32 index, group, size, thread;\n"                                                 \
    "    ld.param.u64 source, [from];\n"                                                           \
    "    ld.param.u64 target, [to];\n"                                                             \
    "    mad.wide.u32 source, index, 16, source;\n"                                                \
    "    mad.wide.u32 target, index, 16, target;\n"                                                \
    "    ld.global.nc.v4.u32 {a, b, c, d}, [source];\n"
#define COPY                                                                                       \
    LOADING("copy")                                                                                \
    "    st.global.v4.u32 [target], {a, b, c, d};\n"                                               \
    "    ret;\n"                                                                                   \
    "}\n"
#define READ                                                                                       \
    LOADING("scan")                                                                                \
    "    or.b32 any, a, b;\n"                                                                      \
    "    or.b32 any, any, c;\n"                                                                    \
    "    or.b32 any, any, d;\n"                                                                    \
    "    setp.eq.u32 none, any, 0;\n"                                                              \
    "    @none st.global.v4.u32 [target], {a, b, c, d};\n"                                         \
    "    ret;\n"                                                                                   \
    "}\n"

static const char PTX[] = ".version 6.0\n"
                          ".target sm_50\n"
                          ".address_size 64\n" COPY READ ".visible .entry empty() { ret; }\n";

#define BENCH_FUNCTIONS(X)                                                                         \
    X(cuCtxPushCurrent)                                                                            \
    X(cuCtxPopCurrent)                                                                             \
    X(cuModuleLoadData)                                                                            \
    X(cuModuleGetFunction)                                                                         \
    X(cuModuleUnload)                                                                              \
    X(cuLaunchKernel)                                                                              \
    X(cuMemcpyDtoDAsync)                                                                           \
    X(cuMemcpyHtoDAsync)                                                                           \
    X(cuMemcpyDtoHAsync)                                                                           \
    X(cuStreamSynchronize)

typedef struct cuda {
    native calls;
    struct {
        BENCH_FUNCTIONS(LIBRARY_FIELD)
    } api;
    CUstream stream;
    bool is_current;
    CUmodule module;
    CUfunction copy;
    CUfunction scan;
    CUfunction empty;
} cuda;

static bool accept(outcome *result, CUresult error)
{
    return error == CUDA_SUCCESS ||
           outcome_stop(result, VERDICT_FAILED, "a direct CUDA call gave error %d", (int)error);
}

static bool address_of(stencl_buffer *buffer, CUdeviceptr *address, outcome *result)
{
    void *pointer = NULL;
    const bool found = outcome_accept(result, stencl_cuda_buffer_handle(buffer, &pointer));
    *address = (uintptr_t)pointer;
    return found;
}

static bool driver_copy(native *self, stencl_buffer *from, stencl_buffer *to, size_t size,
                        outcome *result)
{
    const cuda *cu = (cuda *)self;
    CUdeviceptr source = 0;
    CUdeviceptr target = 0;
    return address_of(from, &source, result) && address_of(to, &target, result) &&
           accept(result, cu->api.cuMemcpyDtoDAsync(target, source, size, cu->stream));
}

static bool launch_over(const cuda *cu, CUfunction kernel, stencl_buffer *from, stencl_buffer *to,
                        size_t size, outcome *result)
{
    CUdeviceptr source = 0;
    CUdeviceptr target = 0;
    void *arguments[] = {&source, &target};
    const unsigned groups = (unsigned)(size / NATIVE_THREAD_BYTES / NATIVE_GROUP_SIZE);
    return address_of(from, &source, result) && address_of(to, &target, result) &&
           accept(result, cu->api.cuLaunchKernel(kernel, groups, 1, 1, NATIVE_GROUP_SIZE, 1, 1, 0,
                                                 cu->stream, arguments, NULL));
}

static bool kernel_copy(native *self, stencl_buffer *from, stencl_buffer *to, size_t size,
                        outcome *result)
{
    return launch_over((cuda *)self, ((cuda *)self)->copy, from, to, size, result);
}

static bool kernel_read(native *self, stencl_buffer *from, stencl_buffer *to, size_t size,
                        outcome *result)
{
    return launch_over((cuda *)self, ((cuda *)self)->scan, from, to, size, result);
}

static bool launch_empty(native *self, outcome *result)
{
    const cuda *cu = (cuda *)self;
    return accept(result,
                  cu->api.cuLaunchKernel(cu->empty, 1, 1, 1, 1, 1, 1, 0, cu->stream, NULL, NULL));
}

static bool wait_for_stream(native *self, outcome *result)
{
    const cuda *cu = (cuda *)self;
    return accept(result, cu->api.cuStreamSynchronize(cu->stream));
}

static bool upload(native *self, const void *from, stencl_buffer *to, size_t size, outcome *result)
{
    const cuda *cu = (cuda *)self;
    CUdeviceptr target = 0;
    return address_of(to, &target, result) &&
           accept(result, cu->api.cuMemcpyHtoDAsync(target, from, size, cu->stream)) &&
           wait_for_stream(self, result);
}

static bool download(native *self, stencl_buffer *from, void *to, size_t size, outcome *result)
{
    const cuda *cu = (cuda *)self;
    CUdeviceptr source = 0;
    return address_of(from, &source, result) &&
           accept(result, cu->api.cuMemcpyDtoHAsync(to, source, size, cu->stream)) &&
           wait_for_stream(self, result);
}

static void close_cuda(native *self)
{
    cuda *cu = (cuda *)self;
    CUcontext popped = NULL;
    if (cu->module)
        cu->api.cuModuleUnload(cu->module);
    if (cu->is_current)
        cu->api.cuCtxPopCurrent(&popped);
    free(cu);
}

static bool find_functions(cuda *cu, outcome *result)
{
    const char *trouble = NULL;
    void *library = os_library_open(DRIVER_LIBRARY, &trouble);
    if (library)
        trouble = LIBRARY_BIND(library, BENCH_FUNCTIONS, &cu->api);
    return !trouble || outcome_stop(result, VERDICT_FAILED, "cannot call CUDA: %s", trouble);
}

bool native_open_cuda(stencl_context *context, native **driver, outcome *result)
{
    cuda *cu = calloc(1, sizeof *cu);
    if (!cu)
        return outcome_stop(result, VERDICT_FAILED, "out of host memory");
    cu->calls = (native){driver_copy, kernel_copy, kernel_read,     launch_empty,
                         upload,      download,    wait_for_stream, close_cuda};
    *driver = &cu->calls;

    /* The context stays current, as in a program of the driver's own. */
    CUcontext own = NULL;
    cu->is_current =
        find_functions(cu, result) &&
        outcome_accept(result, stencl_cuda_context_handles(context, &own, NULL, &cu->stream)) &&
        accept(result, cu->api.cuCtxPushCurrent(own));
    return cu->is_current && accept(result, cu->api.cuModuleLoadData(&cu->module, PTX)) &&
           accept(result, cu->api.cuModuleGetFunction(&cu->copy, cu->module, "copy")) &&
           accept(result, cu->api.cuModuleGetFunction(&cu->scan, cu->module, "scan")) &&
           accept(result, cu->api.cuModuleGetFunction(&cu->empty, cu->module, "empty"));
}
