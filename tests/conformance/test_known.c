/* Small cases whose answers can be worked out on paper. The reference must agree with them too. */
#include "schedules.h"
#include "storage.h"

#include <math.h>

#define LIST(...) ((const double[]){__VA_ARGS__}), COUNT(((const double[]){__VA_ARGS__}))

/* A dense array that repeats the values. */
static storage array_of(stencl_dtype dtype, int ndim, const int64_t *shape, const double *values,
                        int count)
{
    const storage s = storage_dense_output(stencl_host_array(NULL, dtype, ndim, shape));
    position p = {0};
    int i = 0;
    do
        element_write(&s.view, &p, values[i++ % count]);
    while (position_next(&p, ndim, shape));
    return s;
}

/* Checks that the filter's one output repeats the values, and releases the input. */
static void expect(void **state, filter f, storage input, stencl_dtype dtype, const double *values,
                   int count)
{
    const int components = f.kind == FILTER_DIVERGENCE;
    uint32_t results[MAX_RESULTS];
    filter_results(&f, results);
    f.ndim = input.view.ndim - components;
    storage output =
        storage_dense_output(filter_output(&f, results[0], dtype, input.view.shape + components));
    assert_ok(filter_run(context_of(state), &f, &input.view, &output.view));
    position p = {0};
    int i = 0;
    do {
        const double actual = element_read(&output.view, &p);
        if (actual != values[i % count] && !(isnan(actual) && isnan(values[i % count])))
            fail_msg("element %d is %.17g, not %.17g", i, actual, values[i % count]);
        i++;
    } while (position_next(&p, output.view.ndim, output.view.shape));
    complaint why;
    if (!reference_check(&f, &input.view, &output.view, &why))
        fail_msg("the reference disagrees: %s", why.text);
    storage_release(&input);
    storage_release(&output);
}

static const filter sobel_x = {FILTER_SOBEL,
                               .options = {.unnormalized = 1, .result = STENCL_RESULT_COMPONENT_1}};
static const filter laplacian = {.kind = FILTER_LAPLACIAN};

static void sobel_of_a_bar(void **state)
{
    expect(state, sobel_x, array_of(STENCL_UINT8, STENCL_SHAPE(3, 6), LIST(0, 0, 255, 255, 0, 0)),
           STENCL_FLOAT32, LIST(0, 1020, 1020, -1020, -1020, 0));
}

static storage framed(double frame, double centre, int64_t inner)
{
    const storage s = array_of(STENCL_FLOAT32, STENCL_SHAPE(5, 5), LIST(frame));
    for (int64_t y = 2 - inner / 2; y <= 2 + inner / 2; y++)
        for (int64_t x = 2 - inner / 2; x <= 2 + inner / 2; x++)
            element_write(&s.view, &(position){{y, x}}, centre);
    return s;
}

static void a_region_reads_its_neighbours(void **state)
{
    storage input = framed(9, 0, 3);
    assert_ok(stencl_array_region(&input.view, (const int64_t[]){1, 1}, (const int64_t[]){3, 3}));
    expect(state, sobel_x, input, STENCL_FLOAT32, LIST(-27, 0, 27, -36, 0, 36, -27, 0, 27));
}

static void nan_spreads_through_non_zero_weights(void **state)
{
    const double n = NAN;
    expect(state, sobel_x, framed(1, n, 1), STENCL_FLOAT32,
           LIST(0, 0, 0, 0, 0, 0, n, 0, n, 0, 0, n, 0, n, 0, 0, n, 0, n, 0, 0, 0, 0, 0, 0));
    expect(state, laplacian, framed(1, n, 1), STENCL_FLOAT32,
           LIST(0, 0, 0, 0, 0, 0, 0, n, 0, 0, 0, n, n, n, 0, 0, 0, n, 0, 0, 0, 0, 0, 0, 0));
}

