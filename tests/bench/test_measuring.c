/* The benchmark's measurements, which must never give a time for a wrong result. */
#include "support.h"

#include "check.h"
#include "floor.h"

static workload tiny_workload(const char *name)
{
    workload list[MAX_WORKLOADS];
    const int count = list_workloads(list, true);
    int index = 0;
    while (index < count && strcmp(list[index].name, name) != 0)
        index++;
    assert_in_range(index, 0, count - 1);
    list[index].baseline = NULL;
    return list[index];
}

static void run_job(const char *name, job_use *use)
{
    const workload work = tiny_workload(name);
    rig bench;
    outcome result = {0};
    assert_true(rig_open(&bench, "host", true, &result));
    assert_true(with_job(&bench, &work, PLACE_AT_DEVICE, use, &result));
    rig_close(&bench);
}

static void assert_wrong(const job *task)
{
    outcome result = {0};
    assert_false(check_samples(task, &result));
    assert_int_equal(result.verdict, VERDICT_FAILED);
    assert_non_null(strstr(result.reason, "wrong"));
}

static bool do_nothing(void *user, outcome *result)
{
    (void)user;
    (void)result;
    return true;
}

static bool time_idleness_after_a_run(job *task, outcome *result)
{
    double seconds = 0;
    assert_true(time_checked(task, TIME_THROUGHPUT, job_run, &seconds, result));
    outcome idle = {0};
    assert_false(time_checked(task, TIME_THROUGHPUT, do_nothing, &seconds, &idle));
    assert_int_equal(idle.verdict, VERDICT_FAILED);
    return true;
}

static void an_earlier_result_does_not_pass(void **state)
{
    (void)state;
    run_job("lap3", time_idleness_after_a_run);
}

static bool change_the_last_element(job *task, outcome *result)
{
    assert_true(job_run(task, result) && check_samples(task, result));
    unsigned char *output = task->output.data;
    output[(size_t)task->output.offset + task->output_size - 1] ^= 0x40;
    assert_wrong(task);
    return true;
}

static void a_wrong_corner_is_found_in_every_layout(void **state)
{
    (void)state;
    const char *names[] = {"grad3",    "grad3-interleaved", "sob2u8-odd",
                           "sob2-rgb", "lap2-unaligned",    "lap3-f64"};
    for (size_t index = 0; index < sizeof names / sizeof *names; index++)
        run_job(names[index], change_the_last_element);
}

static bool expect_another_border(job *task, outcome *result)
{
    assert_true(job_run(task, result));
    task->filter.options.border = STENCL_BORDER_CLAMP;
    assert_wrong(task);
    return true;
}

static void a_wrong_border_is_found(void **state)
{
    (void)state;
    run_job("lap2-wrap", expect_another_border);
}

static void a_workload_too_large_is_skipped(void **state)
{
    (void)state;
    rig bench;
    outcome result = {0};
    assert_true(rig_open(&bench, "host", true, &result));
    bench.device.memory = 1 << 20;
    assert_false(rig_prepare(&bench, STENCL_UINT8, 1 << 20, 2 << 20, &result));
    assert_int_equal(result.verdict, VERDICT_SKIPPED);
    assert_string_equal(result.reason, "it needs 3 MiB and the device has 1");
    rig_close(&bench);
}

static void what_is_for_a_gpu_works_on_any_driver(void **state)
{
    (void)state;
    rig bench;
    outcome result = {0};
    assert_true(rig_open(&bench, test_selector(), true, &result));
    bench.is_cpu = false;
    copy_rates rates;
    measure_copies(&bench, &rates, &result);
    assert_string_equal(result.reason, "");
    assert_string_equal(rates.ways[1].name, "kernel");

    const char *names[] = {"lap3", "lap3-pinned", "lap3-ordinary", "frame-1080p"};
    const int figure_counts[] = {0, 3, 2, 1};
    for (size_t index = 0; index < sizeof names / sizeof *names; index++) {
        const workload work = tiny_workload(names[index]);
        result = (outcome){0};
        work.measure(&bench, &work, &result);
        assert_string_equal(result.reason, "");
        assert_int_equal(result.figure_count, figure_counts[index]);
    }
    rig_close(&bench);
}

static bool nudge_the_last_element(job *task, outcome *result)
{
    assert_true(job_run(task, result) && check_samples(task, result));
    float *output = task->output.data;
    output[task->output_size / sizeof *output - 1] *= 1.05F;
    assert_wrong(task);
    return true;
}

static void a_wide_filter_that_is_slightly_wrong_is_found(void **state)
{
    (void)state;
    const char *names[] = {"blur2-10", "log3-10", "sigma-1000", "corr3-7", "narrow-blur"};
    for (size_t index = 0; index < sizeof names / sizeof *names; index++)
        run_job(names[index], nudge_the_last_element);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_earlier_result_does_not_pass),
        cmocka_unit_test(a_wrong_corner_is_found_in_every_layout),
        cmocka_unit_test(a_wide_filter_that_is_slightly_wrong_is_found),
        cmocka_unit_test(a_wrong_border_is_found),
        cmocka_unit_test(a_workload_too_large_is_skipped),
        cmocka_unit_test(what_is_for_a_gpu_works_on_any_driver),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
