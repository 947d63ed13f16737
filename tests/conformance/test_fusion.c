/* Stages that share a launch give the bits that they give one by one. */
#include "schedules.h"
#include "trial.h"

/* Within one tile, shorter than a radius, and across the edges of tiles on each axis. */
static const int64_t shapes[][MAX_FILTERED_AXES] = {
    {5, 7, 13}, {2, 3, 2}, {1, 1, 19}, {3, 70, 41}, {2, 5, 801}, {140, 3, 9},
};

enum { DRAWS = 2 }; /* of the other choices, for each rank and border */

/* Gives how many of the runs fused any stages. */
static int compare_on_all_shapes(const variant *v)
{
    int fused = 0;
    for (int i = 0; i < COUNT(shapes); i++)
        fused += trial_compare_unfused(v, shapes[i], i);
    return fused;
}

static void every_border_fuses_exactly(void **state)
{
    const variant *chosen = *state;
    uint64_t random = suite.seed * MAX_RECIPES + chosen->level[RECIPE];
    int fused = 0;
    for (int k = 0; k < DRAWS * factor_levels(BORDER); k++) {
        const variant v = variant_with_border(chosen, k / DRAWS, &random);
        fused += compare_on_all_shapes(&v);
    }
    assert_true(fused > 0);
}

static void one_variant_fuses_exactly(void **state)
{
    assert_true(compare_on_all_shapes(*state) > 0);
}

static const char *const chains[] = {
    "gaussian,2d",        "gaussian,3d",         "gaussian-wide,2d",   "gaussian-wide,3d",
    "gradient-sigma,2d",  "gradient-sigma,3d",   "gradient-sigmas,3d", "laplacian-sigma,2d",
    "laplacian-sigma,3d", "laplacian-sigmas,3d", "sobel-5,3d",         "sobel-7,2d",
    "sobel-7,3d",         "separable,2d",        "separable-long,2d",  "separable,3d",
};

static const char *const on_a_device[] = {
    "gaussian,2d,usual,constant,unit,plain,uint8,float32,alone,dense,dense,gpu",
    "laplacian-sigma,2d,usual,wrap,spaced,scaled,float32,float32,stack,region,pitched,gpu",
    "sobel-5,3d,l2,reflect101,unit,plain,int16,float32,alone,dense,dense,gpu",
    "gradient-sigma,2d,planar,symmetric,backward,plain,float32,float32,alone,dense,dense,rows",
};

void add_fusion(void)
{
    for (int i = 0; i < COUNT(chains) && suite.everything; i++) {
        const variant v = variant_of_filter(chains[i]);
        suite_add(every_border_fuses_exactly, &v, sizeof v, "every_border_fuses_exactly/%s",
                  chains[i]);
    }
    for (int i = 0; i < COUNT(on_a_device) && !suite.small; i++) {
        variant v;
        if (variant_from_name(on_a_device[i], &v))
            suite_add(one_variant_fuses_exactly, &v, sizeof v, "fuses_exactly/%s", on_a_device[i]);
    }
}
