/* The mock OpenCL driver's platforms, devices and contexts. */
#include "mock_opencl.h"

#include <string.h>

enum { NO_PLATFORM = -1001 };

cl_int answer_bytes(reply to, const void *value, size_t size)
{
    if (to.value && to.capacity < size)
        return CL_INVALID_VALUE;
    if (to.value)
        memcpy(to.value, value, size);
    if (to.size)
        *to.size = size;
    return CL_SUCCESS;
}

cl_int answer_string(reply to, const char *value)
{
    return answer_bytes(to, value, strlen(value) + 1);
}

cl_int clGetPlatformIDs(cl_uint capacity, cl_platform_id *platforms, cl_uint *count)
{
    MAY_FAIL();
    for (*count = 0; machine.platforms[*count].name; ++*count)
        if (*count < capacity)
            platforms[*count] = (cl_platform_id)&machine.platforms[*count];
    return *count ? CL_SUCCESS : NO_PLATFORM;
}

cl_int clGetPlatformInfo(cl_platform_id id, cl_platform_info name, size_t capacity, void *value,
                         size_t *size)
{
    MAY_FAIL();
    RULE(name == CL_PLATFORM_NAME || name == CL_PLATFORM_VERSION);
    return answer_string((reply){capacity, value, size},
                         name == CL_PLATFORM_NAME ? ((mock_platform *)id)->name : "OpenCL 1.2");
}

cl_int clGetDeviceIDs(cl_platform_id id, cl_device_type type, cl_uint capacity,
                      cl_device_id *devices, cl_uint *count)
{
    MAY_FAIL();
    RULE(type == CL_DEVICE_TYPE_ALL);
    mock_platform *platform = (mock_platform *)id;
    if (platform->broken)
        return CL_INVALID_PLATFORM;
    for (*count = 0; platform->devices[*count].name; ++*count)
        if (*count < capacity)
            devices[*count] = (cl_device_id)&platform->devices[*count];
    return *count ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

static cl_platform_id platform_of(const mock_device *member)
{
    const size_t offset = (size_t)((const char *)member - (const char *)machine.platforms);
    return (cl_platform_id)&machine.platforms[offset / sizeof(mock_platform)];
}

cl_int clGetDeviceInfo(cl_device_id id, cl_device_info name, size_t capacity, void *value,
                       size_t *size)
{
    MAY_FAIL();
    const mock_device *self = (const mock_device *)id;
    const reply to = {capacity, value, size};
    const cl_device_type types[] = {0, CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_GPU,
                                    CL_DEVICE_TYPE_ACCELERATOR};
    const cl_device_fp_config rounding =
        CL_FP_ROUND_TO_NEAREST | (self->divides_loosely ? 0 : CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT);
    const size_t shape[] = {self->group_limit, self->group_limit, self->group_limit};
    switch (name) {
    case CL_DEVICE_PLATFORM: return ANSWER(to, cl_platform_id, platform_of(self));
    case CL_DEVICE_NAME: return answer_string(to, self->name);
    case CL_DEVICE_VERSION: return answer_string(to, self->version);
    case CL_DRIVER_VERSION: return answer_string(to, self->driver);
    case CL_DEVICE_TYPE: return ANSWER(to, cl_device_type, types[self->type]);
    case CL_DEVICE_AVAILABLE:
    case CL_DEVICE_COMPILER_AVAILABLE: return ANSWER(to, cl_bool, CL_TRUE);
    case CL_DEVICE_HOST_UNIFIED_MEMORY: return ANSWER(to, cl_bool, self->integrated);
    case CL_DEVICE_SINGLE_FP_CONFIG:
        return ANSWER(to, cl_device_fp_config,
                      rounding | (self->flushes_denormals ? 0 : CL_FP_DENORM));
    case CL_DEVICE_DOUBLE_FP_CONFIG:
        return ANSWER(to, cl_device_fp_config, self->lacks_float64 ? 0 : CL_FP_ROUND_TO_NEAREST);
    case CL_DEVICE_VENDOR_ID: return ANSWER(to, cl_uint, self->vendor_id);
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT: return ANSWER(to, cl_uint, 4);
    case CL_DEVICE_MAX_COMPUTE_UNITS: return ANSWER(to, cl_uint, self->compute_units);
    case CL_DEVICE_GLOBAL_MEM_SIZE: return ANSWER(to, cl_ulong, self->memory);
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE: return ANSWER(to, cl_ulong, self->largest_buffer);
    case CL_DEVICE_GLOBAL_MEM_CACHE_SIZE: return ANSWER(to, cl_ulong, 1 << 20);
    case CL_DEVICE_LOCAL_MEM_SIZE: return ANSWER(to, cl_ulong, self->local_memory);
    case CL_DEVICE_MAX_WORK_GROUP_SIZE: return ANSWER(to, size_t, self->group_limit);
    case CL_DEVICE_MAX_PARAMETER_SIZE: return ANSWER(to, size_t, self->argument_bytes);
    case CL_DEVICE_ENDIAN_LITTLE:
        return ANSWER(to, cl_bool,
                      self->other_byte_order != (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__));
    case CL_DEVICE_PROFILE:
        return answer_string(to, self->embedded_extensions ? "EMBEDDED_PROFILE" : "FULL_PROFILE");
    case CL_DEVICE_EXTENSIONS:
        return answer_string(to, self->embedded_extensions ? self->embedded_extensions : "");
    case CL_DEVICE_MAX_WORK_ITEM_SIZES: return answer_bytes(to, shape, sizeof shape);
    default: return CL_INVALID_VALUE;
    }
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint count,
                           const cl_device_id *devices,
                           void(CL_CALLBACK *notify)(const char *, const void *, size_t, void *),
                           void *user, cl_int *code)
{
    MAY_FAIL_TO_CREATE(code);
    const mock_device *member = (const mock_device *)devices[0];
    RULE(count == 1 && !notify && !user);
    RULE(properties[1] == (cl_context_properties)platform_of(member) && properties[2] == 0);
    mock_context *made = object_create(sizeof *made, NULL);
    made->device = member;
    return (cl_context)made;
}

REFERENCE_FUNCTION(clReleaseContext, cl_context, object_release)
REFERENCE_FUNCTION(clRetainContext, cl_context, object_retain)
