/* Host arrays give the bits of one piece however they reach the device. The tests make it small,
 * or make it copy, by editing the context's description of it. */
#include "trial.h"

#include "base/error.h"
#include "runtime/context.h"

#include <stdlib.h>

typedef enum placement { ORDINARY, PINNED, MISALIGNED, ON_DEVICE, PLACEMENT_COUNT } placement;

typedef struct placed {
    stencl_array array;
    placement where;
    void *memory;
} placed;

static placed place(stencl_context *context, const arena *room, placement where)
{
    placed copy = {room->array, where, NULL};
    if (where == ON_DEVICE) {
        copy.array.data = NULL;
        assert_ok(stencl_buffer_create(context, room->size, &copy.array.buffer));
        assert_ok(stencl_buffer_write(copy.array.buffer, 0, room->before_run, room->size));
    }
    if (where == PINNED)
        assert_ok(stencl_pinned_create(context, room->size, &copy.memory));
    else
        copy.memory = allocate((int64_t)room->size + 1, 1);
    if (where != ON_DEVICE) {
        copy.array.data = (char *)copy.memory + (where == MISALIGNED);
        memcpy(copy.array.data, room->before_run, room->size);
    }
    return copy;
}

static void check_and_free(const trial *t, int index, placed *copy)
{
    if (copy->where == ON_DEVICE)
        assert_ok(stencl_buffer_read(copy->array.buffer, 0, copy->memory, t->arenas[index].size));
    trial_check(t, index, (char *)copy->memory + (copy->where == MISALIGNED));
    stencl_buffer_release(copy->array.buffer);
    if (copy->where == PINNED)
        stencl_pinned_release(t->context, copy->memory);
    else
        free(copy->memory);
}

typedef struct limits {
    bool copies;
    uint64_t largest_buffer; /* 0 leaves it */
} limits;

/* Runs as if on another device, and gives the number of launches. */
static uint64_t run_within(stencl_operator *op, stencl_context *context, limits small,
                           const stencl_array *inputs, const stencl_array *outputs)
{
    const device real = context->device;
    const uint64_t launches = counters_of(context).launches;
    context->device.shares_host_memory &= !small.copies;
    if (small.largest_buffer > 0)
        limit_buffers(context, small.largest_buffer);
    const stencl_status status = stencl_run(op, inputs, outputs, NULL);
    context->device = real;
    assert_ok(status);
    return counters_of(context).launches - launches;
}

static uint64_t run_trial(const trial *t, limits small, const placement *where)
{
    placed copies[MAX_TRIAL_ARRAYS];
    stencl_array arrays[MAX_TRIAL_ARRAYS];
    const int count = t->array_count < MAX_TRIAL_ARRAYS ? t->array_count : MAX_TRIAL_ARRAYS;
    for (int k = 0; k < count; k++) {
        copies[k] = place(t->context, &t->arenas[k], where[k]);
        arrays[k] = copies[k].array;
    }
    const uint64_t launches = run_within(t->op, t->context, small, arrays, arrays + 1);
    for (int k = 0; k < count; k++)
        check_and_free(t, k, &copies[k]);
    return launches;
}

/* Room for three slabs of one point and its halo, and up to eight times that. */
static uint64_t random_limit(const trial *t, uint64_t *random)
{
    stencl_operator_info info = {.struct_size = sizeof info};
    assert_ok(stencl_operator_describe(t->op, &info));
    int64_t bytes = (int64_t)stencl_dtype_size(t->dtype) * (t->components > 0 ? t->components : 1);
    for (int axis = 0; axis < t->ndim; axis++)
        bytes *= 2 * info.radius[axis] + 1;
    return (uint64_t)(3 * (bytes + 1024)) << random_below(random, 4);
}

static void any_operator_and_layout_goes_in_slabs(void **state)
{
    static const int64_t longest[] = {0, 4000, 100, 28, 12};
    const bool slow = compiles_kernels(*state);
    int cut = 0;
    int runs = 0;
    for (uint64_t seed = 0; seed < (slow ? 5 : 400); seed++) {
        trial t;
        trial_open(&t, *state, seed);
        uint64_t random = seed;
        for (uint64_t round = 0; round < (slow ? 8 : 4); round++, runs++) {
            trial_prepare(&t, slow ? ARRAYS_REGION : ARRAYS_ANY, longest[t.ndim], round);
            placement where[MAX_TRIAL_ARRAYS];
            for (int k = 0; k < MAX_TRIAL_ARRAYS; k++)
                where[k] = round < 2 ? ORDINARY : random_below(&random, PLACEMENT_COUNT);
            cut += run_trial(&t, (limits){round % 2, random_limit(&t, &random)}, where) > 3;
        }
        trial_close(&t);
    }
    assert_in_range(cut, runs / 4, runs);
}

