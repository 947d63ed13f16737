/* Finding CUDA devices and reading their limits. */
#include "backend/cuda/session.h"
#include "base/integers.h"

#include <stdio.h>
#include <stdlib.h>

enum { ARGUMENT_BYTES = 4096, WIDEST_LOAD = 16, STATIC_SHARED_BYTES = 48 << 10 };

stencl_status cuda_find_compiler(CUdevice id, cuda_compiler *found)
{
    int driver_version = 0;
    int major = 0;
    int minor = 0;
    TRY(CUDA_CALL(cuDeviceGetAttribute, &major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, id));
    TRY(CUDA_CALL(cuDeviceGetAttribute, &minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, id));
    TRY(CUDA_CALL(cuDriverGetVersion, &driver_version));
    return cuda_compiler_find(10 * major + minor, driver_version / 1000, found);
}

static stencl_status read_limits(CUdevice id, device *found)
{
    size_t units = 0;
    size_t integrated = 0;
    size_t mode = 0;
    size_t times_out = 0;
    const struct {
        CUdevice_attribute name;
        size_t *answer;
    } questions[] = {
        {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, &units},
        {CU_DEVICE_ATTRIBUTE_INTEGRATED, &integrated},
        {CU_DEVICE_ATTRIBUTE_COMPUTE_MODE, &mode},
        {CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT, &times_out},
        {CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, &found->cache_bytes},
        {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, &found->max_group_size},
        {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, &found->max_group_shape[0]},
        {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y, &found->max_group_shape[1]},
        {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z, &found->max_group_shape[2]},
        {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, &found->max_group_count[0]},
        {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y, &found->max_group_count[1]},
        {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z, &found->max_group_count[2]},
    };
    for (int index = 0; index < COUNT_OF(questions); index++) {
        int answer = 0;
        TRY(CUDA_CALL(cuDeviceGetAttribute, &answer, questions[index].name, id));
        *questions[index].answer = (size_t)answer;
    }
    found->info.compute_units = (int32_t)units;
    found->discrete = !integrated;
    found->has_watchdog = times_out;
    if (mode == CU_COMPUTEMODE_PROHIBITED)
        snprintf(found->info.unusable, sizeof found->info.unusable,
                 "its compute mode is \"prohibited\", which nvidia-smi --compute-mode changes");
    size_t bytes = 0;
    TRY(CUDA_CALL(cuDeviceTotalMem, &bytes, id));
    found->info.memory = found->info.largest_buffer = bytes;
    return STENCL_OK;
}

stencl_status cuda_describe(CUdevice id, int driver_version, device *found)
{
    *found = (device){
        .info = {.platform = "NVIDIA CUDA",
                 .type = STENCL_DEVICE_GPU,
                 .has_float64 = true,
                 .same_bits = true},
        .handle = cuda_handle((uintptr_t)id),
        .number = id,
        .vendor = VENDOR_NVIDIA,
        .vector_bytes = WIDEST_LOAD,
        .local_bytes = STATIC_SHARED_BYTES,
        .max_argument_bytes = ARGUMENT_BYTES,
    };
    snprintf(found->info.driver, sizeof found->info.driver, "CUDA %d.%d", driver_version / 1000,
             driver_version % 1000 / 10);
    TRY(CUDA_CALL(cuDeviceGetName, found->info.name, (int)sizeof found->info.name - 1, id));
    TRY(read_limits(id, found));
    cuda_compiler compiler;
    TRY(cuda_find_compiler(id, &compiler));
    cuda_compiler_describe(&compiler, found->toolchain, sizeof found->toolchain);
    return STENCL_OK;
}

stencl_status cuda_list(device **devices, int *count)
{
    int version = 0;
    int present = 0;
    TRY(cuda_start(&version));
    TRY(CUDA_CALL(cuDeviceGetCount, &present));
    if (present <= 0)
        return FAIL(STENCL_ERROR_NO_DEVICE, "the NVIDIA driver finds no GPU");
    device *found = calloc((size_t)present, sizeof *found);
    if (!found)
        return FAIL_MEMORY("the list of devices");
    /* A GPU that cannot be described must not hide the others. */
    int listed = 0;
    stencl_status status = STENCL_OK;
    for (int ordinal = 0; ordinal < present && status != STENCL_ERROR_MEMORY; ordinal++) {
        CUdevice id = 0;
        status = CUDA_CALL(cuDeviceGet, &id, ordinal);
        if (status == STENCL_OK)
            status = cuda_describe(id, version, &found[listed]);
        listed += status == STENCL_OK;
    }
    if (listed == 0 || status == STENCL_ERROR_MEMORY) {
        free(found);
        return status;
    }
    *devices = found;
    *count = listed;
    return STENCL_OK;
}
