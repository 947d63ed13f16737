/* The programs of a stencil's stages are compiled side by side, on the mock NVRTC. */
#include "faults.h"
#include "machine.h"
#include "runtime/context.h"
#include "sandbox.h"
#include "scenarios.h"
#include "support.h"

enum { PROGRAMS = 2 }; /* of filter_in_stages */

/* With two threads to compile on, however many cores there are. */
/* Or else each program is built a second time, for smaller groups. */
static void allow_large_groups(mock_device *roomy)
{
    roomy->kernel_group_limit = roomy->group_limit;
}

static stencl_context *open_cuda(void)
{
    stencl_context *context;
    change_devices(allow_large_groups);
    assert_ok(stencl_context_create("cuda", &context));
    assert_ok(workers_create(PROGRAMS, &context->pool));
    return context;
}

static void programs_compile_at_once_and_once_each(void **state)
{
    (void)state;
    machine.awaited_compiles = PROGRAMS;
    stencl_context *context = open_cuda();
    for (int run = 1; run <= 2; run++) {
        assert_ok(filter_in_stages(context));
        assert_int_equal(machine.compiles, PROGRAMS);
        assert_int_equal(counters_of(context).compiles, PROGRAMS);
        assert_int_equal(counters_of(context).launches, run * PROGRAMS);
    }
    assert_false(machine.compiled_alone);
    stencl_context_release(context);
    assert_int_equal(live_allocations(), 0);
}

static void a_compile_that_failed_is_tried_again(void **state)
{
    (void)state;
    for (int failing = 0; failing < PROGRAMS; failing++) {
        machine.compiles = 0;
        machine.awaited_compiles = PROGRAMS;
        machine.failing_compiles = 1U << failing;
        stencl_context *context = open_cuda();
        assert_ok(filter_in_stages(context));
        assert_int_equal(machine.compiles, PROGRAMS + 1);
        stencl_context_release(context);
    }
    assert_int_equal(live_allocations(), 0);
}

/* Whichever thread met it first, the message must reach the caller's. */
static void a_lasting_failure_gives_the_compilers_log(void **state)
{
    (void)state;
    for (int failing = 0; failing < PROGRAMS; failing++) {
        machine.compiles = 0;
        machine.awaited_compiles = PROGRAMS;
        machine.failing_compiles = 1U << failing | 1U << PROGRAMS;
        stencl_context *context = open_cuda();
        assert_fails(filter_in_stages(context), STENCL_ERROR_COMPILE, "the mock's log");
        assert_ok(filter_in_stages(context));
        stencl_context_release(context);
    }
    assert_int_equal(live_allocations(), 0);
}

static void what_is_on_disk_is_not_compiled(void **state)
{
    assert_int_equal(sandbox_setup(state), 0);
    for (int run = 0; run < 2; run++) {
        stencl_context *context = open_cuda();
        assert_ok(filter_in_stages(context));
        assert_int_equal(machine.compiles, PROGRAMS);
        assert_int_equal(counters_of(context).disk_hits, run * PROGRAMS);
        stencl_context_release(context);
    }
    assert_int_equal(sandbox_teardown(state), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_MACHINE(programs_compile_at_once_and_once_each),
        ON_MACHINE(a_compile_that_failed_is_tried_again),
        ON_MACHINE(a_lasting_failure_gives_the_compilers_log),
        ON_MACHINE(what_is_on_disk_is_not_compiled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
