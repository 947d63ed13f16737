#include "stencil/spec.h"

#include "base/error.h"
#include "stencil/ranges.h"
#include "stencil/slots.h"

#include <stdlib.h>
#include <string.h>

bool operation_is_basic(operation op)
{
#define IS_IT(name, operands, meaning) op == OP_##name ||
    return BASIC_OPERATIONS(IS_IT) false;
}

bool operation_is_number(operation op)
{
    return op == OP_CONSTANT || op == OP_SCALAR || op == OP_TABLE;
}

int operation_operand_count(operation op)
{
#define OPERAND_COUNT(name, operands, meaning) [OP_##name] = (operands),
    static const int counts[OPERATION_COUNT] = {OPERATIONS(OPERAND_COUNT)};
    return counts[op];
}

const char *operation_name(operation op)
{
#define SPELLING(name, operands, meaning) [OP_##name] = #name,
    static const char *const names[OPERATION_COUNT] = {OPERATIONS(SPELLING)};
    return names[op];
}

/* Gives index 0, which is safe to build on until spec_finish() reports the failure. */
static int give_up(spec *s, stencl_status status)
{
    s->status = status;
    return 0;
}

int spec_add_input(spec *s, field_id source, int border_scalar)
{
    if (s->input_count == MAX_FIELDS)
        return give_up(s, FAIL_ARGUMENT("a stage has at most %d inputs", MAX_FIELDS));
    s->inputs[s->input_count] = (spec_input){.source = source, .border_scalar = border_scalar};
    return s->input_count++;
}

int spec_add_output(spec *s, node_id value)
{
    if (s->output_count == MAX_FIELDS)
        return give_up(s, FAIL_ARGUMENT("a stage has at most %d outputs", MAX_FIELDS));
    s->outputs[s->output_count] = (spec_output){.value = value};
    return s->output_count++;
}

int spec_add_reduction(spec *s, int reduction, node_id value)
{
    const int output = spec_add_output(s, value);
    s->outputs[output].reduction = reduction;
    s->reduction_count++;
    return output;
}

int spec_add_scalar(spec *s, double value)
{
    if (s->scalar_count == MAX_SCALARS)
        return give_up(s, FAIL_ARGUMENT("a stencil has at most %d scalars", MAX_SCALARS));
    s->scalars[s->scalar_count] = value;
    s->run_scalars[s->scalar_count] = NONE;
    return s->scalar_count++;
}

int spec_add_run_scalar(spec *s, int index)
{
    int found = 0;
    while (found < s->scalar_count && s->run_scalars[found] != index)
        found++;
    if (found == s->scalar_count)
        found = spec_add_scalar(s, 0);
    s->run_scalars[found] = index;
    return found;
}

static int add_to_table(spec *s, double value)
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

static node_id *bucket_of(const spec *s, const node *wanted)
{
    hash key = {0};
    hash_add(&key, wanted, sizeof *wanted);
    return &s->buckets[key.low % (uint64_t)s->node_capacity];
}

static void file_node(spec *s, node_id id)
{
    node_id *bucket = bucket_of(s, &s->nodes[id]);
    s->chain[id] = *bucket;
    *bucket = id + 1;
}

static bool grow_nodes(spec *s)
{
    const size_t capacity = 2 * (size_t)s->node_capacity + 64;
    node *nodes = realloc(s->nodes, capacity * sizeof *nodes);
    if (!nodes)
        return false;
    s->nodes = nodes;
    node_id *lists = calloc(2 * capacity, sizeof *lists);
    if (!lists)
        return false;
    free(s->buckets);
    s->buckets = lists;
    s->chain = lists + capacity;
    s->node_capacity = (int)capacity;
    for (node_id id = 0; id < s->node_count; id++)
        file_node(s, id);
    return true;
}

static node_id find_or_add(spec *s, const node *wanted)
{
    for (node_id id = s->buckets ? *bucket_of(s, wanted) - 1 : -1; id >= 0; id = s->chain[id] - 1)
        if (memcmp(&s->nodes[id], wanted, sizeof *wanted) == 0)
            return id;
    if (s->node_count == MAX_NODES)
        return give_up(s, FAIL_ARGUMENT("a point function has at most %d operations, numbers and "
                                        "reads in all",
                                        MAX_NODES));
    if (s->node_count == s->node_capacity && !grow_nodes(s))
        return give_up(s, FAIL_MEMORY("a stencil"));
    s->nodes[s->node_count] = *wanted;
    file_node(s, s->node_count);
    return s->node_count++;
}

