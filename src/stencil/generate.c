#include "stencil/generate.h"

#include "embedded_kernels.h"

#include <inttypes.h>
#include <string.h>

static void define_axes(text *source, const char *name, const int *values)
{
    for (int axis = 0; axis < STENCIL_AXES; axis++)
        text_format(source, "#undef %s_%c\n#define %s_%c %d\n", name, "ZYX"[axis], name,
                    "ZYX"[axis], values[axis]);
}

static void define_array_list(text *source, const char *name, const char *type, int count)
{
    text_format(source, "#define %s", name);
    for (int array = 0; array < count; array++)
        text_format(source, "%s %sarray%d", array > 0 ? "," : "", type, array);
    text_append(source, "\n");
}

/* What the kernels' preprocessor and array bounds need. */
static void define_sizes(text *source, const variant *chosen)
{
    const kernel_form *form = &chosen->form;
    const int array_count = form->input_count + form->output_count;
    text_format(source, "#define FLOAT64 %d\n#define INPUT_COUNT %d\n#define ARRAY_COUNT %d\n",
                chosen->float64, form->input_count, array_count);
    if (chosen->int16)
        text_append(source, "#define INT16\n");
    if (form->has_sums)
        text_append(source, "#define HAS_SUMS\n");
    if (chosen->lanes)
        text_format(source, "#define LANES %d\n", chosen->lanes);
    define_axes(source, "RADIUS", form->radius);
    define_array_list(source, "ARRAY_PARAMETERS", "GLOBAL char *", array_count);
    define_array_list(source, "ARRAY_NAMES", "", array_count);
}

static void define_form(text *source, const kernel_form *form)
{
    int fields[sizeof *form / sizeof(int)];
    memcpy(fields, form, sizeof fields);
    text_append(source, "BAKED kernel_form FORM = {");
    for (size_t field = 0; field < sizeof fields / sizeof *fields; field++)
        text_format(source, "%d,", fields[field]);
    text_append(source, "};\n");
}

static void write_expression(text *source, const node *n, const variant *chosen)
{
#define FUNCTION_NAME(name, operands, meaning) [OP_##name] = "op_" #name,
    static const char *const functions[OPERATION_COUNT] = {OPERATIONS(FUNCTION_NAME)};
    const offsets at = frame_offsets(&chosen->form, n->offset);
    switch (n->op) {
    case OP_READ:
        text_format(source, "READ(%d, %d, %d, %d", n->index, at.on[0], at.on[1], at.on[2]);
        break;
    case OP_CONSTANT:
        /* As bits, which neither the locale nor the compiler's parser can change. */
        text_format(source, "REAL_FROM_BITS((u64)0x%" PRIx64,
                    real_bits(node_constant(n), chosen->float64));
        break;
    case OP_SCALAR: text_format(source, "SCALAR(%d", n->index); break;
    case OP_TABLE: text_format(source, "TABLE(%d", n->index); break;
    case OP_PLACE: text_format(source, "PLACE(%d", frame_axis_of(&chosen->form, n->index)); break;
    default:
        text_format(source, "%s(", functions[n->op]);
        for (int operand = 0; operand < operation_operand_count(n->op); operand++)
            text_format(source, "%sv%d", operand > 0 ? ", " : "", n->operands[operand]);
    }
    text_append(source, ")");
}

/* A macro, so that each kernel gives READ and PLACE a meaning of its own. */
static void define_point_function(text *source, const spec *pass, const variant *chosen)
{
    text_append(source, "#define POINT_FUNCTION(results) { \\\n");
    for (node_id id = 0; id < pass->node_count; id++) {
        text_format(source, "    const value v%d = ", id);
        write_expression(source, &pass->nodes[id], chosen);
        text_append(source, "; \\\n");
    }
    for (int output = 0; output < pass->output_count; output++)
        text_format(source, "    results[%d] = fit_to_type(%d, v%d); \\\n", output,
                    variant_fitted_type(chosen, output), pass->outputs[output].value);
    text_append(source, "}\n");
}

static void append_files(text *source, const char *const *files)
{
    for (; *files; files++)
        text_append(source, *files);
}

static void define_prefix(text *source, const char *macro, const char *first, const char *second)
{
    text_format(source, "#undef %s\n#define %s(name) %s%s_##name\n", macro, macro, first, second);
}

static void append_block(text *source, const char *kernel, const block_shape *shape, bool is_inside)
{
    define_prefix(source, "NAMED", kernel, is_inside ? "" : "_row");
    define_axes(source, "BLOCK", shape->on);
    text_format(source, "#undef BLOCK_IS_INSIDE\n#define BLOCK_IS_INSIDE %d\n", is_inside);
    text_append(source, block_cl);
}

static void append_blocks(text *source, bool in_packets, const block_shape *shape)
{
    const char *kernel = in_packets ? "packed" : "loose";
    if (shape->on[AXIS_X] == 0)
        return;
    text_format(source, "#undef IN_PACKETS\n#define IN_PACKETS %d\n", in_packets);
    append_block(source, kernel, &(block_shape){{1, 1, shape->on[AXIS_X]}}, false);
    append_block(source, kernel, shape, true);
    define_prefix(source, "BY_ROW", kernel, "_row");
    text_append(source, blocks_cl);
}

#define APPEND_FILES(source, ...) append_files(source, (const char *const[]){__VA_ARGS__, NULL})

void generate_program(text *source, const char *prelude, const spec *pass, const variant *chosen)
{
    text_append(source, prelude);
    define_sizes(source, chosen);
    text_append(source, interface_h);
    define_form(source, &chosen->form);
    define_point_function(source, pass, chosen);
    APPEND_FILES(source, elements_cl, job_cl, arithmetic_cl, border_cl, sums_cl);
    if (chosen->lanes) {
        APPEND_FILES(source, runs_cl, tile_cl, gather_cl, rows_compiled_cl, rows_cl);
    } else {
        APPEND_FILES(source, threads_cl, gather_cl, points_cl, packets_cl, window_cl);
        append_blocks(source, false, &chosen->loose);
        append_blocks(source, true, &chosen->packed);
    }
}
