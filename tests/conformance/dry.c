#include "dry.h"

#include "base/error.h"

#include <stdlib.h>

enum { GROUP_LIMIT = 1024, LOCAL_BYTES = 48 << 10 };

static dry_compiler compiler;
static uint64_t next_bit;
static uint64_t launched;

static stencl_status build(void *session, const program_source *source, const void *binary,
                           size_t binary_size, program *built)
{
    (void)session, (void)binary, (void)binary_size;
    if (compiler)
        TRY(compiler(source));
    *built = (program){.handle = memcpy(allocate(1, sizeof next_bit), &next_bit, sizeof next_bit)};
    next_bit <<= 1;
    for (int kernel = 0; kernel < source->kernel_count; kernel++)
        built->max_group_size[kernel] = GROUP_LIMIT;
    return STENCL_OK;
}

static void discard(void *session, program *built)
{
    (void)session;
    free(built->handle);
}

static stencl_status note_launch(void *session, const program *built, const launch *work)
{
    (void)session, (void)work;
    launched |= *(const uint64_t *)built->handle;
    return STENCL_OK;
}

stencl_context *dry_context(stencl_device_type type, const char *prelude, dry_compiler compile)
{
    static backend dry;
    dry = host_backend;
    dry.prelude = prelude;
    dry.build = build;
    dry.discard = discard;
    dry.launch = note_launch;
    compiler = compile;
    next_bit = 1;
    launched = 0;

    stencl_context *context;
    assert_ok(stencl_context_create("host", &context));
    context->device.backend = &dry;
    context->device.info.type = type;
    context->device.max_group_size = context->device.max_group_shape[0] = GROUP_LIMIT;
    context->device.local_bytes = LOCAL_BYTES;
    return context;
}

uint64_t dry_take_launched(void)
{
    const uint64_t taken = launched;
    launched = 0;
    return taken;
}
