/* A pipeline streams within its bound, and what it fuses takes no memory of the array's size. */
#include "runtime/context.h"
#include "sample.h"

#include <stdlib.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

enum { DEPTH = 300, SIDE = 64, PLANE_BYTES = SIDE * SIDE * sizeof(float), SLACK = 256 << 10 };

typedef struct chain {
    stencl_operator *stages[3];
    stencl_operator *whole;
    stencl_array input;
    stencl_array wanted;
    size_t peak;
    int64_t planes;
} chain;

/* 0 where the C library does not tell, or a sanitizer has replaced its allocator. */
static size_t bytes_in_use(void)
{
#if defined __GLIBC__ && __GLIBC__ * 100 + __GLIBC_MINOR__ >= 233
    const struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
#else
    return 0;
#endif
}

/* The threads' tiles do not depend on the array, so they are taken before anything is measured. */
static void take_tiles(stencl_context *context)
{
    const memory *tiles;
    assert_ok(context_enter(context));
    assert_ok(context_scratch(context, SCRATCH_ROWS, (size_t)256 << 20, &tiles));
    context_leave(context);
}

static chain open_chain(stencl_context *context, stencl_border border, stencl_dtype between,
                        uint32_t axes)
{
    chain c = {.input = new_array(STENCL_FLOAT32, 0, STENCL_SHAPE(DEPTH, SIDE, SIDE))};
    fill_randomly(&(dice){1}, &c.input);
    take_tiles(context);
    assert_ok(stencl_gaussian_create(
        context, 3, STENCL_OPTIONS(.sigma = 1, .border = border, .axes = axes), &c.stages[0]));
    assert_ok(stencl_laplacian_create(context, 3, STENCL_OPTIONS(.border = border, .axes = axes),
                                      &c.stages[1]));
    assert_ok(stencl_sobel_create(context, 3, STENCL_OPTIONS(.border = border, .axes = axes),
                                  &c.stages[2]));
    const stencl_stage stages[] = {STENCL_STAGE(c.stages[0], "u", "a", .dtype = between),
                                   STENCL_STAGE(c.stages[1], "a", "b", .dtype = between),
                                   STENCL_STAGE(c.stages[2], "b", "c")};
    assert_ok(stencl_pipeline_create(
        context, STENCL_PIPELINE(.inputs = "u", .outputs = "c", .stages = stages, .stage_count = 3),
        &c.whole));
    return c;
}

static void run_separately(chain *c, stencl_dtype between)
{
    const stencl_array first = new_array(between, 0, 3, c->input.shape);
    const stencl_array second = new_array(between, 0, 3, c->input.shape);
    c->wanted = new_array(STENCL_FLOAT32, 0, 3, c->input.shape);
    assert_ok(stencl_run(c->stages[0], &c->input, &first, NULL));
    assert_ok(stencl_run(c->stages[1], &first, &second, NULL));
    assert_ok(stencl_run(c->stages[2], &second, &c->wanted, NULL));
    free(first.data);
    free(second.data);
}

static void close_chain(chain *c)
{
    for (int k = 0; k < 3; k++)
        stencl_operator_release(c->stages[k]);
    stencl_operator_release(c->whole);
    free(c->input.data);
    free(c->wanted.data);
}

static int read_planes(void *user, int index, const int64_t *start, const stencl_array *slab)
{
    const chain *c = user;
    memcpy(slab->data, (char *)c->input.data + start[0] * PLANE_BYTES,
           (size_t)slab->shape[0] * PLANE_BYTES);
    return index;
}

static int check_planes(void *user, int index, const int64_t *start, const stencl_array *slab)
{
    chain *c = user;
    const stencl_array wanted = stencl_host_array((char *)c->wanted.data + start[0] * PLANE_BYTES,
                                                  STENCL_FLOAT32, 3, slab->shape);
    assert_same_values(slab, &wanted, "a slab");
    c->planes += slab->shape[0];
    c->peak = bytes_in_use() > c->peak ? bytes_in_use() : c->peak;
    return index;
}

static void a_stream_keeps_its_bound(void **state)
{
    (void)state;
    const stencl_border borders[] = {STENCL_BORDER_CLAMP, STENCL_BORDER_WRAP,
                                     STENCL_BORDER_EXTRAPOLATE};
    for (int k = 0; k < 6; k++) {
        const stencl_dtype between = k % 2 ? STENCL_INT16 : STENCL_FLOAT32;
        stencl_context *alone = open_host();
        chain separate = open_chain(alone, borders[k / 2], between, 0);
        run_separately(&separate, between);
        stencl_context *context = open_host();
        chain c = open_chain(context, borders[k / 2], between, 0);
        c.wanted = separate.wanted;
        separate.wanted.data = NULL;

        const stencl_array whole = stencl_host_array(NULL, STENCL_FLOAT32, 3, c.input.shape);
        stencl_stream_options options = {.struct_size = sizeof options,
                                         .read = read_planes,
                                         .write = check_planes,
                                         .user = &c,
                                         .max_memory = (uint64_t)2 * PLANE_BYTES};
        assert_fails(stencl_stream(c.whole, &whole, &whole, NULL, &options), STENCL_ERROR_MEMORY,
                     "the thinnest slab needs");
        options.max_memory = 2 << 20;
        const size_t before = bytes_in_use();
        assert_ok(stencl_stream(c.whole, &whole, &whole, NULL, &options));
        assert_int_equal(c.planes, DEPTH);
        assert_in_range(c.peak - before, 0, options.max_memory + SLACK);
        close_chain(&c);
        close_chain(&separate);
        stencl_context_release(context);
        stencl_context_release(alone);
    }
}

/* The context keeps its temporaries, so they still count after the run. */
static void fused_stages_store_no_array(void **state)
{
    chain c = open_chain(*state, STENCL_BORDER_CLAMP, 0, STENCL_AXIS(1) | STENCL_AXIS(2));
    c.wanted = new_array(STENCL_FLOAT32, 0, 3, c.input.shape);
    const size_t before = bytes_in_use();
    assert_ok(stencl_run(c.whole, &c.input, &c.wanted, NULL));
    const size_t taken = bytes_in_use() - before;
    int launches;
    assert_ok(stencl_operator_launches(c.whole, &c.input, &c.wanted, &launches, NULL, 0));
    assert_int_equal(launches, 1);
    close_chain(&c);
    if (before < (size_t)DEPTH * PLANE_BYTES)
        skip();
    assert_in_range(taken, 0, DEPTH * PLANE_BYTES / 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_stream_keeps_its_bound),
                                       WITH_CONTEXT(fused_stages_store_no_array)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
