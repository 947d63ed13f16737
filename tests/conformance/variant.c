#include "variant.h"

#include "schedules.h"
#include "storage.h"

#include <stdio.h>

enum { USUAL, COMPONENTS, INTERLEAVED, MAGNITUDE, L1_MAGNITUDE, ONE_COMPONENT, ANGLE, ALL_RESULTS };
static const char *const result_names[] = {"usual", "planar", "interleaved", "l2",
                                           "l1",    "single", "angle",       "all"};

/* From 1 to 6, these are the values of stencl_border. */
enum { MIXED_A = 0, MIXED_B = 7 };
static const char *const border_names[] = {"mixed-a",   "clamp",      "constant",    "wrap",
                                           "symmetric", "reflect101", "extrapolate", "mixed-b"};

enum { SCALED = 1, LIMITED = 2 };
static const char *const finish_names[] = {"plain", "scaled", "limited", "scaled-limited"};
static const char *const spacing_names[] = {"unit", "spaced", "backward"};
static const char *const rank_names[] = {"1d", "2d", "3d"};

/* A digit is a batch axis of that length. z, y and x are filtered, as far as the rank has them. */
static const struct {
    const char *name;
    const char *axes;
} batches[] = {
    {"alone", "zyx"},     {"stack", "3zyx"}, {"rgb", "zyx3"},      {"rgba", "zyx3"},
    {"between", "zy2x1"}, {"pairs", "zyx2"}, {"many", "21z2y1x2"},
};

int factor_levels(factor of)
{
    switch (of) {
    case RECIPE: return recipe_count;
    case RANK: return COUNT(rank_names);
    case RESULTS: return COUNT(result_names);
    case BORDER: return COUNT(border_names);
    case SPACING: return COUNT(spacing_names);
    case FINISH: return COUNT(finish_names);
    case BATCH: return COUNT(batches);
    case INPUT_ARRANGEMENT: return ARRANGEMENT_COUNT;
    case OUTPUT_ARRANGEMENT: return BROADCAST;
    case SCHEDULE: return SCHEDULE_COUNT;
    default: return STENCL_FLOAT64;
    }
}

static const char *level_name(factor of, int level)
{
    switch (of) {
    case RECIPE: return recipes[level].name;
    case RANK: return rank_names[level];
    case RESULTS: return result_names[level];
    case BORDER: return border_names[level];
    case SPACING: return spacing_names[level];
    case FINISH: return finish_names[level];
    case BATCH: return batches[level].name;
    case INPUT_ARRANGEMENT:
    case OUTPUT_ARRANGEMENT: return arrangement_names[level];
    case SCHEDULE: return schedule_names[level];
    default: return stencl_dtype_name((stencl_dtype)(level + 1));
    }
}

static bool is_too_much_to_simulate(const variant *v)
{
    const recipe *r = &recipes[v->level[RECIPE]];
    const bool wide = r->options.sigma > 1 || r->options.sigmas || r->options.size > 3 ||
                      r->options.accuracy > 4 || r->span[0] > 5;
    return (wide && v->level[RANK] > 0) || strcmp(batches[v->level[BATCH]].name, "many") == 0;
}

bool variant_is_valid(const variant *v)
{
    const int results = v->level[RESULTS];
    const int border = v->level[BORDER];
    if (!schedule_is_possible(v->level[SCHEDULE]) || (suite.small && is_too_much_to_simulate(v)))
        return false;
    switch (recipes[v->level[RECIPE]].kind) {
    case FILTER_GRADIENT:
    case FILTER_SOBEL: return results != ANGLE || v->level[RANK] == 1;
    case FILTER_HESSIAN:
    case FILTER_STRUCTURE_TENSOR: return results == USUAL || results == INTERLEAVED;
    case FILTER_FRANGI:
    case FILTER_GAUSSIAN:
    case FILTER_LAPLACIAN: return results == USUAL;
    case FILTER_DIVERGENCE:
        return (results == USUAL || results == INTERLEAVED) && border <= STENCL_BORDER_WRAP;
    case FILTER_COPY:
        return results == USUAL && border == STENCL_BORDER_CLAMP && !v->level[SPACING] &&
               !v->level[FINISH];
    default: return results == USUAL && !v->level[SPACING];
    }
}

