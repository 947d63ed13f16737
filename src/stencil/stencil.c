#include "stencil/stencil.h"

#include "base/error.h"
#include "stencil/footprint.h"
#include "stencil/split.h"

#include <stdlib.h>

stencl_status stencil_add_stage(stencil *st, spec **added)
{
    if (st->stage_count == MAX_STAGES)
        return FAIL_ARGUMENT("an operator has at most %d stages", MAX_STAGES);
    stage *made = calloc(1, sizeof *made);
    if (!made)
        return FAIL_MEMORY("a stencil");
    memcpy(made->borders, st->borders, sizeof made->borders);
    made->labels = st->next_label == NONE ? 0 : (uint64_t)1 << st->next_label;
    st->stages[st->stage_count++] = made;
    *added = &made->spec;
    return STENCL_OK;
}

field_id stencil_keep(stencil *st, node_id value)
{
    return st->stage_count * MAX_FIELDS + spec_add_output(&stencil_last_stage(st)->spec, value);
}

bool stage_reads_overhang(const stencil *st, int index)
{
    const spec *s = &st->stages[index]->spec;
    for (const spec_input *input = s->inputs; input < s->inputs + s->input_count; input++)
        if (!is_centre(input->extent) && field_overhangs(st, input->source))
            return true;
    return false;
}

/* A kernel pads only the axes that a stage looks along. */
static void look_along_every_axis(const stencil *st, spec *s)
{
    for (int input = 0; input < s->input_count; input++)
        for (int axis = 0; axis < st->axis_count; axis++)
            spec_read(s, input, along(CENTRE, axis, 1));
}

static void note_stage(stencil *st, int index)
{
    const stage *noted = st->stages[index];
    const spec *s = &noted->spec;
    for (int axis = 0; axis < STENCIL_AXES; axis++) {
        const bool wraps = noted->borders[axis] == STENCL_BORDER_WRAP;
        st->wraps[axis] |= s->extent.on[axis] > 0 && wraps;
        st->has_ends[axis] |= s->extent.on[axis] > 0 && !wraps;
    }
    for (int input = 0; input < s->input_count; input++)
        if (field_stage(s->inputs[input].source) == NONE)
            st->has_halo[s->inputs[input].source] |=
                !is_centre(offsets_sum(st->margins[index], s->inputs[input].reach));
}

stencl_status stencil_finish(stencil *st)
{
    for (int index = 0; index < st->stage_count; index++) {
        if (st->stages[index]->overhangs && !stage_reads_overhang(st, index))
            look_along_every_axis(st, &st->stages[index]->spec);
        TRY(spec_finish(&st->stages[index]->spec));
    }
    st->extent = find_margins(st, 0, st->stage_count, BY_EXTENT, st->margins);
    st->radius = find_margins(st, 0, st->stage_count, BY_REACH, st->margins);
    for (int index = 0; index < st->stage_count; index++)
        note_stage(st, index);
    return stencil_split(st);
}

static void free_own_stages(stencil *st)
{
    for (int index = 0; index < st->stage_count; index++) {
        spec_free(&st->stages[index]->spec);
        free(st->stages[index]);
    }
}

void stencil_free_stages(stencil *st)
{
    free_own_stages(st);
    if (st->split)
        free_own_stages(st->split);
    free(st->split);
}
