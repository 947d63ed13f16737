/* Writes a variant as constants. Fields are labelled by comments, since CUDA's C++ has no
 * designated initializers. */
#include "stencil/generate.h"

#include "base/integers.h"

#define TYPE_NAME(name, word, lane, element, size, kind) #name,
static const char *const TYPES[] = {"NO_TYPE", ALL_TYPES(TYPE_NAME)};
static const char *const SUMS[] = {"SUM_EVEN", "SUM_ODD", "SUM_CURVE"};
static const char *const BORDERS[] = {"0",
                                      "BORDER_CLAMP",
                                      "BORDER_CONSTANT",
                                      "BORDER_WRAP",
                                      "BORDER_SYMMETRIC",
                                      "BORDER_REFLECT101",
                                      "BORDER_EXTRAPOLATE"};
static const char *const AXES[] = {"AXIS_Z", "AXIS_Y", "AXIS_X"};
static const char *const LOOPS[] = {"NO_LOOP", "LOOP_ROWS", "LOOP_TAPS"};
static const char *const REDUCTIONS[] = {"NO_REDUCTION", "REDUCE_SUM", "REDUCE_MINIMUM",
                                         "REDUCE_MAXIMUM"};

const char *type_enumerator(int type)
{
    return TYPES[type];
}

const char *sum_enumerator(int kind)
{
    return SUMS[kind];
}

static void define(text *source, const char *name, int value)
{
    text_format(source, "#define %s %d\n", name, value);
}

static void define_axes(text *source, const char *name, const int *values)
{
    for (int axis = 0; axis < STENCIL_AXES; axis++)
        text_format(source, "#define %s_%c %d\n", name, "ZYX"[axis], values[axis]);
}

static void define_port_list(text *source, const char *name, const char *type, int count)
{
    text_format(source, "#define %s", name);
    for (int port = 0; port < count; port++)
        text_format(source, "%s %sport%d", port > 0 ? "," : "", type, port);
    text_append(source, "\n");
}

/* A loop over long stages would be too large for a compiler to unroll. */
static void define_stage_list(text *source, int count)
{
    text_append(source, "#define EACH_STAGE(DO)");
    for (int index = 0; index < count; index++)
        text_format(source, " DO(%d)", index);
    text_append(source, "\n");
}

static void define_slides(text *source, const variant *chosen)
{
    const slide_shape *shape = &chosen->slides;
    define(source, "DOWN_STAGE", shape->down_stage);
    define(source, "SLIDE", shape->slide);
    define(source, "WIDEST_WINDOW", shape->widest_window);
    define(source, "PANEL_BATCH", shape->panel_batch);
    define(source, "SAMPLES_EDGES", shape->samples_edges);
    if (chosen->root != ROOT_TILES)
        return;
    define(source, "POINTS_AT_ONCE", shape->points_at_once);
    define(source, "TILE_ROWS", shape->tile_rows);
    define(source, "TILE_PITCH", shape->tile_pitch);
    define(source, "TILE_NUMBERS", shape->tile_numbers);
    define(source, "PANEL_PAIRS", shape->panel_pairs);
}

static void define_set(text *source, const char *name, unsigned set, const char *const *members,
                       int count)
{
    text_format(source, "#define %s (0", name);
    for (int member = 0; member < count; member++)
        if (set >> member & 1)
            text_format(source, " | 1 << %s", members[member]);
    text_append(source, ")\n");
}

