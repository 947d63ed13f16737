#include "stencil/prebuilt.h"

/* Whether what follows a loop can have that node. */
static bool is_at_hand(const spec *s, const prebuilt_spec *loop, node_id id)
{
    bool is = id >= loop->node_count || s->slots[id] == NONE;
    for (int output = 0; output < loop->output_count; output++)
        is |= loop->outputs[output] == id;
    return is;
}

static bool serves(const spec *s, const prebuilt_spec *loop)
{
    if (loop->node_count > s->node_count ||
        !hash_equal(hash_of_nodes(s, loop->node_count), loop->nodes))
        return false;
    for (const node *n = s->nodes + loop->node_count; n < s->nodes + s->node_count; n++)
        for (int which = 0; which < operation_operand_count(n->op); which++)
            if (!is_at_hand(s, loop, n->operands[which]))
                return false;
    for (int output = 0; output < s->output_count; output++)
        if (!is_at_hand(s, loop, s->outputs[output].value))
            return false;
    return true;
}

const prebuilt_spec *find_prebuilt(const spec *s)
{
    for (int index = 0; index < prebuilt_spec_count; index++)
        if (serves(s, &prebuilt_specs[index]))
            return &prebuilt_specs[index];
    return NULL;
}