/* A Laplacian that wraps, on float32, with its result in one piece. */
typedef struct volume {
    stencl_operator *op;
    stencl_array input;
    stencl_array output;
    float *expected;
    size_t bytes;
} volume;

static volume volume_make(stencl_context *context, bool pinned, int ndim, const int64_t *shape)
{
    volume v = {.bytes = (size_t)shape_count(ndim, shape) * sizeof(float)};
    assert_ok(stencl_laplacian_create(context, ndim, STENCL_OPTIONS(.border = STENCL_BORDER_WRAP),
                                      &v.op));
    void *memory;
    if (pinned)
        assert_ok(stencl_pinned_create(context, 3 * v.bytes, &memory));
    else
        memory = allocate(3, v.bytes);
    v.input = array_with_strides(stencl_host_array(memory, STENCL_FLOAT32, ndim, shape));
    uint64_t random = 1;
    array_randomize(&v.input, 100, &random);
    v.output = v.input;
    v.output.data = v.expected = (float *)memory + 2 * v.bytes / sizeof(float);
    assert_ok(stencl_run(v.op, &v.input, &v.output, NULL));
    v.output.data = (char *)memory + v.bytes;
    return v;
}

static uint64_t volume_run(const volume *v, stencl_context *context, limits small)
{
    memset(v->output.data, 0xFF, v->bytes);
    const uint64_t launches = run_within(v->op, context, small, &v->input, &v->output);
    assert_true(memcmp(v->output.data, v->expected, v->bytes) == 0);
    return launches;
}

static void volume_free(volume *v, stencl_context *context)
{
    if (context_is_pinned(context, v->input.data, 1))
        stencl_pinned_release(context, v->input.data);
    else
        free(v->input.data);
    stencl_operator_release(v->op);
}

static void a_small_image_is_one_launch_and_then_allocates_nothing(void **state)
{
    volume v = volume_make(*state, false, STENCL_SHAPE(4, 32, 32));
    for (int copies = 0; copies < 2; copies++) {
        volume_run(&v, *state, (limits){copies, 0});
        const stencl_counters before = counters_of(*state);
        assert_int_equal(volume_run(&v, *state, (limits){copies, 0}), 1);
        assert_int_equal(counters_of(*state).allocations, before.allocations);
        assert_int_equal(counters_of(*state).waits, before.waits + 1);
    }
    volume_free(&v, *state);
}

static void pinned_arrays_need_no_staging_and_others_little(void **state)
{
    stencl_context *context = *state;
    for (int pinned = 1; pinned >= 0; pinned--) {
        volume v = volume_make(context, pinned, STENCL_SHAPE(101, 255, 257));
        assert_in_range(volume_run(&v, context, (limits){true, 0}), 8, 20);
        for (int slot = 0; slot < SLAB_BLOCKS; slot++)
            assert_in_range(context->scratch[SCRATCH_SLABS + slot].size, 1, v.bytes / SLAB_BLOCKS);
        assert_in_range(context->scratch[SCRATCH_STAGING].size, !pinned, pinned ? 0 : v.bytes);
        volume_free(&v, context);
    }
}

static void large_planes_are_cut_too(void **state)
{
    for (int pinned = 0; pinned < 2; pinned++) {
        volume v = volume_make(*state, pinned, STENCL_SHAPE(3, 1100, 1001));
        assert_true(volume_run(&v, *state, (limits){true, 0}) > 3);
        volume_free(&v, *state);
    }
}

static void an_array_beyond_the_largest_buffer_is_lent_in_parts(void **state)
{
    stencl_context *context = *state;
    if (!context->device.shares_host_memory)
        skip();
    volume v = volume_make(context, false, STENCL_SHAPE(300, 64, 64));
    assert_true(volume_run(&v, context, (limits){false, v.bytes / 3}) > 3);
    assert_int_equal(context->scratch[SCRATCH_SLABS].size, 0);
    assert_true(context->scratch[SCRATCH_STAGING].size <= v.bytes / 3);
    volume_free(&v, context);
}

static void free_slabs(stencl_context *context)
{
    assert_ok(context_enter(context));
    for (int slot = 0; slot < SLAB_BLOCKS; slot++)
        context_free(context, &context->scratch[SCRATCH_SLABS + slot]);
    context_leave(context);
}