static void note_look(spec *s, int input, offsets offset, bool matters)
{
    widen(&s->extent, offset);
    widen(&s->inputs[input].extent, offset);
    if (matters)
        widen(&s->inputs[input].reach, offset);
    s->reads_corners |= (offset.on[0] != 0) + (offset.on[1] != 0) + (offset.on[2] != 0) > 1;
}

static node_id add_read(spec *s, int input, offsets offset, bool matters)
{
    note_look(s, input, offset, matters);
    widen(&s->inputs[input].radius, offset);
    return find_or_add(s, &(node){.op = OP_READ, .index = input, .offset = offset});
}

node_id spec_read(spec *s, int input, offsets offset)
{
    return add_read(s, input, offset, true);
}

node_id spec_weigh(spec *s, int input, tap weighed, node_id sum)
{
    const node_id weight = spec_weight(s, weighed.weight);
    const node_id term = add_read(s, input, weighed.offset, weighed.weight != 0);
    return SPEC_OP(s, OP_WEIGH, weight, term, sum);
}

static void *copy_weights(spec *s, const void *weights, size_t size)
{
    void *copy = malloc(size);
    if (copy)
        return memcpy(copy, weights, size);
    give_up(s, FAIL_MEMORY("a stencil's weights"));
    return NULL;
}

static node_id add_sum(spec *s, int input, int kind)
{
    s->has_loops = true;
    s->inputs[input].loop.sums |= 1 << kind;
    return find_or_add(s, &(node){.op = OP_SUM, .index = input, .sum_kind = kind});
}

node_id spec_sum_rows(spec *s, int input, int axis, int radius, const double *weights, int kind)
{
    spec_loop *loop = &s->inputs[input].loop;
    if (loop->kind == NO_LOOP) {
        *loop = (spec_loop){.kind = LOOP_ROWS, .axis = axis, .count = radius + 1};
        loop->weights = copy_weights(s, weights, SUM_KINDS * (size_t)loop->count * sizeof *weights);
        note_look(s, input, along(CENTRE, axis, radius), true);
    }
    return add_sum(s, input, kind);
}

node_id spec_sum_taps(spec *s, int input, const tap *taps, int count)
{
    spec_input *summed = &s->inputs[input];
    summed->loop = (spec_loop){.kind = LOOP_TAPS, .axis = NONE, .count = count};
    summed->loop.taps = copy_weights(s, taps, (size_t)count * sizeof *taps);
    for (int index = 0; index < count; index++)
        note_look(s, input, taps[index].offset, taps[index].weight != 0);
    for (int axis = 0; axis < STENCIL_AXES; axis++)
        if (summed->extent.on[axis] > 0 &&
            is_centre(along(summed->extent, axis, -summed->extent.on[axis])))
            summed->loop.axis = axis;
    return add_sum(s, input, SUM_EVEN);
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

node_id spec_weight(spec *s, double value)
{
    const node entry = {.op = OP_TABLE, .index = add_to_table(s, value)};
    return find_or_add(s, &entry);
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
    TRY(assign_slots(s));
    for (const node *n = s->nodes; n < s->nodes + s->node_count; n++)
        if (n->op == OP_READ)
            s->inputs[n->index].is_read = true;
    find_integer_gain(s);
    s->identity = (hash){0};
    hash_add(&s->identity, s->nodes, (size_t)s->node_count * sizeof *s->nodes);
    hash_add(&s->identity, s->outputs, (size_t)s->output_count * sizeof *s->outputs);
    return STENCL_OK;
}

void spec_free(spec *s)
{
    free(s->nodes);
    free(s->buckets);
    free(s->slots);
    for (int input = 0; input < s->input_count; input++) {
        free(s->inputs[input].loop.weights);
        free(s->inputs[input].loop.taps);
    }
    free(s->table);
}
