#include "recipes.h"

/* Not smoothed, smoothed, and too narrow to reach a neighbour. */
static const double uneven_sigmas[] = {0, 0.9, 0.004};
static const double one_wide_sigma[] = {4.5, 0.6, 0.9};
static const double long_sigma_amid[] = {0.6, 0.9, 100, 0.9, 0.6};
static const int32_t odd_order_first[] = {1, 0, 2};
static const int32_t falling_orders[] = {2, 1, 0};
static const double scales[] = {0.5, 1.1, 0.6, 0.4, 0.7, 0.45, 0.8, 0.55, 0.65};
static const double nodata = 7;
/* The first 1, 4 or 9 of these are independent directions. */
static const double sheared[] = {-2, 0.3, 0.4, 0.2, 0.9, -0.3, 0.5, 0.1, -1.2};

#define SKIP .missing = STENCL_MISSING_SKIP
#define VALUES STENCL_RESULT_EIGENVALUES
/* variant_filter() drops the vectors that the rank lacks. */
#define EVERYTHING (STENCL_RESULT_COMPONENTS | VALUES | 7 * STENCL_RESULT_EIGENVECTOR_0)

const recipe recipes[] = {
    {"gradient", FILTER_GRADIENT, .options = {0}},
    {"gradient-forward", FILTER_GRADIENT, .options = {.scheme = STENCL_SCHEME_FORWARD}},
    {"gradient-backward", FILTER_GRADIENT, .options = {.scheme = STENCL_SCHEME_BACKWARD}},
    {"gradient-4", FILTER_GRADIENT, .options = {.accuracy = 4}},
    {"gradient-6", FILTER_GRADIENT, .options = {.accuracy = 6}},
    {"gradient-8", FILTER_GRADIENT, .options = {.accuracy = 8}},
    {"gradient-sigma-small", FILTER_GRADIENT, .options = {.sigma = 0.35}},
    {"gradient-sigma", FILTER_GRADIENT, .options = {.sigma = 1.2}},
    {"gradient-sigmas", FILTER_GRADIENT, .options = {.sigmas = uneven_sigmas}},
    {"sobel", FILTER_SOBEL, .options = {0}},
    {"sobel-5", FILTER_SOBEL, .options = {.size = 5}},
    {"sobel-7", FILTER_SOBEL, .options = {.size = 7}},
    {"scharr", FILTER_SOBEL, .options = {.weights = STENCL_WEIGHTS_SCHARR}},
    {"prewitt", FILTER_SOBEL, .options = {.weights = STENCL_WEIGHTS_PREWITT}},
    {"sobel-unnormalized", FILTER_SOBEL, .options = {.unnormalized = 1}},
    {"sobel-5-unnormalized", FILTER_SOBEL, .options = {.size = 5, .unnormalized = 1}},
    {"scharr-unnormalized", FILTER_SOBEL,
     .options = {.weights = STENCL_WEIGHTS_SCHARR, .unnormalized = 1}},
    {"laplacian", FILTER_LAPLACIAN, .options = {0}},
    {"laplacian-4", FILTER_LAPLACIAN, .options = {.accuracy = 4}},
    {"laplacian-6", FILTER_LAPLACIAN, .options = {.accuracy = 6}},
    {"laplacian-8", FILTER_LAPLACIAN, .options = {.accuracy = 8}},
    {"laplacian-sigma-small", FILTER_LAPLACIAN, .options = {.sigma = 0.35}},
    {"laplacian-sigma", FILTER_LAPLACIAN, .options = {.sigma = 1.2}},
    {"laplacian-sigmas", FILTER_LAPLACIAN, .options = {.sigmas = uneven_sigmas}},
    {"divergence", FILTER_DIVERGENCE, .options = {0}},
    {"divergence-forward", FILTER_DIVERGENCE, .options = {.scheme = STENCL_SCHEME_FORWARD}},
    {"divergence-backward", FILTER_DIVERGENCE, .options = {.scheme = STENCL_SCHEME_BACKWARD}},
    {"divergence-4", FILTER_DIVERGENCE, .options = {.accuracy = 4}},
    {"divergence-6", FILTER_DIVERGENCE, .options = {.accuracy = 6}},
    {"divergence-8", FILTER_DIVERGENCE, .options = {.accuracy = 8}},
    {"gaussian", FILTER_GAUSSIAN, .options = {.sigma = 1.2}},
    {"gaussian-wide", FILTER_GAUSSIAN,
     .options = {.sigmas = one_wide_sigma, .orders = odd_order_first}},
    {"gaussian-sigmas", FILTER_GAUSSIAN,
     .options = {.sigmas = uneven_sigmas, .orders = falling_orders}},
    {"tap", FILTER_TAPS, .span = {5, 5, 5}, .tap_count = 1},
    {"taps", FILTER_TAPS, .span = {5, 3, 3}, .tap_count = 9},
    {"taps-far", FILTER_TAPS, .span = {41, 15, 7}, .growth = 2, .tap_count = 6},
    {"correlate", FILTER_CORRELATE, .span = {3, 3, 3}},
    {"correlate-even", FILTER_CORRELATE, .span = {4, 2, 1}, .growth = 1},
    {"correlate-large", FILTER_CORRELATE, .span = {170, 13, 5}, .growth = 1},
    {"separable", FILTER_SEPARABLE, .span = {5, 2, 1}, .growth = 2},
    {"separable-long", FILTER_SEPARABLE, .span = {33, 18, 9}, .growth = 1},
    {"copy", FILTER_COPY, .options = {0}},

    {"gaussian-70", FILTER_GAUSSIAN, .options = {.sigma = 70}},
    {"gaussian-long-z", FILTER_GAUSSIAN, .options = {.sigmas = long_sigma_amid + 2}},
    {"gaussian-long-x", FILTER_GAUSSIAN, .options = {.sigmas = long_sigma_amid}},
    {"gaussian-1000", FILTER_GAUSSIAN, .options = {.sigma = 1000}},
    {"gradient-long-x", FILTER_GRADIENT, .options = {.sigmas = long_sigma_amid + 1}},
    {"laplacian-long-y", FILTER_LAPLACIAN, .options = {.sigmas = long_sigma_amid + 2}},
    {"laplacian-100", FILTER_LAPLACIAN, .options = {.sigma = 100}},
    {"correlate-huge", FILTER_CORRELATE, .span = {1001, 31, 9}, .growth = 1},
    {"separable-huge", FILTER_SEPARABLE, .span = {700, 300, 1}, .growth = 1},
    {"taps-remote", FILTER_TAPS, .span = {300001, 801, 61}, .tap_count = 7},

    {"hessian", FILTER_HESSIAN, .options = {0}},
    {"hessian-all", FILTER_HESSIAN, .options = {.sigma = 0.9, .result = EVERYTHING}},
    {"hessian-values", FILTER_HESSIAN, .options = {.sigmas = uneven_sigmas, .result = VALUES}},
    {"hessian-vector", FILTER_HESSIAN,
     .options = {.sigma = 0.6, .result = STENCL_RESULT_EIGENVECTOR_0}},
    {"structure", FILTER_STRUCTURE_TENSOR, .options = {.rhos = uneven_sigmas}},
    {"structure-all", FILTER_STRUCTURE_TENSOR,
     .options = {.sigma = 0.5, .rho = 0.8, .result = EVERYTHING}},
    {"frangi", FILTER_FRANGI,
     .options = {.scales = scales,
                 .scale_count = 2,
                 .gamma = 9,
                 .result = STENCL_RESULT_RESPONSE | STENCL_RESULT_SCALE}},
    {"frangi-dark", FILTER_FRANGI,
     .options = {.scales = scales,
                 .scale_count = COUNT(scales),
                 .alpha = 0.3,
                 .beta = 0.8,
                 .gamma = 20,
                 .dark = 1}},
    {"frangi-strength", FILTER_FRANGI,
     .options = {.scales = scales, .scale_count = 1, .result = STENCL_RESULT_STRENGTH}},
    {"gaussian-skip", FILTER_GAUSSIAN, .options = {.sigma = 0.9, SKIP}},
    {"gaussian-nodata", FILTER_GAUSSIAN, .options = {.sigmas = uneven_sigmas, .nodata = &nodata}},
    {"gradient-skip", FILTER_GRADIENT, .options = {SKIP}},
    {"gradient-forward-nodata", FILTER_GRADIENT,
     .options = {.scheme = STENCL_SCHEME_FORWARD, .nodata = &nodata}},
    {"gradient-sigma-nodata", FILTER_GRADIENT, .options = {.sigma = 0.9, .nodata = &nodata}},
    {"gradient-sigmas-skip", FILTER_GRADIENT, .options = {.sigmas = uneven_sigmas, SKIP}},
    {"sobel-nodata", FILTER_SOBEL, .options = {.nodata = &nodata}},
    {"sobel-5-skip", FILTER_SOBEL, .options = {.size = 5, .unnormalized = 1, SKIP}},
    {"sobel-7-skip", FILTER_SOBEL, .options = {.size = 7, SKIP}},
    {"laplacian-nodata", FILTER_LAPLACIAN, .options = {.nodata = &nodata}},
    {"sobel-sheared", FILTER_SOBEL, .options = {.directions = sheared}},
};

