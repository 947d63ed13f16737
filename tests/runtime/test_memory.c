/* Buffers, pinned memory and scratch. */
#include "runtime/context.h"
#include "support.h"

static void a_buffer_keeps_what_was_written(void **state)
{
    stencl_buffer *buffer;
    assert_ok(stencl_buffer_create(*state, 10, &buffer));
    assert_ok(stencl_buffer_write(buffer, 0, "abcdefghi", 10));
    assert_ok(stencl_buffer_write(buffer, 3, "XY", 2));
    char read[8];
    assert_ok(stencl_buffer_read(buffer, 2, read, sizeof read));
    stencl_device_info info = {.struct_size = sizeof info};
    assert_ok(stencl_context_device(*state, &info));
    void *seen;
    if (info.type == STENCL_DEVICE_CPU) {
        assert_ok(stencl_buffer_data(buffer, &seen));
        assert_memory_equal((char *)seen + 2, read, sizeof read);
    } else {
        assert_fails(stencl_buffer_data(buffer, &seen), STENCL_ERROR_UNSUPPORTED, "cannot see");
    }
    assert_string_equal(read, "cXYfghi");
    stencl_buffer_release(buffer);
}

static void copies_stay_inside_the_buffer(void **state)
{
    stencl_buffer *buffer;
    char data[8];
    assert_ok(stencl_buffer_create(*state, sizeof data, &buffer));
    assert_fails(stencl_buffer_read(buffer, 1, data, 8), STENCL_ERROR_ARGUMENT, "past the buffer");
    assert_fails(stencl_buffer_write(buffer, SIZE_MAX, data, 2), STENCL_ERROR_ARGUMENT, "past");
    assert_fails(stencl_buffer_write(buffer, 0, NULL, 2), STENCL_ERROR_ARGUMENT, "data is NULL");
    assert_fails(stencl_buffer_read(NULL, 0, data, 2), STENCL_ERROR_ARGUMENT, "buffer is NULL");
    assert_ok(stencl_buffer_read(buffer, 8, NULL, 0));
    stencl_buffer_release(buffer);
}

static void empty_blocks_are_allowed(void **state)
{
    stencl_buffer *buffer;
    void *pinned;
    assert_ok(stencl_buffer_create(*state, 0, &buffer));
    assert_fails(stencl_buffer_write(buffer, 0, "a", 1), STENCL_ERROR_ARGUMENT, "0 bytes");
    assert_ok(stencl_pinned_create(*state, 0, &pinned));
    assert_non_null(pinned);
    stencl_pinned_release(*state, pinned);
    stencl_buffer_release(buffer);
}

static void sizes_beyond_the_device_are_refused_by_name(void **state)
{
    stencl_context *context = *state;
    context->device.info.largest_buffer = 1 << 20;
    context->device.info.memory = 3 << 19;
    stencl_buffer *first;
    stencl_buffer *second;
    assert_fails(stencl_buffer_create(context, SIZE_MAX, &first), STENCL_ERROR_MEMORY,
                 "more than the largest buffer");
    assert_null(first);
    assert_ok(stencl_buffer_create(context, 1 << 20, &first));
    assert_fails(stencl_buffer_create(context, 1 << 20, &second), STENCL_ERROR_MEMORY,
                 "out of device memory: 1 MiB is needed, and 1 MiB of the 1.5 MiB");
    stencl_buffer_release(first);
    assert_ok(stencl_buffer_create(context, 1 << 20, &second));
    stencl_buffer_release(second);
}

static void pinned_memory_is_aligned_and_recognised(void **state)
{
    const size_t size = 5 << 20;
    void *data;
    assert_ok(stencl_pinned_create(*state, size, &data));
    char *bytes = memset(data, 1, size);
    assert_int_equal((uintptr_t)bytes % 64, 0);
    assert_true(context_is_pinned(*state, bytes, size));
    assert_true(context_is_pinned(*state, bytes + size - 1, 1));
    assert_false(context_is_pinned(*state, bytes + 1, size));
    assert_false(context_is_pinned(*state, &size, 1));
    stencl_pinned_release(*state, bytes + 1); /* not the start of a block */
    assert_true(context_is_pinned(*state, bytes, size));
    stencl_pinned_release(*state, data);
    assert_null(((stencl_context *)*state)->pinned);
}

static void memory_keeps_its_context_alive(void **state)
{
    stencl_context *context = *state;
    stencl_buffer *buffer;
    void *pinned;
    assert_ok(stencl_buffer_create(context, 4, &buffer));
    assert_ok(stencl_pinned_create(context, 4, &pinned));
    stencl_context_release(context);
    *state = NULL;
    assert_ok(stencl_buffer_write(buffer, 0, "abc", 4));
    assert_ok(stencl_buffer_read(buffer, 0, pinned, 4));
    stencl_buffer_release(buffer);
    assert_string_equal(pinned, "abc");
    stencl_pinned_release(context, pinned);
}

static void scratch_is_taken_only_to_grow(void **state)
{
    const size_t sizes[] = {100, 100, 7, 101};
    const uint64_t allocations[] = {1, 1, 1, 2};
    for (int step = 0; step < 4; step++) {
        const memory *block;
        assert_ok(context_enter(*state));
        assert_ok(context_scratch(*state, SCRATCH_TEMPORARIES, sizes[step], &block));
        context_leave(*state);
        assert_true(block->size >= sizes[step]);
        assert_int_equal(counters_of(*state).allocations, allocations[step]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_CONTEXT(a_buffer_keeps_what_was_written),
        WITH_CONTEXT(copies_stay_inside_the_buffer),
        WITH_CONTEXT(empty_blocks_are_allowed),
        WITH_CONTEXT(sizes_beyond_the_device_are_refused_by_name),
        WITH_CONTEXT(pinned_memory_is_aligned_and_recognised),
        WITH_CONTEXT(memory_keeps_its_context_alive),
        WITH_CONTEXT(scratch_is_taken_only_to_grow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
