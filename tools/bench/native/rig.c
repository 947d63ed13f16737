#include "rig.h"

/* Memory grows in these steps, so that workloads of nearly one size share it. */
enum { GROWTH_STEP = 1 << 21 };

static uint64_t random_bits(uint64_t counter)
{
    uint64_t bits = (counter + 1) * 0x9e3779b97f4a7c15U; /* SplitMix64 */
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

/* Integers take any value. Floats get a random sign and mantissa, and a size from 1/2 to 1. */
static void fill_random(unsigned char *data, size_t size, stencl_dtype dtype)
{
    uint64_t random_part = UINT64_MAX;
    uint64_t exponent = 0;
    if (dtype == STENCL_FLOAT32) {
        random_part = 0x807fffff807fffffU;
        exponent = 0x3f0000003f000000U;
    } else if (dtype == STENCL_FLOAT64) {
        random_part = 0x800fffffffffffffU;
        exponent = 0x3fe0000000000000U;
    }
    for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
        const uint64_t word = (random_bits(at) & random_part) | exponent;
        memcpy(data + at, &word, sizeof word);
    }
}

static size_t with_room(size_t size)
{
    return (size / GROWTH_STEP + 1) * GROWTH_STEP;
}

static bool grow_host(rig *bench, store *memory, size_t size, outcome *result)
{
    if (size <= memory->host_size)
        return true;
    stencl_pinned_release(bench->context, memory->host);
    memory->host = NULL;
    memory->host_size = 0;
    void *data = NULL;
    if (!outcome_accept(result, stencl_pinned_create(bench->context, with_room(size), &data)))
        return false;
    memory->host = data;
    memory->host_size = with_room(size);
    return true;
}

static bool grow_buffer(rig *bench, store *memory, size_t size, outcome *result)
{
    if (size <= memory->buffer_size)
        return true;
    stencl_buffer_release(memory->buffer);
    memory->buffer = NULL;
    memory->buffer_size = 0;
    const size_t taken = with_room(size) <= bench->device.largest_buffer ? with_room(size) : size;
    if (!outcome_accept(result, stencl_buffer_create(bench->context, taken, &memory->buffer)))
        return false;
    memory->buffer_size = taken;
    return true;
}

static bool prepare_input(rig *bench, stencl_dtype dtype, size_t size, outcome *result)
{
    if (dtype == bench->random_dtype && size <= bench->random_size)
        return true;
    store *input = &bench->input;
    bench->random_size = 0;
    if (!grow_host(bench, input, size, result))
        return false;
    fill_random(input->host, size, dtype);
    if (!bench->is_cpu &&
        !(grow_buffer(bench, input, size, result) &&
          outcome_accept(result, stencl_buffer_write(input->buffer, 0, input->host, size))))
        return false;
    bench->random_dtype = dtype;
    bench->random_size = size;
    return true;
}

bool rig_prepare_host_output(rig *bench, size_t size, outcome *result)
{
    return grow_host(bench, &bench->output, size, result);
}

bool rig_has_room(const rig *bench, size_t size, outcome *result)
{
    const double mebibyte = 1 << 20;
    return size <= bench->device.memory || bench->device.memory == 0 ||
           outcome_stop(result, VERDICT_SKIPPED, "it needs %.0f MiB and the device has %.0f",
                        (double)size / mebibyte, (double)bench->device.memory / mebibyte);
}

bool rig_prepare(rig *bench, stencl_dtype dtype, size_t input_size, size_t output_size,
                 outcome *result)
{
    return rig_has_room(bench, input_size + output_size, result) &&
           prepare_input(bench, dtype, input_size, result) &&
           (bench->is_cpu ? grow_host : grow_buffer)(bench, &bench->output, output_size, result);
}

bool bytes_write(const stencl_array *array, size_t at, const void *data, size_t size,
                 outcome *result)
{
    at += (size_t)array->offset;
    if (array->buffer)
        return outcome_accept(result, stencl_buffer_write(array->buffer, at, data, size));
    memcpy((unsigned char *)array->data + at, data, size);
    return true;
}

bool bytes_read(const stencl_array *array, size_t at, void *data, size_t size, outcome *result)
{
    at += (size_t)array->offset;
    if (array->buffer)
        return outcome_accept(result, stencl_buffer_read(array->buffer, at, data, size));
    memcpy(data, (const unsigned char *)array->data + at, size);
    return true;
}

static bool open_context(rig *bench, const char *selector, outcome *result)
{
    stencl_context_release(bench->context);
    return outcome_accept(result, stencl_context_create(selector, &bench->context)) &&
           outcome_accept(result, stencl_context_device(bench->context, &bench->device));
}

bool rig_open(rig *bench, const char *selector, bool quick, outcome *result)
{
    *bench = (rig){.device.struct_size = sizeof bench->device, .quick = quick};
    if (!open_context(bench, selector, result))
        return false;
    /* Only a device that is named runs everything itself. */
    const bool is_named = selector && strcmp(selector, bench->device.selector) == 0;
    if (!is_named && !open_context(bench, bench->device.selector, result))
        return false;
    bench->is_cpu = bench->device.type == STENCL_DEVICE_CPU;
#ifdef BENCH_OPENCL
    if (strcmp(bench->device.backend, "opencl") == 0)
        return native_open_opencl(bench->context, &bench->native, result);
#endif
#ifdef BENCH_CUDA
    if (strcmp(bench->device.backend, "cuda") == 0)
        return native_open_cuda(bench->context, &bench->native, result);
#endif
    return true;
}

void rig_close(rig *bench)
{
    if (!bench->context)
        return;
    if (bench->native)
        bench->native->close(bench->native);
    stencl_pinned_release(bench->context, bench->input.host);
    stencl_pinned_release(bench->context, bench->output.host);
    stencl_buffer_release(bench->input.buffer);
    stencl_buffer_release(bench->output.buffer);
    stencl_context_release(bench->context);
}