enum { WIDE_RECIPES = 10, GRAPH_RECIPES = 20 };

const int recipe_count = COUNT(recipes) - WIDE_RECIPES - GRAPH_RECIPES;
const int first_graph_recipe = COUNT(recipes) - GRAPH_RECIPES;
const int named_recipe_count = COUNT(recipes);
_Static_assert(COUNT(recipes) - WIDE_RECIPES - GRAPH_RECIPES <= MAX_RECIPES, "raise MAX_RECIPES");

bool recipe_is_gaussian(const recipe *r)
{
    return r->options.sigma > 0 || r->options.sigmas;
}

int recipe_operator(const recipe *r)
{
    return 2 * (int)r->kind + recipe_is_gaussian(r);
}

filter recipe_filter(const recipe *r, int rank, ingredients *store)
{
    /* Zeros and ones are the weights that a generator is tempted to treat specially. */
    static const double special[] = {0, 1, -1};
    uint64_t random = 7;
    for (int i = 0; i < MAX_WEIGHTS; i++)
        store->weights[i] = i % 3 == 1 ? special[i / 3 % 3] : random_between(&random, -1, 1);

    int64_t shape[MAX_FILTERED_AXES];
    const double *row = store->weights;
    for (int k = 0; k < rank; k++) {
        const int32_t span = r->span[rank - 1] + k * r->growth;
        shape[k] = store->lengths[k] = span;
        store->rows[k] = row;
        row += span;
        for (int i = 0; i < r->tap_count; i++)
            store->offsets[i * rank + k] = (int32_t)random_below(&random, span) - span / 2;
    }
    store->kernel = stencl_host_array(store->weights, STENCL_FLOAT64, rank, shape);
    return (filter){
        .kind = r->kind,
        .options = r->options,
        .tap_count = r->tap_count,
        .offsets = store->offsets,
        .weights = store->weights,
        .kernel = &store->kernel,
        .rows = store->rows,
        .lengths = store->lengths,
    };
}