static void laplacian_of_an_impulse(void **state)
{
    expect(state, laplacian,
           array_of(STENCL_FLOAT32, STENCL_SHAPE(3, 3), LIST(0, 0, 0, 0, 1, 0, 0, 0, 0)),
           STENCL_FLOAT32, LIST(0, 1, 0, 1, -4, 1, 0, 1, 0));
    const storage volume = array_of(STENCL_FLOAT32, STENCL_SHAPE(3, 3, 3), LIST(0));
    element_write(&volume.view, &(position){{1, 1, 1}}, 1);
    expect(state, laplacian, volume, STENCL_FLOAT32,
           LIST(0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 1, 0, 1, -6, 1, 0, 1, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0));
}

static void laplacian_of_a_parabola(void **state)
{
    storage input = array_of(STENCL_FLOAT32, STENCL_SHAPE(3, 5), LIST(0, 0.25, 1, 2.25, 4));
    assert_ok(stencl_array_region(&input.view, (const int64_t[]){0, 1}, (const int64_t[]){3, 3}));
    expect(state, (filter){FILTER_LAPLACIAN, .options.spacing = STENCL_VALUES(3, 0.5)}, input,
           STENCL_FLOAT32, LIST(2));
}

static void a_flat_image_gives_the_offset(void **state)
{
    const filter f = {FILTER_LAPLACIAN,
                      .options = {.scale = STENCL_VALUES(10), .offset = STENCL_VALUES(128)}};
    expect(state, f, array_of(STENCL_UINT8, STENCL_SHAPE(4, 5), LIST(7)), STENCL_UINT8, LIST(128));
}

static void forward_gradient_and_divergence(void **state)
{
    const stencl_options forward = {.scheme = STENCL_SCHEME_FORWARD};
    expect(state, (filter){FILTER_GRADIENT, .options = forward},
           array_of(STENCL_FLOAT32, STENCL_SHAPE(3), LIST(1, 2, 4)), STENCL_FLOAT32, LIST(1, 2, 0));
    expect(state, (filter){FILTER_DIVERGENCE, .options = forward},
           array_of(STENCL_FLOAT32, STENCL_SHAPE(1, 3), LIST(1, 2, 3)), STENCL_FLOAT32,
           LIST(1, 1, -2));
}

static void a_negative_spacing_turns_odd_derivatives(void **state)
{
    const stencl_options backward = {.spacing = STENCL_VALUES(-0.5)};
    expect(state, (filter){FILTER_GRADIENT, .options = backward},
           array_of(STENCL_FLOAT32, STENCL_SHAPE(3), LIST(1, 2, 4)), STENCL_FLOAT32,
           LIST(-1, -3, -2));
    expect(state, (filter){FILTER_LAPLACIAN, .options = backward},
           array_of(STENCL_FLOAT32, STENCL_SHAPE(3), LIST(1, 2, 4)), STENCL_FLOAT32,
           LIST(4, 4, -8));
}

static void gaussian_derivatives_of_a_flat_image_are_zero(void **state)
{
    static const double sigmas[] = {1.5, 0.2, 0.6, 7, 40};
    for (int i = 0; i < (suite.everything ? COUNT(sigmas) : 1); i++)
        for (int32_t order = 1; order <= 2; order++) {
            const filter f = {FILTER_GAUSSIAN, .options = {.sigma = sigmas[i],
                                                           .orders = (const int32_t[]){0, order}}};
            expect(state, f, array_of(STENCL_FLOAT32, STENCL_SHAPE(5, 104), LIST(60000.7)),
                   STENCL_FLOAT32, LIST(0));
        }
}

static void a_sigma_of_zero_does_not_smooth(void **state)
{
    const double n = NAN;
    expect(state, (filter){.kind = FILTER_GAUSSIAN},
           array_of(STENCL_FLOAT32, STENCL_SHAPE(4), LIST(1, 2, n, 4)), STENCL_FLOAT32,
           LIST(1, 2, n, 4));
    expect(state, (filter){FILTER_GAUSSIAN, .options.order = 1},
           array_of(STENCL_FLOAT32, STENCL_SHAPE(3), LIST(1, 2, 4)), STENCL_FLOAT32,
           LIST(0.5, 1.5, 1));
    expect(state, (filter){FILTER_GAUSSIAN, .options.order = 2},
           array_of(STENCL_FLOAT32, STENCL_SHAPE(3), LIST(1, 2, 4)), STENCL_FLOAT32,
           LIST(1, 1, -2));
}