variant variant_random(uint64_t *random)
{
    variant v;
    for (int f = 0; f < FACTOR_COUNT; f++)
        v.level[f] = (int)random_below(random, factor_levels(f));
    return v;
}

variant_name variant_to_name(const variant *v)
{
    variant_name name;
    size_t used = 0;
    for (int f = 0; f < FACTOR_COUNT; f++)
        used += snprintf(name.text + used, sizeof name.text - used, "%s%s", f ? "," : "",
                         level_name(f, v->level[f]));
    return name;
}

static bool read_levels(const char *name, int count, variant *v)
{
    for (int f = 0; f < count; f++) {
        const size_t length = strcspn(name, ",");
        int level = (f == RECIPE ? named_recipe_count : factor_levels(f)) - 1;
        while (level >= 0 && (strlen(level_name(f, level)) != length ||
                              strncmp(level_name(f, level), name, length) != 0))
            level--;
        if (level < 0)
            return false;
        v->level[f] = level;
        name += length + (name[length] == ',');
    }
    return !*name;
}

bool variant_from_name(const char *name, variant *v)
{
    return read_levels(name, FACTOR_COUNT, v) && variant_is_valid(v);
}

variant variant_of_filter(const char *name)
{
    variant v = {{0}};
    assert_true(read_levels(name, RANK + 1, &v));
    return v;
}

variant variant_with_border(const variant *of_filter, int border, uint64_t *random)
{
    variant v;
    do {
        v = variant_random(random);
        v.level[RECIPE] = of_filter->level[RECIPE];
        v.level[RANK] = of_filter->level[RANK];
        v.level[BORDER] = border;
    } while (!variant_is_valid(&v));
    return v;
}

/* Returns the number of axes, and sets the filtered ones in `filtered`. */
static int lay_out_axes(const variant *v, const int64_t *sizes, position *grid, uint32_t *filtered)
{
    const int results = v->level[RESULTS];
    const filter_kind kind = recipes[v->level[RECIPE]].kind;
    const bool has_components = kind == FILTER_DIVERGENCE || kind == FILTER_HESSIAN ||
                                kind == FILTER_STRUCTURE_TENSOR || results == COMPONENTS ||
                                results == INTERLEAVED || results == ALL_RESULTS ||
                                (kind == FILTER_GRADIENT && results == USUAL);
    int ndim = 0;
    *filtered = 0;
    for (const char *axis = batches[v->level[BATCH]].axes;
         *axis && ndim + has_components < STENCL_MAX_DIMS; axis++) {
        if (*axis <= '9') {
            grid->at[ndim++] = *axis - '0';
        } else if (*axis - 'x' <= v->level[RANK]) {
            *filtered |= STENCL_AXIS(ndim);
            grid->at[ndim++] = sizes['z' - *axis];
        }
    }
    return ndim;
}

position variant_grid(const variant *v, const int64_t sizes[MAX_FILTERED_AXES])
{
    position grid = {0};
    uint32_t filtered;
    lay_out_axes(v, sizes, &grid, &filtered);
    return grid;
}

bool variant_skips_alpha(const variant *v)
{
    return strcmp(batches[v->level[BATCH]].name, "rgba") == 0;
}

static bool keeps_rows_aligned(arrangement kind)
{
    return kind == DENSE || kind == PITCHED || kind == FLIPPED || kind == REGION;
}

bool variant_has_packets(const variant *v)
{
    return schedule_is_gpu(v->level[SCHEDULE]) &&
           strchr(batches[v->level[BATCH]].axes, 'x')[1] <= '1' &&
           keeps_rows_aligned(v->level[INPUT_ARRANGEMENT]) &&
           keeps_rows_aligned(v->level[OUTPUT_ARRANGEMENT]);
}

