/* Variants against the reference: a selection on many shapes, or all of them on a few. */
#include "covering.h"
#include "schedules.h"
#include "trial.h"

/* A filter of fewer than three axes takes the last sizes. */
static const int64_t small_shapes[][MAX_FILTERED_AXES] = {
    {1, 1, 1}, {2, 2, 2}, {2, 3, 8}, {1, 2, 19}, {3, 1, 5}, {3, 5, 11}, {5, 2, 40},
};
static const int64_t tile_shapes[][MAX_FILTERED_AXES] = {
    {5, 7, 13},  {9, 10, 24}, {11, 13, 23}, {2, 2, 1535}, {1, 3, 1536}, {2, 1, 1537}, {1, 2, 2052},
    {2, 33, 12}, {2, 64, 7},  {5, 6, 264},  {131, 2, 8},  {33, 16, 3},  {2, 131, 1},  {1, 31, 257},
};

enum { SIMULATED_SHAPES = 4, RANDOM_SHAPES = 3 };

static void run_random_shape(const variant *v, uint64_t *random, int number)
{
    const int64_t rank = v->level[RANK] + 1;
    const int64_t sizes[] = {1 + random_below(random, 16), 1 + random_below(random, 24),
                             1 + random_below(random, 48 * (4 - rank) * (4 - rank))};
    trial_run(v, sizes, number);
}

static void one_variant_on_many_shapes(void **state)
{
    const variant *v = *state;
    int number = 0;
    for (int i = 0; i < (suite.small ? SIMULATED_SHAPES : COUNT(small_shapes)); i++)
        trial_run(v, small_shapes[i], number++);
    if (suite.small)
        return;
    for (int i = 0; i < COUNT(tile_shapes); i++)
        trial_run(v, tile_shapes[i], number++);
    uint64_t random = suite.seed + v->level[RECIPE];
    for (int i = 0; i < RANDOM_SHAPES; i++)
        run_random_shape(v, &random, number++);
}

static void add_variant(const variant *v)
{
    suite_add(one_variant_on_many_shapes, v, sizeof *v, "%s", variant_to_name(v).text);
}

/* The row kernel computes these in 16-bit integers, which takes more than a pair of choices. */
static const char *const narrow_variants[] = {
    "sobel-unnormalized,2d,planar,extrapolate,unit,plain,uint8,int16,rgb,region,misaligned,rows-64",
    "sobel-unnormalized,3d,interleaved,wrap,unit,plain,int8,int16,alone,dense,dense,rows-16",
    "sobel-5-unnormalized,2d,single,reflect101,unit,plain,uint8,int16,alone,stepped,stepped,rows",
};

static void add_named(const char *name)
{
    variant v;
    if (variant_from_name(name, &v))
        add_variant(&v);
}

void add_pairs(void)
{
    if (suite.variant) {
        add_named(suite.variant);
        return;
    }
    cover_pairs(suite.seed, add_variant);
    for (int i = 0; i < COUNT(narrow_variants) && schedule_is_possible(ROWS); i++)
        add_named(narrow_variants[i]);
}

/* Fills in the factors that the product does not go through. False if no choice is valid. */
static bool complete(variant *v, uint64_t *random)
{
    static const factor kept[] = {RECIPE, RANK, BORDER, INPUT_TYPE, OUTPUT_TYPE};
    for (int attempt = 0; attempt < 1000; attempt++) {
        variant other = variant_random(random);
        for (int i = 0; i < COUNT(kept); i++)
            other.level[kept[i]] = v->level[kept[i]];
        if (variant_is_valid(&other)) {
            *v = other;
            return true;
        }
    }
    return false;
}

static void every_border_and_type(void **state)
{
    variant v = *(const variant *)*state;
    uint64_t random = (suite.seed * MAX_RECIPES + v.level[RECIPE]) * 3 + v.level[RANK];
    const int64_t levels[] = {factor_levels(BORDER), factor_levels(INPUT_TYPE),
                              factor_levels(OUTPUT_TYPE)};
    int runs = 0;
    position p = {0};
    do {
        v.level[BORDER] = (int)p.at[0];
        v.level[INPUT_TYPE] = (int)p.at[1];
        v.level[OUTPUT_TYPE] = (int)p.at[2];
        if (complete(&v, &random)) {
            const int number = (int)random_below(&random, COUNT(small_shapes) - 1) + 1;
            trial_run(&v, small_shapes[number], number);
            runs++;
        }
    } while (position_next(&p, COUNT(levels), levels));
    assert_true(runs > 0);
}

void add_product(void)
{
    for (int r = 0; r < recipe_count; r++)
        for (int rank = 0; rank < factor_levels(RANK); rank++) {
            const variant v = {{[RECIPE] = r, [RANK] = rank}};
            suite_add(every_border_and_type, &v, sizeof v, "every_border_and_type/%s,%dd",
                      recipes[r].name, rank + 1);
        }
}
