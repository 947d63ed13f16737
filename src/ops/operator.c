/* An operator's life. */
#include "ops/operator.h"

#include "base/error.h"
#include "base/sized.h"
#include "ops/filters/results.h"

#include <stdlib.h>

stencl_status add_main_stage(stencl_operator *op, const settings *chosen, spec **added)
{
    TRY(stencil_add_stage(&op->stencil, added));
    spec_add_input(*added, 0, spec_add_scalar(*added, chosen->given.border_value));
    return STENCL_OK;
}

static stencl_status build(const operator_kind *kind, const void *data, const settings *chosen,
                           stencl_operator *op)
{
    stencil *st = &op->stencil;
    op->layout = chosen->given.layout;
    op->input_count = op->output_count = 1;
    st->axis_count = chosen->axis_count;
    memcpy(st->axes, chosen->axes, sizeof st->axes);
    memcpy(st->borders, chosen->borders, sizeof st->borders);
    TRY(kind->build(op, chosen, data));
    adjust_outputs(&stencil_last_stage(st)->spec, &chosen->given);
    TRY(stencil_finish(st));
    op->load = workload_of(st);
    return STENCL_OK;
}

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
    const stencl_status status = build(kind, data, &chosen, made);
    if (status == STENCL_OK)
        *op = made;
    else
        stencl_operator_release(made);
    return status;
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
        .output_count = op->output_count,
        .scalar_count = st->run_scalar_count,
        .ndim = op->ndim,
    };
    for (int own = 0; own < st->axis_count; own++)
        described.radius[st->axes[own]] = st->radius.on[own];
    return sized_write(info, &described, sizeof described, "info");
}