static void define_march(text *source, const variant *chosen)
{
    const march_shape *shape = &chosen->march;
    define_axes(source, "BLOCK", shape->block.on);
    define_axes(source, "ITEMS", shape->items.on);
    define_axes(source, "RADIUS", shape->radius);
    define(source, "RIM_Y", shape->rim_y);
    define(source, "RIM_X", shape->rim_x);
    define(source, "DEEPEST_WINDOW", shape->deepest_window);
    define(source, "CELL_COUNT", shape->cell_count);
    define(source, "FARTHEST_FRONT", shape->farthest_front);
    define(source, "FARTHEST_BACK", shape->farthest_back);
    define(source, "WARMING_TURNS", shape->warming_turns);
    define(source, "TURNS_AT_ONCE", shape->turns_at_once);
    define(source, "LOADS_AHEAD", shape->loads_ahead);
    define(source, "IS_PACKED", shape->is_packed);
    /* As a list and not a loop, so that each is a constant before anything is unrolled. */
    text_append(source, "#define IN_ORDER(FOR_INPUT, FOR_STAGE)");
    for (int index = 0; index < chosen->form.stage_count; index++) {
        const stage_form *own = &chosen->form.stages[index];
        for (int input = own->first_input; input < own->end_input; input++)
            text_format(source, " FOR_INPUT(%d)", input);
        text_format(source, " FOR_STAGE(%d)", index);
    }
    text_append(source, "\n");
}

static void define_what_is_used(text *source, const variant *chosen)
{
    const kernel_form *form = &chosen->form;
    unsigned types = 0;
    for (int port = 0; port < form->port_count; port++)
        types |= 1U << form->ports[port].type;
    unsigned borders = 0;
    for (int axis = 0; axis < STENCIL_AXES; axis++)
        borders |= 1U << form->border[axis];
    for (const stage_form *own = form->stages; own < form->stages + form->stage_count; own++)
        for (int axis = 0; axis < STENCIL_AXES; axis++)
            borders |= 1U << own->border[axis] & ~1U;
    unsigned sums = 0;
    bool has_pairs = false;
    bool has_taps = false;
    bool has_long = false;
    for (const input_form *read = form->inputs; read < form->inputs + form->input_count; read++) {
        sums |= (unsigned)read->sums;
        has_pairs |= read->loop == LOOP_ROWS && read->window == 0;
        has_taps |= read->loop == LOOP_TAPS;
        has_long |= read->is_long != 0;
    }
    if (chosen->slides.slide > 0) /* whose weights come in packets */
        types |= 1U << variant_real_type(chosen);
    define_set(source, "USED_TYPES", types, TYPES, COUNT_OF(TYPES));
    define_set(source, "USED_BORDERS", borders, BORDERS, COUNT_OF(BORDERS));
    define_set(source, "USED_SUMS", sums, SUMS, COUNT_OF(SUMS));
    define(source, "HAS_PAIR_LOOPS", has_pairs);
    define(source, "HAS_TAP_LOOPS", has_taps);
    define(source, "HAS_LONG_LOOPS", has_long);
}

void generate_sizes(text *source, const group *g, const variant *chosen)
{
    const kernel_form *form = &chosen->form;
    define(source, "FLOAT64", chosen->float64);
    if (chosen->int16)
        define(source, "INT16", 1);
    define(source, "STAGE_COUNT", form->stage_count);
    define(source, "INPUT_COUNT", form->input_count);
    define(source, "OUTPUT_COUNT", form->output_count);
    define(source, "WORD_COUNT", chosen->word_count);
    define(source, "ENTRY_COUNT", first_entry_of(g, g->count));
    define(source, "HAS_REDUCTIONS", form->reduction_count > 0);
    define(source, "KERNEL_COUNT", variant_kernel(chosen, KERNEL_ROLE_COUNT));
    define_what_is_used(source, chosen);
    define_port_list(source, "PORT_PARAMETERS", "GLOBAL char *", form->port_count);
    define_port_list(source, "PORT_NAMES", "", form->port_count);
    if (chosen->group_items > 0) {
        define(source, "GROUP_ITEMS", chosen->group_items);
        define(source, "RESIDENT_ITEMS", chosen->resident_items);
    }
    if (chosen->root == ROOT_ROWS) {
        define(source, "LANES", chosen->lanes);
        define_stage_list(source, g->count);
        define(source, "HAS_LOOPS", g->has_loops);
        define(source, "LAYOUT_IS_BAKED", !g->has_loops);
    } else if (chosen->root == ROOT_BLOCKS) {
        define(source, "IN_PARTS", chosen->in_parts);
        define_axes(source, "RADIUS", variant_offsets(chosen, g->extent).on);
        define_axes(source, "LOOSE", chosen->loose.on);
        define_axes(source, "PACKED", chosen->packed.on);
    } else if (chosen->root == ROOT_MARCH) {
        define_march(source, chosen);
    } else {
        define_slides(source, chosen);
    }
}

