/* Tensors, Frangi's filter, holes and world axes against the reference. They take many programs
 * each, so a device that compiles gets only a few. */
#include "schedules.h"
#include "trial.h"

/* Within one tile, shorter than a radius, and then across the edges of tiles on each axis. */
static const int64_t shapes[][MAX_FILTERED_AXES] = {
    {4, 5, 11}, {1, 1, 1}, {3, 4, 8}, {2, 3, 2}, {2, 35, 16}, {1, 2, 801}, {19, 3, 9},
};

enum { SMALL_SHAPES = 4 };

static void run_on_all_shapes(const variant *v)
{
    for (int i = 0; i < COUNT(shapes); i++)
        trial_run(v, shapes[i], i);
}

static void every_border(void **state)
{
    const variant *chosen = *state;
    uint64_t random = (suite.seed * MAX_RECIPES + chosen->level[RECIPE]) * 3 + chosen->level[RANK];
    for (int border = 0; border < factor_levels(BORDER); border++) {
        const variant v = variant_with_border(chosen, border, &random);
        /* The reference is slow, so it gets the small shapes. Trial 2 has NaN. */
        const int turn = border + chosen->level[RECIPE];
        trial_run(&v, shapes[turn % SMALL_SHAPES], turn % 3 == 0 ? turn : 2);
        trial_compare_unfused(&v, shapes[turn % COUNT(shapes)], 2);
    }
}

static void one_variant(void **state)
{
    run_on_all_shapes(*state);
}

static const char *const on_a_device[] = {
    "hessian-all,3d,usual,reflect101,backward,plain,int16,float32,alone,dense,dense,gpu",
    "structure-all,2d,interleaved,constant,spaced,plain,float32,float32,stack,region,pitched,gpu",
    "frangi,3d,usual,clamp,spaced,plain,float32,float32,alone,dense,dense,rows",
    "gradient-sigma-nodata,2d,l2,extrapolate,spaced,plain,float32,float32,alone,region,dense,gpu",
    "gaussian-skip,2d,usual,wrap,unit,plain,float32,float32,alone,dense,dense,gpu",
};

void add_tensors(void)
{
    for (int r = first_graph_recipe; r < named_recipe_count && suite.everything; r++)
        for (int rank = recipes[r].kind == FILTER_FRANGI; rank < factor_levels(RANK); rank++) {
            const variant v = {{[RECIPE] = r, [RANK] = rank}};
            suite_add(every_border, &v, sizeof v, "every_border/%s,%dd", recipes[r].name, rank + 1);
        }
    for (int i = 0; i < COUNT(on_a_device) && !suite.small; i++) {
        variant v;
        if (variant_from_name(on_a_device[i], &v))
            suite_add(one_variant, &v, sizeof v, "tensors/%s", on_a_device[i]);
    }
}
