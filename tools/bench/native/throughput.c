/* Filters on large arrays that are already where the device works: their time and their memory. */
#include "check.h"
#include "clock.h"
#include "floor.h"
#include "machine.h"

/* A CPU's speed drifts, so a variation takes turns with its core workload if they share an input.
 */
static bool time_beside_core(job *task, outcome *result)
{
    const workload *base = task->work->baseline;
    if (!base || base->input_dtype != task->work->input_dtype)
        return true;
    job core;
    timed items[] = {{job_run, &core, 0}, {job_run, task, 0}};
    bool done = job_prepare(&core, task->bench, base, PLACE_AT_DEVICE, result);
    task->input.data = core.input.data;
    task->output.data = core.output.data;
    done = done && time_in_turns(task->bench, TIME_THROUGHPUT, items, 2, result);
    if (done)
        result->of_core = result->bytes / items[1].seconds /
                          ((double)(core.input_size + core.output_size) / items[0].seconds);
    job_release(&core);
    return done;
}

static bool time_runs(job *task, outcome *result)
{
    result->bytes = (double)(task->input_size + task->output_size);
    if (!task->bench->is_cpu)
        return time_checked(task, TIME_THROUGHPUT, job_run, &result->seconds, result);
    if (!spoil_samples(task, result) || !time_beside_copy(task, result))
        return false;
    outcome_add(result, "paired_share", result->bytes / result->seconds / result->copy_rate);
    return check_samples(task, result) && time_beside_core(task, result);
}

bool measure_throughput(rig *bench, const workload *work, outcome *result)
{
    return with_job(bench, work, PLACE_AT_DEVICE, time_runs, result);
}

static bool run_once(job *task, outcome *result)
{
    return job_run(task, result);
}

static bool watch_run(job *task, outcome *result)
{
    memset(task->output.data, 0, task->output_size); /* makes it resident */
    double before = 0;
    double after = 0;
    if (!spoil_samples(task, result))
        return false;
    if (!machine_reset_peak_memory() || !machine_peak_memory(&before))
        return outcome_stop(result, VERDICT_SKIPPED, "this system does not report peak memory");
    const double start = clock_seconds();
    if (!job_run(task, result))
        return false;
    result->seconds = clock_seconds() - start;
    machine_peak_memory(&after);
    outcome_add(result, "growth_mib", (after - before) / (1 << 20));
    outcome_add(result, "arrays_mib", (double)(task->input_size + task->output_size) / (1 << 20));
    return check_samples(task, result);
}

bool measure_resident_growth(rig *bench, const workload *work, outcome *result)
{
    /* A new context holds no scratch memory from earlier workloads, and a tiny run keeps the
     * compiler's memory out of the figure. */
    workload tiny = *work;
    shrink_workload(&tiny);
    rig fresh;
    const bool done = rig_open(&fresh, bench->device.selector, bench->quick, result) &&
                      with_job(&fresh, &tiny, PLACE_IN_HOST, run_once, result) &&
                      with_job(&fresh, work, PLACE_IN_HOST, watch_run, result);
    rig_close(&fresh);
    return done;
}
