/* usage: prebuild LIST.c LOOPS.h
 * Runs when the library is built. It writes the list of stencil/prebuilt.h, and the point functions
 * of cpu/prebuilt.cl. */
#include "base/text.h"
#include "prebuild/collect.h"
#include "stencil/prebuilt.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_LOOPS = 256, SHORT_LOOP_NODES = 32 };

typedef struct loop {
    prebuilt_spec listed;
    int number;
} loop;

static loop loops[MAX_LOOPS];
static int loop_count;
static text functions;
static const char *misfit; /* a filter that is beyond the limits of cpu/bytecode.h */

static void write_node(const node *n, int *rows, int *scalars)
{
    if (n->op == OP_READ || n->op == OP_SUM) {
        text_format(&functions, "given->rows[%d][x]", (*rows)++);
    } else if (n->op == OP_SCALAR) {
        text_format(&functions, "given->scalars[%d]", (*scalars)++);
    } else if (n->op == OP_CONSTANT) {
        text_format(&functions, "(real)DOUBLE_FROM_BITS(0x%" PRIx64 "U)", n->constant_bits);
    } else {
        text_format(&functions, "op_%s(", operation_name(n->op));
        for (int which = 0; which < operation_operand_count(n->op); which++)
            text_format(&functions, "%sv%d", which > 0 ? ", " : "", n->operands[which]);
        text_append(&functions, ")");
    }
}

static void write_function(const spec *s, const char *name, const loop *added)
{
    text_format(&functions, "#if %s\n", isfinite(s->integer_gain) ? "1" : "!defined(INT16)");
    text_format(&functions,
                "/* %s */\nINLINE void point_%d(const prebuilt_operands *given, i64 x, "
                "real results[][LANES], int lane)\n{\n",
                name, added->number);
    int rows = 0;
    int scalars = 0;
    for (node_id id = 0; id < s->node_count; id++) {
        text_format(&functions, "    const real v%d = ", id);
        write_node(&s->nodes[id], &rows, &scalars);
        text_format(&functions, ";\n    (void)v%d;\n", id);
    }
    for (int output = 0; output < added->listed.output_count; output++)
        text_format(&functions, "    results[%d][lane] = v%d;\n", output,
                    added->listed.outputs[output]);
    text_format(&functions, "}\nDEFINE_PREBUILT(loop_%d, point_%d, %d, %d)\n", added->number,
                added->number, added->listed.output_count, s->node_count <= SHORT_LOOP_NODES);
    text_format(&functions, "#else\n#define loop_%d NULL\n#endif\n\n", added->number);
    if (rows > MAX_PREBUILT_ROWS || scalars > MAX_PREBUILT_NUMBERS)
        misfit = name;
}

static void add_loop(const spec *s, const char *name)
{
    if (s->output_count > MAX_PREBUILT_OUTPUTS || loop_count == MAX_LOOPS) {
        misfit = name;
        return;
    }
    prebuilt_spec listed = {hash_of_nodes(s, s->node_count), s->node_count, 0, {0}};
    for (int output = 0; output < s->output_count; output++)
        if (s->slots[s->outputs[output].value] != NONE)
            listed.outputs[listed.output_count++] = s->outputs[output].value;
    bool is_wanted = listed.output_count > 0;
    for (int index = 0; index < loop_count; index++)
        is_wanted &= !hash_equal(loops[index].listed.nodes, listed.nodes);
    if (!is_wanted)
        return;
    loops[loop_count] = (loop){listed, loop_count};
    write_function(s, name, &loops[loop_count++]);
}

static int longest_first(const void *a, const void *b)
{
    const loop *first = a;
    const loop *second = b;
    const int longer = second->listed.node_count - first->listed.node_count;
    return longer != 0 ? longer : first->number - second->number;
}

static void write_lists(text *list)
{
    text_append(list,
                "#include \"stencil/prebuilt.h\"\n\nconst prebuilt_spec prebuilt_specs[] = {\n");
    text_append(&functions,
                "static void (*const prebuilt_loops[])(const prebuilt_call *call) = {\n");
    for (const loop *next = loops; next < loops + loop_count; next++) {
        const prebuilt_spec *listed = &next->listed;
        text_format(list, "    {{0x%" PRIx64 "U, 0x%" PRIx64 "U}, %d, %d, {", listed->nodes.low,
                    listed->nodes.high, listed->node_count, listed->output_count);
        for (int output = 0; output < listed->output_count; output++)
            text_format(list, "%d, ", listed->outputs[output]);
        text_append(list, "}},\n");
        text_format(&functions, "    loop_%d,\n", next->number);
    }
    text_format(list, "};\nconst int prebuilt_spec_count = %d;\n", loop_count);
    text_append(&functions, "};\n");
}

static bool save(const char *path, text *written)
{
    FILE *file = written->failed ? NULL : fopen(path, "w");
    bool is_saved = file && fputs(written->data, file) >= 0;
    is_saved &= file && fclose(file) == 0;
    if (!is_saved)
        perror(path);
    text_free(written);
    return is_saved;
}

int main(int count, char **arguments)
{
    if (count != 3)
        return 2;
    if (for_each_built_in_spec(add_loop) != STENCL_OK || misfit) {
        (void)fprintf(stderr, "prebuild: cannot take %s\n",
                      misfit ? misfit : stencl_error_message());
        return 1;
    }
    qsort(loops, (size_t)loop_count, sizeof *loops, longest_first);
    text list = {0};
    write_lists(&list);
    return save(arguments[1], &list) && save(arguments[2], &functions) ? 0 : 1;
}
