#include "stencil/split.h"

#include "base/error.h"
#include "stencil/graft.h"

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
    field_id first_column;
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
        spec_add_input(sp->rest, sp->first_column + spec_add_output(sp->columns, role->column), 0);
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

static void fill_parts(splitter *sp, const field_id *sources)
{
    const spec *whole = sp->whole;
    for (int input = 0; input < whole->input_count; input++)
        spec_add_input(sp->columns, sources[input], whole->inputs[input].border_scalar);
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

static bool copies_points(stencl_border border)
{
    return border != STENCL_BORDER_CONSTANT && border != STENCL_BORDER_EXTRAPOLATE;
}

/* A launch of two stages holds each field once, so with one constant around it. */
static bool reads_a_field_twice(const spec *s)
{
    for (int input = 0; input < s->input_count; input++)
        for (int other = 0; other < input; other++)
            if (s->inputs[other].source == s->inputs[input].source)
                return true;
    return false;
}

static bool may_split(const stencil *st, int index)
{
    const stage *own = st->stages[index];
    const spec *s = &own->spec;
    return s->reads_corners && !s->has_loops && !s->uses_place && s->table_count == 0 &&
           s->reduction_count == 0 && s->node_count <= MAX_SPLIT_NODES &&
           s->input_count + s->output_count + s->scalar_count <= MAX_FIELDS - MAX_COLUMNS &&
           !reads_a_field_twice(s) && !own->overhangs && !stage_reads_overhang(st, index) &&
           (st->stage_count == 1 || copies_points(own->borders[st->axis_count - 1]));
}

static stencl_status try_splitting(const stencil *st, int index, bool *pays)
{
    spec columns = {0};
    spec rest = {0};
    splitter sp = {&st->stages[index]->spec, st->axis_count - 1, &columns, &rest,
                   .first_column = 0};
    const field_id sources[MAX_FIELDS] = {0};
    fill_parts(&sp, sources);
    const int saved =
        operation_count(sp.whole) - operation_count(&columns) - operation_count(&rest);
    *pays = rest.input_count <= MAX_COLUMNS && saved > COLUMN_COST * rest.input_count;
    const stencl_status status = columns.status != STENCL_OK ? columns.status : rest.status;
    spec_free(&columns);
    spec_free(&rest);
    return status;
}

/* Appends a stage like `model`, with an empty spec. */
static stencl_status add_like(stencil *parts, const stage *model, spec **added)
{
    TRY(stencil_add_stage(parts, added));
    stage *made = stencil_last_stage(parts);
    *made = *model;
    made->spec = (spec){0};
    made->was_looked_up = false;
    return STENCL_OK;
}

static stencl_status add_whole(stencil *parts, const stage *model, const graft *map)
{
    spec *s;
    node_id values[MAX_FIELDS];
    TRY(add_like(parts, model, &s));
    TRY(spec_graft(s, &model->spec, map, UINT32_MAX, values));
    for (int output = 0; output < model->spec.output_count; output++)
        if (model->spec.outputs[output].reduction == NO_REDUCTION)
            spec_add_output(s, values[output]);
        else
            spec_add_reduction(s, model->spec.outputs[output].reduction, values[output]);
    return STENCL_OK;
}

static stencl_status add_parts(stencil *parts, const stage *model, const graft *map)
{
    splitter sp = {.whole = &model->spec, .axis = parts->axis_count - 1};
    TRY(add_like(parts, model, &sp.columns));
    stencil_last_stage(parts)->stored_type = NO_TYPE;
    stencil_last_stage(parts)->makes_columns = true;
    sp.first_column = parts->stage_count * MAX_FIELDS;
    TRY(add_like(parts, model, &sp.rest));
    fill_parts(&sp, map->sources);
    return STENCL_OK;
}

static stencl_status build_split(const stencil *st, stencil *parts)
{
    parts->axis_count = st->axis_count;
    memcpy(parts->axes, st->axes, sizeof st->axes);
    int places[MAX_STAGES]; /* of each stage's results */
    for (int index = 0; index < st->stage_count; index++) {
        const stage *own = st->stages[index];
        graft map = {.axes = {0, 1, 2}};
        for (int input = 0; input < own->spec.input_count; input++) {
            const field_id source = own->spec.inputs[input].source;
            const int maker = field_stage(source);
            map.sources[input] =
                maker == NONE ? source : source + (places[maker] - maker) * MAX_FIELDS;
            map.values[input] = NONE;
        }
        TRY(own->shares_columns ? add_parts(parts, own, &map) : add_whole(parts, own, &map));
        places[index] = parts->stage_count - 1;
    }
    return stencil_finish(parts);
}

stencl_status stencil_split(stencil *st)
{
    if (st->is_composed || st->is_split)
        return STENCL_OK;
    int count = 0;
    for (int index = 0; index < st->stage_count && st->stage_count + count < MAX_STAGES; index++) {
        if (may_split(st, index))
            TRY(try_splitting(st, index, &st->stages[index]->shares_columns));
        count += st->stages[index]->shares_columns;
    }
    if (count == 0)
        return STENCL_OK;
    st->split = calloc(1, sizeof *st->split);
    if (!st->split)
        return FAIL_MEMORY("a stencil");
    st->split->is_split = true;
    return build_split(st, st->split);
}