/* Of 3 x^order / order, whose derivative is 3. An output in ten-thousandths hides the rounding. */
static void expect_true_derivative(void **state, double sigma, int order, double h)
{
    const int64_t margin = (int64_t)(4 * sigma / fabs(h)) + 2;
    storage input = array_of(STENCL_FLOAT32, STENCL_SHAPE(2 * margin + 3), LIST(0));
    for (int64_t i = 0; i < input.view.shape[0]; i++)
        element_write(&input.view, &(position){{i}},
                      3 * pow((double)(i - margin) * h, order) / order);
    assert_ok(stencl_array_region(&input.view, &margin, (const int64_t[]){3}));
    const filter f = {
        FILTER_GAUSSIAN,
        .options = {.sigma = sigma, .order = order, .spacing = &h, .scale = STENCL_VALUES(1e4)}};
    expect(state, f, input, STENCL_INT16, LIST(30000));
}

static void gaussian_derivatives_of_a_ramp_and_a_parabola(void **state)
{
    static const double sigmas[] = {0.75, 0.01, 0.2, 4, 20};
    for (int i = 0; i < (suite.everything ? COUNT(sigmas) : 1); i++)
        for (int order = 1; order <= 2; order++) {
            expect_true_derivative(state, sigmas[i], order, -0.5);
            if (suite.everything)
                expect_true_derivative(state, sigmas[i], order, 2);
        }
}

static void each_border_pads_as_pictured(void **state)
{
    /* The seven elements to the left of 1 2 5, as numpy.pad gives them. */
    static const double padding[][7] = {
        [STENCL_BORDER_DEFAULT] = {1, 1, 1, 1, 1, 1, 1},
        [STENCL_BORDER_CLAMP] = {1, 1, 1, 1, 1, 1, 1},
        [STENCL_BORDER_CONSTANT] = {0, 0, 0, 0, 0, 0, 0},
        [STENCL_BORDER_WRAP] = {5, 1, 2, 5, 1, 2, 5},
        [STENCL_BORDER_SYMMETRIC] = {1, 1, 2, 5, 5, 2, 1},
        [STENCL_BORDER_REFLECT101] = {2, 5, 2, 1, 2, 5, 2},
        [STENCL_BORDER_EXTRAPOLATE] = {-14, -11, -8, -7, -6, -3, 0},
    };
    for (int border = 0; border < COUNT(padding); border++)
        for (int32_t shift = -7; shift <= -3; shift++) {
            const filter f = {FILTER_TAPS, .options.border = border, .tap_count = 1,
                              .offsets = &shift, .weights = STENCL_VALUES(1)};
            expect(state, f, array_of(STENCL_FLOAT32, STENCL_SHAPE(3), LIST(1, 2, 5)),
                   STENCL_FLOAT32, padding[border] + 7 + shift, 3);
        }
}

/* The reference cannot tell these, since a rounding may cross a limit. Rows of 104 elements
 * reach both a kernel's vectors and its remainders. */
static void max_and_threshold_at_their_limits(void **state)
{
    filter f = {FILTER_TAPS,
                .options = {.scale = STENCL_VALUES(2),
                            .offset = STENCL_VALUES(1),
                            .max = STENCL_VALUES(9),
                            .threshold = STENCL_VALUES(3)},
                .tap_count = 1, .offsets = (const int32_t[]){0}, .weights = STENCL_VALUES(1)};
    expect(state, f,
           array_of(STENCL_FLOAT32, STENCL_SHAPE(104), LIST(-5, 1, 1.25, 4, 4.5, INFINITY, NAN)),
           STENCL_FLOAT32, LIST(0, 0, 3.5, 9, 9, 9, NAN));
    f.options.threshold = STENCL_VALUES(20);
    expect(state, f, array_of(STENCL_FLOAT32, STENCL_SHAPE(104), LIST(3, 4, 4.5)), STENCL_FLOAT32,
           LIST(0, 0, 9));
}

