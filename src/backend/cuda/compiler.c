#include "backend/cuda/compiler.h"

#include "backend/cuda/nvrtc_search.h"
#include "base/error.h"
#include "base/integers.h"

#include <cuda.h>

#include <stdio.h>
#include <stdlib.h>

/* A fused multiply-add that the source does not ask for would break the same-bits promise. */
#define EXACT_OPTION "--fmad=false"

#define NVRTC_CALL(compiler, function, ...)                                                        \
    check(compiler, (compiler)->nvrtc.function(__VA_ARGS__), #function)

enum { MAX_ARCHITECTURES = 128 };

static stencl_status check(const cuda_compiler *compiler, nvrtcResult code, const char *source)
{
    if (code == NVRTC_SUCCESS)
        return STENCL_OK;
    return FAIL(code == NVRTC_ERROR_OUT_OF_MEMORY ? STENCL_ERROR_MEMORY : STENCL_ERROR_COMPILE,
                "NVRTC failed: %s gave %s", source, compiler->nvrtc.nvrtcGetErrorString(code));
}

static stencl_status choose_target(cuda_compiler *compiler, int architecture)
{
    int count = 0;
    int known[MAX_ARCHITECTURES] = {0}; /* in ascending order */
    TRY(NVRTC_CALL(compiler, nvrtcGetNumSupportedArchs, &count));
    if (count > COUNT_OF(known))
        return FAIL(STENCL_ERROR_UNSUPPORTED, "NVRTC lists %d architectures", count);
    TRY(NVRTC_CALL(compiler, nvrtcGetSupportedArchs, known));
    while (count > 0 && known[count - 1] > architecture)
        count--;
    if (count == 0)
        return FAIL(STENCL_ERROR_UNSUPPORTED,
                    "the GPU is sm_%d, and NVRTC %d.%d has nothing below sm_%d: install an older "
                    "one beside it, or use OpenCL",
                    architecture, compiler->major, compiler->minor, known[0]);
    compiler->cubin = known[count - 1] == architecture;
    snprintf(compiler->target_option, sizeof compiler->target_option, "--gpu-architecture=%s_%d",
             compiler->cubin ? "sm" : "compute", known[count - 1]);
    return STENCL_OK;
}

static stencl_status check_builtins(const cuda_compiler *compiler)
{
    if (nvrtc_open_builtins((os_function)compiler->nvrtc.nvrtcVersion, compiler->major,
                            compiler->minor))
        return STENCL_OK;
    /* It may yet find them elsewhere, which only a compile can tell. */
    void *image = NULL;
    size_t size;
    const stencl_status status = cuda_compile(compiler, "", ALL_KERNELS, &image, &size);
    free(image);
    if (status == STENCL_ERROR_COMPILE)
        return FAIL(STENCL_ERROR_NO_DEVICE,
                    "NVRTC %d.%d has no nvrtc-builtins library beside it, and cannot compile: %s",
                    compiler->major, compiler->minor, stencl_error_message());
    return status;
}

static stencl_status set_up(cuda_compiler *compiler, void *library, int architecture)
{
    const char *missing = LIBRARY_BIND(library, COMPILER_FUNCTIONS, &compiler->nvrtc);
    if (missing)
        return FAIL(STENCL_ERROR_NO_DEVICE, "NVRTC is too old: it lacks %s", missing);
    TRY(NVRTC_CALL(compiler, nvrtcVersion, &compiler->major, &compiler->minor));
    TRY(choose_target(compiler, architecture));
    return check_builtins(compiler);
}

typedef struct candidate {
    int architecture;
    cuda_compiler *compiler;
    stencl_status refusal; /* of the latest that could not serve */
} candidate;

static bool serves(void *data, void *library)
{
    candidate *next = data;
    next->refusal = set_up(next->compiler, library, next->architecture);
    return next->refusal == STENCL_OK;
}

stencl_status cuda_compiler_find(int architecture, int newest, cuda_compiler *found)
{
    newest = newest ? newest : CUDA_VERSION / 1000;
    candidate latest = {architecture, found, STENCL_OK};
    if (nvrtc_search(newest, serves, &latest))
        return STENCL_OK;
    TRY(latest.refusal);
    return FAIL(STENCL_ERROR_NO_DEVICE,
                "NVRTC, which compiles the kernels, was not found in version %d or an older one: "
                "install it with pip or conda, or set CUDA_PATH to the toolkit",
                newest);
}

void cuda_compiler_describe(const cuda_compiler *compiler, char *toolchain, size_t size)
{
    snprintf(toolchain, size, "NVRTC %d.%d %s " EXACT_OPTION, compiler->major, compiler->minor,
             compiler->target_option);
}

static stencl_status fail_with_log(const cuda_compiler *compiler, nvrtcProgram unit,
                                   nvrtcResult code)
{
    size_t size = 0;
    compiler->nvrtc.nvrtcGetProgramLogSize(unit, &size);
    char *log = calloc(size + 1, 1);
    if (log && size > 0)
        compiler->nvrtc.nvrtcGetProgramLog(unit, log);
    const stencl_status status = check(compiler, code, "nvrtcCompileProgram");
    error_set("%s\n%s", stencl_error_message(), log ? log : "");
    free(log);
    return status;
}

static stencl_status compile(const cuda_compiler *compiler, nvrtcProgram unit, int kernel,
                             void **image, size_t *size)
{
    char choice[32];
    snprintf(choice, sizeof choice, "-DONLY_KERNEL=%d", kernel);
    const char *const options[] = {compiler->target_option, EXACT_OPTION, "--disable-warnings",
                                   choice};
    const int count = COUNT_OF(options) - (kernel == ALL_KERNELS);
    const nvrtcResult code = compiler->nvrtc.nvrtcCompileProgram(unit, count, options);
    if (code != NVRTC_SUCCESS)
        return fail_with_log(compiler, unit, code);
    TRY(compiler->cubin ? NVRTC_CALL(compiler, nvrtcGetCUBINSize, unit, size)
                        : NVRTC_CALL(compiler, nvrtcGetPTXSize, unit, size));
    char *bytes = malloc(*size);
    if (!bytes)
        return FAIL_MEMORY("a program's binary");
    const stencl_status status = compiler->cubin ? NVRTC_CALL(compiler, nvrtcGetCUBIN, unit, bytes)
                                                 : NVRTC_CALL(compiler, nvrtcGetPTX, unit, bytes);
    if (status == STENCL_OK)
        *image = bytes;
    else
        free(bytes);
    return status;
}

stencl_status cuda_compile(const cuda_compiler *compiler, const char *text, int kernel,
                           void **image, size_t *size)
{
    nvrtcProgram unit = NULL;
    TRY(NVRTC_CALL(compiler, nvrtcCreateProgram, &unit, text, "stencl.cu", 0, NULL, NULL));
    const stencl_status status = compile(compiler, unit, kernel, image, size);
    compiler->nvrtc.nvrtcDestroyProgram(&unit);
    return status;
}
