/* CUDA's compiler takes every family of kernels. No GPU is needed, since nothing is launched. */
#include "covering.h"
#include "dry.h"
#include "schedules.h"
#include "trial.h"

#include "backend/cuda/compiler.h"
#include "base/error.h"
#include "solve/passes.h"

#include <stdio.h>
#include <stdlib.h>

/* The oldest that NVRTC 13 has. */
enum { ARCHITECTURE = 75 };

static cuda_compiler nvrtc;

/* An image names the kernels that it has. */
static stencl_status compile(const program_source *source)
{
    for (int part = 0; part < (source->is_separable ? source->kernel_count : 1); part++) {
        void *image = NULL;
        size_t size;
        TRY(cuda_compile(&nvrtc, source->text, source->is_separable ? part : ALL_KERNELS, &image,
                         &size));
        for (int kernel = 0; kernel < source->kernel_count; kernel++) {
            char section[64];
            const int length =
                snprintf(section, sizeof section, ".text.%s", source->kernels[kernel]);
            assert_int_equal(memmem(image, size, section, (size_t)length + 1) != NULL,
                             !source->is_separable || kernel == part);
        }
        free(image);
    }
    return STENCL_OK;
}

static stencl_context *compiling_context(void)
{
    assert_ok(cuda_compiler_find(ARCHITECTURE, 0, &nvrtc));
    return dry_context(STENCL_DEVICE_GPU, cuda_backend.prelude, compile);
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

static void point_function_compiles(void **state)
{
    (void)state;
    stencl_context *context = compiling_context();
    stencl_operator *op;
    assert_ok(stencl_point_function_create(
        context, 2,
        STENCL_POINT_FUNCTION(.inputs = "u", .outputs = "v", .radius = 1,
                              .source = "v = exp(u) + log(u[0,1]) + pow(u, u[1,0]) + sin(u) +"
                                        " cos(u) + tanh(u) + floor(u) / u[-1,-1];"),
        NULL, &op));
    for (stencl_dtype dtype = STENCL_FLOAT32; dtype <= STENCL_FLOAT64; dtype++) {
        double values[2][8] = {{0}};
        const stencl_array in = stencl_host_array(values[0], dtype, STENCL_SHAPE(2, 4));
        const stencl_array out = stencl_host_array(values[1], dtype, STENCL_SHAPE(2, 4));
        assert_ok(stencl_run(op, &in, &out, NULL));
    }
    stencl_operator_release(op);
    assert_compiled_and_release(context);
}

/* With nothing launched, a solve means nothing, so each program is asked for by a kernel. */
static void solver_compiles(void **state)
{
    (void)state;
    stencl_context *context = compiling_context();
    const solver_kernel kernels[] = {KERNEL_COMBINE, KERNEL_CYCLE, KERNEL_SURVEY,
                                     KERNEL_SUM_BUNDLES};
    for (int index = 0; index < 2 * COUNT(kernels); index++) {
        const bool is_wide = index % 2;
        workspace w = {.posed.is_domain = is_wide, .cells.has_depth = is_wide};
        w.store.context = context;
        const pass p = {.kernel = kernels[index / 2],
                        .arithmetic = is_wide ? STENCL_FLOAT64 : STENCL_FLOAT32};
        int members;
        assert_ok(pass_members(&w, &p, &members));
    }
    assert_int_equal(counters_of(context).compiles, 2 * COUNT(kernels));
    stencl_context_release(context);
}

void add_nvrtc(void)
{
    SUITE_ADD(point_function_compiles);
    SUITE_ADD(solver_compiles);
    cover_pairs(suite.seed, add_variant);
}
