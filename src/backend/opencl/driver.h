/* OpenCL's functions, which come from the ICD loader unless the process has its own. */
#ifndef BACKEND_OPENCL_DRIVER_H
#define BACKEND_OPENCL_DRIVER_H

#include "backend/opencl/api.h"
#include "base/error.h"
#include "base/library.h"

#define OPENCL_FUNCTIONS(X)                                                                        \
    X(clBuildProgram)                                                                              \
    X(clCreateBuffer)                                                                              \
    X(clCreateCommandQueue)                                                                        \
    X(clCreateContext)                                                                             \
    X(clCreateKernel)                                                                              \
    X(clCreateProgramWithBinary)                                                                   \
    X(clCreateProgramWithSource)                                                                   \
    X(clEnqueueBarrierWithWaitList)                                                                \
    X(clEnqueueMapBuffer)                                                                          \
    X(clEnqueueMarkerWithWaitList)                                                                 \
    X(clEnqueueNDRangeKernel)                                                                      \
    X(clEnqueueReadBuffer)                                                                         \
    X(clEnqueueUnmapMemObject)                                                                     \
    X(clEnqueueWriteBuffer)                                                                        \
    X(clFinish)                                                                                    \
    X(clFlush)                                                                                     \
    X(clGetCommandQueueInfo)                                                                       \
    X(clGetDeviceIDs)                                                                              \
    X(clGetDeviceInfo)                                                                             \
    X(clGetEventInfo)                                                                              \
    X(clGetKernelWorkGroupInfo)                                                                    \
    X(clGetMemObjectInfo)                                                                          \
    X(clGetPlatformIDs)                                                                            \
    X(clGetPlatformInfo)                                                                           \
    X(clGetProgramBuildInfo)                                                                       \
    X(clGetProgramInfo)                                                                            \
    X(clReleaseCommandQueue)                                                                       \
    X(clReleaseContext)                                                                            \
    X(clReleaseEvent)                                                                              \
    X(clReleaseKernel)                                                                             \
    X(clReleaseMemObject)                                                                          \
    X(clReleaseProgram)                                                                            \
    X(clRetainCommandQueue)                                                                        \
    X(clRetainContext)                                                                             \
    X(clRetainMemObject)                                                                           \
    X(clSetKernelArg)                                                                              \
    X(clSetMemObjectDestructorCallback)                                                            \
    X(clWaitForEvents)

typedef struct opencl_functions {
    OPENCL_FUNCTIONS(LIBRARY_FIELD)
} opencl_functions;

/* Filled by the first opencl_start() that succeeds. */
extern opencl_functions opencl_driver;

/* It is for discovery, which the runtime keeps to one thread at a time. */
stencl_status opencl_start(void);

/* STENCL_OK for CL_SUCCESS; else an error that names the code, and what it came from. */
stencl_status opencl_check(cl_int code, const char *source);

#define OPENCL_CALL(function, ...) opencl_check(opencl_driver.function(__VA_ARGS__), #function)

#endif
