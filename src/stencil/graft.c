#include "stencil/graft.h"

#include "base/error.h"

#include <stdlib.h>

typedef struct grafter {
    spec *to;
    const spec *from;
    const graft *map;
    int inputs[MAX_FIELDS]; /* in `to`, plus 1 */
} grafter;

static offsets moved(const grafter *g, offsets own)
{
    offsets there = CENTRE;
    for (int axis = 0; axis < STENCIL_AXES; axis++)
        if (own.on[axis] != 0)
            there.on[g->map->axes[axis]] = own.on[axis];
    return there;
}

static bool can_share(const grafter *g, const spec_input *wanted, const spec_input *there)
{
    const double border = input_border_value(g->from, wanted);
    if (wanted->loop.kind != NO_LOOP || there->loop.kind == LOOP_TAPS)
        return false;
    return is_centre(wanted->extent) ||
           real_bits(border, true) == real_bits(input_border_value(g->to, there), true);
}

static int input_for(grafter *g, int own)
{
    const spec_input *wanted = &g->from->inputs[own];
    const field_id source = g->map->sources[own];
    for (int input = 0; input < g->to->input_count && g->inputs[own] == 0; input++)
        if (g->to->inputs[input].source == source && can_share(g, wanted, &g->to->inputs[input]))
            g->inputs[own] = input + 1;
    if (g->inputs[own] > 0)
        return g->inputs[own] - 1;
    /* Inputs that had one border scalar keep one, since a stage has few. */
    int border = NONE;
    for (int other = 0; other < g->from->input_count; other++)
        if (g->inputs[other] > 0 && !is_centre(g->from->inputs[other].extent) &&
            g->from->inputs[other].border_scalar == wanted->border_scalar)
            border = g->to->inputs[g->inputs[other] - 1].border_scalar;
    if (border == NONE && is_centre(wanted->extent) && g->to->input_count > 0)
        border = g->to->inputs[0].border_scalar;
    if (border == NONE)
        border = spec_add_scalar(g->to, input_border_value(g->from, wanted));
    g->inputs[own] = spec_add_input(g->to, source, border) + 1;
    return g->inputs[own] - 1;
}

static node_id copy_sum(grafter *g, const node *n)
{
    const spec_loop *loop = &g->from->inputs[n->index].loop;
    const int input = input_for(g, n->index);
    if (loop->kind == LOOP_ROWS)
        return spec_sum_rows(g->to, input, g->map->axes[loop->axis], loop->count - 1, loop->weights,
                             n->sum_kind);
    tap *taps = malloc((size_t)loop->count * sizeof *taps);
    if (!taps) {
        g->to->status = FAIL_MEMORY("a stencil's weights");
        return 0;
    }
    for (int index = 0; index < loop->count; index++)
        taps[index] = (tap){moved(g, loop->taps[index].offset), loop->taps[index].weight};
    const node_id sum = spec_sum_taps(g->to, input, taps, loop->count);
    free(taps);
    /* Beside other inputs, one whose weights are all 0 off centre needs its neighbours too. */
    g->to->inputs[input].reach = g->to->inputs[input].extent;
    return sum;
}

static node_id copy_scalar(const grafter *g, int index)
{
    const int given = g->from->run_scalars[index];
    if (given == NONE)
        return spec_parameter(g->to, g->from->scalars[index]);
    const int *there = g->map->run_scalars;
    return spec_scalar(g->to, spec_add_run_scalar(g->to, there ? there[given] : given));
}

static node_id copy_node(grafter *g, const node *n, const node_id *copies)
{
    switch (n->op) {
    case OP_READ:
        return g->map->values[n->index] != NONE
                   ? g->map->values[n->index]
                   : spec_read(g->to, input_for(g, n->index), moved(g, n->offset));
    case OP_SUM: return copy_sum(g, n);
    case OP_CONSTANT: return spec_constant(g->to, node_constant(n));
    case OP_SCALAR: return copy_scalar(g, n->index);
    case OP_TABLE: return spec_weight(g->to, g->from->table[n->index]);
    case OP_PLACE: return spec_place(g->to, g->map->axes[n->index]);
    default: break;
    }
    node_id operands[4] = {0};
    for (int which = 0; which < operation_operand_count(n->op); which++)
        operands[which] = copies[n->operands[which]];
    return spec_operation(g->to, n->op, operands);
}

/* Gives a malloc'd flag for each node. */
static node_id *mark_needed(const spec *s, uint32_t wanted)
{
    node_id *marks = calloc((size_t)s->node_count, sizeof *marks);
    if (!marks)
        return NULL;
    for (int output = 0; output < s->output_count; output++)
        marks[s->outputs[output].value] |= (int)(wanted >> output & 1);
    for (node_id id = s->node_count - 1; id >= 0; id--)
        for (int which = 0; marks[id] && which < operation_operand_count(s->nodes[id].op); which++)
            marks[s->nodes[id].operands[which]] = 1;
    return marks;
}

stencl_status spec_graft(spec *to, const spec *from, const graft *map, uint32_t wanted,
                         node_id *outputs)
{
    grafter g = {to, from, map, {0}};
    node_id *copies = mark_needed(from, wanted);
    if (!copies)
        return FAIL_MEMORY("a stencil");
    for (node_id id = 0; id < from->node_count && to->status == STENCL_OK; id++)
        if (copies[id])
            copies[id] = copy_node(&g, &from->nodes[id], copies);
    for (int output = 0; output < from->output_count; output++)
        outputs[output] = copies[from->outputs[output].value];
    free(copies);
    return to->status;
}

stencl_status spec_needed_inputs(const spec *s, uint32_t wanted, uint32_t *needed)
{
    node_id *marks = mark_needed(s, wanted);
    if (!marks)
        return FAIL_MEMORY("a stencil");
    *needed = 0;
    for (node_id id = 0; id < s->node_count; id++)
        if (marks[id] && (s->nodes[id].op == OP_READ || s->nodes[id].op == OP_SUM))
            *needed |= 1U << s->nodes[id].index;
    free(marks);
    return STENCL_OK;
}