static void choose_results(const variant *v, filter *f)
{
    const int last = v->level[RANK];
    const int wanted = v->level[INPUT_TYPE] % MAX_FILTERED_AXES;
    /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): no level is negative */
    const uint32_t one = STENCL_RESULT_COMPONENT_0 << (wanted < last ? wanted : last);
    const uint32_t flags[] = {
        [COMPONENTS] = STENCL_RESULT_COMPONENTS,
        [INTERLEAVED] = STENCL_RESULT_COMPONENTS,
        [MAGNITUDE] = STENCL_RESULT_MAGNITUDE,
        [L1_MAGNITUDE] = STENCL_RESULT_MAGNITUDE,
        [ONE_COMPONENT] = one,
        [ANGLE] = STENCL_RESULT_ANGLE,
        [ALL_RESULTS] = STENCL_RESULT_COMPONENTS | STENCL_RESULT_MAGNITUDE | one |
                        (last == 1 ? STENCL_RESULT_ANGLE : 0),
    };
    if (filter_has_tensor(f))
        f->options.result &= ((uint32_t)STENCL_RESULT_EIGENVECTOR_1 << last) - 1;
    else if (f->kind == FILTER_GRADIENT || f->kind == FILTER_SOBEL)
        f->options.result = flags[v->level[RESULTS]];
    if (v->level[RESULTS] == INTERLEAVED)
        f->options.layout = STENCL_LAYOUT_INTERLEAVED;
    if (v->level[RESULTS] == L1_MAGNITUDE)
        f->options.norm = STENCL_NORM_L1;
}

static void choose_borders(const variant *v, filter *f)
{
    /* Any 1 to 3 in a row of these make a list. The first five suit the divergence. */
    static const stencl_border mix[] = {
        STENCL_BORDER_CONSTANT,    STENCL_BORDER_WRAP,     STENCL_BORDER_CLAMP,
        STENCL_BORDER_CONSTANT,    STENCL_BORDER_WRAP,     STENCL_BORDER_REFLECT101,
        STENCL_BORDER_EXTRAPOLATE, STENCL_BORDER_CONSTANT, STENCL_BORDER_SYMMETRIC,
        STENCL_BORDER_EXTRAPOLATE, STENCL_BORDER_WRAP,
    };
    const int border = v->level[BORDER];
    if (border == MIXED_A)
        f->options.borders = mix + v->level[OUTPUT_TYPE] % 3;
    else if (border == MIXED_B)
        f->options.borders = mix + 4 + v->level[OUTPUT_TYPE] % 5;
    else
        f->options.border = border;

    /* Not a value of any integer type, so converting it to the input's type would show. */
    for (int k = 0; k <= v->level[RANK] && f->kind != FILTER_DIVERGENCE; k++)
        if (filter_border(f, k) == STENCL_BORDER_CONSTANT)
            f->options.border_value = -7.3;
}

filter variant_filter(const variant *v, ingredients *store)
{
    static const double spacings[][MAX_FILTERED_AXES] = {{1.4, 0.7, 1.1}, {-1.4, 0.7, -1.1}};
    static const double scale = -1.7;
    static const double offset = 9.25;
    static const double max = 41.3;
    static const double threshold = 2.6;
    filter f = recipe_filter(&recipes[v->level[RECIPE]], v->level[RANK] + 1, store);
    position grid;
    uint32_t filtered;
    f.ndim = lay_out_axes(v, (const int64_t[]){1, 1, 1}, &grid, &filtered);
    f.options.axes = f.ndim == v->level[RANK] + 1 ? 0 : filtered;
    choose_results(v, &f);
    choose_borders(v, &f);
    if (v->level[SPACING])
        f.options.spacing = spacings[v->level[SPACING] - 1];

    /* Each of a pair must also work without the other. */
    const int only = v->level[FINISH] == (SCALED | LIMITED) ? 0 : v->level[INPUT_TYPE] % 3;
    if (v->level[FINISH] & SCALED) {
        f.options.scale = only != 2 ? &scale : NULL;
        f.options.offset = only != 1 ? &offset : NULL;
    }
    if (v->level[FINISH] & LIMITED) {
        f.options.max = only != 2 ? &max : NULL;
        f.options.threshold = only != 1 ? &threshold : NULL;
    }
    return f;
}
