/* What a filter's first call costs when no cache holds its programs. */
#include "check.h"
#include "clock.h"

#include <stdlib.h>

static const char CACHE_VARIABLE[] = "STENCL_CACHE_DIR";

void disable_driver_caches(void)
{
    (void)setenv("CUDA_CACHE_DISABLE", "1", 1);
    (void)setenv("POCL_KERNEL_CACHE", "0", 1);
    (void)setenv("NEO_CACHE_PERSISTENT", "0", 1);
    (void)setenv("MESA_SHADER_CACHE_DISABLE", "true", 1);
}

/* From making the operator to its result. The arrays are tiny, so nearly all of it is compiling. */
static bool time_first_call(rig *fresh, const workload *work, outcome *result)
{
    workload tiny = *work;
    shrink_workload(&tiny);
    job task;
    const double start = clock_seconds();
    bool done = job_prepare(&task, fresh, &tiny, PLACE_AT_DEVICE, result) &&
                spoil_samples(&task, result) && job_run_and_wait(&task, result);
    const double seconds = clock_seconds() - start;
    stencl_counters counters = {.struct_size = sizeof counters};
    done = done && check_samples(&task, result) &&
           outcome_accept(result, stencl_context_counters(fresh->context, &counters));
    job_release(&task);
    outcome_add(result, "first_ms", seconds * 1e3);
    outcome_add(result, "programs", (double)counters.compiles);
    return done;
}

static bool in_a_new_context(const rig *bench, const workload *work, outcome *result)
{
    const char *folder = getenv(CACHE_VARIABLE);
    char *kept = folder ? strdup(folder) : NULL;
    if (folder && !kept)
        return outcome_stop(result, VERDICT_FAILED, "out of memory");
    (void)setenv(CACHE_VARIABLE, "", 1);
    rig fresh = {.device = bench->device, .is_cpu = bench->is_cpu, .quick = bench->quick};
    const bool done =
        outcome_accept(result, stencl_context_create(bench->device.selector, &fresh.context)) &&
        time_first_call(&fresh, work, result);
    rig_close(&fresh);
    (void)(kept ? setenv(CACHE_VARIABLE, kept, 1) : unsetenv(CACHE_VARIABLE));
    free(kept);
    return done;
}

bool measure_with_first_call(rig *bench, const workload *work, outcome *result)
{
    return in_a_new_context(bench, work, result) && measure_throughput(bench, work, result);
}
