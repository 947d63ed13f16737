#include "solve/resample.h"

#include "base/error.h"
#include "base/integers.h"
#include "embedded_kernels.h"
#include "stencil/engine.h"

#include "common/resample.h"

#include <stdio.h>

enum { KERNEL_RESTRICT, KERNEL_PROLONG, KERNEL_COUNT };

enum {
    POINTS_PER_TASK = 1 << 16, /* of the fine array; fewer do not repay waking a thread */
    THREADS_PER_GROUP = 128,
    LONGEST_AXIS = 1 << 30, /* the kernels index an axis in 32 bits */
};

static bool by_rows(const stencl_context *context)
{
    return context->device.info.type == STENCL_DEVICE_CPU;
}

static stencl_status find_program(stencl_context *context, bool float64, cached_program **found)
{
    const bool choices[] = {float64, by_rows(context)};
    hash key = {0};
    hash_add(&key, "resample", sizeof "resample");
    hash_add(&key, choices, sizeof choices);
    *found = programs_find(context, key);
    if (*found)
        return STENCL_OK;

    char sizes[128];
    snprintf(sizes, sizeof sizes, "#define FLOAT64 %d\n#define USED_TYPES 0\n%s", float64,
             by_rows(context) ? "#define RESAMPLE_BY_ROWS\n" : "");
    const program_source wanted = {
        .float64 = float64,
        .kernel_count = KERNEL_COUNT,
        .kernels = {[KERNEL_RESTRICT] = "restrict_grid", [KERNEL_PROLONG] = "prolong_grid"},
    };
    return engine_add_kernels(context, key, common_resample_cl, sizes, wanted, found);
}

/* Both lattices span one region. Dirichlet points are the ends of its steps, and others their
 * middles. An odd number of Neumann points drifts past the pairs that the kernels use, which then
 * extrapolate a little; a periodic lattice can be turned by half a step instead. */
static resample_axis relate(const lattice_axis *fine, const lattice_axis *coarse)
{
    const double drift = axis_steps(coarse) / axis_steps(fine) - 0.5;
    const bool is_turned = fine->border == STENCL_BORDER_WRAP && fine->size % 2 == 1;
    const double offset =
        fine->border == STENCL_BORDER_CONSTANT ? drift : drift / 2 + (is_turned ? 0 : 0.25);
    return (resample_axis){(int)fine->size, (int)coarse->size, (int)fine->border, (float)offset,
                           (float)drift};
}

static stencl_status describe(const lattice *fine, const lattice *coarse,
                              resample_arguments *arguments)
{
    double scale = 1;
    for (int slot = 0; slot < STENCIL_AXES; slot++) {
        const int axis = slot - (STENCIL_AXES - fine->ndim);
        arguments->axes[slot] = (resample_axis){.fine = 1, .coarse = 1};
        if (axis < 0)
            continue;
        if (fine->axes[axis].size > LONGEST_AXIS)
            return FAIL(STENCL_ERROR_UNSUPPORTED, "multigrid takes axes of up to %d points",
                        LONGEST_AXIS);
        arguments->axes[slot] = relate(&fine->axes[axis], &coarse->axes[axis]);
        scale *= axis_steps(&coarse->axes[axis]) / axis_steps(&fine->axes[axis]);
    }
    arguments->scale = (float)scale;
    return STENCL_OK;
}

static stencl_status launch_entered(stencl_context *context, int kernel, const lattice *fine,
                                    const lattice *coarse, const vector *from, const vector *to)
{
    resample_arguments arguments = {0};
    TRY(describe(fine, coarse, &arguments));
    cached_program *built;
    TRY(find_program(context, to->dtype == STENCL_FLOAT64, &built));
    launch work = {
        .kernel = kernel,
        .buffer_count = 2,
        .buffers = {&from->buffer.block, &to->buffer.block},
        .arguments = &arguments,
        .argument_size = sizeof arguments,
        .group_shape = {1, 1, 1},
        .group_count = {1, 1, 1},
    };
    if (by_rows(context)) {
        const lattice *mesh = kernel == KERNEL_PROLONG ? fine : coarse;
        const int64_t rows = to->length / mesh->axes[mesh->ndim - 1].size;
        arguments.rows_per_task = divide_up(rows, divide_up(lattice_points(fine), POINTS_PER_TASK));
        work.group_count[0] = (size_t)divide_up(rows, arguments.rows_per_task);
    } else {
        work.group_shape[0] =
            programs_group_size(&context->device, built, kernel, THREADS_PER_GROUP);
        work.group_count[0] = (size_t)divide_up(to->length, (int64_t)work.group_shape[0]);
    }
    return programs_launch(context, built, &work);
}

static stencl_status transfer(int kernel, const lattice *fine, const lattice *coarse,
                              const vector *from, const vector *to)
{
    stencl_context *context = to->buffer.context;
    TRY(context_enter(context));
    const stencl_status status = launch_entered(context, kernel, fine, coarse, from, to);
    context_leave(context);
    return status;
}

stencl_status resample_prolong(const lattice *fine_mesh, const vector *fine,
                               const lattice *coarse_mesh, const vector *coarse)
{
    return transfer(KERNEL_PROLONG, fine_mesh, coarse_mesh, coarse, fine);
}

stencl_status resample_restrict(const lattice *fine_mesh, const vector *fine,
                                const lattice *coarse_mesh, const vector *coarse)
{
    return transfer(KERNEL_RESTRICT, fine_mesh, coarse_mesh, fine, coarse);
}
