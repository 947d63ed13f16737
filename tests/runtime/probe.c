#include "probe.h"

#include "base/text.h"
#include "support.h"

static const char probe_source[] =
    "typedef struct { int amount; } probe_arguments;\n"
    "#ifdef __OPENCL_VERSION__\n"
    "__kernel void probe(__global int *data, probe_arguments given)\n"
    "{ data[get_global_id(0)] += given.amount; }\n"
    "#else\n"
    "extern \"C\" __global__ void probe(int *data, probe_arguments given)\n"
    "{ data[blockIdx.x * blockDim.x + threadIdx.x] += given.amount; }\n"
    "#endif\n";

stencl_status probe_program(stencl_context *context, const char *extra, cached_program **found)
{
    hash key = {0};
    hash_add(&key, extra, strlen(extra));
    *found = programs_find(context, key);
    if (*found)
        return STENCL_OK;
    text whole = {0};
    text_format(&whole, "%s%s%s", context->device.backend->prelude, probe_source, extra);
    const program_source source = {.text = whole.data, .kernel_count = 1, .kernels = {"probe"}};
    const stencl_status status =
        whole.failed ? FAIL_MEMORY("the probe") : programs_add(context, key, &source, found);
    text_free(&whole);
    return status;
}

stencl_status probe_build(stencl_context *context, const char *extra)
{
    cached_program *cached;
    assert_ok(context_enter(context));
    const stencl_status status = probe_program(context, extra, &cached);
    context_leave(context);
    return status;
}

launch probe_launch(const memory *block, const int32_t *amount)
{
    return (launch){.buffer_count = 1,
                    .buffers = {block},
                    .arguments = amount,
                    .argument_size = sizeof *amount,
                    .group_shape = {PROBE_GROUP, 1, 1},
                    .group_count = {PROBE_COUNT / PROBE_GROUP, 1, 1}};
}

stencl_status probe_add(stencl_buffer *buffer, int32_t amount)
{
    const launch work = probe_launch(&buffer->block, &amount);
    cached_program *cached;
    TRY(context_enter(buffer->context));
    stencl_status status = probe_program(buffer->context, "", &cached);
    if (status == STENCL_OK)
        status = programs_launch(buffer->context, cached, &work);
    context_leave(buffer->context);
    return status;
}

bool probe_works(stencl_context *context)
{
    int32_t data[PROBE_COUNT];
    for (int index = 0; index < PROBE_COUNT; index++)
        data[index] = index;
    stencl_buffer *buffer;
    bool works = stencl_buffer_create(context, sizeof data, &buffer) == STENCL_OK &&
                 stencl_buffer_write(buffer, 0, data, sizeof data) == STENCL_OK &&
                 probe_add(buffer, 7) == STENCL_OK &&
                 stencl_buffer_read(buffer, 0, data, sizeof data) == STENCL_OK;
    if (!works)
        print_error("%s\n", stencl_error_message());
    stencl_buffer_release(buffer);
    for (int index = 0; index < PROBE_COUNT; index++)
        works &= data[index] == index + 7;
    return works;
}

stencl_counters probe_and_release(stencl_context *context)
{
    assert_true(probe_works(context));
    const stencl_counters counters = counters_of(context);
    stencl_context_release(context);
    return counters;
}

stencl_counters probe_device(const char *selector)
{
    stencl_context *context;
    assert_ok(stencl_context_create(selector, &context));
    return probe_and_release(context);
}

stencl_context *caching_context(void)
{
    stencl_context *context;
    assert_ok(stencl_context_create(test_selector(), &context));
    context->device.keeps_own_cache = false;
    return context;
}
