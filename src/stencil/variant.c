#include "stencil/variant.h"

#include "stencil/ranges.h"

#include <string.h>

enum { MAX_BAKED_STEP = 4, MAX_INTERLEAVED = 3 };

int variant_axis(const variant *chosen, int operator_axis)
{
    int axis = 0;
    while (axis < AXIS_X && chosen->operator_axis[axis] != operator_axis)
        axis++;
    return axis;
}

offsets variant_offsets(const variant *chosen, offsets own)
{
    offsets moved;
    for (int axis = 0; axis < STENCIL_AXES; axis++)
        moved.on[axis] =
            chosen->operator_axis[axis] == NONE ? 0 : own.on[chosen->operator_axis[axis]];
    return moved;
}

int variant_real_type(const variant *chosen)
{
    return chosen->float64 ? TYPE_FLOAT64 : chosen->int16 ? TYPE_INT16 : TYPE_FLOAT32;
}

int variant_real_size(const variant *chosen)
{
    return type_size(variant_real_type(chosen));
}

bool variant_extrapolates(const variant *chosen)
{
    bool does = false;
    for (int axis = 0; axis < STENCIL_AXES; axis++)
        does |= chosen->form.border[axis] == BORDER_EXTRAPOLATE;
    return does;
}

int first_scalar_of(const group *g, int stage_index)
{
    int first = 0;
    for (int index = 0; index < stage_index; index++)
        first += group_spec(g, index)->scalar_count;
    return first;
}

int first_entry_of(const group *g, int stage_index)
{
    int first = 0;
    for (int index = 0; index < stage_index; index++)
        first += group_spec(g, index)->table_count;
    return first;
}

static int baked_step(const frame *arranged, int port)
{
    const frame_axis *channel = &arranged->axes[AXIS_CHANNEL];
    const int64_t size = (int64_t)stencl_dtype_size(arranged->ports[port].dtype);
    for (int step = 1; step <= MAX_BAKED_STEP; step++)
        if (arranged->axes[AXIS_X].strides[port] == step * size * channel->size &&
            (channel->size == 1 || channel->strides[port] == step * size))
            return step;
    return 0;
}

static void describe_port(variant *chosen, const frame *arranged, int port)
{
    const view *array = &arranged->ports[port];
    port_form *described = &chosen->form.ports[port];
    described->type = (int)array->dtype;
    described->step = baked_step(arranged, port);
    described->components = array->components;
    described->interleaved = view_is_interleaved(array) && described->step == array->components &&
                             array->components <= MAX_INTERLEAVED;
    described->first_word = chosen->word_count;
    chosen->word_count += PORT_COMPONENT_STRIDE + (array->components > 1);
}

static void describe_input(variant *chosen, const group *g, int stage_index,
                           const spec_input *input, field_place place)
{
    kernel_form *form = &chosen->form;
    input_form *described = &form->inputs[form->input_count];
    described->port = place.array;
    described->component = place.component;
    described->border_scalar = first_scalar_of(g, stage_index) + input->border_scalar;
    const offsets radius = variant_offsets(chosen, input->radius);
    memcpy(described->radius, radius.on, sizeof radius.on);
    described->is_read = input->is_read;
    described->stage = stage_index;
    described->feeder =
        place.array != NONE
            ? NONE
            : form->stages[field_stage(input->source) - g->first].first_output + place.component;
    form->input_count++;

    const spec_loop *loop = &input->loop;
    if (loop->kind == NO_LOOP)
        return;
    described->loop = loop->kind;
    described->loop_axis = loop->axis == NONE ? AXIS_X : variant_axis(chosen, loop->axis);
    described->sums = loop->sums;
    described->is_long = loop_is_long(loop);
    described->first_word = chosen->word_count;
    chosen->word_count += WORDS_OF_LOOP(loop->kind);
}

static void describe_stage(variant *chosen, const group *g, int index, const group_job *bound)
{
    kernel_form *form = &chosen->form;
    const spec *s = group_spec(g, index);
    form->stages[index] = (stage_form){form->input_count,
                                       form->input_count + s->input_count,
                                       form->output_count,
                                       form->output_count + s->output_count,
                                       {0}};
    form->uses_place |= s->uses_place;
    form->reduction_count += s->reduction_count;
    for (int axis = 0; axis < STENCIL_AXES; axis++) {
        const int own = chosen->operator_axis[axis];
        if (own != NONE && s->extent.on[own] > 0)
            form->stages[index].border[axis] = (int)group_stage(g, index)->borders[own];
    }
    for (int input = 0; input < s->input_count; input++)
        describe_input(chosen, g, index, &s->inputs[input], bound->inputs[form->input_count]);
    for (int output = 0; output < s->output_count; output++) {
        const field_place place =
            index < g->count - 1 ? (field_place){NONE, 0}
                                 : job_find_field(&bound->work, bound->work.input_count, output);
        const int type = place.array == NONE ? TYPE_FLOAT64 : form->ports[place.array].type;
        const bool fits =
            type_kind(type) == KIND_FLOAT || (g->count == 1 && always_fits(s, form, type));
        chosen->fitted_types[form->output_count] = fits ? NO_TYPE : type;
        form->outputs[form->output_count++] =
            (output_form){place.array, place.component, NONE, s->outputs[output].reduction, {0}};
    }
}

