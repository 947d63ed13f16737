/* NVRTC, which needs no GPU and no driver. An architecture is a number such as 90, for sm_90. */
#ifndef BACKEND_CUDA_COMPILER_H
#define BACKEND_CUDA_COMPILER_H

#include "base/library.h"

#include <nvrtc.h>
#include <stencl/status.h>

/* Those that it must have. */
#define COMPILER_FUNCTIONS(X)                                                                      \
    X(nvrtcCompileProgram)                                                                         \
    X(nvrtcCreateProgram)                                                                          \
    X(nvrtcDestroyProgram)                                                                         \
    X(nvrtcGetCUBIN)                                                                               \
    X(nvrtcGetCUBINSize)                                                                           \
    X(nvrtcGetErrorString)                                                                         \
    X(nvrtcGetNumSupportedArchs)                                                                   \
    X(nvrtcGetPTX)                                                                                 \
    X(nvrtcGetPTXSize)                                                                             \
    X(nvrtcGetProgramLog)                                                                          \
    X(nvrtcGetProgramLogSize)                                                                      \
    X(nvrtcGetSupportedArchs)                                                                      \
    X(nvrtcVersion)

/* One NVRTC, aimed at one architecture. GPUs of different ages may each need their own. */
typedef struct cuda_compiler {
    struct {
        COMPILER_FUNCTIONS(LIBRARY_FIELD)
    } nvrtc;
    int major;
    int minor;
    /* What to compile for: a cubin, which any driver of the same major version loads; or, for a GPU
     * that is newer than the compiler, PTX for the driver to finish. */
    bool cubin;
    char target_option[48];
} cuda_compiler;

/* Finds an NVRTC that serves the architecture, up to major version `newest`: a driver loads code
 * from its own major version and older ones. 0 means the version of the headers in this build. */
stencl_status cuda_compiler_find(int architecture, int newest, cuda_compiler *found);

/* Names the compiler and its options. */
void cuda_compiler_describe(const cuda_compiler *compiler, char *toolchain, size_t size);

enum { ALL_KERNELS = -1 };

/* Gives a malloc'd image for cuModuleLoadData(), with one kernel of a separable source or all. */
stencl_status cuda_compile(const cuda_compiler *compiler, const char *text, int kernel,
                           void **image, size_t *size);

#endif
