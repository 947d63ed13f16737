#include "stencil/compose.h"

#include "base/error.h"
#include "stencil/graft.h"

static int find_axis(const stencil *st, int array_axis)
{
    int own = 0;
    while (own < st->axis_count && st->axes[own] < array_axis)
        own++;
    return own;
}

stencl_status compose_axes(stencil *whole, const stencil *member)
{
    whole->is_composed = true;
    for (int own = 0; own < member->axis_count; own++) {
        const int at = find_axis(whole, member->axes[own]);
        if (member->extent.on[own] == 0 ||
            (at < whole->axis_count && whole->axes[at] == member->axes[own]))
            continue;
        if (whole->axis_count == STENCIL_AXES)
            return FAIL_ARGUMENT("together the stages filter more than %d axes", STENCIL_AXES);
        for (int later = whole->axis_count++; later > at; later--)
            whole->axes[later] = whole->axes[later - 1];
        whole->axes[at] = member->axes[own];
    }
    return STENCL_OK;
}

/* Its type counts toward the arithmetic even if it is never read. */
static void keep_input(spec *s, field_id source)
{
    for (int input = 0; input < s->input_count; input++)
        if (s->inputs[input].source == source)
            return;
    spec_add_input(s, source, 0);
}

static stencl_status copy_stage(stencil *whole, const stencil *member, int index,
                                const field_id *inputs, graft *map)
{
    const stage *from = member->stages[index];
    const int first = whole->stage_count - index;
    for (int input = 0; input < from->spec.input_count; input++) {
        const field_id source = from->spec.inputs[input].source;
        map->sources[input] =
            field_stage(source) == NONE ? inputs[source] : source + first * MAX_FIELDS;
        map->values[input] = NONE;
    }
    spec *s;
    TRY(stencil_add_stage(whole, &s));
    stage *to = stencil_last_stage(whole);
    to->member = first + from->member;
    to->overhangs = from->overhangs;
    to->converts = from->converts;
    to->stored_type = from->stored_type;
    for (int own = 0; own < member->axis_count; own++)
        if (from->spec.extent.on[own] > 0)
            to->borders[map->axes[own]] = from->borders[own];
    node_id values[MAX_FIELDS];
    TRY(spec_graft(s, &from->spec, map, UINT32_MAX, values));
    for (int input = 0; input < from->spec.input_count; input++)
        keep_input(s, map->sources[input]);
    for (int output = 0; output < from->spec.output_count; output++)
        spec_add_output(s, values[output]);
    return STENCL_OK;
}

stencl_status compose_add(stencil *whole, const stencil *member, const field_id *inputs,
                          const int *run_scalars, result *outputs)
{
    graft map = {.run_scalars = run_scalars};
    for (int own = 0; own < member->axis_count; own++)
        map.axes[own] = find_axis(whole, member->axes[own]);
    for (int index = 0; index < member->stage_count; index++)
        TRY(copy_stage(whole, member, index, inputs, &map));
    const spec *last = &stencil_last_stage(member)->spec;
    for (int output = 0; output < last->output_count; output++)
        outputs[output] =
            (result){whole->stage_count * MAX_FIELDS + output, last->outputs[output].reduction};
    return STENCL_OK;
}

/* Its inputs are the results, in order. */
static stencl_status add_converter(stencil *whole, const result *results, int count, spec **s)
{
    TRY(stencil_add_stage(whole, s));
    stencil_last_stage(whole)->member = whole->stage_count - 1;
    stencil_last_stage(whole)->converts = true;
    const int border = spec_add_scalar(*s, 0);
    for (int index = 0; index < count; index++)
        spec_add_input(*s, results[index].field, border);
    return STENCL_OK;
}

stencl_status compose_convert(stencil *whole, result *results, int count, int type)
{
    spec *s;
    TRY(add_converter(whole, results, count, &s));
    stencil_last_stage(whole)->stored_type = type;
    for (int index = 0; index < count; index++)
        results[index].field = stencil_keep(whole, spec_read(s, index, CENTRE));
    return STENCL_OK;
}

stencl_status compose_finish(stencil *whole, const result *results, int count)
{
    spec *s;
    TRY(add_converter(whole, results, count, &s));
    for (int index = 0; index < count; index++) {
        const node_id value = spec_read(s, index, CENTRE);
        if (results[index].reduction == NO_REDUCTION)
            spec_add_output(s, value);
        else
            spec_add_reduction(s, results[index].reduction, value);
    }
    return stencil_finish(whole);
}
