#include "schedules.h"

#include "runtime/context.h"

const char *const schedule_names[SCHEDULE_COUNT] = {
    "rows", "rows-narrow", "rows-wide", "rows-slabs", "gpu", "gpu-small", "gpu-slabs",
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
    if (suite.on_host)
        return s == ROWS || s == ROWS_IN_SLABS;
    return schedule_is_gpu(s) || suite.device.type != STENCL_DEVICE_GPU;
}

static void impose(schedule s, device *limits)
{
    limits->info.type = schedule_is_gpu(s) ? STENCL_DEVICE_GPU : STENCL_DEVICE_CPU;
    if (schedule_uses_slabs(s))
        limits->shares_host_memory = false;
    if (s == ROWS_NARROW || s == ROWS_WIDE) {
        limits->vector_bytes = s == ROWS_NARROW ? 16 : 64;
        limits->cache_bytes = 1; /* every array counts as too large for the cache */
    }
    if (s == ROWS_NARROW || s == GPU_SMALL_GROUPS) {
        limits->max_group_size = 8;
        for (int axis = 0; axis < 3; axis++)
            limits->max_group_count[axis] = 3;
    }
}

stencl_context *schedule_context(schedule s)
{
    if (!contexts[s]) {
        assert_ok(stencl_context_create(suite.device.selector, &contexts[s]));
        impose(s, &contexts[s]->device);
    }
    return contexts[s];
}

stencl_context *native_context(void)
{
    return schedule_context(suite.device.type == STENCL_DEVICE_CPU ? ROWS : GPU);
}

stencl_context *host_context(void)
{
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
    return schedule_context(*(const schedule *)*state);
}

void need_float64(void)
{
    if (!suite.device.has_float64)
        skip();
}
