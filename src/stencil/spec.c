#include "stencil/spec.h"

#include "base/error.h"

#include <stdlib.h>
#include <string.h>

bool operation_is_basic(operation op)
{
#define IS_IT(name, operands, meaning) op == OP_##name ||
    return BASIC_OPERATIONS(IS_IT) false;
}

int operation_operand_count(operation op)
{
#define OPERAND_COUNT(name, operands, meaning) [OP_##name] = (operands),
    static const int counts[OPERATION_COUNT] = {OPERATIONS(OPERAND_COUNT)};
    return counts[op];
}

/* Gives index 0, which is safe to build on until spec_finish() reports the failure. */
static int give_up(spec *s, stencl_status status)
{
    s->status = status;
    return 0;
}

static bool has_room_for_array(spec *s)
{
    if (s->input_count + s->output_count < MAX_ARRAYS)
        return true;
    give_up(s, FAIL_ARGUMENT("a stencil has at most %d inputs and outputs in all", MAX_ARRAYS));
    return false;
}

int spec_add_input(spec *s, int source, int border_scalar)
{
    if (!has_room_for_array(s))
        return 0;
    s->inputs[s->input_count] = (spec_input){.source = source, .border_scalar = border_scalar};
    return s->input_count++;
}

int spec_add_output(spec *s, node_id value)
{
    if (!has_room_for_array(s))
        return 0;
    s->outputs[s->output_count] = (spec_output){.value = value};
    return s->output_count++;
}

int spec_add_sum(spec *s, node_id value)
{
    const int output = spec_add_output(s, value);
    s->outputs[output].summed = 1;
    return output;
}

int spec_add_scalar(spec *s, double value)
{
    if (s->scalar_count == MAX_SCALARS)
        return give_up(s, FAIL_ARGUMENT("a stencil has at most %d scalars", MAX_SCALARS));
    s->scalars[s->scalar_count] = value;
    return s->scalar_count++;
}

int spec_add_to_table(spec *s, double value)
{
    if (s->table_count == s->table_capacity) {
        const int capacity = 2 * s->table_capacity + 64;
        double *table = realloc(s->table, (size_t)capacity * sizeof *table);
        if (!table)
            return give_up(s, FAIL_MEMORY("a stencil's weights"));
        s->table = table;
        s->table_capacity = capacity;
    }
    s->table[s->table_count] = value;
    return s->table_count++;
}

static bool grow_nodes(spec *s)
{
    const int capacity = 2 * s->node_capacity + 64;
    node *nodes = realloc(s->nodes, (size_t)capacity * sizeof *nodes);
    if (!nodes)
        return false;
    s->nodes = nodes;
    node_id *chain = realloc(s->chain, (size_t)capacity * sizeof *chain);
    if (!chain)
        return false;
    s->chain = chain;
    s->node_capacity = capacity;
    return true;
}

static node_id find_or_add(spec *s, const node *wanted)
{
    hash key = {0};
    hash_add(&key, wanted, sizeof *wanted);
    node_id *bucket = &s->buckets[key.low % SPEC_BUCKETS];
    for (node_id id = *bucket - 1; id >= 0; id = s->chain[id] - 1)
        if (memcmp(&s->nodes[id], wanted, sizeof *wanted) == 0)
            return id;
    if (s->node_count == s->node_capacity && !grow_nodes(s))
        return give_up(s, FAIL_MEMORY("a stencil"));
    s->nodes[s->node_count] = *wanted;
    s->chain[s->node_count] = *bucket;
    *bucket = ++s->node_count;
    return s->node_count - 1;
}

void spec_note_read(spec *s, offsets *radius, offsets offset)
{
    int axes_off_centre = 0;
    for (int axis = 0; axis < STENCIL_AXES; axis++) {
        const int distance = abs(offset.on[axis]);
        axes_off_centre += distance > 0;
        if (distance > radius->on[axis])
            radius->on[axis] = distance;
        if (distance > s->radius.on[axis])
            s->radius.on[axis] = distance;
    }
    s->reads_corners |= axes_off_centre > 1;
}

node_id spec_read(spec *s, int input, offsets offset)
{
    spec_note_read(s, &s->inputs[input].radius, offset);
    return find_or_add(s, &(node){.op = OP_READ, .index = input, .offset = offset});
}

node_id spec_constant(spec *s, double value)
{
    node constant = {.op = OP_CONSTANT};
    memcpy(&constant.constant_bits, &value, sizeof value);
    return find_or_add(s, &constant);
}

uint64_t real_bits(double value, bool float64)
{
    const float narrow = (float)value;
    uint32_t narrow_bits;
    uint64_t bits;
    memcpy(&narrow_bits, &narrow, sizeof narrow);
    memcpy(&bits, &value, sizeof value);
    return float64 ? bits : narrow_bits;
}

double node_constant(const node *constant)
{
    double value;
    memcpy(&value, &constant->constant_bits, sizeof value);
    return value;
}

node_id spec_scalar(spec *s, int index)
{
    return find_or_add(s, &(node){.op = OP_SCALAR, .index = index});
}

node_id spec_parameter(spec *s, double value)
{
    return spec_scalar(s, spec_add_scalar(s, value));
}

node_id spec_table(spec *s, int index)
{
    return find_or_add(s, &(node){.op = OP_TABLE, .index = index});
}

node_id spec_place(spec *s, int axis)
{
    s->uses_place = true;
    return find_or_add(s, &(node){.op = OP_PLACE, .index = axis});
}

node_id spec_operation(spec *s, operation op, const node_id operands[4])
{
    node made = {.op = op};
    memcpy(made.operands, operands, (size_t)operation_operand_count(op) * sizeof *operands);
    return find_or_add(s, &made);
}

stencl_status spec_finish(spec *s)
{
    TRY(s->status);
    s->identity = (hash){0};
    hash_add(&s->identity, s->nodes, (size_t)s->node_count * sizeof *s->nodes);
    hash_add(&s->identity, s->outputs, (size_t)s->output_count * sizeof *s->outputs);
    return STENCL_OK;
}

void spec_free(spec *s)
{
    free(s->nodes);
    free(s->chain);
    free(s->table);
}
