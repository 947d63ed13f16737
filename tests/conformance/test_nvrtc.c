/* CUDA's compiler takes every family of kernels. No GPU is needed: a host context gets a back end
 * that compiles as CUDA's does and launches nothing. */
#include "covering.h"
#include "schedules.h"
#include "trial.h"

#include "backend/cuda/compiler.h"
#include "runtime/context.h"

#include <stdlib.h>

/* The oldest that NVRTC 13 has. */
enum { ARCHITECTURE = 75 };

static stencl_status compile(void *session, const program_source *source, const void *binary,
                             size_t binary_size, program *built)
{
    (void)session, (void)binary, (void)binary_size;
    *built = (program){0};
    for (int kernel = 0; kernel < source->kernel_count; kernel++)
        built->max_group_size[kernel] = 1;
    size_t size;
    return cuda_compile(source->text, ARCHITECTURE, &built->handle, &size);
}

static void discard(void *session, program *built)
{
    (void)session;
    free(built->handle);
}

static stencl_status launch_nothing(void *session, const program *built, const launch *work)
{
    (void)session, (void)built, (void)work;
    return STENCL_OK;
}

static stencl_context *compiling_context(void)
{
    static backend compiler;
    compiler = host_backend;
    compiler.prelude = cuda_backend.prelude;
    compiler.build = compile;
    compiler.discard = discard;
    compiler.launch = launch_nothing;

    stencl_context *context;
    assert_ok(cuda_compiler_open(0));
    assert_ok(stencl_context_create("host", &context));
    context->device.backend = &compiler;
    context->device.info.type = STENCL_DEVICE_GPU;
    return context;
}

static void assert_compiled_and_release(stencl_context *context)
{
    assert_true(counters_of(context).compiles > 0);
    stencl_context_release(context);
}

static void variant_compiles(void **state)
{
    stencl_context *context = compiling_context();
    assert_ok(trial_submit(*state, (const int64_t[]){3, 5, 8}, context));
    assert_compiled_and_release(context);
}

/* By default, enough to have every level of every factor. */
static void add_variant(const variant *v)
{
    static bool seen[FACTOR_COUNT][MAX_RECIPES];
    bool wanted = false;
    for (int f = 0; f < SCHEDULE; f++) {
        const int level = f == RECIPE ? recipe_operator(&recipes[v->level[f]]) : v->level[f];
        wanted |= !seen[f][level];
        seen[f][level] = true;
    }
    if (wanted || suite.all_variants)
        suite_add(variant_compiles, v, sizeof *v, "nvrtc/%s", variant_to_name(v).text);
}

void add_nvrtc(void)
{
    cover_pairs(suite.seed, add_variant);
}