static void angles_of_the_axes(void **state)
{
    const filter f = {FILTER_GRADIENT, .options = {.result = STENCL_RESULT_ANGLE,
                                                   .border = STENCL_BORDER_WRAP,
                                                   .scheme = STENCL_SCHEME_FORWARD,
                                                   .scale = STENCL_VALUES(57.29577951308232)}};
    expect(state, f, array_of(STENCL_UINT8, STENCL_SHAPE(2, 3), LIST(5, 5, 5, 5, 6, 4)),
           STENCL_INT16, LIST(0, 90, -90, 0, -153, 45));
}

static void expect_rounding(void **state, stencl_dtype from, stencl_dtype to, double low,
                            double high)
{
    const double negative = low < 0 ? -2 : 0;
    expect(
        state, (filter){.kind = FILTER_COPY},
        array_of(from, STENCL_SHAPE(104),
                 LIST(0.5, 1.5, 2.5, 0.5 - 0x1p-25, 2.5 + 0x1p-22, -0.5, -1.5, -2.5, NAN, INFINITY,
                      -INFINITY, 1e30, -1e30, high, high + 0.5, high + 1, low - 1)),
        to,
        LIST(0, 2, 2, 0, 3, 0, negative, negative, 0, high, low, high, low, high, high, high, low));
}

static void integers_round_half_to_even_and_saturate(void **state)
{
    for (stencl_dtype to = STENCL_UINT8; to <= STENCL_INT32; to++) {
        const double low = dtype_round(to, -HUGE_VAL);
        const double high = dtype_round(to, HUGE_VAL);
        expect_rounding(state, STENCL_FLOAT32, to, low, high);
        if (suite.device.has_float64 && (suite.everything || to >= STENCL_UINT32))
            expect_rounding(state, STENCL_FLOAT64, to, low, high);
    }
}

/* In float32 these neighbours would be equal. */
static void wide_integers_lose_no_bits(void **state)
{
    need_float64();
    const filter f = {FILTER_GRADIENT,
                      .options = {.scheme = STENCL_SCHEME_FORWARD, .border = STENCL_BORDER_WRAP}};
    expect(state, f, array_of(STENCL_UINT32, STENCL_SHAPE(104), LIST(UINT32_MAX - 1, UINT32_MAX)),
           STENCL_FLOAT32, LIST(1, -1));
}

/* The first two fit 16 bits throughout. The last does not, and must saturate. */
static void sobels_of_a_step_in_int16(void **state)
{
    filter f = sobel_x;
    f.options.border = STENCL_BORDER_CONSTANT;
    f.options.border_value = -255;
    expect(state, f, array_of(STENCL_UINT8, STENCL_SHAPE(1, 3), LIST(0, 255, 255)), STENCL_INT16,
           LIST(1020, 510, -1020));
    f = sobel_x;
    f.options.size = 5;
    expect(state, f, array_of(STENCL_UINT8, STENCL_SHAPE(2, 4), LIST(255, 255, 0, 0)), STENCL_INT16,
           LIST(-4080, -12240, -12240, -4080));
    f.options.size = 7;
    expect(state, f, array_of(STENCL_UINT8, STENCL_SHAPE(2, 2), LIST(0, 255)), STENCL_INT16,
           LIST(INT16_MAX));
}

static void tiny_values_are_not_flushed(void **state)
{
    if (!suite.device.same_bits)
        skip();
    expect(state, laplacian, array_of(STENCL_FLOAT32, STENCL_SHAPE(3, 3), LIST(0, 0x1p-140, 0)),
           STENCL_FLOAT32, LIST(0x1p-140, -0x1p-139, 0x1p-140));
}

