/* Writes point(), which computes one stage's results from what its neighbourhood has. */
#include "stencil/generate.h"

#include <inttypes.h>
#include <stdlib.h>

/* Of a point function that is written in parts. Compilers take more than linear time, or all their
 * stack, over one long function. */
enum { PART_NODES = 512 };

typedef struct point_writer {
    text *source;
    const variant *chosen;
    const spec *spec;
    const stage_form *form;
    int first_scalar;
    int first_entry;
    int *latest_parts; /* for each node, the latest part that has it as a variable, from 1 */
    int part;
} point_writer;

static void write_fetch(const point_writer *w, const node *n)
{
    const offsets at = variant_offsets(w->chosen, n->offset);
    const int input = w->form->first_input + n->index;
    switch (n->op) {
    case OP_READ:
        text_format(w->source, "read_at(n, %d, %d, %d, %d);", input, at.on[0], at.on[1], at.on[2]);
        break;
    case OP_SUM:
        text_format(w->source, "sum_at(n, %d, %s);", input, sum_enumerator(n->sum_kind));
        break;
    case OP_SCALAR:
        text_format(w->source, "scalar(n->job, %d);", w->first_scalar + n->index);
        break;
    case OP_TABLE:
        text_format(w->source, "table_entry(n->job, %d);", w->first_entry + n->index);
        break;
    case OP_PLACE:
        text_format(w->source, "place_at(n, AXIS_%c);", "ZYX"[variant_axis(w->chosen, n->index)]);
        break;
    default:
        /* As bits, which neither the locale nor the compiler's parser can change. */
        text_format(w->source, "REAL_FROM_BITS((u64)0x%" PRIx64 "); /* %s */",
                    real_bits(node_constant(n), w->chosen->float64),
                    number_text(node_constant(n)).text);
    }
}

/* Makes sure that this part has a node as a variable. */
static void declare(const point_writer *w, node_id id)
{
    if (w->latest_parts[id] == w->part)
        return;
    w->latest_parts[id] = w->part;
    text_format(w->source, "    const value v%d = ", id);
    if (w->spec->slots[id] == NONE)
        write_fetch(w, &w->spec->nodes[id]);
    else
        text_format(w->source, "carried[%d];", w->spec->slots[id]);
    text_append(w->source, "\n");
}

static void write_operation(const point_writer *w, node_id id)
{
    const node *n = &w->spec->nodes[id];
    const int operand_count = operation_operand_count(n->op);
    for (int which = 0; which < operand_count; which++)
        declare(w, n->operands[which]);
    w->latest_parts[id] = w->part;
    text_format(w->source, "    const value v%d = op_%s(", id, operation_name(n->op));
    for (int which = 0; which < operand_count; which++)
        text_format(w->source, "%sv%d", which > 0 ? ", " : "", n->operands[which]);
    text_append(w->source, ");\n");
}

static void write_operations(const point_writer *w, node_id first, node_id end)
{
    for (node_id id = first; id < end; id++)
        if (w->spec->slots[id] != NONE)
            write_operation(w, id);
}

/* A part leaves, in each slot that it used, the last value that had it. */
static void write_part(const point_writer *w, node_id first, node_id end)
{
    text_format(w->source, "NOINLINE void part_%d(const neighbourhood *n, value *carried)\n{\n",
                w->part);
    write_operations(w, first, end);
    for (node_id id = first; id < end; id++) {
        node_id later = id + 1;
        while (later < end && w->spec->slots[later] != w->spec->slots[id])
            later++;
        if (w->spec->slots[id] != NONE && later == end)
            text_format(w->source, "    carried[%d] = v%d;\n", w->spec->slots[id], id);
    }
    text_append(w->source, "}\n\n");
}

static void write_results(const point_writer *w)
{
    for (int own = 0; own < w->spec->output_count; own++) {
        const node_id value = w->spec->outputs[own].value;
        const int output = w->form->first_output + own;
        const int type = w->chosen->fitted_types[output];
        declare(w, value);
        if (type == NO_TYPE)
            text_format(w->source, "    results[%d] = v%d;\n", output, value);
        else
            text_format(w->source, "    results[%d] = fit_to_type(%s, v%d);\n", output,
                        type_enumerator(type), value);
    }
}

static void write_stage(point_writer *w, int index)
{
    const int count = w->spec->node_count;
    for (node_id first = 0; w->chosen->in_parts && first < count; first += PART_NODES, w->part++)
        write_part(w, first, count - first < PART_NODES ? count : first + PART_NODES);
    text_format(w->source, "INLINE void stage_%d(const neighbourhood *n, value *results)\n{\n",
                index);
    if (w->chosen->in_parts)
        text_format(w->source, "    value carried[%d];\n", w->spec->slot_count + 1);
    else
        write_operations(w, 0, count);
    for (int part = 1; part < w->part; part++)
        text_format(w->source, "    part_%d(n, carried);\n", part);
    write_results(w);
    text_append(w->source, "}\n\n");
}

void generate_point(text *source, const group *g, const variant *chosen)
{
    for (int index = 0; index < g->count; index++) {
        const spec *s = group_spec(g, index);
        point_writer w = {source,
                          chosen,
                          s,
                          &chosen->form.stages[index],
                          first_scalar_of(g, index),
                          first_entry_of(g, index),
                          calloc((size_t)s->node_count, sizeof(int)),
                          1};
        if (w.latest_parts)
            write_stage(&w, index);
        source->failed |= !w.latest_parts;
        free(w.latest_parts);
    }
    text_append(source,
                "INLINE void point(int stage, const neighbourhood *n, value *results)\n{\n");
    for (int index = 0; index < g->count; index++)
        text_format(source, "    if (stage == %d)\n        stage_%d(n, results);\n", index, index);
    text_append(source, "}\n");
}
