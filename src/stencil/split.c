#include "stencil/split.h"

#include "base/error.h"

#include <stdlib.h>

enum {
    MAX_SPLIT_NODES = 1024,
    MAX_COLUMNS = 6,
    COLUMN_COST = 6 /* in operations: its store, and its share of another loop */
};

typedef struct node_role {
    node_id column; /* the same in the first stage, or NONE if it is no column */
    int offset;
    bool is_placed; /* or else it is a constant, which goes with any offset */
    node_id rest;   /* the same in the second stage, or NONE before it is used there */
} node_role;

typedef struct splitter {
    const spec *whole;
    int axis;
    spec *columns;
    spec *rest;
    node_role roles[MAX_SPLIT_NODES];
} splitter;

static void find_column(splitter *sp, node_id id)
{
    const node *n = &sp->whole->nodes[id];
    node_role *role = &sp->roles[id];
    *role = (node_role){NONE, n->offset.on[sp->axis], n->op == OP_READ, NONE};
    node_id operands[4] = {0};
    for (int which = 0; which < operation_operand_count(n->op); which++) {
        const node_role *used = &sp->roles[n->operands[which]];
        if (used->column == NONE ||
            (used->is_placed && role->is_placed && used->offset != role->offset))
            return;
        operands[which] = used->column;
        role->offset = used->is_placed ? used->offset : role->offset;
        role->is_placed |= used->is_placed;
    }
    if (n->op == OP_READ)
        role->column = spec_read(sp->columns, n->index, along(n->offset, sp->axis, -role->offset));
    else if (n->op == OP_CONSTANT)
        role->column = spec_constant(sp->columns, node_constant(n));
    else if (role->is_placed)
        role->column = spec_operation(sp->columns, n->op, operands);
}

static node_id read_column(splitter *sp, const node_role *role)
{
    int input = 0;
    while (input < sp->rest->input_count && sp->columns->outputs[input].value != role->column)
        input++;
    if (input == MAX_COLUMNS + 1)
        return 0;
    if (input == sp->rest->input_count)
        spec_add_input(sp->rest, MAX_FIELDS + spec_add_output(sp->columns, role->column), NONE);
    return spec_read(sp->rest, input, along(CENTRE, sp->axis, role->offset));
}

static node_id use_in_rest(splitter *sp, node_id id)
{
    const node *n = &sp->whole->nodes[id];
    node_role *role = &sp->roles[id];
    if (role->rest == NONE)
        role->rest = role->is_placed      ? read_column(sp, role)
                     : n->op == OP_SCALAR ? spec_scalar(sp->rest, n->index)
                                          : spec_constant(sp->rest, node_constant(n));
    return role->rest;
}

static int operation_count(const spec *s)
{
    int count = 0;
    for (node_id id = 0; id < s->node_count; id++)
        count += operation_operand_count(s->nodes[id].op) > 0;
    return count;
}

static void fill_parts(splitter *sp)
{
    const spec *whole = sp->whole;
    for (int input = 0; input < whole->input_count; input++)
        spec_add_input(sp->columns, whole->inputs[input].source,
                       whole->inputs[input].border_scalar);
    for (int scalar = 0; scalar < whole->scalar_count; scalar++) {
        spec_add_scalar(sp->columns, whole->scalars[scalar]);
        spec_add_scalar(sp->rest, whole->scalars[scalar]);
        sp->rest->run_scalars[scalar] = whole->run_scalars[scalar];
    }
    for (node_id id = 0; id < whole->node_count; id++) {
        const node *n = &whole->nodes[id];
        find_column(sp, id);
        if (sp->roles[id].column != NONE || operation_operand_count(n->op) == 0)
            continue;
        node_id operands[4] = {0};
        for (int which = 0; which < operation_operand_count(n->op); which++)
            operands[which] = use_in_rest(sp, n->operands[which]);
        sp->roles[id].rest = spec_operation(sp->rest, n->op, operands);
    }
    for (int output = 0; output < whole->output_count; output++)
        spec_add_output(sp->rest, use_in_rest(sp, whole->outputs[output].value));
}

static bool may_split(const stencil *st)
{
    const spec *s = &st->stages[0]->spec;
    return st->stage_count == 1 && !st->is_composed && s->reads_corners && !s->has_loops &&
           !s->uses_place && s->table_count == 0 && s->reduction_count == 0 &&
           s->node_count <= MAX_SPLIT_NODES &&
           s->input_count + s->output_count + s->scalar_count <= MAX_FIELDS - MAX_COLUMNS;
}

static bool pays(const splitter *sp)
{
    const int saved =
        operation_count(sp->whole) - operation_count(sp->columns) - operation_count(sp->rest);
    return sp->rest->input_count <= MAX_COLUMNS && saved > COLUMN_COST * sp->rest->input_count;
}

static stencl_status build_parts(splitter *sp, const stencil *st, stencil *parts)
{
    parts->axis_count = st->axis_count;
    memcpy(parts->axes, st->axes, sizeof st->axes);
    memcpy(parts->borders, st->stages[0]->borders, sizeof parts->borders);
    TRY(stencil_add_stage(parts, &sp->columns));
    TRY(stencil_add_stage(parts, &sp->rest));
    sp->whole = &st->stages[0]->spec;
    sp->axis = st->axis_count - 1;
    fill_parts(sp);
    parts->stages[0]->arithmetic = parts->stages[1]->arithmetic = st->stages[0]->arithmetic;
    return stencil_finish(parts);
}

stencl_status stencil_split(stencil *st)
{
    if (!may_split(st))
        return STENCL_OK;
    stencil *parts = calloc(1, sizeof *parts);
    if (!parts)
        return FAIL_MEMORY("a stencil");
    splitter sp;
    const stencl_status status = build_parts(&sp, st, parts);
    if (status == STENCL_OK && pays(&sp)) {
        st->split = parts;
        return STENCL_OK;
    }
    stencil_free_stages(parts);
    free(parts);
    return status;
}
