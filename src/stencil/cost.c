#include "stencil/cost.h"

enum { INEXACT_OPERATION_STEPS = 20 };

bool operation_is_exact(operation op)
{
#define IS_IT(name, operands, meaning) || op == OP_##name
    return !(false INEXACT_OPERATIONS(IS_IT));
#undef IS_IT
}

static int steps_of(const spec *s, const node *counted)
{
    if (counted->op == OP_SUM) {
        const spec_loop *loop = &s->inputs[counted->index].loop;
        return loop->kind == LOOP_ROWS ? 2 * loop->count : loop->count;
    }
    return operation_is_exact(counted->op) ? !operation_is_number(counted->op)
                                           : INEXACT_OPERATION_STEPS;
}

double spec_steps(const spec *s)
{
    int64_t steps = 0;
    for (const node *next = s->nodes; next < s->nodes + s->node_count; next++)
        steps += steps_of(s, next);
    return (double)steps;
}
