/* stencl_stream(): the bits of one piece, the order of its callbacks, and its memory. */
#include "trial.h"

#include "runtime/context.h"

#include <pthread.h>
#include <stdlib.h>

enum { READ, WRITE, PROGRESS, CALLBACK_COUNT };

/* A trial's arrays, served as a stream. */
typedef struct tape {
    const trial *t;
    char *written[MAX_TRIAL_ARRAYS];
    int64_t next[MAX_TRIAL_ARRAYS]; /* the point that should come next, in C order */
    int jumps;                      /* reads that began anywhere else */
    int calls[CALLBACK_COUNT];
    int stop_at[CALLBACK_COUNT]; /* the call that cancels, from 1 */
    int64_t done;
    int64_t total;
    uintptr_t lowest; /* of all slabs' bytes */
    uintptr_t highest;
    bool reenters;
} tape;

/* Moves a slab, and says whether it began where the last one ended. */
static bool move_slab(tape *reel, int index, const int64_t *start, const stencl_array *slab)
{
    stencl_array box = reel->t->arenas[index].array;
    assert_int_equal(slab->dtype, box.dtype);
    assert_int_equal(slab->ndim, box.ndim);
    const int lead = box.ndim > reel->t->ndim && reel->t->layout == STENCL_LAYOUT_PLANAR;
    int64_t first = 0;
    int64_t last = 0;
    for (int axis = lead; axis < box.ndim; axis++) {
        first = first * box.shape[axis] + start[axis];
        last = last * box.shape[axis] + start[axis] + slab->shape[axis] - 1;
    }
    const int64_t count = shape_count(box.ndim - lead, slab->shape + lead);
    assert_int_equal(last - first + 1, count);
    assert_true(!lead || slab->shape[0] == box.shape[0]);
    assert_ok(stencl_array_region(&box, start, slab->shape));

    const size_t bytes = (size_t)count * stencl_dtype_size(box.dtype);
    char *data = slab->data;
    for (int layer = 0; layer < (lead ? box.shape[0] : 1); layer++, data += bytes) {
        const int64_t offset = box.offset + layer * box.strides[0];
        if (index == 0)
            memcpy(data, (char *)box.data + offset, bytes);
        else
            memcpy(reel->written[index] + offset, data, bytes);
    }
    if (reel->lowest == 0 || (uintptr_t)slab->data < reel->lowest)
        reel->lowest = (uintptr_t)slab->data;
    if ((uintptr_t)data > reel->highest)
        reel->highest = (uintptr_t)data;
    const bool follows = first == reel->next[index];
    reel->next[index] = last + 1;
    return follows;
}

static int answer(tape *reel, int callback)
{
    if (reel->reenters)
        assert_ok(stencl_wait(reel->t->context));
    return ++reel->calls[callback] == reel->stop_at[callback] ? 7 : 0;
}

static int read_slab(void *user, int index, const int64_t *start, const stencl_array *slab)
{
    tape *reel = user;
    assert_int_equal(index, 0);
    reel->jumps += !move_slab(reel, 0, start, slab);
    return answer(reel, READ);
}

static int write_slab(void *user, int index, const int64_t *start, const stencl_array *slab)
{
    assert_true(move_slab(user, 1 + index, start, slab));
    return answer(user, WRITE);
}

static int note_progress(void *user, int64_t done, int64_t total)
{
    tape *reel = user;
    assert_in_range(done, reel->done + 1, total);
    reel->done = done;
    reel->total = total;
    return answer(reel, PROGRESS);
}

