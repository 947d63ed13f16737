/* A bad argument gives a status and a message that names it, and nothing is written. */
#include "call.h"

#include <math.h>

#define REFUSED_OPTIONS(words, KIND, ...)                                                          \
    REFUSED(words, use(&c, FILTER_##KIND, (stencl_options){__VA_ARGS__}))

/* Changes the filter, and gives the arrays the shapes that it needs. */
static void use(call *c, filter_kind kind, stencl_options options)
{
    static const int32_t offsets[] = {0, 1};
    static const double weight = 1;
    c->filter = (filter){kind, 2, options, .tap_count = 1, .offsets = offsets, .weights = &weight};
    const stencl_array components =
        stencl_host_array(NULL, STENCL_FLOAT32, STENCL_SHAPE(2, CALL_HEIGHT, CALL_WIDTH));
    stencl_array *array = kind == FILTER_DIVERGENCE                    ? &c->in
                          : kind == FILTER_GRADIENT && !options.result ? c->out
                                                                       : NULL;
    if (array) {
        array->ndim = components.ndim;
        memcpy(array->shape, components.shape, sizeof array->shape);
    }
}

static void the_unspoiled_calls_work(void **state)
{
    (void)state;
    for (filter_kind kind = FILTER_GRADIENT; kind <= FILTER_TAPS; kind++) {
        call c;
        call_prepare(&c);
        use(&c, kind, (stencl_options){0});
        assert_ok(filter_run(host_context(), &c.filter, &c.in, c.out));
        assert_false(storage_is_untouched(&c.written));
        storage_release(&c.written);
    }
}

static void bad_arrays(void **state)
{
    (void)state;
    REFUSED("shape", c.out[0].shape[1]--)
    REFUSED("shape", c.out[0].shape[0] = CALL_WIDTH, c.out[0].shape[1] = CALL_HEIGHT)
    REFUSED("the output has ndim 1, and must have the shape (6, 8)", c.out[0].ndim = 1)
    REFUSED("must have the shape (2, 6, 8), with the components first",
            c.filter.kind = FILTER_GRADIENT)
    REFUSED("must have the shape (6, 8, 2), with the components last",
            c.filter.kind = FILTER_GRADIENT, c.filter.options.layout = STENCL_LAYOUT_INTERLEAVED)
    REFUSED("shape", c.in.shape[0] = c.out[0].shape[0] = -1)
    REFUSED("ndim", c.in.ndim = c.out[0].ndim = 0)
    REFUSED("ndim", c.in.ndim = c.out[0].ndim = -1)
    REFUSED("ndim", c.in.ndim = c.out[0].ndim = STENCL_MAX_DIMS + 1)
    REFUSED("dtype", c.in.dtype = 0)
    REFUSED("dtype", c.out[0].dtype = STENCL_FLOAT64 + 1)
    REFUSED("input", c.in.data = NULL)
    REFUSED("output", c.out[0].data = NULL)
    REFUSED("before", c.in.before[0] = -1)
    REFUSED("strides", c.in.before[0] = 1)
    REFUSED("after", c.in.after[1] = -1)
    REFUSED("shape", use(&c, FILTER_GRADIENT, (stencl_options){0}), c.out[0].shape[0] = 3)
    REFUSED("shape", use(&c, FILTER_DIVERGENCE, (stencl_options){0}), c.in.shape[0] = 1)
    REFUSED("shape", c.filter.kind = FILTER_COPY, c.out[0].shape[0]++)
}

static void sizes_that_overflow(void **state)
{
    (void)state;
    REFUSED("input", c.in.shape[0] = c.out[0].shape[0] = INT64_MAX)
    REFUSED("input", c.in.shape[0] = c.in.shape[1] = 1LL << 31,
            c.out[0].shape[0] = c.out[0].shape[1] = 1LL << 31)
    REFUSED("input", c.in.strides[0] = INT64_MAX, c.in.strides[1] = 4)
    REFUSED("output", c.out[0].strides[0] = INT64_MIN, c.out[0].strides[1] = 4)
    REFUSED("input", c.in.offset = INT64_MAX)
    REFUSED("input", c.in = array_with_strides(c.in), c.in.before[0] = c.in.after[0] = INT64_MAX)
}

static void overlapping_arrays(void **state)
{
    (void)state;
    const stencl_options two = {.result = STENCL_RESULT_MAGNITUDE | STENCL_RESULT_ANGLE};
    REFUSED("overlap", c.in.data = c.out[0].data)
    REFUSED("overlap", c.in.data = c.out[0].data, c.in.offset = CALL_BYTES - 4)
    REFUSED("overlap", c.in.data = c.out[0].data, c.out[0].offset = CALL_BYTES - 4)
    REFUSED("overlap", c.in.data = c.out[0].data, c.in.offset = CALL_BYTES,
            c.in = array_with_strides(c.in), c.in.before[0] = 1)
    REFUSED("overlap", use(&c, FILTER_SOBEL, two), c.out[1] = c.out[0])
    REFUSED("overlap", c.out[0].strides[1] = 4)
    REFUSED("overlap", c.out[0].strides[0] = 4L * (CALL_WIDTH - 1), c.out[0].strides[1] = 4)
}

/* Their spans cross, but they share no byte. */
static void one_channel_may_be_filtered_into_another(void **state)
{
    (void)state;
    call c;
    call_prepare(&c);
    c.in.strides[0] = 8L * CALL_WIDTH;
    c.in.strides[1] = 8;
    c.out[0] = c.in;
    c.out[0].offset = 4;
    float before[CALL_HEIGHT][CALL_WIDTH][2];
    stencl_array original = c.in;
    original.data = memcpy(before, c.values, sizeof before);
    assert_ok(filter_run(native_context(), &c.filter, &c.in, c.out));
    complaint why;
    assert_true(reference_check(&c.filter, &original, c.out, &why));
    assert_true(reference_check(&(filter){FILTER_COPY, .ndim = 2}, &original, &c.in, &why));
    storage_release(&c.written);
}

static void move_to(stencl_array *array, stencl_buffer *buffer, int64_t offset)
{
    array->data = NULL;
    array->buffer = buffer;
    array->offset = offset;
}

static void views_outside_their_buffers(void **state)
{
    (void)state;
    stencl_buffer *ours;
    stencl_buffer *foreign;
    assert_ok(stencl_buffer_create(native_context(), CALL_BYTES, &ours));
    assert_ok(stencl_buffer_create(host_context(), CALL_BYTES, &foreign));
    REFUSED("buffer", move_to(&c.in, ours, 4))
    REFUSED("buffer", move_to(&c.in, ours, -4))
    REFUSED("buffer", move_to(c.out, ours, 4))
    REFUSED("buffer", move_to(&c.in, ours, 0), c.in = array_with_strides(c.in), c.in.after[0] = 1)
    REFUSED("buffer", move_to(&c.in, ours, 0), c.in.strides[0] = -32, c.in.strides[1] = 4)
    REFUSED("buffer", move_to(&c.in, ours, 0), c.in.dtype = STENCL_FLOAT64)
    REFUSED("buffer", c.in.buffer = ours)
    REFUSED("context", move_to(&c.in, foreign, 0))
    REFUSED("overlap", move_to(&c.in, ours, 0), move_to(c.out, ours, 0))
    stencl_buffer_release(ours);
    stencl_buffer_release(foreign);
}

static void values_out_of_range(void **state)
{
    (void)state;
    static const double bad_spacings[] = {0, NAN, INFINITY, -INFINITY};
    for (int i = 0; i < COUNT(bad_spacings); i++)
        for (filter_kind kind = FILTER_GRADIENT; kind <= FILTER_GAUSSIAN; kind++)
            REFUSED("spacing",
                    use(&c, kind, (stencl_options){.spacing = STENCL_VALUES(1, bad_spacings[i])}))
    static const double bad_sigmas[] = {-1, NAN, INFINITY};
    for (int i = 0; i < COUNT(bad_sigmas); i++) {
        REFUSED_OPTIONS("sigma", GRADIENT, .sigma = bad_sigmas[i])
        REFUSED_OPTIONS("sigma", LAPLACIAN, .sigmas = STENCL_VALUES(1, bad_sigmas[i]))
    }
    REFUSED_OPTIONS("sigma", GRADIENT, .sigma = 1e300)
    REFUSED_OPTIONS("sigma", GAUSSIAN, .sigma = 1e300, .spacing = STENCL_VALUES(-1, -1))
    REFUSED_OPTIONS("sigma", GAUSSIAN, .sigma = -1)
    REFUSED_OPTIONS("order", GAUSSIAN, .sigma = 1, .order = 3)
    REFUSED_OPTIONS("order", GAUSSIAN, .sigma = 1, .order = 1LL << 32)
    REFUSED_OPTIONS("order", GAUSSIAN, .sigma = 1, .orders = (const int32_t[]){0, -1})
    REFUSED_OPTIONS("axes", LAPLACIAN, .axes = STENCL_AXIS(2))
    REFUSED_OPTIONS("border", LAPLACIAN, .border = STENCL_BORDER_EXTRAPOLATE + 1)
    REFUSED_OPTIONS("border", SOBEL, .borders = (const stencl_border[]){1, (stencl_border)-1})
    REFUSED_OPTIONS("scheme", GRADIENT, .scheme = STENCL_SCHEME_BACKWARD + 1)
    REFUSED_OPTIONS("accuracy", GRADIENT, .accuracy = 3)
    REFUSED_OPTIONS("accuracy", LAPLACIAN, .accuracy = 10)
    REFUSED_OPTIONS("accuracy", DIVERGENCE, .accuracy = -2)
    REFUSED_OPTIONS("size", SOBEL, .size = 4)
    REFUSED_OPTIONS("size", SOBEL, .size = 9)
    REFUSED_OPTIONS("weights", SOBEL, .weights = STENCL_WEIGHTS_PREWITT + 1)
    REFUSED_OPTIONS("norm", SOBEL, .norm = STENCL_NORM_L1 + 1)
    REFUSED_OPTIONS("layout", GRADIENT, .layout = STENCL_LAYOUT_INTERLEAVED + 1)
    REFUSED_OPTIONS("result", SOBEL, .result = STENCL_RESULT_COMPONENT_2 << 1)
    REFUSED_OPTIONS("result", SOBEL, .result = STENCL_RESULT_COMPONENT_2)
    REFUSED_OPTIONS("angle", SOBEL, .result = STENCL_RESULT_ANGLE, .axes = STENCL_AXIS(1))
    REFUSED("axes", c.in.ndim = c.out[0].ndim = 4, c.in.shape[2] = c.out[0].shape[2] = 1,
            c.in.shape[3] = c.out[0].shape[3] = 1)
}

static void options_that_do_not_go_together(void **state)
{
    (void)state;
    REFUSED_OPTIONS("accuracy", GRADIENT, .accuracy = 4, .scheme = STENCL_SCHEME_FORWARD)
    REFUSED_OPTIONS("sigma", GRADIENT, .sigma = 1, .scheme = STENCL_SCHEME_BACKWARD)
    REFUSED_OPTIONS("sigma", LAPLACIAN, .sigma = 1, .accuracy = 4)
    REFUSED_OPTIONS("orders", GAUSSIAN, .order = 1, .orders = (const int32_t[]){0, 1})
    REFUSED_OPTIONS("size", SOBEL, .size = 5, .weights = STENCL_WEIGHTS_SCHARR)
    REFUSED_OPTIONS("symmetric", DIVERGENCE, .border = STENCL_BORDER_SYMMETRIC)
    REFUSED_OPTIONS("reflect101", DIVERGENCE, .border = STENCL_BORDER_REFLECT101)
    REFUSED_OPTIONS("extrapolate", DIVERGENCE,
                    .borders = (const stencl_border[]){1, STENCL_BORDER_EXTRAPOLATE})
    REFUSED_OPTIONS("constant", DIVERGENCE, .border = STENCL_BORDER_CONSTANT, .border_value = 1)
}

static void options_that_mean_nothing_to_the_operator(void **state)
{
    (void)state;
    REFUSED_OPTIONS("border_value", GRADIENT, .border_value = 1)
    REFUSED_OPTIONS("size", GRADIENT, .size = 3)
    REFUSED_OPTIONS("weights", GRADIENT, .weights = STENCL_WEIGHTS_SCHARR)
    REFUSED_OPTIONS("unnormalized", LAPLACIAN, .unnormalized = 1)
    REFUSED_OPTIONS("scheme", SOBEL, .scheme = STENCL_SCHEME_FORWARD)
    REFUSED_OPTIONS("accuracy", SOBEL, .accuracy = 4)
    REFUSED_OPTIONS("sigma", SOBEL, .sigma = 1)
    REFUSED_OPTIONS("scheme", LAPLACIAN, .scheme = STENCL_SCHEME_FORWARD)
    REFUSED_OPTIONS("result", LAPLACIAN, .result = STENCL_RESULT_MAGNITUDE)
    REFUSED_OPTIONS("spacing", GRADIENT, .spacing = STENCL_VALUES(2))
    REFUSED_OPTIONS("norm", GRADIENT, .norm = STENCL_NORM_L1)
    REFUSED_OPTIONS("norm", LAPLACIAN, .norm = STENCL_NORM_L1)
    REFUSED_OPTIONS("layout", LAPLACIAN, .layout = STENCL_LAYOUT_INTERLEAVED)
    REFUSED_OPTIONS("sigma", DIVERGENCE, .sigmas = STENCL_VALUES(1, 1))
    REFUSED_OPTIONS("order", GRADIENT, .sigma = 1, .order = 1)
    REFUSED_OPTIONS("accuracy", GAUSSIAN, .accuracy = 4)
    REFUSED_OPTIONS("result", GAUSSIAN, .result = STENCL_RESULT_MAGNITUDE)
    REFUSED_OPTIONS("spacing", TAPS, .spacing = STENCL_VALUES(1, 2))
}

static void use_rows(call *c, const double *second, int32_t length)
{
    static const double *rows[2];
    static int32_t lengths[2] = {1};
    rows[0] = c->filter.weights;
    rows[1] = second;
    lengths[1] = length;
    c->filter = (filter){FILTER_SEPARABLE, 2, .rows = rows, .lengths = lengths};
}

static void bad_weights(void **state)
{
    (void)state;
    const stencl_options none = {0};
    const double *values = STENCL_VALUES(1, NAN);
    const stencl_array row = stencl_host_array(values, STENCL_FLOAT64, STENCL_SHAPE(1));
    const stencl_array empty = stencl_host_array(values, STENCL_FLOAT64, STENCL_SHAPE(1, 0));
    const int32_t far[] = {0, INT32_MIN};
    REFUSED("offsets", use(&c, FILTER_TAPS, none), c.filter.offsets = NULL)
    REFUSED("weights", use(&c, FILTER_TAPS, none), c.filter.weights = NULL)
    REFUSED("weight", use(&c, FILTER_TAPS, none), c.filter.weights = values + 1)
    REFUSED("offset", use(&c, FILTER_TAPS, none), c.filter.offsets = far)
    REFUSED("kernel", use(&c, FILTER_CORRELATE, none))
    REFUSED("kernel", use(&c, FILTER_CORRELATE, none), c.filter.kernel = &row)
    REFUSED("weights", use(&c, FILTER_CORRELATE, none), c.filter.kernel = &empty)
    REFUSED("rows", use(&c, FILTER_SEPARABLE, none))
    REFUSED("row", use(&c, FILTER_TAPS, none), use_rows(&c, NULL, 1))
    REFUSED("weights", use(&c, FILTER_TAPS, none), use_rows(&c, values, 0))
}

static void null_pointers(void **state)
{
    (void)state;
    call c;
    call_prepare(&c);
    stencl_context *context = native_context();
    const stencl_status bad = STENCL_ERROR_ARGUMENT;
    stencl_operator *op = NULL;
    assert_fails(stencl_laplacian(NULL, &c.in, c.out, NULL), bad, "context");
    assert_fails(stencl_laplacian(context, NULL, c.out, NULL), bad, "input");
    assert_fails(stencl_sobel(context, &c.in, NULL, NULL), bad, "output");
    assert_fails(stencl_divergence(context, NULL, c.out, NULL), bad, "input");
    assert_fails(stencl_copy(context, &c.in, NULL), bad, "output");
    assert_fails(stencl_gradient_create(NULL, 2, NULL, &op), bad, "context");
    assert_fails(stencl_gradient_create(context, 2, NULL, NULL), bad, "op");
    assert_fails(stencl_run(NULL, &c.in, c.out, NULL), bad, "op");
    assert_ok(stencl_laplacian_create(context, 2, NULL, &op));
    assert_fails(stencl_run(op, NULL, c.out, NULL), bad, "input");
    assert_fails(stencl_run(op, &c.in, NULL, NULL), bad, "output");
    assert_fails(stencl_operator_describe(op, NULL), bad, "info");
    assert_fails(stencl_operator_output(op, &c.in, 0, NULL), bad, "output");
    assert_fails(stencl_operator_output(op, &c.in, 1, &c.out[1]), bad, "index");
    stencl_operator_release(op);
    stencl_operator_release(NULL);
    call_finish_refused(&c);
}

static void regions_outside_their_arrays(void **state)
{
    (void)state;
    static const int64_t regions[][2][2] = {
        {{-1, 0}, {2, 2}}, {{0, 7}, {2, 2}}, {{0, 0}, {-1, 2}}, {{1, 1}, {2, INT64_MAX}}};
    for (int i = 0; i < COUNT(regions); i++) {
        const stencl_array whole = stencl_host_array(regions, STENCL_UINT8, STENCL_SHAPE(6, 8));
        stencl_array array = whole;
        assert_fails(stencl_array_region(&array, regions[i][0], regions[i][1]),
                     STENCL_ERROR_ARGUMENT, "region");
        assert_memory_equal(&array, &whole, sizeof array);
    }
}

static void a_refused_handle_is_null(void **state)
{
    stencl_operator *ops[3];
    stencl_buffer *buffer = (stencl_buffer *)state;
    memset(ops, 1, sizeof ops);
    assert_fails(stencl_taps_create(host_context(), 1, 1, NULL, NULL, NULL, &ops[0]),
                 STENCL_ERROR_ARGUMENT, "is NULL");
    assert_fails(stencl_correlate_create(host_context(), 1, NULL, NULL, &ops[1]),
                 STENCL_ERROR_ARGUMENT, "is NULL");
    assert_fails(stencl_separable_create(host_context(), 1, NULL, NULL, NULL, &ops[2]),
                 STENCL_ERROR_ARGUMENT, "is NULL");
    assert_fails(stencl_buffer_create(NULL, 1, &buffer), STENCL_ERROR_ARGUMENT, "is NULL");
    assert_false(ops[0] || ops[1] || ops[2] || buffer);
}

void add_arguments(void)
{
    SUITE_ADD(a_refused_handle_is_null);
    SUITE_ADD(the_unspoiled_calls_work);
    SUITE_ADD(bad_arrays);
    SUITE_ADD(sizes_that_overflow);
    SUITE_ADD(overlapping_arrays);
    SUITE_ADD(one_channel_may_be_filtered_into_another);
    SUITE_ADD(views_outside_their_buffers);
    SUITE_ADD(values_out_of_range);
    SUITE_ADD(options_that_do_not_go_together);
    SUITE_ADD(options_that_mean_nothing_to_the_operator);
    SUITE_ADD(bad_weights);
    SUITE_ADD(null_pointers);
    SUITE_ADD(regions_outside_their_arrays);
}
