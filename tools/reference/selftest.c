#include "selftest.h"

#include "elements.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct check {
    const char *name;
    stencl_dtype input;
    stencl_dtype output;
    filter filter;
} check;

/* Of the results computed in each type of arithmetic. */
typedef struct digests {
    uint64_t float32;
    uint64_t float64;
} digests;

static const uint64_t empty_digest = 0xcbf29ce484222325U;

static const double spacing[] = {2.5, 0.7, 1.1};
static const double backward[] = {0.7, -1.1};
static const int32_t orders[] = {2, 1};
static const double scale = 0.3;
static const double offset = 128;
static const double ceiling = 60;
static const double threshold = 12.5;
static const stencl_border mixed[] = {STENCL_BORDER_WRAP, STENCL_BORDER_CONSTANT,
                                      STENCL_BORDER_SYMMETRIC};
static const int32_t tap_offsets[] = {0, 0, -2, 1, 1, -3, 0, 2};
static const double tap_weights[] = {0.4, -1.3, 2, 0.7};
static const double *const rows[] = {tap_weights, spacing};
static const int32_t row_lengths[] = {4, 3};

/* No two rows or columns are alike, and some weights are 0. */
#define NINE_WEIGHTS(a) 0.3 * (a), -1, (a)-4, 0.7, 1.0 / (a), -0.2 * (a), 0.9, (a) % 3, 1.1 - (a)
static double block_weights[] = {NINE_WEIGHTS(1), NINE_WEIGHTS(2), NINE_WEIGHTS(3),
                                 NINE_WEIGHTS(4), NINE_WEIGHTS(5), NINE_WEIGHTS(6),
                                 NINE_WEIGHTS(7), NINE_WEIGHTS(8), NINE_WEIGHTS(9)};
static const stencl_array block = {.struct_size = sizeof block,
                                   .data = block_weights,
                                   .dtype = STENCL_FLOAT64,
                                   .ndim = 2,
                                   .shape = {9, 9}};

#define FILTER(KIND, NDIM, ...)                                                                    \
    {                                                                                              \
        .kind = FILTER_##KIND, .ndim = NDIM, .options = { __VA_ARGS__ }                            \
    }

