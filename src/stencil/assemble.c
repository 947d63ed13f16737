#include "stencil/assemble.h"

#include "bytecode.h"

#include <stdlib.h>

typedef struct node_state {
    operand where;
    node_id last_user;
    int use_count;
    bool is_register; /* its row can be used again after that */
} node_state;

typedef struct assembler {
    const spec *pass;
    const variant *chosen;
    bytecode *program;
    node_state *nodes;
    int *free_rows; /* the latest freed is used first, since it is in the cache */
    int free_count;
    int next_row;
    instruction *chain; /* the first of the chain that the latest instruction is in, or NULL */
    node_id chain_result;
} assembler;

static operand scratch_operand(int row)
{
    return (operand){.input = -1, .row = row};
}

static instruction *emit(assembler *a, operation op, int index, int target)
{
    instruction *step = &a->program->code[a->program->count++];
    *step = (instruction){.op = op,
                          .index = index,
                          .target = target,
                          .operand_count = op == OP_READ ? 1 : operation_operand_count(op)};
    return step;
}

static bool is_uniform(operation op)
{
    return op == OP_CONSTANT || op == OP_SCALAR || op == OP_TABLE;
}

/* A float output needs no fitting, so its node is computed straight into the result's row. */
static int choose_row(assembler *a, node_id id)
{
    for (int output = 0; output < a->pass->output_count; output++)
        if (a->pass->outputs[output].value == id &&
            variant_fitted_type(a->chosen, output) >= TYPE_FLOAT32)
            return a->chosen->form.tile.first_result + output;
    a->nodes[id].is_register = true;
    return a->free_count > 0 ? a->free_rows[--a->free_count] : a->next_row++;
}

/* Adds a node's instruction to the open chain, or starts another. */
static void link_chain(assembler *a, instruction *step, node_id id)
{
    if (!operation_is_basic(step->op)) {
        a->chain = NULL;
        return;
    }
    const bool is_open =
        a->chain && a->chain->chain_length < MAX_CHAIN && a->nodes[a->chain_result].use_count == 1;
    step->is_weighted = is_uniform(a->pass->nodes[a->pass->nodes[id].operands[0]].op);
    step->carried = -1;
    for (int which = 0; is_open && which < step->operand_count; which++)
        if (a->pass->nodes[id].operands[which] == a->chain_result)
            step->carried = which;
    if (step->carried < 0)
        a->chain = step;
    a->chain->chain_length++;
    a->chain_result = id;
}

static void assemble_node(assembler *a, node_id id)
{
    const kernel_form *form = &a->chosen->form;
    const node *n = &a->pass->nodes[id];
    const int index = n->op == OP_PLACE ? frame_axis_of(form, n->index) : n->index;
    if (n->op == OP_READ) {
        const offsets at = frame_offsets(form, n->offset);
        a->nodes[id].where = (operand){.input = index, .offset = {at.on[0], at.on[1], at.on[2]}};
        return;
    }
    if (n->op == OP_PLACE && index == AXIS_X) {
        a->nodes[id].where = scratch_operand(form->tile.place);
        return;
    }
    instruction *step = emit(a, n->op, index, choose_row(a, id));
    link_chain(a, step, id);
    a->nodes[id].where = scratch_operand(step->target);
    for (int which = 0; which < operation_operand_count(n->op); which++) {
        node_state *used = &a->nodes[n->operands[which]];
        step->operands[which] = used->where;
        if (used->is_register && used->last_user == id) {
            used->is_register = false;
            a->free_rows[a->free_count++] = used->where.row;
        }
    }
}

static void note_use(assembler *a, node_id used, node_id user)
{
    a->nodes[used].last_user = user;
    a->nodes[used].use_count++;
}

static void assemble(assembler *a)
{
    const spec *pass = a->pass;
    for (node_id id = 0; id < pass->node_count; id++) {
        const node *n = &pass->nodes[id];
        for (int which = 0; which < operation_operand_count(n->op); which++)
            note_use(a, n->operands[which], id);
        if (is_uniform(n->op)) {
            a->nodes[id].where = scratch_operand(a->next_row);
            emit(a, n->op, n->index, a->next_row++)->constant_bits =
                real_bits(node_constant(n), a->chosen->float64);
        }
    }
    a->program->uniform_count = a->program->count;
    for (int output = 0; output < pass->output_count; output++)
        note_use(a, pass->outputs[output].value, pass->node_count);

    for (node_id id = 0; id < pass->node_count; id++)
        if (!is_uniform(pass->nodes[id].op))
            assemble_node(a, id);

    for (int output = 0; output < pass->output_count; output++) {
        const operand value = a->nodes[pass->outputs[output].value].where;
        const int row = a->chosen->form.tile.first_result + output;
        if (value.input >= 0 || value.row != row)
            emit(a, OP_READ, variant_fitted_type(a->chosen, output), row)->operands[0] = value;
    }
}

void *assemble_bytecode(const spec *pass, const variant *chosen, size_t *size)
{
    const size_t count = (size_t)pass->node_count;
    *size = sizeof(bytecode) + (count + MAX_ARRAYS) * sizeof(instruction);
    assembler a = {
        .pass = pass,
        .chosen = chosen,
        .program = calloc(1, *size),
        .nodes = calloc(count, sizeof *a.nodes),
        .free_rows = calloc(count, sizeof *a.free_rows),
        .next_row = chosen->form.tile.first_register,
    };
    if (a.program && a.nodes && a.free_rows) {
        a.program->form = chosen->form;
        assemble(&a);
    } else {
        free(a.program);
        a.program = NULL;
    }
    free(a.nodes);
    free(a.free_rows);
    return a.program;
}
