/* The operators and their own options, as the sweeps try them. */
#ifndef CONFORMANCE_RECIPES_H
#define CONFORMANCE_RECIPES_H

#include "suite.h"

enum { MAX_RECIPES = 48, MAX_WEIGHTS = 1024 };

typedef struct recipe {
    const char *name;
    filter_kind kind;
    /* For weights given as data: how many elements they span on each axis, by the number of axes.
     * Each axis after the first spans `growth` more. */
    int span[MAX_FILTERED_AXES];
    int growth;
    int tap_count;
    stencl_options options;
} recipe;

/* The sweeps take the first `recipe_count`. The rest are too wide for that, or from
 * `first_graph_recipe` on too slow to compile, and are run by name. */
extern const recipe recipes[];
extern const int recipe_count;
extern const int first_graph_recipe;
extern const int named_recipe_count;

/* What a filter made from a recipe points to. */
typedef struct ingredients {
    double weights[MAX_WEIGHTS];
    int32_t offsets[MAX_WEIGHTS * MAX_FILTERED_AXES];
    const double *rows[MAX_FILTERED_AXES];
    int32_t lengths[MAX_FILTERED_AXES];
    stencl_array kernel;
} ingredients;

bool recipe_is_gaussian(const recipe *r);

/* A small number for its kind, with Gaussians apart. */
int recipe_operator(const recipe *r);

/* The filter for `rank` axes, with no `ndim` yet. */
filter recipe_filter(const recipe *r, int rank, ingredients *store);

#endif
