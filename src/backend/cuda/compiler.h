/* NVRTC, which needs no GPU and no driver. An architecture is a number such as 90, for sm_90. */
#ifndef BACKEND_CUDA_COMPILER_H
#define BACKEND_CUDA_COMPILER_H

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

/* Opens the newest NVRTC up to this major version, unless one is open already: a driver loads code
 * from its own major version and older ones. 0 means the version of the headers in this build. Call
 * it before the others, from one thread at a time. */
stencl_status cuda_compiler_open(int newest);

/* Names the compiler and its options, or fails if it cannot serve the architecture. */
stencl_status cuda_compiler_describe(int architecture, char *toolchain, size_t size);

/* Gives a malloc'd image for cuModuleLoadData(). */
stencl_status cuda_compile(const char *text, int architecture, void **image, size_t *size);

#endif
