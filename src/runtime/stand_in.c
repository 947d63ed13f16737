/* Rent or buy: the host back end runs a kind of call until the time that it has lost on them would
 * have paid for the compile. That takes at most twice as long as knowing the future would. */
#include "runtime/stand_in.h"

#include "base/error.h"

#include <stdlib.h>

static const double COMPILE_STEPS = 1.5e11;
static const double CALL_STEPS = 3e6;

/* The host back end's speed, as a share of a CPU driver's. */
static const double BUILT_IN_RATE = 0.85;
static const double INTERPRETED_RATE = 0.4;

typedef struct account {
    struct account *next;
    hash key;
    double lost_steps;
} account;

stencl_status stand_in_open(stencl_context *context)
{
    const device *chosen = &context->device;
    if (!chosen->backend->has_driver ||
        (chosen->info.type != STENCL_DEVICE_CPU && chosen->info.has_float64))
        return STENCL_OK;
    stand_in *second = malloc(sizeof *second);
    if (!second)
        return FAIL_MEMORY("a context");
    *second = (stand_in){.compile_steps = COMPILE_STEPS, .call_steps = CALL_STEPS};
    context->stand_in = second;
    TRY(stencl_context_create(host_backend.name, &second->host));
    second->host->turns = context->turns;
    return STENCL_OK;
}

void stand_in_close(stand_in *second)
{
    if (!second)
        return;
    while (second->accounts) {
        account *closed = second->accounts;
        second->accounts = closed->next;
        free(closed);
    }
    stencl_context_release(second->host);
    free(second);
}

/* Adds `*lost_steps` to an account, and gives its total there. */
static stencl_status add_loss(stand_in *second, hash key, double *lost_steps)
{
    account *found = second->accounts;
    while (found && !hash_equal(found->key, key))
        found = found->next;
    if (!found) {
        found = malloc(sizeof *found);
        if (!found)
            return FAIL_MEMORY("a count of work done");
        *found = (account){second->accounts, key, 0};
        second->accounts = found;
    }
    *lost_steps = found->lost_steps += *lost_steps;
    return STENCL_OK;
}

stencl_status stand_in_choose(stencl_context *context, const call_estimate *call,
                              stencl_context **runner)
{
    stand_in *second = context->stand_in;
    const stencl_device_info *info = &context->device.info;
    const bool can_run = info->has_float64 || !call->float64;
    *runner = can_run || !second ? context : second->host;
    if (!second || !can_run || info->type != STENCL_DEVICE_CPU)
        return STENCL_OK;

    const double rate = call->is_interpreted ? INTERPRETED_RATE : BUILT_IN_RATE;
    double lost_steps = call->steps / rate - call->steps - second->call_steps;
    /* Where the two may differ in the last bit, no earlier call may have a say. */
    if (lost_steps > 0 && call->is_exact && info->same_bits) {
        TRY(context_lock(context));
        const stencl_status status = add_loss(second, call->key, &lost_steps);
        context_unlock(context);
        TRY(status);
    }
    if (lost_steps < call->programs * second->compile_steps)
        *runner = second->host;
    return STENCL_OK;
}

stencl_status stand_in_begin(stencl_context *context)
{
    TRY(context_enter(context));
    const stencl_status status = context_wait(context);
    context->counters.host_calls += status == STENCL_OK;
    context_leave(context);
    return status;
}
