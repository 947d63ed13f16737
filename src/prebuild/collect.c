#include "prebuild/collect.h"

#include "base/error.h"
#include "base/integers.h"
#include "ops/operator.h"

#include <stencl/filter.h>

typedef struct filter {
    const char *name;
    stencl_status (*create)(stencl_context *context, int ndim, const stencl_options *options,
                            stencl_operator **op);
    stencl_options options;
    uint32_t results[2]; /* each set gets a loop; the first may be 0, for the default */
} filter;

enum {
    COMPONENTS = STENCL_RESULT_COMPONENTS,
    MAGNITUDE = STENCL_RESULT_MAGNITUDE,
    VALUES = STENCL_RESULT_EIGENVALUES,
    ALL_VECTORS =
        STENCL_RESULT_EIGENVECTOR_0 | STENCL_RESULT_EIGENVECTOR_1 | STENCL_RESULT_EIGENVECTOR_2,
    EIGENSYSTEM = VALUES | ALL_VECTORS, /* serves any of its parts */
};

static const double one = 1;

/* Each in 2D and in 3D. Others run as bytecode, about half as fast. */
static const filter filters[] = {
    {"gradient", stencl_gradient_create, {0}, {COMPONENTS, MAGNITUDE}},
    {"forward gradient",
     stencl_gradient_create,
     {.scheme = STENCL_SCHEME_FORWARD},
     {COMPONENTS, MAGNITUDE}},
    {"backward gradient",
     stencl_gradient_create,
     {.scheme = STENCL_SCHEME_BACKWARD},
     {COMPONENTS, MAGNITUDE}},
    {"gradient of accuracy 4", stencl_gradient_create, {.accuracy = 4}, {COMPONENTS, MAGNITUDE}},
    {"Gaussian gradient", stencl_gradient_create, {.sigma = 1}, {COMPONENTS, MAGNITUDE}},
    {"Sobel", stencl_sobel_create, {0}, {COMPONENTS, MAGNITUDE}},
    {"unnormalized Sobel", stencl_sobel_create, {.unnormalized = 1}, {COMPONENTS, MAGNITUDE}},
    {"Scharr", stencl_sobel_create, {.weights = STENCL_WEIGHTS_SCHARR}, {COMPONENTS, MAGNITUDE}},
    {"Prewitt", stencl_sobel_create, {.weights = STENCL_WEIGHTS_PREWITT}, {COMPONENTS, MAGNITUDE}},
    {"Sobel of size 5", stencl_sobel_create, {.size = 5}, {COMPONENTS, MAGNITUDE}},
    {"Laplacian", stencl_laplacian_create, {0}, {0}},
    {"Laplacian of accuracy 4", stencl_laplacian_create, {.accuracy = 4}, {0}},
    {"Laplacian of Gaussian", stencl_laplacian_create, {.sigma = 1}, {0}},
    {"Hessian", stencl_hessian_create, {0}, {COMPONENTS, VALUES}},
    {"Hessian of Gaussian", stencl_hessian_create, {.sigma = 1}, {VALUES, EIGENSYSTEM}},
    {"structure tensor",
     stencl_structure_tensor_create,
     {.sigma = 1, .rho = 1},
     {VALUES, EIGENSYSTEM}},
    {"Frangi",
     stencl_frangi_create,
     {.scales = &one, .scale_count = 1, .gamma = 1},
     {0, STENCL_RESULT_STRENGTH}},
    {"gradient that skips",
     stencl_gradient_create,
     {.missing = STENCL_MISSING_SKIP},
     {COMPONENTS, MAGNITUDE}},
    {"gradient with a mark", stencl_gradient_create, {.nodata = &one}, {COMPONENTS, MAGNITUDE}},
    {"Gaussian gradient that skips",
     stencl_gradient_create,
     {.sigma = 1, .missing = STENCL_MISSING_SKIP},
     {COMPONENTS, MAGNITUDE}},
    {"Sobel that skips", stencl_sobel_create, {.missing = STENCL_MISSING_SKIP}, {MAGNITUDE}},
    {"Sobel with a mark", stencl_sobel_create, {.nodata = &one}, {MAGNITUDE}},
    {"Laplacian that skips", stencl_laplacian_create, {.missing = STENCL_MISSING_SKIP}, {0}},
    {"blur that skips", stencl_gaussian_create, {.sigma = 1, .missing = STENCL_MISSING_SKIP}, {0}},
};

static stencl_operator built;

/* In place of the library's, since there is no context here. */
stencl_status operator_create(const operator_kind *kind, const void *data, stencl_context *context,
                              int ndim, const stencl_options *options, stencl_operator **op)
{
    (void)context;
    settings chosen;
    TRY(settings_read(kind, ndim, options, &chosen));
    built = (stencl_operator){.ndim = ndim};
    *op = &built;
    return operator_build(kind, data, &chosen, &built);
}

static stencl_status visit_filter(const filter *wanted, int ndim, uint32_t result,
                                  void (*visit)(const spec *s, const char *name))
{
    stencl_options options = wanted->options;
    options.struct_size = sizeof options;
    options.result = ndim == 2 ? result & ~(uint32_t)STENCL_RESULT_EIGENVECTOR_2 : result;
    stencl_operator *op;
    TRY(wanted->create(NULL, ndim, &options, &op));
    /* With some borders a pipeline cannot split a stage, so the usual Sobel is there whole too. */
    const bool is_usual = !options.weights && !options.unnormalized;
    const stencil *first = op->stencil.split && !is_usual ? op->stencil.split : &op->stencil;
    for (const stencil *st = first; st; st = st->split)
        for (int index = 0; index < st->stage_count; index++)
            visit(&st->stages[index]->spec, wanted->name);
    stencil_free_stages(&op->stencil);
    return STENCL_OK;
}

stencl_status for_each_built_in_spec(void (*visit)(const spec *s, const char *name))
{
    for (const filter *next = filters; next < filters + COUNT_OF(filters); next++) {
        for (int ndim = 2; ndim <= 3; ndim++) {
            TRY(visit_filter(next, ndim, next->results[0], visit));
            if (next->results[1])
                TRY(visit_filter(next, ndim, next->results[1], visit));
        }
    }
    return STENCL_OK;
}
