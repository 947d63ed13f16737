#include "stencil/ranges.h"

#include <float.h>
#include <math.h>

enum { MAX_BOUNDED_NODES = 256 };

/* The most that a node can be, in multiples of the largest input; infinite unless it is a sum of
 * inputs with whole weights. */
static double gain_of(const spec *s, const node *n, const double *gains)
{
    const node *first = &s->nodes[n->operands[0]];
    const double weight = first->op == OP_CONSTANT ? fabs(node_constant(first)) : NAN;
    const double scaled =
        weight >= 1 && weight == floor(weight) ? weight * gains[n->operands[1]] : INFINITY;
    switch (n->op) {
    case OP_READ: return 1;
    case OP_ADD:
    case OP_SUBTRACT: return gains[n->operands[0]] + gains[n->operands[1]];
    case OP_NEGATE:
    case OP_ABS: return gains[n->operands[0]];
    case OP_MULTIPLY: return scaled;
    case OP_FMA: return scaled + gains[n->operands[2]];
    default: return INFINITY;
    }
}

void find_integer_gain(spec *s)
{
    double gains[MAX_BOUNDED_NODES] = {0};
    s->integer_gain = INFINITY;
    if (s->node_count > MAX_BOUNDED_NODES)
        return;
    for (node_id id = 0; id < s->node_count; id++)
        gains[id] = gain_of(s, &s->nodes[id], gains);
    s->integer_gain = 0;
    for (int output = 0; output < s->output_count; output++)
        s->integer_gain = fmax(s->integer_gain, gains[s->outputs[output].value]);
}

/* The largest magnitude that an input has, in its array or beyond; infinite unless all are whole.
 */
static double largest_input(const spec *s, const kernel_form *form, int index)
{
    const input_form *input = &form->inputs[index];
    const int type = form->ports[input->port].type;
    const double border = fabs(input_border_value(s, &s->inputs[index]));
    if (!type_is_narrow(type) || border != floor(border))
        return INFINITY;
    double largest = fmax(border, (double)(type_most(type) - type_least(type)));
    /* Each step beyond the edge may add twice as much again. */
    for (int axis = 0; axis < STENCIL_AXES; axis++)
        if (form->border[axis] == BORDER_EXTRAPOLATE)
            largest *= 1 + 2 * input->radius[axis];
    return largest;
}

bool always_fits(const spec *s, const kernel_form *form, int type)
{
    if (isinf(s->integer_gain) || type_kind(type) != KIND_SIGNED)
        return false;
    const double most = fmin((double)type_most(type), 1 << FLT_MANT_DIG);
    for (int input = 0; input < form->input_count; input++)
        if (!(s->integer_gain * largest_input(s, form, input) <= most))
            return false;
    return true;
}

/* No term is larger than the bound on its sum, so it is enough that the outputs fit. */
bool fits_int16(const spec *s, const kernel_form *form)
{
    bool fits =
        form->stage_count == 1 && form->reduction_count == 0 && always_fits(s, form, TYPE_INT16);
    for (int output = 0; fits && output < form->output_count; output++)
        fits = form->ports[form->outputs[output].port].type == TYPE_INT16;
    for (node_id id = 0; fits && id < s->node_count; id++) {
        const operation op = s->nodes[id].op;
        fits = op == OP_READ || op == OP_CONSTANT || operation_is_basic(op);
    }
    return fits;
}
