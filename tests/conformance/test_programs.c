/* How many programs a family of filters needs, on a CPU's schedule and on a GPU's. */
#include "dry.h"
#include "storage.h"

#include <math.h>
#include <stdlib.h>

enum { SIDE = 40, SIGMAS = 30, MOST_SETS = 4 };

typedef struct family {
    const char *name;
    filter_kind kind;
    int ndim;
    int32_t span; /* of its weights, on each axis */
    stencl_device_type device;
} family;

static stencl_context *counting_context(const family *of)
{
    return dry_context(of->device, "", NULL);
}

/* Gives the programs that the filter launches. */
static uint64_t programs_of(stencl_context *context, const filter *f)
{
    static const int64_t grid[] = {SIDE, SIDE, SIDE};
    uint32_t results[MAX_RESULTS];
    filter_results(f, results);
    storage input = storage_dense_output(filter_input(f, STENCL_FLOAT32, grid));
    storage output = storage_dense_output(filter_output(f, results[0], STENCL_FLOAT32, grid));
    assert_ok(filter_run(context, f, &input.view, &output.view));
    storage_release(&input);
    storage_release(&output);
    const uint64_t launched = dry_take_launched();
    assert_true(launched != 0);
    return launched;
}

static void thirty_sigmas_share_four_sets_of_programs(void **state)
{
    const family *of = *state;
    stencl_context *context = counting_context(of);
    uint64_t sets[SIGMAS];
    int set_count = 0;
    for (int k = 0; k < SIGMAS; k++) {
        const double sigma = 0.5 * pow(60 / 0.5, k / (SIGMAS - 1.0));
        sets[set_count] =
            programs_of(context, &(filter){of->kind, of->ndim, .options.sigma = sigma});
        int first = 0;
        while (sets[first] != sets[set_count])
            first++;
        set_count += first == set_count;
    }
    stencl_context_release(context);
    assert_in_range(set_count, 1, MOST_SETS);
}

typedef enum pattern { FULL, SCATTERED, LAST_HALF, CENTRE_ONLY, ONES, PATTERN_COUNT } pattern;

static double weight_in(pattern zeros, int64_t index, int64_t count, uint64_t *random)
{
    const double any = random_between(random, 0.1, 1);
    switch (zeros) {
    case SCATTERED: return random_below(random, 2) ? any : 0;
    case LAST_HALF: return index > count / 2 ? -any : 0;
    case CENTRE_ONLY: return index == count / 2 ? any : 0;
    case ONES: return 1;
    default: return any;
    }
}

static void new_weights_compile_nothing(void **state)
{
    const family *of = *state;
    const int32_t lengths[] = {of->span, of->span, of->span};
    const int64_t shape[STENCL_MAX_DIMS] = {of->span, of->span, of->span};
    const int64_t count = of->kind == FILTER_SEPARABLE ? of->span : shape_count(of->ndim, shape);
    double *weights = allocate(count, sizeof *weights);
    const double *const rows[] = {weights, weights, weights};
    const stencl_array kernel = stencl_host_array(weights, STENCL_FLOAT64, of->ndim, shape);
    const filter f = {of->kind, of->ndim, .kernel = &kernel, .rows = rows, .lengths = lengths};

    stencl_context *context = counting_context(of);
    uint64_t random = suite.seed;
    uint64_t compiles = 0;
    for (pattern zeros = FULL; zeros < PATTERN_COUNT; zeros++) {
        for (int64_t index = 0; index < count; index++)
            weights[index] = weight_in(zeros, index, count, &random);
        programs_of(context, &f);
        if (zeros == FULL)
            compiles = counters_of(context).compiles;
        assert_int_equal(counters_of(context).compiles, compiles);
    }
    assert_true(compiles > 0);
    stencl_context_release(context);
    free(weights);
}

static const family families[] = {
    {"gaussian", FILTER_GAUSSIAN, .span = 0},       {"gradient", FILTER_GRADIENT, .span = 0},
    {"laplacian", FILTER_LAPLACIAN, .span = 0},     {"correlate-3", FILTER_CORRELATE, .span = 3},
    {"correlate-4", FILTER_CORRELATE, .span = 4},   {"correlate-7", FILTER_CORRELATE, .span = 7},
    {"correlate-15", FILTER_CORRELATE, .span = 15}, {"separable-3", FILTER_SEPARABLE, .span = 3},
    {"separable-31", FILTER_SEPARABLE, .span = 31},
};

static void add_family(family of)
{
    const char *device = of.device == STENCL_DEVICE_GPU ? "gpu" : "rows";
    if (of.span == 0)
        suite_add(thirty_sigmas_share_four_sets_of_programs, &of, sizeof of,
                  "thirty_sigmas_share_four_sets_of_programs/%s,%dd,%s", of.name, of.ndim, device);
    else
        suite_add(new_weights_compile_nothing, &of, sizeof of,
                  "new_weights_compile_nothing/%s,%dd,%s", of.name, of.ndim, device);
}

void add_programs(void)
{
    for (int i = 0; i < COUNT(families); i++) {
        family of = families[i];
        for (of.ndim = 1; of.ndim <= MAX_FILTERED_AXES; of.ndim++) {
            of.device = STENCL_DEVICE_CPU;
            add_family(of);
            of.device = STENCL_DEVICE_GPU;
            add_family(of);
        }
    }
}
