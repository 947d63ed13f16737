/* The registers are the passing rows, then the slots that the stages share, then the kept numbers.
 */
#include "stencil/assemble.h"

#include "base/integers.h"
#include "stencil/prebuilt.h"

#include "cpu/bytecode.h"

#include <stdlib.h>

typedef struct node_state {
    operand where;
    bool has_row; /* or else it is filled in before each use */
    int use_count;
} node_state;

typedef struct assembler {
    const group *group;
    const variant *chosen;
    bytecode *program;
    int count;
    int next_kept;
    /* Of the stage at hand. */
    int stage;
    const spec *spec;
    node_state *nodes;
    instruction *chain; /* the first of the chain that the latest instruction is in, or NULL */
    node_id chain_result;
} assembler;

static int first_kept_register(const group *g)
{
    int slots = 0;
    for (int index = 0; index < g->count; index++)
        slots = (int)max64(slots, group_spec(g, index)->slot_count);
    return PASSING_ROWS + slots;
}

int bytecode_register_rows(const group *g)
{
    int rows = first_kept_register(g);
    for (int index = 0; index < g->count; index++)
        rows += (int)min64(group_spec(g, index)->number_count, MAX_KEPT_NUMBERS);
    return rows;
}

static operand in_register(int index)
{
    return (operand){.kind = IN_REGISTER, .index = index};
}

static instruction *emit(assembler *a, operation op, int index, operand target)
{
    instruction *step = &a->program->code[a->count++];
    *step = (instruction){.op = op,
                          .index = index,
                          .target = target,
                          .operand_count = op == OP_READ ? 1 : operation_operand_count(op)};
    return step;
}

/* For a node that is the same along a row. */
static operand emit_fill(assembler *a, const node *n, operand target)
{
    const int index = n->op == OP_SCALAR  ? first_scalar_of(a->group, a->stage) + n->index
                      : n->op == OP_TABLE ? first_entry_of(a->group, a->stage) + n->index
                                          : variant_axis(a->chosen, n->index);
    emit(a, n->op, index, target)->constant_bits = real_bits(node_constant(n), a->chosen->float64);
    a->chain = NULL;
    return target;
}

static operand fetch(assembler *a, node_id id, int passing_row)
{
    return a->nodes[id].has_row ? a->nodes[id].where
                                : emit_fill(a, &a->spec->nodes[id], in_register(passing_row));
}

/* Counts the uses of a stage's nodes, and finds rows for those that only fetch. */
static void place_leaves(assembler *a)
{
    const int first_input = a->chosen->form.stages[a->stage].first_input;
    for (node_id id = 0, kept = 0; id < a->spec->node_count; id++) {
        const node *n = &a->spec->nodes[id];
        const offsets at = variant_offsets(a->chosen, n->offset);
        node_state *state = &a->nodes[id];
        for (int which = 0; which < operation_operand_count(n->op); which++)
            a->nodes[n->operands[which]].use_count++;
        state->has_row = true;
        if (n->op == OP_READ)
            state->where =
                (operand){IN_RING, first_input + n->index, {at.on[0], at.on[1], at.on[2]}};
        else if (n->op == OP_SUM)
            state->where = (operand){IN_SUM, first_input + n->index, {n->sum_kind}};
        else if (n->op == OP_PLACE && variant_axis(a->chosen, n->index) == AXIS_X)
            state->where = (operand){.kind = IN_PLACE};
        else if (operation_is_number(n->op) && kept++ < MAX_KEPT_NUMBERS)
            state->where = emit_fill(a, n, in_register(a->next_kept++));
        else
            state->has_row = a->spec->slots[id] != NONE;
    }
    for (int output = 0; output < a->spec->output_count; output++)
        a->nodes[a->spec->outputs[output].value].use_count++;
}

/* An output that needs no fitting is computed straight into its row. */
static operand target_of(const assembler *a, node_id id)
{
    const int first = a->chosen->form.stages[a->stage].first_output;
    for (int own = 0; own < a->spec->output_count; own++)
        if (a->spec->outputs[own].value == id && a->chosen->fitted_types[first + own] == NO_TYPE)
            return (operand){.kind = IN_OUTPUT, .index = first + own};
    return in_register(PASSING_ROWS + a->spec->slots[id]);
}

/* Adds a node's instruction to the open chain, or starts another. */
static void link_chain(assembler *a, instruction *step, node_id id)
{
    if (!operation_is_basic(step->op)) {
        a->chain = NULL;
        return;
    }
    const node *n = &a->spec->nodes[id];
    const bool is_open =
        a->chain && a->chain->chain_length < MAX_CHAIN && a->nodes[a->chain_result].use_count == 1;
    step->is_weighted = operation_is_number(a->spec->nodes[n->operands[0]].op);
    step->carried = NONE;
    for (int which = 0; is_open && which < step->operand_count; which++)
        if (n->operands[which] == a->chain_result)
            step->carried = which;
    if (step->carried == NONE)
        a->chain = step;
    a->chain->chain_length++;
    a->chain_result = id;
}

