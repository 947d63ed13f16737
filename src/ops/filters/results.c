#include "ops/filters/results.h"

#include "base/error.h"
#include "ops/filters/differences.h"
#include "ops/filters/directions.h"
#include "ops/names.h"

static node_id magnitude(spec *s, const settings *chosen, const node_id *derivatives)
{
    const bool squared = chosen->given.norm == STENCL_NORM_L2 && chosen->axis_count > 1;
    node_id sum = NO_NODE;
    for (int axis = 0; axis < chosen->axis_count; axis++)
        sum = squared ? add_weighted(s, derivatives[axis], derivatives[axis], sum)
                      : add_weighted(s, NO_NODE, SPEC_OP(s, OP_ABS, derivatives[axis]), sum);
    return squared ? SPEC_OP(s, OP_SQRT, sum) : sum;
}

stencl_status check_results(uint32_t wanted, uint32_t offered, const settings *chosen)
{
    const uint32_t refused = wanted & ~offered;
    if (!refused)
        return STENCL_OK;
    const char *name = result_name(refused & (~refused + 1));
    if (!name)
        return FAIL_ARGUMENT("result %#x has a flag that is no result", wanted);
    return FAIL_ARGUMENT("%s on %d ax%cs does not have the result %s", chosen->name,
                         chosen->axis_count, chosen->axis_count == 1 ? 'i' : 'e', name);
}

/* A flag for each axis, from `first` on. */
static uint32_t one_for_each_axis(stencl_result first, const settings *chosen)
{
    return (uint32_t)first * ((1U << chosen->axis_count) - 1);
}

void add_result(stencl_operator *op, int components, const node_id *values)
{
    spec *s = &stencil_last_stage(&op->stencil)->spec;
    op->components[op->input_count + op->output_count++] = components;
    for (int index = 0; index == 0 || index < components; index++)
        spec_add_output(s, values[index]);
}

stencl_status add_derivative_results(stencl_operator *op, const settings *chosen,
                                     stencl_result fallback, node_id *derivatives)
{
    spec *s = &stencil_last_stage(&op->stencil)->spec;
    const uint32_t wanted = chosen->given.result ? chosen->given.result : (uint32_t)fallback;
    const int count = chosen->axis_count;
    const uint32_t whole = STENCL_RESULT_COMPONENTS | STENCL_RESULT_MAGNITUDE | STENCL_RESULT_ANGLE;
    TRY(check_results(wanted, whole | one_for_each_axis(STENCL_RESULT_COMPONENT_0, chosen),
                      chosen));
    if (wanted & STENCL_RESULT_ANGLE && count != 2)
        return FAIL_ARGUMENT("the result angle needs 2 filtered axes, and there are %d", count);
    if (chosen->given.norm != STENCL_NORM_L2 && !(wanted & STENCL_RESULT_MAGNITUDE))
        return FAIL_ARGUMENT("norm applies only to the result magnitude");
    if (chosen->given.directions)
        TRY(turn_to_world(s, count, chosen->given.directions, derivatives));

    op->output_count = 0;
    if (wanted & STENCL_RESULT_COMPONENTS)
        add_result(op, count, derivatives);
    if (wanted & STENCL_RESULT_MAGNITUDE)
        add_result(op, 0, &(node_id){magnitude(s, chosen, derivatives)});
    if (wanted & STENCL_RESULT_ANGLE)
        add_result(op, 0, &(node_id){SPEC_OP(s, OP_ATAN2, derivatives[0], derivatives[1])});
    for (int axis = 0; axis < count; axis++)
        if (wanted & (uint32_t)STENCL_RESULT_COMPONENT_0 << axis)
            add_result(op, 0, &derivatives[axis]);
    return STENCL_OK;
}

stencl_status add_tensor_results(stencl_operator *op, const settings *chosen, const tensor *t)
{
    const uint32_t wanted = chosen->given.result ? chosen->given.result : STENCL_RESULT_COMPONENTS;
    const uint32_t any_vector = one_for_each_axis(STENCL_RESULT_EIGENVECTOR_0, chosen);
    TRY(check_results(wanted, STENCL_RESULT_COMPONENTS | STENCL_RESULT_EIGENVALUES | any_vector,
                      chosen));
    node_id values[STENCIL_AXES] = {0};
    node_id vectors[STENCIL_AXES][STENCIL_AXES] = {0};
    if (wanted != STENCL_RESULT_COMPONENTS)
        eigen_decompose(&stencil_last_stage(&op->stencil)->spec, *t, values,
                        wanted & any_vector ? vectors : NULL);
    op->output_count = 0;
    if (wanted & STENCL_RESULT_COMPONENTS)
        add_result(op, tensor_entry_count(t->rank), t->entries);
    if (wanted & STENCL_RESULT_EIGENVALUES)
        add_result(op, t->rank, values);
    for (int index = 0; index < t->rank; index++)
        if (wanted & (uint32_t)STENCL_RESULT_EIGENVECTOR_0 << index)
            add_result(op, t->rank, vectors[index]);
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