static const check checks[] = {
    {"gradient, 3D, forward", STENCL_FLOAT32, STENCL_FLOAT32,
     FILTER(GRADIENT, 3, .scheme = STENCL_SCHEME_FORWARD, .spacing = spacing)},
    {"gradient, 2D, extrapolate, interleaved", STENCL_UINT16, STENCL_FLOAT32,
     FILTER(GRADIENT, 2, .border = STENCL_BORDER_EXTRAPOLATE, .layout = STENCL_LAYOUT_INTERLEAVED)},
    {"gradient, 1D, accuracy 8", STENCL_FLOAT32, STENCL_FLOAT32,
     FILTER(GRADIENT, 1, .accuracy = 8, .border = STENCL_BORDER_WRAP)},
    {"gradient, 2D, Gaussian, l1 magnitude", STENCL_INT16, STENCL_FLOAT32,
     FILTER(GRADIENT, 2, .sigma = 1.5, .result = STENCL_RESULT_MAGNITUDE, .norm = STENCL_NORM_L1)},
    {"gradient, 3D, magnitude", STENCL_INT32, STENCL_FLOAT64,
     FILTER(GRADIENT, 3, .spacing = spacing, .result = STENCL_RESULT_MAGNITUDE)},
    {"sobel, 2D, magnitude and angle", STENCL_FLOAT32, STENCL_FLOAT32,
     FILTER(SOBEL, 2, .result = STENCL_RESULT_MAGNITUDE | STENCL_RESULT_ANGLE)},
    {"sobel, 3D, magnitude", STENCL_FLOAT32, STENCL_FLOAT32, FILTER(SOBEL, 3, .spacing = spacing)},
    {"sobel, 2D, unnormalized components", STENCL_UINT8, STENCL_INT16,
     FILTER(SOBEL, 2, .unnormalized = 1, .result = STENCL_RESULT_COMPONENTS,
            .border = STENCL_BORDER_REFLECT101)},
    {"sobel, 2D of 3, Scharr, edge map", STENCL_UINT8, STENCL_UINT8,
     FILTER(SOBEL, 3, .axes = STENCL_AXIS(0) | STENCL_AXIS(1), .weights = STENCL_WEIGHTS_SCHARR,
            .max = &ceiling, .threshold = &threshold)},
    {"sobel, 2D, size 5", STENCL_FLOAT64, STENCL_FLOAT64,
     FILTER(SOBEL, 2, .size = 5, .border = STENCL_BORDER_SYMMETRIC)},
    {"laplacian, 3D, mixed borders", STENCL_FLOAT32, STENCL_FLOAT32,
     FILTER(LAPLACIAN, 3, .spacing = spacing, .borders = mixed, .border_value = 3.3)},
    {"laplacian, 2D, scale and offset", STENCL_INT8, STENCL_UINT8,
     FILTER(LAPLACIAN, 2, .scale = &scale, .offset = &offset)},
    {"laplacian, 2D, Gaussian", STENCL_FLOAT32, STENCL_FLOAT32,
     FILTER(LAPLACIAN, 2, .sigma = 1, .spacing = spacing)},
    {"laplacian, 2D, accuracy 4", STENCL_FLOAT64, STENCL_FLOAT64,
     FILTER(LAPLACIAN, 2, .accuracy = 4, .border = STENCL_BORDER_CONSTANT)},
    {"divergence, 3D, forward", STENCL_FLOAT32, STENCL_FLOAT32,
     FILTER(DIVERGENCE, 3, .scheme = STENCL_SCHEME_FORWARD, .spacing = spacing)},
    {"divergence, 2D, wrap", STENCL_FLOAT64, STENCL_FLOAT64,
     FILTER(DIVERGENCE, 2, .border = STENCL_BORDER_WRAP)},
    {"taps, 2D",
     STENCL_FLOAT32,
     STENCL_FLOAT32,
     {FILTER_TAPS, 2, .tap_count = 4, .offsets = tap_offsets, .weights = tap_weights}},
    {"separable, 2D",
     STENCL_UINT16,
     STENCL_INT32,
     {FILTER_SEPARABLE, 2, .rows = rows, .lengths = row_lengths}},
    {"copy", STENCL_FLOAT32, STENCL_INT8, {.kind = FILTER_COPY, .ndim = 2}},
    {"gaussian, 3D, blur", STENCL_INT16, STENCL_FLOAT32,
     FILTER(GAUSSIAN, 3, .sigma = 2, .spacing = spacing)},
    {"gaussian, 2D, derivative, backward axis", STENCL_FLOAT32, STENCL_FLOAT32,
     FILTER(GAUSSIAN, 2, .sigma = 1.2, .orders = orders, .spacing = backward)},
    {"sobel, 3D, size 7", STENCL_FLOAT32, STENCL_FLOAT32, FILTER(SOBEL, 3, .size = 7)},
    {"correlate, 9x9", STENCL_FLOAT32, STENCL_FLOAT32, {FILTER_CORRELATE, 2, .kernel = &block}},
    {"hessian, 3D, eigenvalues and a vector", STENCL_FLOAT32, STENCL_FLOAT32,
     FILTER(HESSIAN, 3, .spacing = spacing,
            .result = STENCL_RESULT_EIGENVALUES | STENCL_RESULT_EIGENVECTOR_2)},
    {"frangi, 2D", STENCL_INT16, STENCL_FLOAT32,
     FILTER(FRANGI, 2, .scales = spacing + 1, .scale_count = 2, .gamma = 9)},
    {"sobel, 2D, no-data value", STENCL_INT8, STENCL_FLOAT32,
     FILTER(SOBEL, 2, .nodata = tap_weights + 2)},
};

/* A device may have one kernel for rows that are a multiple of 8, and one for the rest. */
static const int64_t grids[][MAX_FILTERED_AXES] = {{12, 20, 72}, {7, 19, 37}};

/* FNV-1a over the values as doubles, with one NaN and one zero. */
static void digest_add(uint64_t *digest, const stencl_array *output)
{
    const stencl_array array = array_with_strides(*output);
    position p = {0};
    do {
        const double value = element_read(&array, &p);
        uint64_t bits = isnan(value) ? UINT64_MAX : 0;
        if (value < 0 || value > 0)
            memcpy(&bits, &value, sizeof bits);
        for (int shift = 0; shift < 64; shift += 8)
            *digest = (*digest ^ (bits >> shift & 0xff)) * 0x100000001b3U;
    } while (position_next(&p, array.ndim, array.shape));
}

static stencl_array with_memory(stencl_array array)
{
    array.data = allocate(shape_count(array.ndim, array.shape), stencl_dtype_size(array.dtype));
    return array_with_strides(array);
}