static void assemble_operation(assembler *a, node_id id)
{
    const node *n = &a->spec->nodes[id];
    operand operands[4] = {{0}};
    for (int which = 0; which < operation_operand_count(n->op); which++)
        operands[which] = fetch(a, n->operands[which], which);
    a->nodes[id].where = target_of(a, id);
    instruction *step = emit(a, n->op, 0, a->nodes[id].where);
    memcpy(step->operands, operands, sizeof operands);
    link_chain(a, step, id);
}

static void add_prebuilt_row(prebuilt_use *use, operand where)
{
    prebuilt_row row = {0, where.offset[AXIS_Y], where.offset[AXIS_X]};
    where.offset[AXIS_Y] = where.offset[AXIS_X] = 0;
    while (row.base < use->base_count && memcmp(&use->bases[row.base], &where, sizeof where) != 0)
        row.base++;
    use->base_count += row.base == use->base_count;
    use->bases[row.base] = where;
    use->rows[use->row_count++] = row;
}

/* Gives the first node that it leaves. */
static node_id use_prebuilt(assembler *a)
{
    prebuilt_use *use = &a->program->prebuilt[a->stage];
    const prebuilt_spec *loop = find_prebuilt(a->spec);
    use->loop = loop ? (int)(loop - prebuilt_specs) : NONE;
    if (!loop)
        return 0;
    for (node_id id = 0; id < loop->node_count; id++) {
        const node *n = &a->spec->nodes[id];
        if (n->op == OP_READ || n->op == OP_SUM)
            add_prebuilt_row(use, a->nodes[id].where);
        else if (n->op == OP_SCALAR)
            use->scalars[use->scalar_count++] = first_scalar_of(a->group, a->stage) + n->index;
    }
    for (; use->output_count < loop->output_count; use->output_count++) {
        const node_id id = loop->outputs[use->output_count];
        /* The slot of a value that nothing uses may be another's. */
        a->nodes[id].where = a->nodes[id].use_count > 0 ? target_of(a, id) : in_register(0);
        use->outputs[use->output_count] = a->nodes[id].where;
    }
    return loop->node_count;
}

static void assemble_stage(assembler *a)
{
    a->program->stage_starts[a->stage] = a->count;
    a->chain = NULL;
    for (node_id id = use_prebuilt(a); id < a->spec->node_count; id++)
        if (a->spec->slots[id] != NONE)
            assemble_operation(a, id);
    for (int own = 0; own < a->spec->output_count; own++) {
        const int output = a->chosen->form.stages[a->stage].first_output + own;
        const int type = a->chosen->fitted_types[output];
        const operand value = fetch(a, a->spec->outputs[own].value, 0);
        const bool is_there = (value.kind == IN_OUTPUT && value.index == output) ||
                              (a->chosen->rows.summed_outputs >> output & 1);
        if (!is_there)
            emit(a, OP_READ, type == NO_TYPE ? TYPE_FLOAT64 : type,
                 (operand){.kind = IN_OUTPUT, .index = output})
                ->operands[0] = value;
    }
    a->program->stage_starts[a->stage + 1] = a->count;
}

static void for_each_stage(assembler *a, node_state *nodes, void (*visit)(assembler *a))
{
    for (a->stage = 0; a->stage < a->group->count; a->stage++) {
        a->spec = group_spec(a->group, a->stage);
        a->nodes = nodes;
        visit(a);
        nodes += a->spec->node_count;
    }
}

/* The interpreter streams only what a prebuilt loop gives, as it is. */
static bool ends_in_one_loop(const bytecode *made, const variant *chosen)
{
    const int last = made->form.stage_count - 1;
    return made->prebuilt[last].loop != NONE && made->prebuilt[last].output_count == 1 &&
           made->stage_starts[last] == made->stage_starts[last + 1] &&
           made->form.ports[made->form.port_count - 1].type == variant_real_type(chosen);
}

void *assemble_bytecode(const group *g, const variant *chosen, size_t *size)
{
    size_t node_count = 0;
    size_t most_steps = 2 * (size_t)MAX_FIELDS;
    for (int index = 0; index < g->count; index++) {
        const spec *s = group_spec(g, index);
        node_count += (size_t)s->node_count;
        for (node_id id = 0; id < s->node_count; id++)
            most_steps += 1 + (size_t)operation_operand_count(s->nodes[id].op);
    }
    assembler a = {.group = g, .chosen = chosen, .next_kept = first_kept_register(g)};
    a.program = calloc(1, sizeof(bytecode) + most_steps * sizeof(instruction));
    node_state *nodes = calloc(node_count + 1, sizeof *nodes);
    if (a.program && nodes) {
        a.program->form = chosen->form;
        a.program->rows = chosen->rows;
        a.program->has_layout = !g->has_loops;
        a.program->layout = chosen->layout;
        for_each_stage(&a, nodes, place_leaves);
        for_each_stage(&a, nodes, assemble_stage);
        a.program->rows.streams_directly &= ends_in_one_loop(a.program, chosen);
        *size = sizeof(bytecode) + (size_t)a.count * sizeof(instruction);
    } else {
        free(a.program);
        a.program = NULL;
    }
    free(nodes);
    return a.program;
}
