#include "solve/vectors.h"

#include "base/text.h"

#include <math.h>

static double vector_bytes(const vector *v)
{
    return (double)v->length * (double)stencl_dtype_size(v->dtype);
}

static short_text size_text(double bytes)
{
    return bytes_text(bytes < (double)UINT64_MAX ? (uint64_t)bytes : UINT64_MAX);
}

void store_plan(vector_store *store, vector *planned, stencl_dtype dtype, int64_t length)
{
    *planned = (vector){
        .buffer.context = store->context, .dtype = dtype, .length = length, .next = store->first};
    store->first = planned;
    store->bytes += vector_bytes(planned);
}

stencl_status store_allocate(vector_store *store, uint64_t max_memory)
{
    if (max_memory && store->bytes > (double)max_memory)
        return FAIL(STENCL_ERROR_MEMORY, "the solver needs %s of device memory, but may take %s",
                    size_text(store->bytes).text, bytes_text(max_memory).text);
    const stencl_device_info *info = &store->context->device.info;
    if (store->bytes > fmin((double)info->memory, (double)SIZE_MAX))
        return FAIL(STENCL_ERROR_MEMORY, "the solver needs %s of device memory, but %s has %s",
                    size_text(store->bytes).text, info->name, bytes_text(info->memory).text);
    for (vector *v = store->first; v; v = v->next) {
        v->buffer.block = (memory){.kind = MEMORY_DEVICE, .size = (size_t)vector_bytes(v)};
        const stencl_status status = context_allocate(store->context, &v->buffer.block);
        if (status != STENCL_OK)
            return FAIL(status, "the solver needs %s of device memory: %s",
                        size_text(store->bytes).text, stencl_error_message());
    }
    return STENCL_OK;
}

void store_free(vector_store *store)
{
    for (vector *v = store->first; v; v = v->next)
        context_enter_and_free(store->context, &v->buffer.block);
}

stencl_status vector_read(vector *from, int count, double *numbers)
{
    TRY(stencl_buffer_read(&from->buffer, 0, numbers,
                           (size_t)count * stencl_dtype_size(from->dtype)));
    /* Widens in place, from the end. */
    for (int index = count - 1; index >= 0 && from->dtype == STENCL_FLOAT32; index--) {
        float narrow;
        memcpy(&narrow, (const char *)numbers + (size_t)index * sizeof narrow, sizeof narrow);
        numbers[index] = narrow;
    }
    return STENCL_OK;
}

stencl_array vector_array(vector *v, const lattice *mesh)
{
    int64_t shape[STENCIL_AXES];
    for (int axis = 0; axis < mesh->ndim; axis++)
        shape[axis] = mesh->axes[axis].size;
    return stencl_device_array(&v->buffer, v->dtype, mesh->ndim, shape);
}
