/* What fusing gains over the separate calls, whose bits it must give. */
#include "chain.h"
#include "timing.h"

#include <math.h>

enum { DIGEST_LENGTH = 1 << 15 };

static bool add_to_digest(const stencl_array *array, size_t size, uint64_t *digest, outcome *result)
{
    bool is_finite = true;
    for (size_t at = 0; at < size; at += DIGEST_LENGTH * sizeof(float)) {
        float part[DIGEST_LENGTH];
        const size_t part_size = size - at < sizeof part ? size - at : sizeof part;
        if (!bytes_read(array, at, part, part_size, result))
            return false;
        for (size_t k = 0; k < part_size / sizeof(float); k++) {
            uint32_t bits;
            memcpy(&bits, &part[k], sizeof bits);
            *digest = (*digest ^ bits) * 0x100000001b3U; /* FNV-1a, by words */
            is_finite &= isfinite(part[k]) != 0;
        }
    }
    return is_finite || outcome_stop(result, VERDICT_FAILED, "the result is not finite");
}

static bool digest_outputs(const chain_job *task, uint64_t *digest, outcome *result)
{
    *digest = 1;
    for (int index = 0; index < task->output_count; index++)
        if (!add_to_digest(&task->outputs[index], task->array_size, digest, result))
            return false;
    return true;
}

static bool run_and_count(chain_job *task, outcome *result)
{
    stencl_counters before = {.struct_size = sizeof before};
    stencl_counters after = before;
    stencl_context *context = task->bench->context;
    const bool done = outcome_accept(result, stencl_context_counters(context, &before)) &&
                      chain_run_fused(task, result) &&
                      outcome_accept(result, stencl_context_counters(context, &after));
    outcome_add(result, "launches", (double)(after.launches - before.launches));
    return done;
}

/* The outputs hold what the separate calls gave, since those ran last. */
static bool check_bits(chain_job *task, outcome *result)
{
    uint64_t separate;
    uint64_t fused;
    if (!digest_outputs(task, &separate, result))
        return false;
    for (int index = 0; index < task->output_count; index++)
        if (!outcome_accept(result,
                            stencl_copy(task->bench->context, task->inputs, &task->outputs[index])))
            return false;
    return run_and_count(task, result) && digest_outputs(task, &fused, result) &&
           (fused == separate ||
            outcome_stop(result, VERDICT_FAILED, "fusing changed the bits of the result"));
}

static bool time_both(chain_job *task, outcome *result)
{
    timed items[] = {{chain_run_fused, task, 0}, {chain_run_separately, task, 0}};
    if (!time_in_turns(task->bench, TIME_THROUGHPUT, items, 2, result))
        return false;
    result->seconds = items[0].seconds;
    outcome_add(result, "separate_ms", items[1].seconds * 1e3);
    outcome_add(result, "gain", items[1].seconds / items[0].seconds);
    return check_bits(task, result);
}

bool measure_fusion(rig *bench, const workload *work, outcome *result)
{
    chain_job task;
    const bool done = chain_prepare(&task, bench, work, result) && time_both(&task, result);
    chain_release(&task);
    return done;
}
