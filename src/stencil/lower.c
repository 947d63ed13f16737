#include "stencil/lower.h"

#include "base/error.h"
#include "stencil/clusters.h"
#include "stencil/graft.h"

#include <stdlib.h>

typedef struct lowerer {
    const stencil *st;
    uint64_t wide_fields;
    stencil *made;
    stage_notes notes[MAX_STAGES];
    node_id values[MAX_STAGES][MAX_FIELDS]; /* of each stage's outputs, in its cluster */
} lowerer;

static bool needs_float64(int type)
{
    return type == TYPE_FLOAT64 || type_is_wide(type);
}

/* A bit for each field of the job that asks for float64: those of the inputs, and from MAX_FIELDS
 * those of the outputs. */
static uint64_t find_wide_fields(const job *work)
{
    uint64_t wide = 0;
    for (int array = 0, field = 0; array < job_array_count(work); array++) {
        const int type = (int)work->arrays[array].dtype;
        field = array == work->input_count ? MAX_FIELDS : field;
        for (int component = 0; component < work->arrays[array].components; component++, field++)
            if (array < work->input_count ? needs_float64(type) : type == TYPE_FLOAT64)
                wide |= (uint64_t)1 << field;
    }
    return wide;
}

/* What is stored as float64 is computed in it, by the operator that makes it. */
static void widen_makers(lowerer *l, uint32_t last_outputs)
{
    uint32_t wide_outputs[MAX_STAGES] = {0};
    wide_outputs[l->st->stage_count - 1] = last_outputs;
    for (int index = l->st->stage_count - 1; index >= 0; index--) {
        const stage *own = l->st->stages[index];
        if (own->stored_type != NO_TYPE)
            wide_outputs[index] = own->stored_type == TYPE_FLOAT64 ? UINT32_MAX : 0;
        l->notes[own->member].float64 |= wide_outputs[index] != 0;
        for (int output = 0; own->converts && output < own->spec.output_count; output++) {
            const int input = own->spec.nodes[own->spec.outputs[output].value].index;
            const field_id source = own->spec.inputs[input].source;
            if (wide_outputs[index] >> output & 1 && field_stage(source) != NONE)
                wide_outputs[field_stage(source)] |= 1U << field_index(source);
        }
    }
}

static bool is_wide(const lowerer *l, field_id field)
{
    const int maker = field_stage(field);
    if (maker == NONE)
        return l->wide_fields >> field & 1;
    const stage *own = l->st->stages[maker];
    return own->stored_type == NO_TYPE ? l->notes[own->member].float64
                                       : needs_float64(own->stored_type);
}

static void find_types(lowerer *l)
{
    widen_makers(l, (uint32_t)(l->wide_fields >> MAX_FIELDS));
    for (int index = 0; index < l->st->stage_count; index++) {
        const stage *own = l->st->stages[index];
        for (int input = 0; input < own->spec.input_count; input++)
            l->notes[own->member].float64 |= is_wide(l, own->spec.inputs[input].source);
    }
    for (int index = 0; index < l->st->stage_count; index++) {
        const stage *own = l->st->stages[index];
        stage_notes *noted = &l->notes[index];
        noted->float64 = l->notes[own->member].float64;
        const int real_type = noted->float64 ? TYPE_FLOAT64 : TYPE_FLOAT32;
        noted->stored_type = own->stored_type == real_type ? NO_TYPE : own->stored_type;
    }
}

static stencl_status find_what_is_needed(lowerer *l)
{
    l->notes[l->st->stage_count - 1].needed_outputs = UINT32_MAX;
    for (int index = l->st->stage_count - 1; index >= 0; index--) {
        const spec *s = &l->st->stages[index]->spec;
        stage_notes *noted = &l->notes[index];
        TRY(spec_needed_inputs(s, noted->needed_outputs, &noted->needed_inputs));
        for (int input = 0; input < s->input_count; input++) {
            const field_id source = s->inputs[input].source;
            if (noted->needed_inputs >> input & 1 && field_stage(source) != NONE)
                l->notes[field_stage(source)].needed_outputs |= 1U << field_index(source);
        }
    }
    return STENCL_OK;
}

/* The field that carries a value out of its cluster. The first reader makes it. */
static field_id field_for(lowerer *l, field_id source)
{
    const int maker = field_stage(source);
    if (maker == NONE)
        return source;
    const int cluster = l->notes[maker].cluster;
    spec *s = &l->made->stages[cluster]->spec;
    const node_id value = l->values[maker][field_index(source)];
    int output = 0;
    while (output < s->output_count && s->outputs[output].value != value)
        output++;
    return (cluster + 1) * MAX_FIELDS +
           (output < s->output_count ? output : spec_add_output(s, value));
}

