/* OpenCL's header and library, under the names that this system gives them. */
#ifndef BACKEND_OPENCL_API_H
#define BACKEND_OPENCL_API_H

#define CL_TARGET_OPENCL_VERSION 120
#if __has_include(<CL/cl.h>)
#include <CL/cl.h>
#else
#define CL_SILENCE_DEPRECATION /* Apple marks every function so */
#include <OpenCL/opencl.h>
#endif

#if defined(_WIN32)
#define OPENCL_LIBRARY "OpenCL.dll"
#elif defined(__APPLE__)
#define OPENCL_LIBRARY "/System/Library/Frameworks/OpenCL.framework/OpenCL"
#else
#define OPENCL_LIBRARY "libOpenCL.so.1"
#endif

#endif