const spec_input *variant_input(const variant *chosen, const group *g, int input)
{
    const int index = chosen->form.inputs[input].stage;
    return &group_spec(g, index)->inputs[input - chosen->form.stages[index].first_input];
}

/* The first that is read off centre, since that one has the constant of their border. */
static int find_holder(const variant *chosen, const group *g, int input)
{
    const field_id source = variant_input(chosen, g, input)->source;
    int holder = NONE;
    for (int other = 0; other < chosen->form.input_count; other++) {
        const spec_input *read = variant_input(chosen, g, other);
        if (read->source == source && !is_centre(read->extent))
            return g->count > 1 ? other : input;
        holder = holder == NONE && read->source == source ? other : holder;
    }
    return holder;
}

static void connect_input(variant *chosen, const group *g, int input)
{
    kernel_form *form = &chosen->form;
    input_form *read = &form->inputs[input];
    read->holder = find_holder(chosen, g, input);
    if (read->feeder == NONE)
        return;
    output_form *fed = &form->outputs[read->feeder];
    fed->feeds = read->holder;
    const spec_input *own = variant_input(chosen, g, input);
    /* Columns of an array are right beyond it, whatever its border. */
    if (field_overhangs(g->st, own->source) ||
        (read->stage == 1 && group_stage(g, 0)->makes_columns))
        return;
    const offsets extent = variant_offsets(chosen, own->extent);
    for (int axis = 0; axis < STENCIL_AXES; axis++)
        if (extent.on[axis] > 0 &&
            !border_carries_over(g, read->stage, chosen->operator_axis[axis]))
            fed->border[axis] = form->stages[read->stage].border[axis];
}

void variant_describe(variant *chosen, const group *g, const group_job *bound,
                      const frame *arranged)
{
    memset(chosen, 0, sizeof *chosen);
    kernel_form *form = &chosen->form;
    chosen->float64 = g->float64;
    chosen->word_count = first_scalar_of(g, g->count);
    form->stage_count = g->count;
    form->port_count = arranged->port_count;
    form->channels = (int)arranged->axes[AXIS_CHANNEL].size;
    for (int axis = 0; axis < STENCIL_AXES; axis++) {
        const int own = chosen->operator_axis[axis] = arranged->axes[axis].operator_axis;
        form->border[axis] = own == NONE ? BORDER_CLAMP : (int)group_border(g, own);
    }
    for (int port = 0; port < form->port_count; port++)
        describe_port(chosen, arranged, port);
    for (int index = 0; index < g->count; index++)
        describe_stage(chosen, g, index, bound);
    for (int input = 0; input < form->input_count; input++)
        connect_input(chosen, g, input);
}

hash variant_key(const variant *chosen, const group *g)
{
    const kernel_form *form = &chosen->form;
    hash key = {0};
    for (int index = 0; index < g->count; index++)
        hash_add(&key, &group_spec(g, index)->identity, sizeof(hash));
    hash_add(&key, chosen,
             offsetof(variant, form.ports) + (size_t)form->port_count * sizeof(port_form));
    hash_add(&key, form->inputs, (size_t)form->input_count * sizeof(input_form));
    hash_add(&key, form->outputs, (size_t)form->output_count * sizeof(output_form));
    if (chosen->root == ROOT_ROWS)
        hash_add(&key, &chosen->rows, sizeof chosen->rows);
    if (chosen->root == ROOT_MARCH)
        hash_add(&key, &chosen->march, sizeof chosen->march);
    return key;
}

bool variant_has(const variant *chosen, kernel_role role)
{
    switch (role) {
    case KERNEL_LOOSE: return chosen->loose.on[AXIS_X] > 0;
    case KERNEL_PACKED: return chosen->packed.on[AXIS_X] > 0;
    case KERNEL_JOIN_PARTIALS: return chosen->form.reduction_count > 0;
    default: return true;
    }
}

int variant_kernel(const variant *chosen, kernel_role role)
{
    int index = 0;
    for (int earlier = 0; earlier < (int)role; earlier++)
        index += variant_has(chosen, (kernel_role)earlier);
    return index;
}
