/* OpenCL's error codes, as statuses and words. */
#include "backend/opencl/driver.h"
#include "base/integers.h"

static const char *name_of(cl_int code)
{
#define NAMED(constant) [-(constant)] = #constant
    static const char *const names[] = {
        NAMED(CL_DEVICE_NOT_FOUND),
        NAMED(CL_DEVICE_NOT_AVAILABLE),
        NAMED(CL_COMPILER_NOT_AVAILABLE),
        NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE),
        NAMED(CL_OUT_OF_RESOURCES),
        NAMED(CL_OUT_OF_HOST_MEMORY),
        NAMED(CL_BUILD_PROGRAM_FAILURE),
        NAMED(CL_MAP_FAILURE),
        NAMED(CL_MISALIGNED_SUB_BUFFER_OFFSET),
        NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
        NAMED(CL_INVALID_VALUE),
        NAMED(CL_INVALID_PLATFORM),
        NAMED(CL_INVALID_DEVICE),
        NAMED(CL_INVALID_CONTEXT),
        NAMED(CL_INVALID_COMMAND_QUEUE),
        NAMED(CL_INVALID_HOST_PTR),
        NAMED(CL_INVALID_MEM_OBJECT),
        NAMED(CL_INVALID_BINARY),
        NAMED(CL_INVALID_BUILD_OPTIONS),
        NAMED(CL_INVALID_PROGRAM),
        NAMED(CL_INVALID_PROGRAM_EXECUTABLE),
        NAMED(CL_INVALID_KERNEL_NAME),
        NAMED(CL_INVALID_KERNEL),
        NAMED(CL_INVALID_ARG_INDEX),
        NAMED(CL_INVALID_ARG_VALUE),
        NAMED(CL_INVALID_ARG_SIZE),
        NAMED(CL_INVALID_KERNEL_ARGS),
        NAMED(CL_INVALID_WORK_GROUP_SIZE),
        NAMED(CL_INVALID_WORK_ITEM_SIZE),
        NAMED(CL_INVALID_EVENT_WAIT_LIST),
        NAMED(CL_INVALID_EVENT),
        NAMED(CL_INVALID_OPERATION),
        NAMED(CL_INVALID_BUFFER_SIZE),
        NAMED(CL_INVALID_GLOBAL_WORK_SIZE),
    };
    return code < 0 && code > -COUNT_OF(names) && names[-code] ? names[-code] : "an error";
}

stencl_status opencl_check(cl_int code, const char *source)
{
    stencl_status status = STENCL_ERROR_DEVICE;
    const char *meaning = "the OpenCL driver failed";
    switch (code) {
    case CL_SUCCESS: return STENCL_OK;
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
    case CL_INVALID_BUFFER_SIZE:
        status = STENCL_ERROR_MEMORY;
        meaning = "out of device memory";
        break;
    case CL_OUT_OF_HOST_MEMORY:
        status = STENCL_ERROR_MEMORY;
        meaning = "the OpenCL driver is out of host memory";
        break;
    case CL_OUT_OF_RESOURCES: meaning = "the device is out of resources, or was lost"; break;
    case CL_DEVICE_NOT_AVAILABLE:
    case CL_INVALID_COMMAND_QUEUE: meaning = "the device was lost"; break;
    default: break;
    }
    return FAIL(status, "%s: %s gave %s (%d)", meaning, source, name_of(code), code);
}
