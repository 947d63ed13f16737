#include "ops/filters/results.h"

#include "base/error.h"
#include "ops/filters/differences.h"

static node_id magnitude(spec *s, const settings *chosen, const node_id *derivatives)
{
    const bool squared = chosen->given.norm == STENCL_NORM_L2 && chosen->axis_count > 1;
    node_id sum = NO_NODE;
    for (int axis = 0; axis < chosen->axis_count; axis++)
        sum = squared ? add_weighted(s, derivatives[axis], derivatives[axis], sum)
                      : add_weighted(s, NO_NODE, SPEC_OP(s, OP_ABS, derivatives[axis]), sum);
    return squared ? SPEC_OP(s, OP_SQRT, sum) : sum;
}

static void add_array(stencl_operator *op, spec *s, int components, const node_id *values)
{
    op->components[op->input_count + op->output_count++] = components;
    for (int index = 0; index == 0 || index < components; index++)
        spec_add_output(s, values[index]);
}

stencl_status add_derivative_results(stencl_operator *op, const settings *chosen,
                                     stencl_result fallback, const node_id *derivatives)
{
    spec *s = &stencil_last_stage(&op->stencil)->spec;
    const uint32_t wanted = chosen->given.result ? chosen->given.result : (uint32_t)fallback;
    const int count = chosen->axis_count;
    if (wanted >= (uint32_t)STENCL_RESULT_COMPONENT_0 << count)
        return FAIL_ARGUMENT("result %#x asks for a component or result that %d axes do not have",
                             wanted, count);
    if (wanted & STENCL_RESULT_ANGLE && count != 2)
        return FAIL_ARGUMENT("the result angle needs 2 filtered axes, and there are %d", count);
    if (chosen->given.norm != STENCL_NORM_L2 && !(wanted & STENCL_RESULT_MAGNITUDE))
        return FAIL_ARGUMENT("norm applies only to the result magnitude");

    op->output_count = 0;
    if (wanted & STENCL_RESULT_COMPONENTS)
        add_array(op, s, count, derivatives);
    if (wanted & STENCL_RESULT_MAGNITUDE)
        add_array(op, s, 0, &(node_id){magnitude(s, chosen, derivatives)});
    if (wanted & STENCL_RESULT_ANGLE)
        add_array(op, s, 0, &(node_id){SPEC_OP(s, OP_ATAN2, derivatives[0], derivatives[1])});
    for (int axis = 0; axis < count; axis++)
        if (wanted & (uint32_t)STENCL_RESULT_COMPONENT_0 << axis)
            add_array(op, s, 0, &derivatives[axis]);
    return STENCL_OK;
}

static node_id parameter_if_given(spec *s, const double *value)
{
    return value ? spec_parameter(s, *value) : NO_NODE;
}

void adjust_outputs(spec *s, const stencl_options *options)
{
    const node_id scale = parameter_if_given(s, options->scale);
    const node_id offset = parameter_if_given(s, options->offset);
    const node_id max = parameter_if_given(s, options->max);
    const node_id threshold = parameter_if_given(s, options->threshold);
    for (int output = 0; output < s->output_count - s->reduction_count; output++) {
        const node_id scaled = add_weighted(s, scale, s->outputs[output].value, offset);
        node_id value = scaled;
        if (threshold != NO_NODE)
            value = SPEC_OP(s, OP_IF_AT_MOST, scaled, threshold, spec_constant(s, 0), scaled);
        if (max != NO_NODE)
            value = SPEC_OP(s, OP_IF_LESS, max, scaled, max, value);
        s->outputs[output].value = value;
    }
}