static void write_number(text *source, const char *label, int value)
{
    if (value == NONE)
        text_format(source, "/* %s */ NONE, ", label);
    else
        text_format(source, "/* %s */ %d, ", label, value);
}

#define FIELD(owner, name) write_number(source, #name, (owner)->name)
#define NAMED_FIELD(name, word) text_format(source, "/* %s */ %s, ", #name, word)
#define AXES_FIELD(owner, name)                                                                    \
    text_format(source, "/* %s */ {%d, %d, %d}, ", #name, (owner)->name[0], (owner)->name[1],      \
                (owner)->name[2])

static void write_borders(text *source, const int *borders)
{
    text_format(source, "/* border */ {%s, %s, %s}, ", BORDERS[borders[AXIS_Z]],
                BORDERS[borders[AXIS_Y]], BORDERS[borders[AXIS_X]]);
}

static void write_stage(text *source, const variant *chosen, int index)
{
    const stage_form *described = &chosen->form.stages[index];
    FIELD(described, first_input);
    FIELD(described, end_input);
    FIELD(described, first_output);
    FIELD(described, end_output);
    write_borders(source, described->border);
}

static void write_port(text *source, const variant *chosen, int index)
{
    const port_form *port = &chosen->form.ports[index];
    NAMED_FIELD(type, type_enumerator(port->type));
    FIELD(port, step);
    FIELD(port, components);
    FIELD(port, interleaved);
    FIELD(port, first_word);
}

static void write_input(text *source, const variant *chosen, int index)
{
    const input_form *input = &chosen->form.inputs[index];
    FIELD(input, port);
    FIELD(input, component);
    FIELD(input, stage);
    FIELD(input, feeder);
    FIELD(input, holder);
    AXES_FIELD(input, radius);
    FIELD(input, is_read);
    FIELD(input, border_scalar);
    if (input->loop == NO_LOOP)
        return;
    text_append(source, "\n         ");
    NAMED_FIELD(loop, LOOPS[input->loop]);
    NAMED_FIELD(loop_axis, AXES[input->loop_axis]);
    FIELD(input, sums);
    FIELD(input, is_long);
    FIELD(input, window);
    FIELD(input, first_word);
}

static void write_output(text *source, const variant *chosen, int index)
{
    const output_form *output = &chosen->form.outputs[index];
    FIELD(output, port);
    FIELD(output, component);
    FIELD(output, feeds);
    NAMED_FIELD(reduction, REDUCTIONS[output->reduction]);
    write_borders(source, output->border);
}

static void write_bundle(text *source, const variant *chosen, int index)
{
    NAMED_FIELD(axis, AXES[chosen->rows.bundles[index].axis]);
    FIELD(&chosen->rows.bundles[index], rows);
}

static void write_sum_outputs(text *source, const variant *chosen, int index)
{
    for (int kind = 0; kind < SUM_KINDS; kind++)
        write_number(source, SUMS[kind], chosen->rows.sum_outputs[index][kind]);
}

static void write_stage_margin(text *source, const variant *chosen, int index)
{
    const int *margin = chosen->layout.stage_margins[index];
    text_format(source, "%d, %d, %d", margin[AXIS_Z], margin[AXIS_Y], margin[AXIS_X]);
}

static void write_ring(text *source, const variant *chosen, int index)
{
    const ring_layout *ring = &chosen->layout.rings[index];
    AXES_FIELD(ring, margin);
    AXES_FIELD(ring, reach);
    FIELD(ring, first_row);
    FIELD(ring, planes);
    FIELD(ring, plane_rows);
    FIELD(ring, rows_above);
    FIELD(ring, passes);
    FIELD(ring, oldest);
}

