#include "stencil/ranges.h"

#include <math.h>

enum { MAX_NODES = 256 };

/* The most that a node can be, in multiples of the largest input; infinite unless it is a sum of
 * inputs with whole weights. */
static double gain_of(const spec *pass, const node *n, const double *gains)
{
    const node *first = &pass->nodes[n->operands[0]];
    const double weight = first->op == OP_CONSTANT ? fabs(node_constant(first)) : NAN;
    const double scaled =
        weight >= 1 && weight == floor(weight) ? weight * gains[n->operands[1]] : INFINITY;
    switch (n->op) {
    case OP_READ: return pass->inputs[n->index].tap_count == 0 ? 1 : INFINITY;
    case OP_ADD:
    case OP_SUBTRACT: return gains[n->operands[0]] + gains[n->operands[1]];
    case OP_NEGATE:
    case OP_ABS: return gains[n->operands[0]];
    case OP_MULTIPLY: return scaled;
    case OP_FMA: return scaled + gains[n->operands[2]];
    default: return INFINITY;
    }
}

void find_integer_gain(spec *pass)
{
    double gains[MAX_NODES] = {0};
    pass->integer_gain = INFINITY;
    if (pass->node_count > MAX_NODES)
        return;
    for (node_id id = 0; id < pass->node_count; id++)
        gains[id] = gain_of(pass, &pass->nodes[id], gains);
    pass->integer_gain = 0;
    for (int output = 0; output < pass->output_count; output++)
        pass->integer_gain = fmax(pass->integer_gain, gains[pass->outputs[output].value]);
}

/* The largest magnitude that an input has, in its array or beyond; infinite unless all are whole.
 */
static double largest_input(const spec *pass, const kernel_form *form, int input)
{
    const array_form *array = &form->arrays[input];
    const double border = fabs(pass->scalars[array->border_scalar]);
    if (array->type > TYPE_INT16 || border != floor(border))
        return INFINITY;
    double largest = fmax(border, array->type <= TYPE_INT8 ? UINT8_MAX : UINT16_MAX);
    /* Each step beyond the edge may add twice as much again. */
    for (int axis = 0; axis < STENCIL_AXES; axis++)
        if (form->border[axis] == BORDER_EXTRAPOLATE)
            largest *= 1 + 2 * array->radius[axis];
    return largest;
}

void mark_fitting_outputs(const spec *pass, kernel_form *form)
{
    if (isinf(pass->integer_gain))
        return;
    double largest = 0;
    for (int input = 0; input < form->input_count; input++)
        largest = fmax(largest, pass->integer_gain * largest_input(pass, form, input));
    for (int output = 0; output < form->output_count; output++) {
        array_form *array = &form->arrays[form->input_count + output];
        array->always_fits = (array->type == TYPE_INT16 && largest <= INT16_MAX) ||
                             (array->type == TYPE_INT32 && largest <= 1 << 24);
    }
}

/* No term is larger than the bound on its sum, so it is enough that the outputs fit. */
bool fits_int16(const spec *pass, const kernel_form *form)
{
    bool fits = !form->has_sums;
    for (int output = 0; output < form->output_count; output++) {
        const array_form *array = &form->arrays[form->input_count + output];
        fits &= array->type == TYPE_INT16 && array->always_fits;
    }
    for (node_id id = 0; fits && id < pass->node_count; id++) {
        const operation op = pass->nodes[id].op;
        fits = op == OP_READ || op == OP_CONSTANT || operation_is_basic(op);
    }
    return fits;
}