/* At the middle of a plane that rises by `slope`, as 3 parts along y and 4 along x. */
static double magnitude_of_slope(void **state, double slope, stencl_dtype dtype, stencl_norm norm)
{
    const double y = 0.6 * slope;
    const double x = 0.8 * slope;
    storage input = array_of(STENCL_FLOAT32, STENCL_SHAPE(3, 3),
                             LIST(-y - x, -y, x - y, -x, 0, x, y - x, y, y + x));
    storage output = array_of(dtype, STENCL_SHAPE(3, 3), LIST(0));
    assert_ok(
        stencl_sobel(context_of(state), &input.view, &output.view, STENCL_OPTIONS(.norm = norm)));
    const double magnitude = element_read(&output.view, &(position){{1, 1}});
    storage_release(&input);
    storage_release(&output);
    return magnitude;
}

static void assert_magnitudes_right(void **state, int lowest_power, int highest_power,
                                    stencl_dtype dtype, stencl_norm norm)
{
    for (int power = lowest_power; power <= highest_power; power++) {
        const double slope = pow(10, power);
        const double expected = norm == STENCL_NORM_L1 ? 1.4 * slope : slope;
        const double magnitude = magnitude_of_slope(state, slope, dtype, norm);
        if (!(fabs(magnitude / expected - 1) < 1e-6))
            fail_msg("a magnitude of %g is %.9g", expected, magnitude);
    }
}

/* As docs/api.md states it. */
static void a_float32_magnitude_has_half_the_exponents(void **state)
{
    assert_magnitudes_right(state, -18, 19, STENCL_FLOAT32, STENCL_NORM_L2);
    assert_true(magnitude_of_slope(state, 1e-23, STENCL_FLOAT32, STENCL_NORM_L2) == 0);
    assert_true(isinf(magnitude_of_slope(state, 2e19, STENCL_FLOAT32, STENCL_NORM_L2)));
}

static void l1_and_float64_magnitudes_go_further(void **state)
{
    assert_magnitudes_right(state, -36, 36, STENCL_FLOAT32, STENCL_NORM_L1);
    need_float64();
    assert_magnitudes_right(state, -36, 38, STENCL_FLOAT64, STENCL_NORM_L2);
}

void add_known(void)
{
    SUITE_ADD(sobel_of_a_bar);
    SUITE_ADD(a_region_reads_its_neighbours);
    ADD_FOR_BOTH_KERNELS(nan_spreads_through_non_zero_weights);
    SUITE_ADD(laplacian_of_an_impulse);
    SUITE_ADD(laplacian_of_a_parabola);
    SUITE_ADD(a_flat_image_gives_the_offset);
    SUITE_ADD(forward_gradient_and_divergence);
    SUITE_ADD(gaussian_derivatives_of_a_flat_image_are_zero);
    SUITE_ADD(gaussian_derivatives_of_a_ramp_and_a_parabola);
    if (suite.everything) {
        SUITE_ADD(a_negative_spacing_turns_odd_derivatives);
        SUITE_ADD(a_sigma_of_zero_does_not_smooth);
        ADD_FOR_BOTH_KERNELS(each_border_pads_as_pictured);
        SUITE_ADD(l1_and_float64_magnitudes_go_further);
    }
    SUITE_ADD(a_float32_magnitude_has_half_the_exponents);
    ADD_FOR_BOTH_KERNELS(max_and_threshold_at_their_limits);
    ADD_FOR_BOTH_KERNELS(angles_of_the_axes);
    ADD_FOR_BOTH_KERNELS(integers_round_half_to_even_and_saturate);
    ADD_FOR_BOTH_KERNELS(wide_integers_lose_no_bits);
    SUITE_ADD(sobels_of_a_step_in_int16);
    ADD_FOR_BOTH_KERNELS(tiny_values_are_not_flushed);
}
