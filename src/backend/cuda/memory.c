/* CUDA memory, and copies to and from it. With unified addressing, the host and every device share
 * one space. */
#include "backend/cuda/session.h"
#include "base/text.h"

static stencl_status allocate_device(memory *block)
{
    CUdeviceptr address = 0;
    const stencl_status status = CUDA_CALL(cuMemAlloc, &address, block->size);
    if (status != STENCL_OK)
        return FAIL(status, "%s, for %s", stencl_error_message(), bytes_text(block->size).text);
    block->handle = cuda_handle((uintptr_t)address);
    return STENCL_OK;
}

static stencl_status allocate_pinned(memory *block)
{
    const CUresult code =
        cuda_driver.cuMemHostAlloc(&block->host, block->size, CU_MEMHOSTALLOC_PORTABLE);
    if (code == CUDA_ERROR_OUT_OF_MEMORY)
        return FAIL(STENCL_ERROR_MEMORY, "out of page-locked host memory for %s",
                    bytes_text(block->size).text);
    return cuda_check(code, "cuMemHostAlloc");
}

static stencl_status check_reachable(CUdeviceptr address, const char *complaint)
{
    CUdeviceptr seen = 0;
    const CUresult code =
        cuda_driver.cuPointerGetAttribute(&seen, CU_POINTER_ATTRIBUTE_DEVICE_POINTER, address);
    if (code == CUDA_ERROR_INVALID_VALUE)
        return FAIL_ARGUMENT("%s memory that this device can reach", complaint);
    return cuda_check(code, "cuPointerGetAttribute");
}

/* A kernel that strays would lose the device for the whole process. */
static stencl_status check_foreign(const memory *block)
{
    const CUdeviceptr first = (uintptr_t)block->handle;
    if (block->size == 0)
        return STENCL_OK;
    if (!first)
        return FAIL_ARGUMENT("pointer is NULL");
    if (block->size > UINTPTR_MAX - first)
        return FAIL_ARGUMENT("size is %zu, which overflows the address space", block->size);
    TRY(check_reachable(first, "pointer is not in"));
    return check_reachable(first + block->size - 1, "size runs past the");
}

stencl_status cuda_allocate(void *opaque, memory *block)
{
    (void)opaque;
    switch (block->kind) {
    case MEMORY_DEVICE: TRY(allocate_device(block)); break;
    case MEMORY_PINNED: TRY(allocate_pinned(block)); break;
    case MEMORY_FOREIGN: TRY(check_foreign(block)); break;
    default: return FAIL(STENCL_ERROR_UNSUPPORTED, "a CUDA device cannot use host memory in place");
    }
    block->space = NULL;
    block->address = (uintptr_t)(block->kind == MEMORY_PINNED ? block->host : block->handle);
    return STENCL_OK;
}

void cuda_release(void *opaque, memory *block)
{
    if (block->kind == MEMORY_FOREIGN)
        return;
    /* A free may wait for queued work, but does not promise to. */
    cuda_drain(opaque);
    if (block->kind == MEMORY_PINNED)
        cuda_driver.cuMemFreeHost(block->host);
    else
        cuda_driver.cuMemFree(block->address);
}

stencl_status cuda_copy(void *opaque, lane in, copy_direction direction, const memory *block,
                        size_t offset, void *host, size_t size)
{
    if (size == 0)
        return STENCL_OK;
    CUstream stream;
    TRY(cuda_use_lane(opaque, in, &stream));
    if (direction == COPY_TO_DEVICE)
        return CUDA_CALL(cuMemcpyHtoDAsync, block->address + offset, host, size, stream);
    return CUDA_CALL(cuMemcpyDtoHAsync, host, block->address + offset, size, stream);
}