static stencl_status merge_stage(lowerer *l, int index)
{
    const stage *from = l->st->stages[index];
    const stage_notes *noted = &l->notes[index];
    stage *to = l->made->stages[noted->cluster];
    to->arithmetic = noted->float64 ? TYPE_FLOAT64 : TYPE_FLOAT32;
    to->stored_type = noted->stored_type;
    to->overhangs |= from->overhangs;
    to->labels |= from->labels;
    for (int axis = 0; axis < STENCIL_AXES; axis++)
        if (from->spec.extent.on[axis] > 0)
            to->borders[axis] = from->borders[axis];
    graft map = {.axes = {0, 1, 2}};
    for (int input = 0; input < from->spec.input_count; input++) {
        const field_id source = from->spec.inputs[input].source;
        const int maker = field_stage(source);
        const bool is_merged = maker != NONE && l->notes[maker].cluster == noted->cluster;
        map.values[input] = is_merged ? l->values[maker][field_index(source)] : NONE;
        if (!is_merged && noted->needed_inputs >> input & 1)
            map.sources[input] = field_for(l, source);
    }
    return spec_graft(&to->spec, &from->spec, &map, noted->needed_outputs, l->values[index]);
}

static stencl_status build(lowerer *l)
{
    const stencil *st = l->st;
    stencil *made = l->made;
    made->is_lowered = true;
    made->next_label = NONE;
    made->axis_count = st->axis_count;
    memcpy(made->axes, st->axes, sizeof st->axes);
    find_types(l);
    TRY(find_what_is_needed(l));
    const int count = find_clusters(st, made->is_for_cpu, l->notes);
    spec *s = NULL;
    for (int cluster = 0; cluster < count; cluster++)
        TRY(stencil_add_stage(made, &s));
    for (int index = 0; index < st->stage_count; index++)
        if (l->notes[index].needed_outputs != 0)
            TRY(merge_stage(l, index));
    const spec *last = &stencil_last_stage(st)->spec;
    for (int output = 0; output < last->output_count; output++) {
        const node_id value = l->values[st->stage_count - 1][output];
        if (last->outputs[output].reduction == NO_REDUCTION)
            spec_add_output(s, value);
        else
            spec_add_reduction(s, last->outputs[output].reduction, value);
    }
    return stencil_finish(made);
}

int stencil_result_type(const stencil *st, const job *work, int output)
{
    if (!st->is_composed)
        return job_is_float64(work) ? TYPE_FLOAT64 : TYPE_FLOAT32;
    lowerer l = {.st = st, .wide_fields = find_wide_fields(work)};
    find_types(&l);
    for (int maker = st->stage_count - 1;;) {
        const spec *s = &st->stages[maker]->spec;
        const field_id source = s->inputs[s->nodes[s->outputs[output].value].index].source;
        maker = field_stage(source);
        output = field_index(source);
        if (maker != NONE && st->stages[maker]->stored_type != NO_TYPE)
            return st->stages[maker]->stored_type;
        if (maker == NONE || !st->stages[maker]->converts)
            return is_wide(&l, source) ? TYPE_FLOAT64 : TYPE_FLOAT32;
    }
}

stencl_status stencil_lower(const device *target, stencil *st, const job *work, stencil **lowered)
{
    *lowered = st;
    if (!st->is_composed)
        return STENCL_OK;
    const uint64_t wide_fields = find_wide_fields(work);
    const bool for_cpu = target->info.type == STENCL_DEVICE_CPU;
    for (*lowered = st->lowered; *lowered; *lowered = (*lowered)->lowered)
        if ((*lowered)->wide_fields == wide_fields && (*lowered)->is_for_cpu == for_cpu)
            return STENCL_OK;

    stencil *made = calloc(1, sizeof *made);
    lowerer *l = calloc(1, sizeof *l);
    stencl_status status = made && l ? STENCL_OK : FAIL_MEMORY("a pipeline");
    if (made && l) {
        l->wide_fields = made->wide_fields = wide_fields;
        made->is_for_cpu = for_cpu;
        l->st = st;
        l->made = made;
        status = build(l);
    }
    free(l);
    if (status == STENCL_OK) {
        made->lowered = st->lowered;
        *lowered = st->lowered = made;
    } else if (made) {
        stencil_free_stages(made);
        free(made);
    }
    return status;
}
