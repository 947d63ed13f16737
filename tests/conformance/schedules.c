#include "schedules.h"

#include "backend/host/kernels.h"
#include "runtime/context.h"

#include <limits.h>

const char *const schedule_names[SCHEDULE_COUNT] = {
    "rows", "rows-16", "rows-32", "rows-64", "rows-slabs", "gpu", "gpu-small", "gpu-slabs",
};

static stencl_context *contexts[SCHEDULE_COUNT];
static stencl_context *host;

bool schedule_is_gpu(schedule s)
{
    return s >= GPU;
}

bool schedule_uses_slabs(schedule s)
{
    return s == ROWS_IN_SLABS || s == GPU_IN_SLABS;
}

bool schedule_is_possible(schedule s)
{
    return schedule_is_gpu(s) ? !suite.on_host : suite.device.type != STENCL_DEVICE_GPU;
}

/* 0 for the device's own. */
static int vector_bytes(schedule s)
{
    return s >= ROWS_16_BYTES && s <= ROWS_64_BYTES ? 16 << (s - ROWS_16_BYTES) : 0;
}

static void impose(schedule s, device *limits)
{
    limits->info.type = schedule_is_gpu(s) ? STENCL_DEVICE_GPU : STENCL_DEVICE_CPU;
    if (schedule_uses_slabs(s))
        limits->shares_host_memory = false;
    if (vector_bytes(s) && !suite.on_host)
        limits->vector_bytes = vector_bytes(s);
    if (vector_bytes(s))
        limits->cache_bytes = 1; /* so that any output is written past the cache */
    /* A simulator runs every item of a group for each slab, though the slab may hold one point. */
    if (s == GPU_SMALL_GROUPS || (s == GPU_IN_SLABS && suite.small))
        limits->max_group_size = 8;
    if (s == GPU_SMALL_GROUPS)
        limits->max_group_count[0] = suite.small ? 3 : 37;
}

/* Taken before buffers are limited, so that the limit can be far smaller than this is. */
static void reserve_row_scratch(stencl_context *context)
{
    const memory *block;
    assert_ok(context_enter(context));
    const stencl_status status = context_scratch(context, SCRATCH_ROWS, 16 << 20, &block);
    context_leave(context);
    assert_ok(status);
}

stencl_context *schedule_context(schedule s)
{
    host_vector_limit = vector_bytes(s) ? vector_bytes(s) : INT_MAX;
    if (contexts[s])
        return contexts[s];
    assert_ok(stencl_context_create(suite.device.selector, &contexts[s]));
    impose(s, &contexts[s]->device);
    if (s == ROWS_IN_SLABS && !suite.small)
        reserve_row_scratch(contexts[s]);
    return contexts[s];
}

stencl_context *native_context(void)
{
    return schedule_context(suite.device.type == STENCL_DEVICE_CPU ? ROWS : GPU);
}

stencl_context *host_context(void)
{
    host_vector_limit = INT_MAX;
    if (!host)
        assert_ok(stencl_context_create("host", &host));
    return host;
}

void schedules_close(void)
{
    for (int s = 0; s < SCHEDULE_COUNT; s++)
        stencl_context_release(contexts[s]);
    stencl_context_release(host);
}

void context_limit_buffers(stencl_context *context, uint64_t largest_buffer)
{
    context->device.info.largest_buffer = largest_buffer;
}

void add_for_both_kernels(CMUnitTestFunction test, const char *name)
{
    static const schedule both[] = {ROWS, GPU};
    for (int i = 0; i < COUNT(both); i++)
        if (schedule_is_possible(both[i]))
            suite_add(test, &both[i], sizeof both[i], "%s/%s", name, schedule_names[both[i]]);
}

stencl_context *context_of(void **state)
{
    return *state ? schedule_context(*(const schedule *)*state) : native_context();
}

void need_float64(void)
{
    if (!suite.device.has_float64)
        skip();
}