static void slabs_keep_within_the_memory_that_is_left(void **state)
{
    stencl_context *context = *state;
    volume v = volume_make(context, false, STENCL_SHAPE(64, 64, 64));
    free_slabs(context);
    context->device.info.memory = context->device_bytes + v.bytes / 2;
    assert_true(volume_run(&v, context, (limits){true, 0}) > 8);

    context->device.shares_host_memory = false;
    context->device.info.largest_buffer = 64;
    free_slabs(context);
    assert_fails(stencl_run(v.op, &v.input, &v.output, NULL), STENCL_ERROR_MEMORY,
                 "out of device memory");
    volume_free(&v, context);
}

static const backend *true_backend;
static int copies_to_failure;
static bool copies_are_queued;

static stencl_status failing_copy(void *session, lane in, copy_direction direction,
                                  const memory *block, size_t offset, void *host, size_t size)
{
    if (--copies_to_failure == 0)
        return FAIL(STENCL_ERROR_DEVICE, "a planted fault");
    copies_are_queued = true;
    return true_backend->copy(session, in, direction, block, offset, host, size);
}

static stencl_status noted_wait(void *session)
{
    copies_are_queued = false;
    return true_backend->wait(session);
}

static void a_failure_leaves_nothing_queued(void **state)
{
    stencl_context *context = *state;
    volume v = volume_make(context, true, STENCL_SHAPE(40, 128, 128));
    true_backend = context->device.backend;
    backend faulty = *true_backend;
    faulty.copy = failing_copy;
    faulty.wait = noted_wait;
    context->device.shares_host_memory = false;
    limit_buffers(context, v.bytes);
    for (int call = 1; call <= 12; call++) {
        copies_to_failure = call;
        context->device.backend = &faulty;
        const stencl_status status = stencl_run(v.op, &v.input, &v.output, NULL);
        context->device.backend = true_backend;
        assert_fails(status, STENCL_ERROR_DEVICE, "a planted fault");
        assert_false(copies_are_queued);
        volume_run(&v, context, (limits){true, 0});
    }
    volume_free(&v, context);
}

/* One input is read off centre from each kind of memory, and a third is updated in place. */
static void host_and_device_inputs_mix_with_an_update_in_place(void **state)
{
    enum { Y = 90, X = 50 };
    stencl_context *context = *state;
    static float ramp[Y][X];
    static float total[Y][X];
    for (int k = 0; k < Y * X; k++)
        ramp[k / X][k % X] = (float)k;
    stencl_buffer *buffer;
    assert_ok(stencl_buffer_create(context, sizeof ramp, &buffer));
    assert_ok(stencl_buffer_write(buffer, 0, ramp, sizeof ramp));
    const stencl_array arrays[] = {stencl_host_array(total, STENCL_FLOAT32, STENCL_SHAPE(Y, X)),
                                   stencl_host_array(ramp, STENCL_FLOAT32, STENCL_SHAPE(Y, X)),
                                   stencl_device_array(buffer, STENCL_FLOAT32, STENCL_SHAPE(Y, X))};
    const stencl_border borders[] = {STENCL_BORDER_WRAP, STENCL_BORDER_CLAMP};
    stencl_operator *op;
    assert_ok(stencl_point_function_create(
        context, 2,
        STENCL_POINT_FUNCTION(.source = "t = t + a[-1,0] + b[1,1];", .inputs = "t, a, b",
                              .outputs = "t", .radius = 1),
        STENCL_OPTIONS(.borders = borders), &op));
    run_within(op, context, (limits){false, 0}, arrays, arrays);
    assert_true(run_within(op, context, (limits){false, sizeof ramp - 1}, arrays, arrays) > 1);
    assert_true(run_within(op, context, (limits){true, sizeof ramp}, arrays, arrays) > 3);
    for (int y = 0; y < Y; y++)
        for (int x = 0; x < X; x++)
            assert_true(total[y][x] ==
                        3 * (ramp[(y + Y - 1) % Y][x] + ramp[(y + 1) % Y][x + (x + 1 < X)]));
    stencl_operator_release(op);
    stencl_buffer_release(buffer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_CONTEXT(any_operator_and_layout_goes_in_slabs),
        WITH_CONTEXT(a_small_image_is_one_launch_and_then_allocates_nothing),
        WITH_CONTEXT(pinned_arrays_need_no_staging_and_others_little),
        WITH_CONTEXT(large_planes_are_cut_too),
        WITH_CONTEXT(an_array_beyond_the_largest_buffer_is_lent_in_parts),
        WITH_CONTEXT(slabs_keep_within_the_memory_that_is_left),
        WITH_CONTEXT(a_failure_leaves_nothing_queued),
        WITH_CONTEXT(host_and_device_inputs_mix_with_an_update_in_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