/* Streams the trial, and checks the outputs if that succeeds. */
static stencl_status play(tape *reel, uint64_t max_memory)
{
    const trial *t = reel->t;
    stencl_array arrays[MAX_TRIAL_ARRAYS];
    for (int k = 0; k < t->array_count; k++) {
        const arena *room = &t->arenas[k];
        arrays[k] = stencl_host_array(NULL, room->array.dtype, room->array.ndim, room->array.shape);
        reel->written[k] = memcpy(allocate((int64_t)room->size, 1), room->before_run, room->size);
    }
    const stencl_stream_options options = {sizeof options, read_slab, write_slab,
                                           note_progress,  reel,      max_memory};
    const stencl_status status = stencl_stream(t->op, arrays, arrays + 1, NULL, &options);
    for (int k = 0; k < t->array_count; k++) {
        if (status == STENCL_OK)
            trial_check(t, k, reel->written[k]);
        free(reel->written[k]);
    }
    return status;
}

/* What the error says that the thinnest slab needs. */
static uint64_t least_memory(const trial *t)
{
    tape reel = {.t = t};
    assert_fails(play(&reel, 1), STENCL_ERROR_MEMORY, "the thinnest slab needs");
    assert_int_equal(reel.calls[READ], 0);
    return strtoull(strrchr(stencl_error_message(), '(') + 1, NULL, 10);
}

static void any_operator_streams_in_any_memory(void **state)
{
    static const int64_t longest[] = {0, 400, 40, 14, 7};
    stencl_context *context = *state;
    const bool slow = compiles_kernels(context);
    const bool shares = context->device.shares_host_memory;
    int cut = 0;
    int runs = 0;
    for (uint64_t seed = 0; seed < (slow ? 5 : 400); seed++) {
        trial t;
        trial_open(&t, context, seed);
        for (uint64_t round = 0; round < 6; round++, runs++) {
            trial_prepare(&t, ARRAYS_DENSE, longest[t.ndim], round);
            context->device.shares_host_memory = shares && round % 3 != 2;
            const uint64_t least = least_memory(&t);
            assert_fails(play(&(tape){.t = &t}, least - 1), STENCL_ERROR_MEMORY, "max_memory");

            const uint64_t max_memory = least * (1 + round * round / 2);
            tape reel = {.t = &t, .reenters = round == 3};
            assert_ok(play(&reel, max_memory));
            context->device.shares_host_memory = shares;
            assert_true(reel.highest - reel.lowest <= max_memory);
            assert_int_equal(reel.done, reel.total);
            assert_true(reel.jumps == 0 || t.wraps);
            cut += reel.calls[PROGRESS] > 2;
        }
        trial_close(&t);
    }
    assert_true(cut > runs / 3);
}

/* A Laplacian on a volume of several planes. */
static void open_volume(trial *t, stencl_context *context)
{
    trial_open(t, context, 0);
    const int64_t *shape = t->arenas[0].array.shape;
    for (uint64_t seed = 0; shape[0] < 10 || shape[1] < 10 || shape[2] < 10; seed++)
        trial_prepare(t, ARRAYS_DENSE, 24, seed);
}

static void any_callback_can_stop_it_and_the_next_stream_works(void **state)
{
    static const char *const messages[] = {"read callback stopped the stream, with 7",
                                           "write callback", "progress callback"};
    trial t;
    open_volume(&t, *state);
    const uint64_t max_memory = 2 * least_memory(&t);
    for (int callback = 0; callback < CALLBACK_COUNT; callback++) {
        for (int call = 1; call <= 3; call++) {
            tape reel = {.t = &t};
            reel.stop_at[callback] = call;
            assert_fails(play(&reel, max_memory), STENCL_ERROR_CANCELLED, messages[callback]);
            assert_int_equal(reel.calls[callback], call);
            assert_null(t.context->pinned);
        }
    }
    assert_ok(play(&(tape){.t = &t}, max_memory));
    trial_close(&t);
}

static void a_slab_may_be_larger_than_the_device(void **state)
{
    trial t;
    open_volume(&t, *state);
    limit_buffers(t.context, 4096);
    for (int copies = 0; copies < 2; copies++) {
        t.context->device.shares_host_memory &= !copies;
        const uint64_t launches = counters_of(t.context).launches;
        tape reel = {.t = &t};
        assert_ok(play(&reel, 0));
        assert_int_equal(reel.calls[WRITE], 1);
        assert_true(counters_of(t.context).launches - launches > 3);
    }
    trial_close(&t);
}

