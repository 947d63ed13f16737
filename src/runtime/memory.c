/* A context's memory: blocks, scratch, buffers and pinned host memory. */
#include "base/text.h"
#include "runtime/context.h"

#include <stdlib.h>

typedef struct pinned_block {
    struct pinned_block *next;
    memory block;
} pinned_block;

static stencl_status check_fits(const stencl_context *context, const memory *block)
{
    const stencl_device_info *info = &context->device.info;
    if (block->kind == MEMORY_PINNED || block->kind == MEMORY_FOREIGN)
        return STENCL_OK;
    if (block->size > info->largest_buffer)
        return FAIL(STENCL_ERROR_MEMORY,
                    "out of device memory: %s is more than the largest buffer on %s, %s",
                    bytes_text(block->size).text, info->name,
                    bytes_text(info->largest_buffer).text);
    /* Some drivers promise any amount, and fail only at a launch. */
    if (block->kind == MEMORY_DEVICE && context->device_bytes + block->size > info->memory)
        return FAIL(STENCL_ERROR_MEMORY,
                    "out of device memory: %s is needed, and %s of the %s on %s is in use",
                    bytes_text(block->size).text, bytes_text(context->device_bytes).text,
                    bytes_text(info->memory).text, info->name);
    return STENCL_OK;
}

stencl_status context_allocate(stencl_context *context, memory *block)
{
    const bool owned = block->kind == MEMORY_DEVICE || block->kind == MEMORY_PINNED;
    const bool empty = owned && block->size == 0;
    block->size += empty; /* drivers refuse a size of 0 */
    stencl_status status = check_fits(context, block);
    if (status == STENCL_OK)
        status = context->device.backend->allocate(context->session, block);
    if (status != STENCL_OK) {
        *block = (memory){0};
        return status;
    }
    block->size -= empty;
    context->counters.allocations += owned;
    if (block->kind == MEMORY_DEVICE)
        context->device_bytes += block->size;
    return STENCL_OK;
}

void context_free(stencl_context *context, memory *block)
{
    if (block->handle || block->host) {
        if (block->kind == MEMORY_DEVICE)
            context->device_bytes -= block->size;
        context->device.backend->release(context->session, block);
    }
    *block = (memory){0};
}

stencl_status context_scratch(stencl_context *context, scratch_slot slot, size_t size,
                              const memory **block)
{
    memory *held = &context->scratch[slot];
    if (held->size < size || !(held->handle || held->host)) {
        context_free(context, held);
        held->kind = slot == SCRATCH_STAGING ? MEMORY_PINNED : MEMORY_DEVICE;
        held->size = size;
        TRY(context_allocate(context, held));
    }
    *block = held;
    return STENCL_OK;
}

stencl_status context_buffer(stencl_context *context, memory wanted, stencl_buffer **buffer)
{
    TRY(context_enter(context));
    stencl_buffer *made = malloc(sizeof *made);
    const stencl_status status =
        made ? context_allocate(context, &wanted) : FAIL_MEMORY("a buffer's handle");
    context_leave(context);
    if (status != STENCL_OK) {
        free(made);
        return status;
    }
    context_retain(context);
    *made = (stencl_buffer){context, wanted};
    *buffer = made;
    return STENCL_OK;
}

stencl_status stencl_buffer_create(stencl_context *context, size_t size, stencl_buffer **buffer)
{
    CLEAR_RESULT(buffer);
    REQUIRE(context);
    return context_buffer(context, (memory){.kind = MEMORY_DEVICE, .size = size}, buffer);
}

void stencl_buffer_release(stencl_buffer *buffer)
{
    if (!buffer)
        return;
    context_enter_and_free(buffer->context, &buffer->block);
    stencl_context_release(buffer->context);
    free(buffer);
}

static stencl_status copy_and_wait(stencl_buffer *buffer, copy_direction direction, size_t offset,
                                   void *data, size_t size)
{
    REQUIRE(buffer);
    if (offset > buffer->block.size || size > buffer->block.size - offset)
        return FAIL_ARGUMENT("%zu bytes at offset %zu reach past the buffer's %zu bytes", size,
                             offset, buffer->block.size);
    if (size == 0)
        return STENCL_OK;
    REQUIRE(data);
    stencl_context *context = buffer->context;
    TRY(context_enter(context));
    stencl_status status = context->device.backend->copy(context->session, LANE_COMPUTE, direction,
                                                         &buffer->block, offset, data, size);
    if (status == STENCL_OK)
        status = context_wait(context);
    context_leave(context);
    return status;
}

stencl_status stencl_buffer_write(stencl_buffer *buffer, size_t offset, const void *data,
                                  size_t size)
{
    return copy_and_wait(buffer, COPY_TO_DEVICE, offset, (void *)data, size);
}

stencl_status stencl_buffer_read(stencl_buffer *buffer, size_t offset, void *data, size_t size)
{
    return copy_and_wait(buffer, COPY_TO_HOST, offset, data, size);
}

stencl_status stencl_buffer_data(stencl_buffer *buffer, void **data)
{
    CLEAR_RESULT(data);
    REQUIRE(buffer);
    const device *holder = &buffer->context->device;
    if (holder->info.type != STENCL_DEVICE_CPU || buffer->block.kind != MEMORY_DEVICE)
        return FAIL(STENCL_ERROR_UNSUPPORTED, "the host cannot see this buffer on %s",
                    holder->info.name);
    *data = (void *)(uintptr_t)buffer->block.address; /* NOLINT(performance-no-int-to-ptr) */
    return STENCL_OK;
}

static stencl_status add_pinned(stencl_context *context, size_t size, void **data)
{
    pinned_block *made = malloc(sizeof *made);
    if (!made)
        return FAIL_MEMORY("a record of pinned memory");
    *made = (pinned_block){context->pinned, {.kind = MEMORY_PINNED, .size = size}};
    const stencl_status status = context_allocate(context, &made->block);
    if (status != STENCL_OK) {
        free(made);
        return status;
    }
    context_retain(context);
    context->pinned = made;
    *data = made->block.host;
    return STENCL_OK;
}

stencl_status stencl_pinned_create(stencl_context *context, size_t size, void **data)
{
    CLEAR_RESULT(data);
    REQUIRE(context);
    TRY(context_enter(context));
    const stencl_status status = add_pinned(context, size, data);
    context_leave(context);
    return status;
}

void stencl_pinned_release(stencl_context *context, void *data)
{
    if (!context || !data || context_lock(context) != STENCL_OK)
        return;
    pinned_block **link = &context->pinned;
    while (*link && (*link)->block.host != data)
        link = &(*link)->next;
    pinned_block *found = *link;
    if (found)
        *link = found->next;
    context_unlock(context);
    if (found) {
        context_enter_and_free(context, &found->block);
        free(found);
        stencl_context_release(context);
    }
}

bool context_is_pinned(const stencl_context *context, const void *host, size_t size)
{
    for (const pinned_block *pinned = context->pinned; pinned; pinned = pinned->next) {
        const uintptr_t offset = (uintptr_t)host - (uintptr_t)pinned->block.host;
        if (offset <= pinned->block.size && size <= pinned->block.size - offset)
            return true;
    }
    return false;
}
