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
    bool has_results; /* both its components and their magnitude get a loop */
} filter;

/* Each in 2D and in 3D. Others run as bytecode, about half as fast. */
static const filter filters[] = {
    {"gradient", stencl_gradient_create, {0}, true},
    {"forward gradient", stencl_gradient_create, {.scheme = STENCL_SCHEME_FORWARD}, true},
    {"backward gradient", stencl_gradient_create, {.scheme = STENCL_SCHEME_BACKWARD}, true},
    {"gradient of accuracy 4", stencl_gradient_create, {.accuracy = 4}, true},
    {"Gaussian gradient", stencl_gradient_create, {.sigma = 1}, true},
    {"Sobel", stencl_sobel_create, {0}, true},
    {"unnormalized Sobel", stencl_sobel_create, {.unnormalized = 1}, true},
    {"Scharr", stencl_sobel_create, {.weights = STENCL_WEIGHTS_SCHARR}, true},
    {"Prewitt", stencl_sobel_create, {.weights = STENCL_WEIGHTS_PREWITT}, true},
    {"Sobel of size 5", stencl_sobel_create, {.size = 5}, true},
    {"Laplacian", stencl_laplacian_create, {0}, false},
    {"Laplacian of accuracy 4", stencl_laplacian_create, {.accuracy = 4}, false},
    {"Laplacian of Gaussian", stencl_laplacian_create, {.sigma = 1}, false},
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
    options.result = result;
    stencl_operator *op;
    TRY(wanted->create(NULL, ndim, &options, &op));
    const stencil *st = op->stencil.split ? op->stencil.split : &op->stencil;
    for (int index = 0; index < st->stage_count; index++)
        visit(&st->stages[index]->spec, wanted->name);
    stencil_free_stages(&op->stencil);
    return STENCL_OK;
}

stencl_status for_each_built_in_spec(void (*visit)(const spec *s, const char *name))
{
    for (const filter *next = filters; next < filters + COUNT_OF(filters); next++) {
        for (int ndim = 2; ndim <= 3; ndim++) {
            TRY(visit_filter(next, ndim, next->has_results ? STENCL_RESULT_COMPONENTS : 0, visit));
            if (next->has_results)
                TRY(visit_filter(next, ndim, STENCL_RESULT_MAGNITUDE, visit));
        }
    }
    return STENCL_OK;
}