static void write_list(text *source, const variant *chosen, const char *label, int count,
                       void (*write)(text *source, const variant *chosen, int index))
{
    text_format(source, "\n    /* %s */ {%s", label, count == 0 ? "{0}" : "");
    for (int index = 0; index < count; index++) {
        text_append(source, "\n        {");
        write(source, chosen, index);
        text_append(source, "},");
    }
    text_append(source, "},");
}

static void write_window(text *source, const variant *chosen, int index)
{
    const window_form *window = &chosen->march.form.windows[index];
    AXES_FIELD(window, radius);
    FIELD(window, front);
    FIELD(window, centre);
    FIELD(window, depth);
    FIELD(window, haloed);
    FIELD(window, first_cell);
    FIELD(window, has_halo);
}

static void write_march(text *source, const variant *chosen)
{
    text_append(source, "BAKED march_form MARCH = {\n    /* leads */ {");
    for (int index = 0; index < chosen->form.stage_count; index++)
        text_format(source, "%d, ", chosen->march.form.leads[index]);
    text_append(source, "},");
    write_list(source, chosen, "windows", chosen->form.input_count, write_window);
    text_append(source, "\n};\n");
}

static void write_layout(text *source, const variant *chosen)
{
    const tile_layout *layout = &chosen->layout;
    text_append(source, "BAKED tile_layout BAKED_LAYOUT = {\n    ");
    FIELD(layout, width);
    FIELD(layout, height);
    FIELD(layout, pitch);
    FIELD(layout, lead);
    text_append(source, "\n    ");
    FIELD(layout, first_result);
    FIELD(layout, first_sum);
    FIELD(layout, first_long_sum);
    FIELD(layout, first_spare);
    text_append(source, "\n    ");
    FIELD(layout, place);
    FIELD(layout, first_register);
    FIELD(layout, row_count);
    text_append(source, "\n    ");
    AXES_FIELD(layout, margin);
    write_list(source, chosen, "stage_margins", chosen->form.stage_count, write_stage_margin);
    write_list(source, chosen, "rings", chosen->form.input_count, write_ring);
    text_append(source, "\n};\n");
}

void generate_form(text *source, const group *g, const variant *chosen)
{
    const kernel_form *form = &chosen->form;
    text_append(source, "BAKED kernel_form FORM = {\n    ");
    FIELD(form, stage_count);
    FIELD(form, port_count);
    FIELD(form, input_count);
    FIELD(form, output_count);
    text_append(source, "\n    ");
    FIELD(form, reduction_count);
    FIELD(form, channels);
    FIELD(form, uses_place);
    text_append(source, "\n    ");
    write_borders(source, form->border);
    write_list(source, chosen, "stages", form->stage_count, write_stage);
    write_list(source, chosen, "ports", form->port_count, write_port);
    write_list(source, chosen, "inputs", form->input_count, write_input);
    write_list(source, chosen, "outputs", form->output_count, write_output);
    text_append(source, "\n};\n");
    if (chosen->root == ROOT_MARCH)
        write_march(source, chosen);
    if (chosen->root != ROOT_ROWS)
        return;

    text_format(source, "BAKED rows_form ROWS = {\n    /* block */ {%d, %d}, ",
                chosen->rows.block[AXIS_Z], chosen->rows.block[AXIS_Y]);
    FIELD(&chosen->rows, rows_ahead);
    FIELD(&chosen->rows, gives_borders);
    FIELD(&chosen->rows, gathers_taps);
    FIELD(&chosen->rows, streams_directly);
    FIELD(&chosen->rows, summed_outputs);
    write_list(source, chosen, "bundles", form->stage_count, write_bundle);
    write_list(source, chosen, "sum_outputs", form->input_count, write_sum_outputs);
    text_append(source, "\n};\n");
    if (!g->has_loops)
        write_layout(source, chosen);
}
