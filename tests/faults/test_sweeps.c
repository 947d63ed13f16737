/* Each fault, at every chance that it has in each scenario: test_sweeps SELECTOR. The outcome is an
 * error or the right result, the next call works, and nothing leaks. */
#include "base/error.h"
#include "faults.h"
#include "machine.h"
#include "sandbox.h"
#include "scenarios.h"
#include "support.h"

static const char *const fault_names[] = {"", "allocation", "call", "command", "loss"};
static const char *selector;

/* For the report of a failed test. */
static fault current_kind;
static long current_nth;

/* Gives whether the fault struck, and counts it if it came to an error. */
static bool trial(scenario *run, fault kind, long nth, long *errors)
{
    current_kind = kind;
    current_nth = nth;
    stencl_context *context;
    error_set("%s", "");
    fault_arm(kind, nth);
    stencl_status status = stencl_context_create(selector, &context);
    if (status == STENCL_OK)
        status = run(context);
    if (status != STENCL_OK) {
        assert_true(fault_struck());
        assert_string_not_equal(stencl_error_message(), "");
        assert_int_not_equal(status, STENCL_ERROR_ARGUMENT);
        assert_int_not_equal(status, STENCL_ERROR_NOT_CONVERGED);
        ++*errors;
    }
    if (fault_struck() && kind != FAULT_LOSS) {
        if (!context)
            assert_ok(stencl_context_create(selector, &context));
        /* A release has no status, so it leaves a failure for the next wait. */
        if (status == STENCL_OK)
            stencl_wait(context);
        assert_ok(run(context));
    }
    stencl_context_release(context);
    const bool struck = fault_struck();
    fault_arm(FAULT_NONE, 0);
    assert_int_equal(machine.objects, 0);
    assert_int_equal(live_allocations(), 0);
    return struck;
}

static void sweep(scenario *run, bool cached)
{
    long errors = 0;
    trial(run, FAULT_NONE, 0, &errors);
    const fault last = strcmp(selector, "host") == 0 ? FAULT_ALLOCATION : FAULT_LOSS;
    for (fault kind = FAULT_ALLOCATION; kind <= last; kind++) {
        long chances = 0;
        errors = 0;
        do {
            if (!cached)
                sandbox_clear();
        } while (trial(run, kind, ++chances, &errors));
        print_message("%s: %ld errors from %ld faults\n", fault_names[kind], errors, chances - 1);
        assert_true(errors > 0);
    }
    current_kind = FAULT_NONE;
}

static void a_filter_on_host_arrays(void **state)
{
    (void)state;
    sweep(filter_host_arrays, false);
}

static void a_filter_in_slabs(void **state)
{
    (void)state;
    change_devices(shrink_memory);
    sweep(filter_host_arrays, true);
}

static void a_filter_on_buffers_from_the_disk_cache(void **state)
{
    (void)state;
    sweep(filter_buffers, true);
}

static void a_streamed_filter(void **state)
{
    (void)state;
    sweep(filter_stream, true);
}

static void a_filter_of_two_launches(void **state)
{
    (void)state;
    sweep(filter_in_stages, false);
}

static void a_point_function(void **state)
{
    (void)state;
    sweep(filter_by_source, true);
}

static void steps_of_a_pipeline(void **state)
{
    (void)state;
    sweep(step_a_pipeline, true);
}

static void a_streamed_pipeline_with_a_sum(void **state)
{
    (void)state;
    sweep(stream_a_pipeline, true);
}

/* To a driver these are pipelines like those above. */
static void the_tensor_filters(void **state)
{
    (void)state;
    if (strcmp(selector, "host") != 0)
        skip();
    sweep(filter_tensors, true);
}

static void a_solve(void **state)
{
    (void)state;
    sweep(solve_poisson, true);
}

/* Its calls on a driver are of the kinds that any solve makes, so only the host goes through it. */
static void a_solve_on_a_domain(void **state)
{
    (void)state;
    if (strcmp(selector, "host") != 0)
        skip();
    sweep(solve_on_domain, true);
}

static int setup(void **state)
{
    return machine_reset(state) || sandbox_setup(state);
}

static int teardown(void **state)
{
    if (current_kind != FAULT_NONE)
        print_error("that was at %s fault %ld\n", fault_names[current_kind], current_nth);
    fault_arm(FAULT_NONE, 0);
    return sandbox_teardown(state);
}

int main(int count, char **arguments)
{
    selector = count > 1 ? arguments[1] : "opencl";
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_filter_on_host_arrays, setup, teardown),
        cmocka_unit_test_setup_teardown(a_filter_in_slabs, setup, teardown),
        cmocka_unit_test_setup_teardown(a_filter_on_buffers_from_the_disk_cache, setup, teardown),
        cmocka_unit_test_setup_teardown(a_streamed_filter, setup, teardown),
        cmocka_unit_test_setup_teardown(a_filter_of_two_launches, setup, teardown),
        cmocka_unit_test_setup_teardown(a_point_function, setup, teardown),
        cmocka_unit_test_setup_teardown(steps_of_a_pipeline, setup, teardown),
        cmocka_unit_test_setup_teardown(a_streamed_pipeline_with_a_sum, setup, teardown),
        cmocka_unit_test_setup_teardown(the_tensor_filters, setup, teardown),
        cmocka_unit_test_setup_teardown(a_solve, setup, teardown),
        cmocka_unit_test_setup_teardown(a_solve_on_a_domain, setup, teardown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
