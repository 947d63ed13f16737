/* Building an operator's stencil, which needs no context. */
#include "base/error.h"
#include "ops/filters/results.h"
#include "ops/operator.h"

stencl_status add_main_stage(stencl_operator *op, const settings *chosen, spec **added)
{
    TRY(stencil_add_stage(&op->stencil, added));
    spec_add_input(*added, 0, spec_add_scalar(*added, chosen->given.border_value));
    return STENCL_OK;
}

stencl_status operator_build(const operator_kind *kind, const void *data, const settings *chosen,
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
    op->total_count = stencil_last_stage(st)->spec.reduction_count;
    return stencil_finish(st);
}
