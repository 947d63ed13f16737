/* An operator's life. */
#include "ops/operator.h"

#include "base/error.h"
#include "base/sized.h"

#include <stdlib.h>

stencl_status operator_create(const operator_kind *kind, const void *data, stencl_context *context,
                              int ndim, const stencl_options *options, stencl_operator **op)
{
    CLEAR_RESULT(op);
    REQUIRE(context);
    settings chosen;
    TRY(settings_read(kind, ndim, options, &chosen));
    stencl_operator *made = calloc(1, sizeof *made);
    if (!made)
        return FAIL_MEMORY("an operator");
    context_retain(context);
    made->context = context;
    made->ndim = ndim;
    const stencl_status status = operator_build(kind, data, &chosen, made);
    if (status != STENCL_OK) {
        stencl_operator_release(made);
        return status;
    }
    made->load = workload_of(&made->stencil);
    *op = made;
    return STENCL_OK;
}

void stencl_operator_release(stencl_operator *op)
{
    if (!op)
        return;
    stencil_free(op->context, &op->stencil);
    stencl_context_release(op->context);
    free(op);
}

stencl_status stencl_operator_describe(const stencl_operator *op, stencl_operator_info *info)
{
    REQUIRE(op);
    const stencil *st = &op->stencil;
    stencl_operator_info described = {
        .input_count = op->input_count,
        .output_count = op->output_count + op->total_count,
        .scalar_count = st->run_scalar_count,
        .ndim = op->ndim,
    };
    for (int own = 0; own < st->axis_count; own++)
        described.radius[st->axes[own]] =
            stencil_needs_whole(st, own) ? INT32_MAX : st->radius.on[own];
    return sized_write(info, &described, sizeof described, "info");
}
