/* The mock CUDA driver's devices and contexts. */
#include "mock_cuda.h"

#include <stdio.h>

enum { DEEPEST_STACK = 8 };

static mock_context primaries[MOCK_DEVICES];
static mock_context *stack[DEEPEST_STACK + 1]; /* the bottom stays NULL */
static int depth;

mock_context *mock_cuda_context(void)
{
    RULE(depth > 0);
    return stack[depth];
}

const mock_device *mock_cuda_device(void)
{
    return &machine.cuda_devices[mock_cuda_context() - primaries];
}

static int device_count(void)
{
    int count = 0;
    while (machine.cuda_devices[count].name)
        count++;
    return count;
}

CUresult cuInit(unsigned flags)
{
    MAY_FAIL();
    RULE(flags == 0);
    return device_count() ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

CUresult cuDriverGetVersion(int *version)
{
    MAY_FAIL();
    *version = machine.cuda_version;
    return CUDA_SUCCESS;
}

CUresult cuGetErrorName(CUresult code, const char **name)
{
    *name = code == CUDA_ERROR_LAUNCH_FAILED ? "CUDA_ERROR_LAUNCH_FAILED" : NULL;
    return *name ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorString(CUresult code, const char **words)
{
    return cuGetErrorName(code, words);
}

CUresult cuDeviceGetCount(int *count)
{
    MAY_FAIL();
    *count = device_count();
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *id, int ordinal)
{
    MAY_FAIL();
    *id = ordinal;
    return ordinal >= 0 && ordinal < device_count() ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDeviceGetName(char *name, int size, CUdevice id)
{
    MAY_FAIL();
    snprintf(name, (size_t)size, "%s", machine.cuda_devices[id].name);
    return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice id)
{
    MAY_FAIL();
    *bytes = machine.cuda_devices[id].memory;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute name, CUdevice id)
{
    MAY_FAIL();
    const mock_device *self = &machine.cuda_devices[id];
    switch (name) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: *value = self->architecture / 10; break;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: *value = self->architecture % 10; break;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: *value = self->compute_units; break;
    case CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT: *value = self->drives_display; break;
    case CU_DEVICE_ATTRIBUTE_INTEGRATED: *value = self->integrated; break;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_MODE:
        *value = self->prohibited ? CU_COMPUTEMODE_PROHIBITED : CU_COMPUTEMODE_DEFAULT;
        break;
    case CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE: *value = 1 << 20; break;
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X:
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y: *value = (int)self->group_limit; break;
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z: *value = 64; break;
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X: *value = INT32_MAX; break;
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y:
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z: *value = UINT16_MAX; break;
    default: return CUDA_ERROR_INVALID_VALUE;
    }
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice id)
{
    MAY_FAIL();
    if (machine.cuda_devices[id].prohibited)
        return CUDA_ERROR_INVALID_DEVICE;
    primaries[id].references++;
    primaries[id].default_stream.context = &primaries[id];
    machine.objects++;
    *context = (CUcontext)&primaries[id];
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice id)
{
    RULE(primaries[id].references > 0);
    primaries[id].references--;
    machine.objects--;
    return CUDA_SUCCESS;
}

/* The stack is the thread's own, so a lost device does not affect it. */
CUresult cuCtxGetCurrent(CUcontext *context)
{
    if (fault_fails_call() && !fault_lost_device())
        return CUDA_ERROR_UNKNOWN;
    *context = (CUcontext)stack[depth];
    return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext context)
{
    if (fault_fails_call() && !fault_lost_device())
        return CUDA_ERROR_UNKNOWN;
    RULE(depth < DEEPEST_STACK && ((mock_context *)context)->references > 0);
    stack[++depth] = (mock_context *)context;
    machine.objects++;
    return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext *context)
{
    *context = (CUcontext)mock_cuda_context();
    depth--;
    machine.objects--;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice *id)
{
    MAY_FAIL();
    *id = (CUdevice)(mock_cuda_context() - primaries);
    return CUDA_SUCCESS;
}
