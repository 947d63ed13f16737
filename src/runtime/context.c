/* A context's life, its lock and its queue. */
#include "runtime/context.h"

#include "base/error.h"
#include "base/integers.h"
#include "base/sized.h"
#include "runtime/programs.h"
#include "runtime/stand_in.h"

#include <stdlib.h>

enum { MAX_COPY_THREADS = 12 }; /* more would only queue for the memory bus */

stencl_status context_wrap(const device *chosen, void *session, stencl_context **context)
{
    int thread_limit;
    const stencl_status status = workers_limit(&thread_limit);
    stencl_context *made = status == STENCL_OK ? calloc(1, sizeof *made) : NULL;
    if (!made) {
        chosen->backend->close(session);
        return status == STENCL_OK ? FAIL_MEMORY("a context") : status;
    }
    made->thread_limit = thread_limit;
    made->device = *chosen;
    made->session = session;
    made->epoch = os_process_epoch();
    atomic_init(&made->references, 1);
    os_mutex_init(&made->mutex);
    made->turns = &made->mutex;
    *context = made;
    return STENCL_OK;
}

void context_retain(stencl_context *context)
{
    atomic_fetch_add(&context->references, 1);
}

/* The threads behind such a context, and any that held its lock, stayed in the parent. */
static bool is_inherited(const stencl_context *context)
{
    return context->epoch != os_process_epoch();
}

stencl_status context_lock(stencl_context *context)
{
    if (is_inherited(context))
        return FAIL(STENCL_ERROR_DEVICE,
                    "this context was made before a fork, and works only in the parent process");
    os_mutex_lock(context->turns);
    return STENCL_OK;
}

void context_unlock(stencl_context *context)
{
    os_mutex_unlock(context->turns);
}

static stencl_status make_current(stencl_context *context)
{
    const backend *table = context->device.backend;
    return table->enter ? table->enter(context->session) : STENCL_OK;
}

stencl_status context_enter(stencl_context *context)
{
    TRY(context_lock(context));
    const stencl_status status = make_current(context);
    if (status != STENCL_OK)
        context_unlock(context);
    return status;
}

void context_leave(stencl_context *context)
{
    if (context->device.backend->leave)
        context->device.backend->leave(context->session);
    context_unlock(context);
}

/* A release cannot fail, so it goes ahead even if the session cannot be made current. */
static bool enter_to_release(stencl_context *context)
{
    if (is_inherited(context))
        return false;
    os_mutex_lock(context->turns);
    error_mute();
    if (make_current(context) != STENCL_OK)
        make_current(context);
    error_unmute();
    return true;
}

void context_enter_and_free(stencl_context *context, memory *block)
{
    if (enter_to_release(context)) {
        context_free(context, block);
        context_leave(context);
    }
}

static stencl_status count_wait(stencl_context *context, stencl_status status)
{
    context->counters.waits++;
    if (status != STENCL_OK) {
        context->failed_waits++;
        /* The one slot whose contents matter to the next run, and the failed work may have set. */
        context_free(context, &context->scratch[SCRATCH_TICKET]);
    }
    return status;
}

stencl_status context_wait(stencl_context *context)
{
    TRY(count_wait(context, context->device.backend->wait(context->session)));
    if (context->unsaved_programs > 0)
        programs_save(context);
    return STENCL_OK;
}

stencl_status context_await(stencl_context *context, int fence)
{
    return count_wait(context, context->device.backend->await(context->session, LANE_HOST, fence));
}

stencl_status context_check_since(const stencl_context *context, unsigned failed_waits)
{
    if (context->failed_waits != failed_waits)
        return FAIL(STENCL_ERROR_DEVICE,
                    "work on this context failed while the call was under way");
    return STENCL_OK;
}

stencl_status context_workers(stencl_context *context, workers **pool)
{
    if (!context->pool)
        TRY(workers_create((int)min64(context->thread_limit, MAX_COPY_THREADS), &context->pool));
    *pool = context->pool;
    return STENCL_OK;
}

void stencl_context_release(stencl_context *context)
{
    if (!context || atomic_fetch_sub(&context->references, 1) > 1 || !enter_to_release(context))
        return;
    error_mute();
    context->device.backend->wait(context->session);
    programs_close(context);
    for (int slot = 0; slot < SCRATCH_SLOT_COUNT; slot++)
        context_free(context, &context->scratch[slot]);
    context_leave(context);
    context->device.backend->close(context->session);
    error_unmute();
    stand_in_close(context->stand_in);
    workers_destroy(context->pool);
    os_mutex_destroy(&context->mutex);
    free(context);
}

stencl_status stencl_context_device(stencl_context *context, stencl_device_info *info)
{
    REQUIRE(context);
    return sized_write(info, &context->device.info, sizeof *info, "info");
}

stencl_status stencl_context_counters(stencl_context *context, stencl_counters *counters)
{
    REQUIRE(context);
    TRY(context_lock(context));
    stencl_counters now = context->counters;
    if (context->stand_in) {
        now.launches += context->stand_in->host->counters.launches;
        now.allocations += context->stand_in->host->counters.allocations;
    }
    context_unlock(context);
    return sized_write(counters, &now, sizeof now, "counters");
}

stencl_status stencl_wait(stencl_context *context)
{
    REQUIRE(context);
    TRY(context_enter(context));
    const stencl_status status = context_wait(context);
    context_leave(context);
    return status;
}
