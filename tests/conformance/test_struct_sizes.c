/* Callers built against another release's headers, whose structs are shorter or longer. */
#include "call.h"

#include <stdlib.h>

enum { GROWTH = 16 };

/* `count` structs of `size` bytes as they would be with `new_size`, and not a byte more, so that a
 * memory checker sees any access beyond them. */
static void *resized(const void *structs, size_t size, size_t count, size_t new_size)
{
    char *result = allocate((int64_t)count, new_size);
    for (size_t i = 0; i < count; i++) {
        memcpy(result + i * new_size, (const char *)structs + i * size,
               size < new_size ? size : new_size);
        memcpy(result + i * new_size, &new_size, sizeof new_size);
    }
    return result;
}

static void assert_right(call *c)
{
    complaint why;
    if (!reference_check(&c->filter, &c->in, c->out, &why))
        fail_msg("%s", why.text);
    storage_release(&c->written);
}

static void options_of_other_sizes(void **state)
{
    (void)state;
    const stencl_options *all =
        STENCL_OPTIONS(.border = STENCL_BORDER_WRAP, .scale = STENCL_VALUES(3));
    const size_t sizes[] = {offsetof(stencl_options, scale), sizeof *all + GROWTH};
    for (int i = 0; i < COUNT(sizes); i++) {
        call c;
        call_prepare(&c);
        stencl_options *options = resized(all, sizeof *all, 1, sizes[i]);
        assert_ok(stencl_laplacian(host_context(), &c.in, c.out, options));
        memcpy(&c.filter.options, all, sizes[i] < sizeof *all ? sizes[i] : sizeof *all);
        assert_right(&c);
        free(options);
    }
}

/* The step through a list of arrays is the caller's size too. */
static void lists_of_arrays_of_other_sizes(void **state)
{
    (void)state;
    const size_t sizes[] = {offsetof(stencl_array, before), sizeof(stencl_array) + GROWTH};
    for (int i = 0; i < COUNT(sizes); i++) {
        call c;
        call_prepare(&c);
        c.filter.kind = FILTER_SOBEL;
        c.filter.options.result = STENCL_RESULT_MAGNITUDE | STENCL_RESULT_COMPONENT_0;
        stencl_array *input = resized(&c.in, sizeof c.in, 1, sizes[i]);
        stencl_array *outputs = resized(c.out, sizeof c.in, 2, sizes[i]);
        assert_ok(filter_run(host_context(), &c.filter, input, outputs));
        assert_right(&c);
        free(input);
        free(outputs);
    }
}

static void a_field_from_a_later_release_is_refused(void **state)
{
    (void)state;
    call c;
    call_prepare(&c);
    stencl_options *options =
        resized(&c.filter.options, sizeof *options, 1, sizeof *options + GROWTH);
    stencl_array *input = resized(&c.in, sizeof c.in, 1, sizeof c.in + GROWTH);
    memset(options + 1, 1, 1);
    memset(input + 1, 1, 1);
    assert_fails(stencl_laplacian(host_context(), &c.in, c.out, options), STENCL_ERROR_UNSUPPORTED,
                 "options");
    assert_fails(stencl_laplacian(host_context(), input, c.out, NULL), STENCL_ERROR_UNSUPPORTED,
                 "input");
    free(options);
    free(input);
    call_finish_refused(&c);
}

static void a_size_that_was_never_set_is_refused(void **state)
{
    (void)state;
    const size_t sizes[] = {0, 1, sizeof(stencl_array) - 1, SIZE_MAX};
    for (int i = 0; i < COUNT(sizes); i++) {
        REFUSED("struct_size", c.in.struct_size = sizes[i])
        REFUSED("struct_size", c.out[0].struct_size = sizes[i])
        stencl_operator *op;
        assert_fails(
            stencl_sobel_create(host_context(), 2, &(stencl_options){.struct_size = sizes[i]}, &op),
            STENCL_ERROR_ARGUMENT, "struct_size");
    }
}

static void descriptions_fill_the_callers_size(void **state)
{
    (void)state;
    stencl_operator *op;
    const stencl_options *options =
        STENCL_OPTIONS(.axes = STENCL_AXIS(0) | STENCL_AXIS(2), .sigmas = STENCL_VALUES(1.2, 0));
    assert_ok(stencl_gradient_create(host_context(), 3, options, &op));

    stencl_operator_info info[2];
    memset(info, 1, sizeof info);
    info[0].struct_size = offsetof(stencl_operator_info, radius);
    assert_ok(stencl_operator_describe(op, info));
    assert_int_equal(info[0].ndim, 3);
    assert_int_equal(info[0].radius[0], info[1].radius[0]);

    info[0].struct_size = sizeof info[0] + sizeof(size_t);
    assert_ok(stencl_operator_describe(op, info));
    assert_memory_equal(info[0].radius, ((const int64_t[]){5, 0, 1}), 3 * sizeof(int64_t));
    assert_int_equal(info[1].struct_size, 0);
    assert_int_not_equal(info[1].input_count, 0);
    stencl_operator_release(op);
}

static void outputs_are_described_with_their_default_types(void **state)
{
    (void)state;
    stencl_operator *op;
    assert_ok(stencl_gradient_create(host_context(), 2, NULL, &op));
    for (stencl_dtype dtype = STENCL_UINT8; dtype <= STENCL_FLOAT64; dtype++) {
        const stencl_array input = stencl_host_array(NULL, dtype, STENCL_SHAPE(6, 8));
        stencl_array output = {.struct_size = sizeof output};
        assert_ok(stencl_operator_output(op, &input, 0, &output));
        const bool wide = dtype >= STENCL_UINT32 && dtype != STENCL_FLOAT32;
        const stencl_array expected =
            stencl_host_array(NULL, wide ? STENCL_FLOAT64 : STENCL_FLOAT32, STENCL_SHAPE(2, 6, 8));
        assert_memory_equal(&output, &expected, offsetof(stencl_array, strides));
    }
    stencl_operator_release(op);
}

void add_struct_sizes(void)
{
    SUITE_ADD(options_of_other_sizes);
    SUITE_ADD(lists_of_arrays_of_other_sizes);
    SUITE_ADD(a_field_from_a_later_release_is_refused);
    SUITE_ADD(a_size_that_was_never_set_is_refused);
    SUITE_ADD(descriptions_fill_the_callers_size);
    SUITE_ADD(outputs_are_described_with_their_default_types);
}
