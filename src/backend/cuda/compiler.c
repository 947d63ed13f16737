#include "backend/cuda/compiler.h"

#include "base/error.h"
#include "base/integers.h"
#include "base/library.h"

#include <cuda.h>
#include <nvrtc.h>

#include <stdio.h>
#include <stdlib.h>

/* A fused multiply-add that the source does not ask for would break the same-bits promise. */
#define EXACT_OPTION "--fmad=false"

#define NVRTC_CALL(function, ...) check(nvrtc.function(__VA_ARGS__), #function)

enum { OLDEST_MAJOR = 11, MAX_ARCHITECTURES = 128 };

typedef struct compiler_functions {
    COMPILER_FUNCTIONS(LIBRARY_FIELD)
} compiler_functions;

static compiler_functions nvrtc;

/* What to compile for: a cubin, which any driver of the same major version loads; or, for a GPU
 * that is newer than the compiler, PTX for the driver to finish. */
typedef struct target {
    bool cubin;
    char option[48];
} target;

static stencl_status check(nvrtcResult code, const char *source)
{
    if (code == NVRTC_SUCCESS)
        return STENCL_OK;
    return FAIL(code == NVRTC_ERROR_OUT_OF_MEMORY ? STENCL_ERROR_MEMORY : STENCL_ERROR_COMPILE,
                "NVRTC failed: %s gave %s", source, nvrtc.nvrtcGetErrorString(code));
}

/* From the toolkit at `root`, or with NULL from wherever the system looks. */
static void *open_version(const char *root, int major)
{
    char path[OS_PATH_SIZE];
    const char *reason;
#ifdef _WIN32
    const char *folder = major > 12 ? "\\bin\\x64\\" : "\\bin\\";
    snprintf(path, sizeof path, "%s%snvrtc64_%d%d_0.dll", root ? root : "", root ? folder : "",
             major, major == 11 ? 2 : 0);
#else
    snprintf(path, sizeof path, "%s%slibnvrtc.so.%d%s", root ? root : "", root ? "/lib64/" : "",
             major, major == 11 ? ".2" : "");
#endif
    return os_library_open(path, &reason);
}

static void *open_newest(int newest)
{
    const char *const roots[] = {os_environment("CUDA_PATH"), os_environment("CUDA_HOME"),
                                 "/usr/local/cuda", "/opt/cuda"};
    void *library = NULL;
    for (int major = newest; !library && major >= OLDEST_MAJOR; major--) {
        library = open_version(NULL, major);
        for (int index = 0; !library && index < COUNT_OF(roots); index++)
            if (roots[index] && *roots[index])
                library = open_version(roots[index], major);
    }
    return library;
}

static stencl_status load(int newest, compiler_functions *table)
{
    void *library = open_newest(newest);
    if (!library)
        return FAIL(
            STENCL_ERROR_NO_DEVICE,
            "NVRTC, which compiles the kernels, was not found in version %d or an older "
            "one: install it, and set CUDA_PATH to the toolkit or add it to the library path",
            newest);
    const char *missing = LIBRARY_BIND(library, COMPILER_FUNCTIONS, table);
    if (missing)
        return FAIL(STENCL_ERROR_NO_DEVICE, "NVRTC is too old: it lacks %s", missing);
    return STENCL_OK;
}

stencl_status cuda_compiler_open(int newest)
{
    static bool loaded;
    if (!loaded)
        TRY(load(newest ? newest : CUDA_VERSION / 1000, &nvrtc));
    loaded = true;
    return STENCL_OK;
}

static stencl_status choose_target(int architecture, target *chosen)
{
    int count = 0;
    int known[MAX_ARCHITECTURES] = {0}; /* in ascending order */
    TRY(NVRTC_CALL(nvrtcGetNumSupportedArchs, &count));
    if (count > COUNT_OF(known))
        return FAIL(STENCL_ERROR_UNSUPPORTED, "NVRTC lists %d architectures", count);
    TRY(NVRTC_CALL(nvrtcGetSupportedArchs, known));
    while (count > 0 && known[count - 1] > architecture)
        count--;
    if (count == 0)
        return FAIL(
            STENCL_ERROR_UNSUPPORTED,
            "the GPU is sm_%d, and this NVRTC has nothing below sm_%d: use an older one, or "
            "OpenCL",
            architecture, known[0]);
    chosen->cubin = known[count - 1] == architecture;
    snprintf(chosen->option, sizeof chosen->option, "--gpu-architecture=%s_%d",
             chosen->cubin ? "sm" : "compute", known[count - 1]);
    return STENCL_OK;
}

stencl_status cuda_compiler_describe(int architecture, char *toolchain, size_t size)
{
    int major = 0;
    int minor = 0;
    target chosen;
    TRY(NVRTC_CALL(nvrtcVersion, &major, &minor));
    TRY(choose_target(architecture, &chosen));
    snprintf(toolchain, size, "NVRTC %d.%d %s " EXACT_OPTION, major, minor, chosen.option);
    return STENCL_OK;
}

static stencl_status fail_with_log(nvrtcProgram unit, nvrtcResult code)
{
    size_t size = 0;
    nvrtc.nvrtcGetProgramLogSize(unit, &size);
    char *log = calloc(size + 1, 1);
    if (log && size > 0)
        nvrtc.nvrtcGetProgramLog(unit, log);
    const stencl_status status = check(code, "nvrtcCompileProgram");
    error_set("%s\n%s", stencl_error_message(), log ? log : "");
    free(log);
    return status;
}

static stencl_status compile(nvrtcProgram unit, const target *chosen, void **image, size_t *size)
{
    const char *const options[] = {chosen->option, EXACT_OPTION, "--disable-warnings"};
    const nvrtcResult code = nvrtc.nvrtcCompileProgram(unit, COUNT_OF(options), options);
    if (code != NVRTC_SUCCESS)
        return fail_with_log(unit, code);
    TRY(chosen->cubin ? NVRTC_CALL(nvrtcGetCUBINSize, unit, size)
                      : NVRTC_CALL(nvrtcGetPTXSize, unit, size));
    char *bytes = malloc(*size);
    if (!bytes)
        return FAIL_MEMORY("a program's binary");
    const stencl_status status = chosen->cubin ? NVRTC_CALL(nvrtcGetCUBIN, unit, bytes)
                                               : NVRTC_CALL(nvrtcGetPTX, unit, bytes);
    if (status == STENCL_OK)
        *image = bytes;
    else
        free(bytes);
    return status;
}

stencl_status cuda_compile(const char *text, int architecture, void **image, size_t *size)
{
    target chosen;
    nvrtcProgram unit = NULL;
    TRY(choose_target(architecture, &chosen));
    TRY(NVRTC_CALL(nvrtcCreateProgram, &unit, text, "stencl.cu", 0, NULL, NULL));
    const stencl_status status = compile(unit, &chosen, image, size);
    nvrtc.nvrtcDestroyProgram(&unit);
    return status;
}
