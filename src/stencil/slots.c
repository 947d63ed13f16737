#include "stencil/slots.h"

#include "base/error.h"

#include <stdlib.h>

static void find_last_users(const spec *s, node_id *last_users)
{
    for (node_id id = 0; id < s->node_count; id++) {
        last_users[id] = id;
        for (int which = 0; which < operation_operand_count(s->nodes[id].op); which++)
            last_users[s->nodes[id].operands[which]] = id;
    }
    for (int output = 0; output < s->output_count; output++)
        last_users[s->outputs[output].value] = s->node_count;
}

stencl_status assign_slots(spec *s)
{
    const size_t count = (size_t)s->node_count;
    s->slots = malloc(3 * count * sizeof *s->slots);
    if (!s->slots)
        return FAIL_MEMORY("a stencil");
    node_id *last_users = s->slots + count;
    int *free_slots = s->slots + 2 * count; /* the latest comes first, since it is in the cache */
    int free_count = 0;
    find_last_users(s, last_users);

    for (node_id id = 0; id < s->node_count; id++) {
        const node *n = &s->nodes[id];
        const int operand_count = operation_operand_count(n->op);
        s->number_count += operation_is_number(n->op);
        s->slots[id] = operand_count == 0 ? NONE
                       : free_count > 0   ? free_slots[--free_count]
                                          : s->slot_count++;
        for (int which = 0; which <= operand_count; which++) {
            const node_id used = which < operand_count ? n->operands[which] : id;
            if (last_users[used] == id && s->slots[used] != NONE) {
                free_slots[free_count++] = s->slots[used];
                last_users[used] = NONE;
            }
        }
    }
    if (s->slot_count > MAX_SLOTS)
        return FAIL_ARGUMENT("a point function holds %d values at once, and the limit is %d: use "
                             "each soon after it is computed",
                             s->slot_count, MAX_SLOTS);
    return STENCL_OK;
}
