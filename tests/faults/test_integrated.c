/* A GPU that shares the host's memory works in it, and is lent no page that it may not write. */
#include "machine.h"
#include "scenarios.h"
#include "support.h"

enum { PAGE = 4096, ROWS = 128, COLUMNS = 200, IMAGE_BYTES = sizeof(float[ROWS][COLUMNS]) };
_Static_assert(IMAGE_BYTES % PAGE == 0, "an image can fill whole pages");

/* The arrays lie in the first. The second gets the same calls on `host`. */
static _Alignas(PAGE) char arenas[2][4 * IMAGE_BYTES];

typedef struct placing {
    int output_at; /* in bytes */
    int input_at;
    int pitch;      /* of the output's rows, in elements; 0 for dense ones */
    int components; /* of a gradient; 0 for a Laplacian */
    stencl_layout layout;
} placing;

static struct {
    const char *first, *end; /* of the output */
    size_t written_bytes;    /* of it, that were lent */
} watched;

static void check_loan(const char *start, size_t size, bool is_written)
{
    if (!is_written || (uintptr_t)start - (uintptr_t)arenas[0] >= sizeof arenas[0])
        return;
    assert_true(start >= watched.first && start + size <= watched.end);
    watched.written_bytes += size;
}

static stencl_context *integrated_context(void)
{
    stencl_context *context;
    machine.platforms[0].devices[0].integrated = true;
    assert_ok(stencl_context_create("opencl:gpu", &context));
    return context;
}

static void filter_in(char *arena, stencl_context *context, placing at)
{
    for (size_t index = 0; index < sizeof arenas[0] / sizeof(float); index++)
        ((float *)arena)[index] = (float)(index * index % 251);
    const stencl_array input =
        stencl_host_array(arena + at.input_at, STENCL_FLOAT32, STENCL_SHAPE(ROWS, COLUMNS));
    stencl_operator *op;
    assert_ok(at.components
                  ? stencl_gradient_create(context, 2, STENCL_OPTIONS(.layout = at.layout), &op)
                  : stencl_laplacian_create(context, 2, NULL, &op));
    stencl_array output = {.struct_size = sizeof output};
    assert_ok(stencl_operator_output(op, &input, 0, &output));
    output.data = arena + at.output_at;
    if (at.pitch) {
        output.strides[0] = at.pitch * (int64_t)sizeof(float);
        output.strides[1] = sizeof(float);
    }
    assert_ok(stencl_run(op, &input, &output, NULL));
    stencl_operator_release(op);
    stencl_context_release(context);
}

/* Gives the bytes of the output that the GPU wrote in place. */
static size_t compare_with_host(placing at)
{
    watched.first = arenas[0] + at.output_at;
    watched.end = watched.first + (ptrdiff_t)(at.components ? at.components : 1) * IMAGE_BYTES;
    watched.written_bytes = 0;
    machine.on_loan = check_loan;
    filter_in(arenas[0], integrated_context(), at);
    stencl_context *host;
    assert_ok(stencl_context_create("host", &host));
    filter_in(arenas[1], host, at);
    assert_memory_equal(arenas[0], arenas[1], sizeof arenas[0]);
    assert_int_equal(machine.copied_bytes, 0);
    return watched.written_bytes;
}

static void whole_pages_are_lent_as_they_are(void **state)
{
    (void)state;
    assert_int_equal(compare_with_host((placing){.input_at = IMAGE_BYTES}), IMAGE_BYTES);
    assert_int_equal(machine.lent_bytes, 2 * IMAGE_BYTES);
}

/* The input touches the output, on either side, as two blocks from malloc() nearly do. */
static void an_output_keeps_the_pages_that_it_shares(void **state)
{
    (void)state;
    const int shifts[] = {4, 16, 64, 2000, PAGE - 4};
    for (size_t index = 0; index < sizeof shifts / sizeof *shifts; index++) {
        const int at = shifts[index];
        const placing orders[] = {{.output_at = at, .input_at = at + IMAGE_BYTES},
                                  {.output_at = at + IMAGE_BYTES, .input_at = at}};
        for (int order = 0; order < 2; order++)
            assert_in_range(compare_with_host(orders[order]), IMAGE_BYTES - 2 * PAGE, IMAGE_BYTES);
    }
}

static void components_are_written_in_place(void **state)
{
    (void)state;
    placing at = {.output_at = 16, .input_at = 16 + 2 * IMAGE_BYTES, .components = 2};
    assert_true(compare_with_host(at) > 2 * IMAGE_BYTES - 2 * PAGE);
    at.layout = STENCL_LAYOUT_INTERLEAVED;
    assert_true(compare_with_host(at) > 2 * IMAGE_BYTES - 2 * PAGE);
}

static void an_output_with_gaps_is_not_lent(void **state)
{
    (void)state;
    assert_int_equal(compare_with_host((placing){.input_at = 2 * IMAGE_BYTES, .pitch = 256}), 0);
}

static void arrays_larger_than_a_buffer_are_lent_in_parts(void **state)
{
    (void)state;
    change_devices(shrink_memory);
    assert_true(compare_with_host((placing){.output_at = 16, .input_at = 16 + IMAGE_BYTES}) >
                IMAGE_BYTES - 2 * PAGE);
}

static void streams_and_stages_copy_nothing(void **state)
{
    (void)state;
    stencl_context *context = integrated_context();
    assert_ok(filter_stream(context));
    assert_ok(filter_by_source(context));
    assert_int_equal(machine.copied_bytes, 0);
    assert_ok(filter_in_stages(context));
    assert_ok(filter_buffers(context));
    stencl_context_release(context);
}

static void the_host_cannot_see_its_buffers(void **state)
{
    (void)state;
    stencl_context *context = integrated_context();
    stencl_buffer *buffer;
    void *data;
    assert_ok(stencl_buffer_create(context, PAGE, &buffer));
    assert_fails(stencl_buffer_data(buffer, &data), STENCL_ERROR_UNSUPPORTED, "cannot see");
    stencl_buffer_release(buffer);
    stencl_context_release(context);
}

static void a_discrete_gpu_is_lent_nothing(void **state)
{
    (void)state;
    stencl_context *context;
    assert_ok(stencl_context_create("opencl:gpu", &context));
    assert_ok(filter_host_arrays(context));
    assert_int_equal(machine.lent_bytes, 0);
    assert_true(machine.copied_bytes > 0);
    stencl_context_release(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_MACHINE(whole_pages_are_lent_as_they_are),
        ON_MACHINE(an_output_keeps_the_pages_that_it_shares),
        ON_MACHINE(components_are_written_in_place),
        ON_MACHINE(an_output_with_gaps_is_not_lent),
        ON_MACHINE(arrays_larger_than_a_buffer_are_lent_in_parts),
        ON_MACHINE(streams_and_stages_copy_nothing),
        ON_MACHINE(the_host_cannot_see_its_buffers),
        ON_MACHINE(a_discrete_gpu_is_lent_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