static bool passes(stencl_context *context, const check *c, const int64_t *grid, uint64_t *digest,
                   complaint *why)
{
    const filter *f = &c->filter;
    uint64_t seed = 1;
    const stencl_array input = with_memory(filter_input(f, c->input, grid));
    array_randomize(&input, 1000, &seed);
    element_write(&input, &(position){{1, 2, 3, 4}}, NAN);

    uint32_t results[MAX_RESULTS];
    stencl_array outputs[MAX_RESULTS];
    const int count = filter_results(f, results);
    for (int k = 0; k < count; k++)
        outputs[k] = with_memory(filter_output(f, results[k], c->output, grid));

    bool right = filter_run(context, f, &input, outputs) == STENCL_OK;
    if (right)
        right = reference_check(f, &input, outputs, why);
    else
        (void)snprintf(why->text, sizeof why->text, "%s", stencl_error_message());
    for (int k = 0; k < count; k++) {
        if (results[k] != STENCL_RESULT_ANGLE)
            digest_add(digest, &outputs[k]);
        free(outputs[k].data);
    }
    free(input.data);
    return right;
}

static bool passes_on_all_grids(stencl_context *context, const check *c, uint64_t *digest,
                                complaint *why)
{
    for (size_t i = 0; i < sizeof grids / sizeof *grids; i++)
        if (!passes(context, c, grids[i] + MAX_FILTERED_AXES - c->filter.ndim, digest, why))
            return false;
    return true;
}

bool selftest_digest(stencl_context *context, const char *name, uint64_t *digest, complaint *why)
{
    *digest = empty_digest;
    for (size_t i = 0; i < sizeof checks / sizeof *checks; i++)
        if (strcmp(checks[i].name, name) == 0)
            return passes_on_all_grids(context, &checks[i], digest, why);
    (void)snprintf(why->text, sizeof why->text, "no check is named '%s'", name);
    return false;
}

static void announce(const char *name, stencl_dtype input, stencl_dtype output)
{
    (void)printf("%-40s %7s to %-8s ", name, stencl_dtype_name(input), stencl_dtype_name(output));
    (void)fflush(stdout);
}

/* Returns the number of failures, as the next does. */
static int run_check(stencl_context *context, const check *c, bool has_float64, digests *all)
{
    stencl_array types[1 + MAX_RESULTS] = {{.dtype = c->input}, {.dtype = c->output}};
    const bool float64 = filter_uses_float64(&c->filter, &types[0], &types[1]);
    announce(c->name, c->input, c->output);
    if (float64 && !has_float64) {
        (void)puts("skipped: the device has no float64");
        return 0;
    }
    complaint why;
    if (!passes_on_all_grids(context, c, float64 ? &all->float64 : &all->float32, &why)) {
        (void)printf("FAILED: %s\n", why.text);
        return 1;
    }
    (void)puts("ok");
    return 0;
}

/* A solver promises a residual and not the same bits, so this is in no digest. */
static int run_poisson(stencl_context *context, stencl_dtype dtype)
{
    const double tolerance = 1e-4;
    const filter laplacian =
        FILTER(LAPLACIAN, 2, .border = STENCL_BORDER_CONSTANT, .spacing = spacing);
    const int64_t grid[] = {19, 37};
    const stencl_array f = with_memory(filter_input(&laplacian, dtype, grid));
    const stencl_array u = with_memory(f);
    uint64_t seed = 1;
    array_randomize(&f, 1, &seed);
    announce("poisson, 2D, Dirichlet", dtype, dtype);
    const stencl_status status =
        stencl_poisson(context, &f, NULL, &u,
                       STENCL_SOLVER_OPTIONS(.spacing = spacing, .tolerance = tolerance / 2), NULL);
    const double residual = reference_residual(&laplacian, &u, &f);
    const bool right = status == STENCL_OK && residual <= tolerance;
    if (right)
        (void)puts("ok");
    else if (status != STENCL_OK)
        (void)printf("FAILED: %s\n", stencl_error_message());
    else
        (void)printf("FAILED: the residual is %g\n", residual);
    free(f.data);
    free(u.data);
    return !right;
}

int selftest_run(stencl_context *context)
{
    stencl_device_info info = {.struct_size = sizeof info};
    if (stencl_context_device(context, &info) != STENCL_OK) {
        (void)printf("FAILED: %s\n", stencl_error_message());
        return 1;
    }
    digests all = {empty_digest, empty_digest};
    int failures = 0;
    for (size_t i = 0; i < sizeof checks / sizeof *checks; i++)
        failures += run_check(context, &checks[i], info.has_float64, &all);
    failures += run_poisson(context, info.has_float64 ? STENCL_FLOAT64 : STENCL_FLOAT32);
    (void)printf("float32 digest: %016llx\n", (unsigned long long)all.float32);
    if (info.has_float64)
        (void)printf("float64 digest: %016llx\n", (unsigned long long)all.float64);
    if (!info.same_bits)
        (void)puts("This device does not promise the same bits, so its digests may differ.");
    return failures;
}
