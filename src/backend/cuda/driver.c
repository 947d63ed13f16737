#include "backend/cuda/driver.h"

cuda_functions cuda_driver;

static stencl_status load(cuda_functions *table)
{
    const char *reason = NULL;
    void *library = os_library_open(DRIVER_LIBRARY, &reason);
    if (!library)
        return FAIL(STENCL_ERROR_NO_DEVICE, "no NVIDIA driver is installed (%s)", reason);
    const char *missing = LIBRARY_BIND(library, DRIVER_FUNCTIONS, table);
    if (missing)
        return FAIL(STENCL_ERROR_NO_DEVICE, "the NVIDIA driver is too old: it lacks %s", missing);
    return STENCL_OK;
}

stencl_status cuda_start(int *version)
{
    static bool loaded;
    if (!loaded)
        TRY(load(&cuda_driver));
    loaded = true;
    const CUresult code = cuda_driver.cuInit(0);
    if (code == CUDA_ERROR_NO_DEVICE)
        return FAIL(STENCL_ERROR_NO_DEVICE, "the NVIDIA driver finds no GPU%s",
                    os_environment("CUDA_VISIBLE_DEVICES") ? " among CUDA_VISIBLE_DEVICES" : "");
    TRY(cuda_check(code, "cuInit"));
    return CUDA_CALL(cuDriverGetVersion, version);
}

/* After these, every call on the CUDA context fails until the process ends. */
static bool is_fatal(CUresult code)
{
    switch (code) {
#if CUDA_VERSION >= 13000
    case CUDA_ERROR_CONTAINED:
    case CUDA_ERROR_EXTERNAL_DEVICE:
    case CUDA_ERROR_MPS_CLIENT_TERMINATED:
    case CUDA_ERROR_TENSOR_MEMORY_LEAK:
#endif
    case CUDA_ERROR_ASSERT:
    case CUDA_ERROR_CONTEXT_IS_DESTROYED:
    case CUDA_ERROR_DEINITIALIZED:
    case CUDA_ERROR_ECC_UNCORRECTABLE:
    case CUDA_ERROR_HARDWARE_STACK_ERROR:
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
    case CUDA_ERROR_INVALID_PC:
    case CUDA_ERROR_LAUNCH_FAILED:
    case CUDA_ERROR_LAUNCH_TIMEOUT:
    case CUDA_ERROR_MISALIGNED_ADDRESS:
    case CUDA_ERROR_NVLINK_UNCORRECTABLE: return true;
    default: return false;
    }
}

stencl_status cuda_check(CUresult code, const char *source)
{
    if (code == CUDA_SUCCESS)
        return STENCL_OK;
    const char *name = NULL;
    const char *words = NULL;
    cuda_driver.cuGetErrorName(code, &name);
    cuda_driver.cuGetErrorString(code, &words);
    const bool full = code == CUDA_ERROR_OUT_OF_MEMORY;
    const char *meaning = is_fatal(code) ? "the device was lost" : "the CUDA driver failed";
    return FAIL(full ? STENCL_ERROR_MEMORY : STENCL_ERROR_DEVICE, "%s: %s gave %s (%d, %s)",
                full ? "out of device memory" : meaning, source, name ? name : "an error",
                (int)code, words ? words : "unknown");
}
