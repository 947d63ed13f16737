/* A thread's watcher hears of compiles and of the pieces of a long run, and can stop either. */
#include "machine.h"
#include "scenarios.h"
#include "stream/pieces.h"
#include "support.h"

enum { ROWS = 300, COLUMNS = 4100, ACTIVITIES = STENCL_ACTIVITY_PIECE + 1 };

static float in[ROWS][COLUMNS];
static float whole[ROWS][COLUMNS];
static float in_pieces[ROWS][COLUMNS];

typedef struct diary {
    int heard[ACTIVITIES];
    int stops_at; /* the count of either activity, or 0 */
} diary;

static int listen(void *user, stencl_activity next)
{
    diary *kept = user;
    return ++kept->heard[next] == kept->stops_at;
}

static void a_compile_can_be_refused_and_done_later(void **state)
{
    (void)state;
    stencl_context *context;
    assert_ok(stencl_context_create("gpu", &context));
    diary kept = {.stops_at = 1};
    stencl_watch(listen, &kept);
    assert_fails(filter_host_arrays(context), STENCL_ERROR_CANCELLED, "before a compile");
    assert_int_equal(counters_of(context).compiles, 0);
    assert_ok(filter_host_arrays(context));
    assert_ok(filter_host_arrays(context));
    stencl_watch(NULL, NULL);
    assert_int_equal(kept.heard[STENCL_ACTIVITY_COMPILE], 2);
    assert_int_equal(kept.heard[STENCL_ACTIVITY_PIECE], 0);
    stencl_context_release(context);
}

static void so_can_several_that_would_compile_side_by_side(void **state)
{
    (void)state;
    stencl_context *context;
    assert_ok(stencl_context_create("gpu", &context));
    const stencl_array input = stencl_host_array(in, STENCL_FLOAT32, STENCL_SHAPE(8, 8, 8));
    const stencl_array output = stencl_host_array(whole, STENCL_FLOAT32, STENCL_SHAPE(8, 8, 8));
    stencl_watch(listen, &(diary){.stops_at = 1});
    const stencl_status status =
        stencl_laplacian(context, &input, &output, STENCL_OPTIONS(.sigma = 2));
    stencl_watch(NULL, NULL);
    assert_fails(status, STENCL_ERROR_CANCELLED, "before a compile");
    assert_int_equal(counters_of(context).compiles, 0);
    stencl_context_release(context);
}

static stencl_array array_of(const void *data)
{
    return stencl_host_array(data, STENCL_FLOAT32, STENCL_SHAPE(ROWS, COLUMNS));
}

static stencl_status watched_run(stencl_operator *op, diary *kept)
{
    const int64_t usual = piece_steps;
    const stencl_array input = array_of(in);
    const stencl_array output = array_of(memset(in_pieces, 0, sizeof in_pieces));
    piece_steps = (int64_t)ROWS * COLUMNS;
    stencl_watch(listen, kept);
    const stencl_status status = stencl_run(op, &input, &output, NULL);
    stencl_watch(NULL, NULL);
    piece_steps = usual;
    return status;
}

static void check_pieces(stencl_context *context, const stencl_options *options)
{
    stencl_operator *op;
    assert_ok(stencl_laplacian_create(context, 2, options, &op));
    const stencl_array input = array_of(in);
    const stencl_array output = array_of(whole);
    const uint64_t host_calls = counters_of(context).host_calls;
    assert_ok(stencl_run(op, &input, &output, NULL));

    diary kept = {0};
    assert_ok(watched_run(op, &kept));
    assert_true(kept.heard[STENCL_ACTIVITY_PIECE] > 2);
    assert_int_equal(kept.heard[STENCL_ACTIVITY_COMPILE], 0);
    assert_memory_equal(in_pieces, whole, sizeof whole);
    assert_fails(watched_run(op, &(diary){.stops_at = 1}), STENCL_ERROR_CANCELLED, "a piece");
    assert_true(in_pieces[1][1] == 0);
    assert_int_equal(counters_of(context).host_calls, host_calls + 2);

    assert_fails(watched_run(op, &(diary){.stops_at = 2}), STENCL_ERROR_CANCELLED, "a piece");
    assert_true(whole[1][1] != 0 && in_pieces[1][1] == whole[1][1]);
    assert_true(whole[ROWS - 1][1] != 0 && in_pieces[ROWS - 1][1] == 0);
    stencl_operator_release(op);
}

static void pieces_keep_the_bits_and_can_be_stopped(void **state)
{
    (void)state;
    machine.cuda_devices[0].name = NULL;
    machine.platforms[0].devices[0] = mock_cpu("Mock CPU");
    stencl_context *context;
    assert_ok(stencl_context_create("auto", &context));
    for (int y = 0; y < ROWS; y++)
        for (int x = 0; x < COLUMNS; x++)
            in[y][x] = (float)((7 * y * y + x * x + x * y) % 101) / 3;
    for (int border = STENCL_BORDER_CLAMP; border <= STENCL_BORDER_EXTRAPOLATE; border++)
        for (int sigma = 0; sigma < 2; sigma++)
            check_pieces(context, STENCL_OPTIONS(.border = (stencl_border)border, .sigma = sigma));
    stencl_context_release(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_MACHINE(a_compile_can_be_refused_and_done_later),
        ON_MACHINE(so_can_several_that_would_compile_side_by_side),
        ON_MACHINE(pieces_keep_the_bits_and_can_be_stopped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
