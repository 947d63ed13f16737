#include "solve/vectors.h"

#include "base/integers.h"
#include "base/text.h"

#include <math.h>

/* Long vectors start at different places in a page. A pass goes through a dozen at the same pace,
 * which would otherwise all compete for one set of a CPU's cache. */
enum { STAGGERED_LENGTH = 1 << 16, STARTS_IN_A_PAGE = 4096 / START_UNIT, START_STEP = 7 };

int64_t vector_offset(const vector *v)
{
    return (int64_t)v->start * START_UNIT;
}

static double vector_bytes(const vector *v)
{
    return (double)v->length * (double)stencl_dtype_size(v->dtype) + (double)vector_offset(v);
}

static short_text size_text(double bytes)
{
    return bytes_text(bytes < (double)UINT64_MAX ? (uint64_t)bytes : UINT64_MAX);
}

void store_plan(vector_store *store, vector *planned, stencl_dtype dtype, int64_t length)
{
    const bool staggers = length >= STAGGERED_LENGTH && works_by_rows(&store->context->device);
    *planned = (vector){.buffer.context = store->context,
                        .dtype = dtype,
                        .length = round_up(length, VECTOR_ROW),
                        .start = staggers ? store->count * START_STEP % STARTS_IN_A_PAGE : 0,
                        .next = store->first};
    store->first = planned;
    store->count++;
    store->bytes += vector_bytes(planned);
}

static stencl_status allocate_entered(vector_store *store)
{
    for (vector *v = store->first; v; v = v->next) {
        if (v->buffer.block.size > 0)
            continue;
        v->buffer.block = (memory){.kind = MEMORY_DEVICE, .size = (size_t)vector_bytes(v)};
        const stencl_status status = context_allocate(store->context, &v->buffer.block);
        if (status != STENCL_OK)
            return FAIL(status, "the solver needs %s of device memory: %s",
                        size_text(store->bytes).text, stencl_error_message());
    }
    return STENCL_OK;
}

stencl_status store_check(const vector_store *store)
{
    if (store->max_memory && store->bytes > (double)store->max_memory)
        return FAIL(STENCL_ERROR_MEMORY, "the solver needs %s of device memory, but may take %s",
                    size_text(store->bytes).text, bytes_text(store->max_memory).text);
    const stencl_device_info *info = &store->context->device.info;
    if (store->bytes > fmin((double)info->memory, (double)SIZE_MAX))
        return FAIL(STENCL_ERROR_MEMORY, "the solver needs %s of device memory, but %s has %s",
                    size_text(store->bytes).text, info->name, bytes_text(info->memory).text);
    return STENCL_OK;
}

stencl_status store_allocate(vector_store *store)
{
    TRY(store_check(store));
    TRY(context_enter(store->context));
    const stencl_status status = allocate_entered(store);
    context_leave(store->context);
    return status;
}

stencl_status store_reserve(vector_store *store, vector *v, stencl_dtype dtype, int64_t length)
{
    if (!v->dtype) {
        store_plan(store, v, dtype, length);
    } else if (v->length < length) {
        context_enter_and_free(store->context, &v->buffer.block);
        store->bytes -= vector_bytes(v);
        v->length = round_up(length, VECTOR_ROW);
        store->bytes += vector_bytes(v);
    }
    return store_allocate(store);
}

stencl_status store_upload(vector_store *store, vector *v, const void *data, size_t size)
{
    TRY(store_reserve(store, v, STENCL_UINT8, (int64_t)size));
    return stencl_buffer_write(&v->buffer, (size_t)vector_offset(v), data, size);
}

void store_free(vector_store *store)
{
    for (vector *v = store->first; v; v = v->next)
        context_enter_and_free(store->context, &v->buffer.block);
}

stencl_status vector_read(vector *from, int64_t first, int count, double *numbers)
{
    const size_t size = stencl_dtype_size(from->dtype);
    TRY(stencl_buffer_read(&from->buffer, (size_t)vector_offset(from) + (size_t)first * size,
                           numbers, (size_t)count * size));
    /* Widens in place, from the end. */
    for (int index = count - 1; index >= 0 && from->dtype == STENCL_FLOAT32; index--) {
        float narrow;
        memcpy(&narrow, (const char *)numbers + (size_t)index * sizeof narrow, sizeof narrow);
        numbers[index] = narrow;
    }
    return STENCL_OK;
}
