/* Programs, launches and lanes on a real driver. */
#include "probe.h"
#include "support.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void a_program_is_built_once(void **state)
{
    assert_true(probe_works(*state));
    assert_true(probe_works(*state));
    const stencl_counters counters = counters_of(*state);
    assert_int_equal(counters.compiles, 1);
    assert_int_equal(counters.launches, 2);
    assert_int_equal(counters.allocations, 2);
    assert_int_equal(counters.waits, 4);
}

static void a_compile_error_has_its_log(void **state)
{
    assert_fails(probe_build(*state, "no_such_type x;"), STENCL_ERROR_COMPILE, "no_such_type");
    assert_true(probe_works(*state));
}

static void warnings_stay_off_standard_error(void **state)
{
    /* New each time, or the driver's own cache would answer. */
    char extra[64];
    snprintf(extra, sizeof extra, "#warning %ld\n", (long)getpid());
    FILE *capture = tmpfile();
    const int before = dup(STDERR_FILENO);
    dup2(fileno(capture), STDERR_FILENO);
    const stencl_status status = probe_build(*state, extra);
    dup2(before, STDERR_FILENO);
    close(before);
    assert_ok(status);
    assert_int_equal(lseek(fileno(capture), 0, SEEK_END), 0);
    fclose(capture);
}

static void launches_beyond_the_limits_never_reach_the_driver(void **state)
{
    stencl_context *context = *state;
    const int32_t amount = 1;
    cached_program *cached;
    assert_ok(context_enter(context));
    assert_ok(probe_program(context, "", &cached));
    launch wide = probe_launch(NULL, &amount);
    launch many = wide;
    launch wordy = wide;
    launch empty = wide;
    wide.group_shape[1] = programs_group_limit(cached, 0) / 2;
    many.group_count[1] = context->device.max_group_count[1] + 1;
    wordy.argument_size = context->device.max_argument_bytes;
    empty.group_count[2] = 0;
    assert_fails(programs_launch(context, cached, &wide), STENCL_ERROR_UNSUPPORTED, "this kernel");
    assert_fails(programs_launch(context, cached, &many), STENCL_ERROR_UNSUPPORTED, "along axis 1");
    assert_fails(programs_launch(context, cached, &wordy), STENCL_ERROR_UNSUPPORTED, "arguments");
    assert_ok(programs_launch(context, cached, &empty));
    context_leave(context);
    assert_int_equal(counters_of(context).launches, 0);
}

static void a_long_loop_needs_no_wait(void **state)
{
    enum { LAUNCHES = 2000 };
    int32_t data[PROBE_COUNT] = {0};
    stencl_buffer *buffer;
    assert_ok(stencl_buffer_create(*state, sizeof data, &buffer));
    assert_ok(stencl_buffer_write(buffer, 0, data, sizeof data));
    for (int step = 0; step < LAUNCHES; step++)
        assert_ok(probe_add(buffer, 1));
    assert_int_equal(counters_of(*state).waits, 1);
    assert_ok(stencl_buffer_read(buffer, 0, data, sizeof data));
    assert_int_equal(data[PROBE_COUNT - 1], LAUNCHES);
    assert_ok(probe_add(buffer, 1));
    stencl_buffer_release(buffer); /* with that still queued */
    assert_ok(stencl_wait(*state));
}

static void fences_order_the_lanes(void **state)
{
    enum { UPLOADED, COMPUTED, DOWNLOADED };
    stencl_context *context = *state;
    const backend *table = context->device.backend;
    void *session = context->session;
    const memory *staging;
    const memory *block;
    cached_program *cached;
    assert_ok(context_enter(context));
    assert_ok(probe_program(context, "", &cached));
    assert_ok(context_scratch(context, SCRATCH_STAGING, PROBE_BYTES, &staging));
    assert_ok(context_scratch(context, SCRATCH_SLABS, PROBE_BYTES, &block));
    int32_t *data = memset(staging->host, 0, PROBE_BYTES);
    for (int32_t round = 1; round <= 20; round++) {
        const launch work = probe_launch(block, &round);
        assert_ok(table->copy(session, LANE_UPLOAD, COPY_TO_DEVICE, block, 0, data, PROBE_BYTES));
        assert_ok(table->signal(session, LANE_UPLOAD, UPLOADED));
        assert_ok(table->await(session, LANE_COMPUTE, UPLOADED));
        assert_ok(programs_launch(context, cached, &work));
        assert_ok(table->signal(session, LANE_COMPUTE, COMPUTED));
        assert_ok(table->await(session, LANE_DOWNLOAD, COMPUTED));
        assert_ok(table->copy(session, LANE_DOWNLOAD, COPY_TO_HOST, block, 0, data, PROBE_BYTES));
        assert_ok(table->signal(session, LANE_DOWNLOAD, DOWNLOADED));
        assert_ok(context_await(context, DOWNLOADED));
        assert_int_equal(data[PROBE_COUNT - 1], round * (round + 1) / 2);
    }
    context_leave(context);
}

int main(void)
{
    setenv("STENCL_CACHE_DIR", "", 1);
    const struct CMUnitTest tests[] = {
        WITH_CONTEXT(a_program_is_built_once),
        WITH_CONTEXT(a_compile_error_has_its_log),
        WITH_CONTEXT(warnings_stay_off_standard_error),
        WITH_CONTEXT(launches_beyond_the_limits_never_reach_the_driver),
        WITH_CONTEXT(a_long_loop_needs_no_wait),
        WITH_CONTEXT(fences_order_the_lanes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
