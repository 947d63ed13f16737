/* Sums of several runs of terms, and taps too far apart for a tile. */
#include "schedules.h"
#include "storage.h"
#include "trial.h"

#include <math.h>
#include <stdlib.h>

enum { SHAPES = 2 };

/* For each rank. The reference folds a border one length at a time, so no axis is very short. */
static const int64_t shapes[MAX_FILTERED_AXES][SHAPES][MAX_FILTERED_AXES] = {
    {{1, 1, 1333}, {1, 1, 4100}},
    {{1, 67, 45}, {1, 37, 300}},
    {{11, 13, 21}, {9, 34, 12}},
};

static void one_wide_variant(void **state)
{
    const variant *v = *state;
    for (int i = 0; i < SHAPES; i++)
        trial_run(v, shapes[v->level[RANK]][i], i);
}

/* Each border takes one shape, since the reference pads by the whole radius. */
static void a_wide_filter_with_every_border(void **state)
{
    const variant *chosen = *state;
    uint64_t random = suite.seed * MAX_RECIPES + chosen->level[RECIPE];
    for (int border = 0; border < factor_levels(BORDER); border++) {
        variant v = variant_with_border(chosen, border, &random);
        v.level[BATCH] = 0;
        trial_run(&v, shapes[v.level[RANK]][border % SHAPES], (int)random_below(&random, 6));
    }
}

static const char *const wide_filters[] = {
    "gaussian-70,1d",    "gaussian-70,2d",     "gaussian-long-z,3d", "gaussian-long-x,3d",
    "gaussian-1000,1d",  "gradient-long-x,2d", "laplacian-100,1d",   "laplacian-long-y,2d",
    "correlate-huge,1d", "correlate-huge,2d",  "correlate-huge,3d",  "separable-huge,1d",
    "separable-huge,2d", "taps-remote,1d",     "taps-remote,2d",     "taps-remote,3d",
};

static const char *const on_a_device[] = {
    "laplacian-100,2d,usual,symmetric,unit,plain,float32,float32,alone,dense,dense,gpu",
    "gaussian-70,2d,usual,wrap,unit,plain,uint16,float32,alone,dense,dense,rows",
    "correlate-huge,2d,usual,constant,unit,plain,float32,float32,alone,region,dense,gpu",
    "taps-remote,3d,usual,reflect101,unit,plain,float32,float32,alone,dense,dense,gpu",
    "taps-remote,3d,usual,wrap,unit,plain,float32,float32,alone,dense,dense,rows",
};

static void assert_flat_image_stays(stencl_context *context, const filter *f)
{
    enum { LEVEL = 60000 };
    static const int64_t grid[] = {3, 5, 37};
    storage input = storage_dense_output(filter_input(f, STENCL_UINT16, grid));
    storage output = storage_dense_output(filter_output(f, 0, STENCL_FLOAT32, grid));
    position p = {0};
    do
        element_write(&input.view, &p, LEVEL);
    while (position_next(&p, f->ndim, grid));
    assert_ok(filter_run(context, f, &input.view, &output.view));
    p = (position){0};
    do {
        const double mean = element_read(&output.view, &p);
        if (!(fabs(mean / LEVEL - 1) <= 1e-5))
            fail_msg("the mean of %d is %.9g", LEVEL, mean);
    } while (position_next(&p, f->ndim, grid));
    storage_release(&input);
    storage_release(&output);
}

/* The reference's bound grows with the number of terms, so it would allow a plain sum's 60017. */
static void the_mean_of_29791_points_is_accurate(void **state)
{
    enum { SIDE = 31, TERMS = SIDE * SIDE * SIDE };
    double *weights = allocate(TERMS, sizeof *weights);
    for (int k = 0; k < TERMS; k++)
        weights[k] = 1.0 / TERMS;
    const stencl_array kernel =
        stencl_host_array(weights, STENCL_FLOAT64, STENCL_SHAPE(SIDE, SIDE, SIDE));
    assert_flat_image_stays(context_of(state), &(filter){FILTER_CORRELATE, 3, .kernel = &kernel});
    free(weights);
}

static void a_blur_of_a_million_points_is_accurate(void **state)
{
    assert_flat_image_stays(context_of(state),
                            &(filter){FILTER_GAUSSIAN, 1, .options.sigma = 125000});
}

void add_wide(void)
{
    if (suite.small)
        return;
    ADD_FOR_BOTH_KERNELS(the_mean_of_29791_points_is_accurate);
    if (suite.everything)
        ADD_FOR_BOTH_KERNELS(a_blur_of_a_million_points_is_accurate);
    for (int i = 0; i < COUNT(wide_filters) && suite.everything; i++) {
        const variant v = variant_of_filter(wide_filters[i]);
        suite_add(a_wide_filter_with_every_border, &v, sizeof v,
                  "a_wide_filter_with_every_border/%s", wide_filters[i]);
    }
    for (int i = 0; i < COUNT(on_a_device); i++) {
        variant v;
        if (variant_from_name(on_a_device[i], &v))
            suite_add(one_wide_variant, &v, sizeof v, "wide/%s", on_a_device[i]);
    }
}