static void *play_often(void *data)
{
    const trial *t = data;
    const uint64_t max_memory = 3 * least_memory(t);
    for (int k = 0; k < 20; k++)
        assert_ok(play(&(tape){.t = t}, max_memory));
    return NULL;
}

static void threads_stream_on_one_context(void **state)
{
    trial t;
    open_volume(&t, *state);
    pthread_t threads[3];
    for (int k = 0; k < 3; k++)
        assert_int_equal(pthread_create(&threads[k], NULL, play_often, &t), 0);
    for (int k = 0; k < 3; k++)
        assert_int_equal(pthread_join(threads[k], NULL), 0);
    trial_close(&t);
}

static int note_size_and_stop(void *user, int index, const int64_t *start, const stencl_array *slab)
{
    (void)index;
    (void)start;
    *(int64_t *)user = shape_count(slab->ndim, slab->shape);
    return 1;
}

static void a_slab_does_not_grow_with_the_array(void **state)
{
    stencl_operator *op;
    assert_ok(stencl_laplacian_create(*state, 2, NULL, &op));
    int64_t points[2] = {0};
    for (int k = 0; k < 2; k++) {
        const stencl_array tall = stencl_host_array(
            NULL, STENCL_FLOAT32, STENCL_SHAPE(INT64_C(1) << (20 + 20 * k), 1000));
        const stencl_stream_options options = {
            sizeof options, note_size_and_stop, note_size_and_stop, NULL, &points[k], UINT64_MAX};
        assert_fails(stencl_stream(op, &tall, &tall, NULL, &options), STENCL_ERROR_CANCELLED, "");
    }
    assert_in_range(points[0], 1000, 16 << 20);
    assert_int_equal(points[0], points[1]);
    stencl_operator_release(op);
}

static void bad_arguments_and_empty_arrays_reach_no_callback(void **state)
{
    stencl_operator *op;
    assert_ok(stencl_laplacian_create(*state, 2, NULL, &op));
    int64_t points = 0;
    stencl_stream_options options = {sizeof options, note_size_and_stop, NULL, NULL, &points, 0};
    const stencl_array image = stencl_host_array(NULL, STENCL_UINT8, STENCL_SHAPE(9, 9));
    const stencl_array empty = stencl_host_array(NULL, STENCL_UINT8, STENCL_SHAPE(0, 9));
    const stencl_array wide =
        stencl_host_array(NULL, STENCL_UINT8, STENCL_SHAPE(3, INT64_C(1) << 50));
    assert_fails(stencl_stream(op, &image, &image, NULL, &options), STENCL_ERROR_ARGUMENT,
                 "options.write is NULL");
    options.write = note_size_and_stop;
    assert_fails(stencl_stream(NULL, &image, &image, NULL, &options), STENCL_ERROR_ARGUMENT, "op");
    assert_fails(stencl_stream(op, &image, &image, NULL, NULL), STENCL_ERROR_ARGUMENT, "options");
    assert_fails(stencl_stream(op, &image, &empty, NULL, &options), STENCL_ERROR_ARGUMENT, "shape");
    assert_fails(stencl_stream(op, &wide, &wide, NULL, &options), STENCL_ERROR_MEMORY, "256 MiB");
    assert_ok(stencl_stream(op, &empty, &empty, NULL, &options));
    assert_int_equal(points, 0);
    stencl_operator_release(op);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_CONTEXT(any_operator_streams_in_any_memory),
        WITH_CONTEXT(any_callback_can_stop_it_and_the_next_stream_works),
        WITH_CONTEXT(a_slab_may_be_larger_than_the_device),
        WITH_CONTEXT(threads_stream_on_one_context),
        WITH_CONTEXT(a_slab_does_not_grow_with_the_array),
        WITH_CONTEXT(bad_arguments_and_empty_arrays_reach_no_callback),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
